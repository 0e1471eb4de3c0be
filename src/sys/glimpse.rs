//! Stopping a busy thread of a child for a moment, as a debugger would, to see where it is.

use super::affinity;
use super::limits::spawn_named;
use super::thread_state::{Call, Thread};
use std::hash::{DefaultHasher, Hasher};
use std::time::{Duration, Instant};
use std::{ptr, thread};

/// The instructions by which a loop tells the processor that it is only waiting.
#[cfg(target_arch = "aarch64")]
const PAUSES: &[&[u8]] = &[
    &0xd503_203f_u32.to_le_bytes(), // yield
    &0xd503_205f_u32.to_le_bytes(), // wfe
    &0xd503_3fdf_u32.to_le_bytes(), // isb
];
#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
const PAUSES: &[&[u8]] = &[&[0xf3, 0x90]];
#[cfg(not(any(target_arch = "aarch64", target_arch = "x86", target_arch = "x86_64")))]
const PAUSES: &[&[u8]] = &[];

const SETTLING: Duration = Duration::from_millis(1);

/// How much of the stack counts as a thread's state, on each side of its pointer.
const STACK_BYTES: u64 = 128;

pub(crate) struct Glimpse {
    pub(crate) call: Call,
    /// Whether its last or next instruction is a pause.
    pub(crate) is_at_pause: bool,
    /// A hash of its registers and the top of its stack.
    pub(crate) state: u64,
}

impl Thread {
    /// None if it may not be traced, or gets no core to stop on.
    pub(crate) fn glimpse(self, patience: Duration) -> Option<Glimpse> {
        as_tracer(move || self.trace(patience))
    }

    /// A glimpse of it as it would be without us, or None if it sleeps. Its teammates would wait for a thread
    /// that we had displaced. So the tracer lets them settle, and then displaces this one on its own `cpu`.
    pub(crate) fn surprise(self, cpu: usize, patience: Duration) -> Option<Glimpse> {
        as_tracer(move || {
            affinity::confine_to(&[cpu]).ok()?;
            thread::sleep(SETTLING);
            self.call()?.is_none().then(|| self.trace(patience))?
        })
    }

    fn trace(self, patience: Duration) -> Option<Glimpse> {
        let (id, none) = (self.id.as_raw_pid(), ptr::null_mut::<libc::c_void>());
        // SAFETY: neither request reads or writes memory.
        let is_held = unsafe {
            libc::ptrace(libc::PTRACE_SEIZE, id, none, none) == 0
                && libc::ptrace(libc::PTRACE_INTERRUPT, id, none, none) == 0
        };
        let start = Instant::now();
        while is_held && start.elapsed() < patience {
            match self.call()? {
                None => thread::sleep(Duration::from_micros(20)),
                Some(call) => return Some(self.held_in(call)),
            }
        }
        None
    }

    fn held_in(self, call: Call) -> Glimpse {
        let mut state = DefaultHasher::new();
        for set in [libc::NT_PRSTATUS, libc::NT_PRFPREG] {
            let mut registers = [0u64; 128];
            let mut buffer = libc::iovec {
                iov_base: registers.as_mut_ptr().cast(),
                iov_len: size_of_val(&registers),
            };
            // SAFETY: the kernel writes no more than `buffer` says, and then its length.
            unsafe {
                libc::ptrace(
                    libc::PTRACE_GETREGSET,
                    self.id.as_raw_pid(),
                    set as usize,
                    &raw mut buffer,
                )
            };
            registers.iter().for_each(|&it| state.write_u64(it));
        }
        state.write(&self.memory(
            call.stack_pointer.saturating_sub(STACK_BYTES),
            2 * STACK_BYTES as usize,
        ));
        let code = self.memory(call.instruction.saturating_sub(4), 8);
        let (last, next) = code.split_at(code.len().min(4));
        Glimpse {
            call,
            is_at_pause: is_at_pause(last, next),
            state: state.finish(),
        }
    }
}

/// A tracer's exit lets the thread go in whatever state it is, with any signal that it was taking.
fn as_tracer(work: impl FnOnce() -> Option<Glimpse> + Send + 'static) -> Option<Glimpse> {
    spawn_named("tracer", work).ok()?.join().ok()?
}

fn is_at_pause(last: &[u8], next: &[u8]) -> bool {
    // OpenBLAS spins on a bare `rdtsc`. The kernel's clocks put an `lfence` before theirs.
    let reads_cycles = cfg!(target_arch = "x86_64")
        && last.ends_with(&[0x0f, 0x31])
        && !last.starts_with(&[0xae, 0xe8]);
    reads_cycles
        || PAUSES
            .iter()
            .any(|it| last.ends_with(it) || next.starts_with(it))
}
