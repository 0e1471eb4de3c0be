//! How much memory this process takes, with no allocator of our own to count it.

use procfs::process::Process;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;

pub(crate) struct Resident(File);

impl Resident {
    pub(crate) fn open() -> io::Result<Self> {
        File::open("/proc/self/statm").map(Self)
    }

    /// It does not allocate.
    pub(crate) fn bytes(&self) -> Option<u64> {
        let mut text = [0; 128];
        let length = self.0.read_at(&mut text, 0).ok()?;
        let pages = str::from_utf8(&text[..length]).ok()?.split(' ').nth(1)?;
        Some(pages.parse::<u64>().ok()? * procfs::page_size())
    }
}

/// How far the memory has grown since this was made. Each of two measures can only fall short, so it takes the larger.
pub(crate) struct Growth {
    /// The kernel's mark sees a passing peak under any allocator, but no reuse of what that had kept.
    peak_resident: u64,
    /// glibc's own count is exact, but only for the moment at which it is read.
    allocated: i32,
}

impl Growth {
    pub(crate) fn watch() -> Option<Self> {
        // SAFETY: it takes no pointers.
        #[cfg(target_env = "gnu")]
        unsafe {
            libc::malloc_trim(0)
        };
        // This sets the kernel's mark to what is resident now.
        fs::write("/proc/self/clear_refs", "5").ok()?;
        Self::now()
    }

    /// It takes the allocator's locks.
    pub(crate) fn bytes(&self) -> Option<u64> {
        let now = Self::now()?;
        let allocated = now.allocated.wrapping_sub(self.allocated).max(0) as u64;
        Some(
            now.peak_resident
                .saturating_sub(self.peak_resident)
                .max(allocated),
        )
    }

    fn now() -> Option<Self> {
        Some(Self {
            peak_resident: 1024 * Process::myself().ok()?.status().ok()?.vmhwm?,
            allocated: allocated(),
        })
    }
}

/// It wraps round. `mallinfo2` would not, but needs glibc 2.33.
#[cfg(target_env = "gnu")]
fn allocated() -> i32 {
    // SAFETY: it takes no arguments.
    let heap = unsafe { libc::mallinfo() };
    heap.uordblks.wrapping_add(heap.hblkhd)
}

#[cfg(not(target_env = "gnu"))]
fn allocated() -> i32 {
    0
}
