//! Which CPUs there are, and which of them a thread may run on.

use super::check;
use libc::c_ulong;
use std::io;

const WORD_BITS: usize = c_ulong::BITS as usize;

/// Far beyond the 8,192 CPUs that Linux can be built for.
const MOST_CPUS: usize = 1 << 16;

/// The CPUs that the main thread may use, in rising order, whichever thread asks.
pub(crate) fn main_thread_cpus() -> io::Result<Vec<usize>> {
    read_mask(|mask| {
        let (bytes, mask) = (size_of_val(mask), mask.as_mut_ptr().cast());
        // SAFETY: the size is that of the mask. The process id is also the main thread's id.
        check(unsafe { libc::sched_getaffinity(libc::getpid(), bytes, mask) }).map(drop)
    })
}

/// The kernel refuses a mask with fewer bits than it has possible CPUs, so ours grows until it fits.
fn read_mask(fill: impl Fn(&mut [c_ulong]) -> io::Result<()>) -> io::Result<Vec<usize>> {
    let mut mask = vec![0; 1024 / WORD_BITS];
    while let Err(error) = fill(&mut mask) {
        if error.raw_os_error() != Some(libc::EINVAL) || mask.len() * WORD_BITS >= MOST_CPUS {
            return Err(error);
        }
        mask.resize(2 * mask.len(), 0);
    }
    let is_set = |cpu: &usize| mask[cpu / WORD_BITS] >> (cpu % WORD_BITS) & 1 == 1;
    Ok((0..mask.len() * WORD_BITS).filter(is_set).collect())
}

/// Confines the calling thread, and the threads that it starts from now on, to `cpus`.
#[cfg(feature = "harness")]
pub(crate) fn confine_to(cpus: &[usize]) -> io::Result<()> {
    let highest = cpus.iter().max().unwrap_or(&0);
    let mut mask: Vec<c_ulong> = vec![0; highest / WORD_BITS + 1];
    for cpu in cpus {
        mask[cpu / WORD_BITS] |= 1 << (cpu % WORD_BITS);
    }
    let bytes = size_of_val(&*mask);
    // SAFETY: the size is that of the mask, and 0 names the calling thread.
    check(unsafe { libc::sched_setaffinity(0, bytes, mask.as_ptr().cast()) }).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mask_grows_to_fit_a_kernel_with_over_1024_cpus() {
        let kernel_with = |possible: usize| {
            read_mask(move |mask| {
                let last = mask.get_mut((possible - 1) / WORD_BITS);
                *last.ok_or(io::Error::from_raw_os_error(libc::EINVAL))? = 1 << (WORD_BITS - 1);
                mask[0] = 0b101;
                Ok(())
            })
        };
        assert_eq!(kernel_with(4096).unwrap(), [0, 2, 4095]);
        assert!(kernel_with(2 * MOST_CPUS).is_err());
    }
}
