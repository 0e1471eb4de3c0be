//! The built-in parallel loops.

use super::LoopBackend;
use crate::Team;
use crate::kinds::ForkJoinBackend;
use crate::kinds::fork_join::contenders::Rayon;
use rayon::prelude::*;
use std::io;

/// From a thread of the pool, which spares each loop a sleep and a wake.
impl LoopBackend for Rayon {
    const LOOP_IN_CODE: Option<&'static str> =
        Some("rayon's par_iter_mut, with the program inside ThreadPool::install");

    #[inline]
    fn for_each(&mut self, items: &mut [u64], job: &(impl Fn(usize, &mut u64) + Sync)) {
        (items.par_iter_mut().enumerate()).for_each(|(index, item)| job(index, item));
    }
}

/// From a thread outside the pool, as most programs call it.
pub(super) struct RayonFromOutside(Rayon);

impl ForkJoinBackend for RayonFromOutside {
    fn new(threads: usize) -> io::Result<Self> {
        Rayon::new(threads).map(Self)
    }

    fn run(&mut self, job: &(impl Fn(usize) + Clone + Send + Sync + 'static)) -> io::Result<()> {
        self.0.enter(|pool| pool.run(job))
    }
}

impl LoopBackend for RayonFromOutside {
    const LOOP_IN_CODE: Option<&'static str> = Some("rayon's par_iter_mut");

    #[inline]
    fn for_each(&mut self, items: &mut [u64], job: &(impl Fn(usize, &mut u64) + Sync)) {
        self.0.enter(|pool| pool.for_each(items, job));
    }
}

impl LoopBackend for Team {
    const LOOP_IN_CODE: Option<&'static str> = Some("croupier::Team::for_each");

    #[inline]
    fn for_each(&mut self, items: &mut [u64], job: &(impl Fn(usize, &mut u64) + Sync)) {
        self.for_each(items, job);
    }
}
