//! Keeping the libraries from needing any other but the C library.
//!
//! The loader keeps one library of each name, so whichever we bring in takes the place of the program's own.
//! All of this relies on `-Clto`, which puts std in one object with these directives.

use std::arch::global_asm;

/// A function of this name, as an `Option`, which is None unless the program happens to have it.
macro_rules! weak {
    (fn $name:ident($($argument:ty),*)) => {{
        mod directive {
            std::arch::global_asm!(concat!(".weak ", stringify!($name)));
        }
        unsafe extern "C" {
            fn $name($(_: $argument),*);
        }
        static ADDRESS: Option<unsafe extern "C" fn($($argument),*)> = Some($name);
        // SAFETY: it is a static. The read is volatile, since the compiler takes no function to be null.
        unsafe { (&raw const ADDRESS).read_volatile() }
    }};
}
pub(super) use weak;

extern "C" fn nothing() -> usize {
    0
}

// std asks libgcc_s's unwinder for a panic's backtrace, and for what to clean up in a thread that is
// cancelled. A panic aborts, so there is nothing to clean up, and no clean-up to resume from.
global_asm!(
    ".irp name, Backtrace, Resume, GetIP, GetIPInfo, GetCFA, FindEnclosingFunction, SetIP, SetGR, \
        GetDataRelBase, GetTextRelBase, GetRegionStart, GetLanguageSpecificData",
    ".set _Unwind_\\name, {nothing}",
    ".endr",
    nothing = sym nothing,
);

// Every loader has this. Unless it is weak we need glibc's by name, and a musl program does not start.
#[cfg(any(part = "preload", part = "yield_guard"))]
global_asm!(".weak __tls_get_addr");
