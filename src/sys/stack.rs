//! The call stack of the code that a signal has interrupted, from the unwinder that panics use.

use libc::{c_int, c_void};

/// From a signal handler: visits the interrupted instruction, and then each call that led to it, while
/// `visit` returns true. It neither allocates nor locks, and finds nothing where the unwinder cannot
/// cross a signal's frame.
#[cfg(not(target_arch = "arm"))]
pub(crate) fn visit_interrupted(mut visit: impl FnMut(usize) -> bool) {
    type Step<'a> = &'a mut dyn FnMut(usize, bool) -> bool;
    unsafe extern "C" {
        fn _Unwind_Backtrace(
            each: extern "C" fn(*mut c_void, *mut c_void) -> c_int,
            argument: *mut c_void,
        ) -> c_int;
        fn _Unwind_GetIPInfo(frame: *mut c_void, was_interrupted: *mut c_int) -> usize;
    }
    extern "C" fn each(frame: *mut c_void, step: *mut c_void) -> c_int {
        let mut was_interrupted = 0;
        // SAFETY: the unwinder passes a live frame, and the `Step` that it was given.
        let goes_on = unsafe {
            let address = _Unwind_GetIPInfo(frame, &mut was_interrupted);
            (*step.cast::<Step>())(address, was_interrupted != 0)
        };
        c_int::from(!goes_on)
    }

    let mut is_past_handler = false;
    let mut step: Step = &mut |address, was_interrupted| {
        is_past_handler |= was_interrupted;
        // A return address may lie just past the end of its function.
        !is_past_handler || visit(address.saturating_sub(usize::from(!was_interrupted)))
    };
    // SAFETY: `step` outlives the call, and `each` reads it as its own type.
    unsafe { _Unwind_Backtrace(each, (&raw mut step).cast()) };
}

/// 32-bit Arm has another unwinder, without these calls.
#[cfg(target_arch = "arm")]
pub(crate) fn visit_interrupted(_: impl FnMut(usize) -> bool) {}
