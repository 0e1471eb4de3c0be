//! The `croupier` fork-join: `croupier::Team`.

use super::ForkJoinBackend;
use crate::Team;
use std::io;

impl ForkJoinBackend for Team {
    const NAME_IN_CODE: Option<&'static str> = Some("croupier::Team");

    fn new(threads: usize) -> io::Result<Self> {
        Self::try_new(threads)
    }

    #[inline]
    fn run(&mut self, job: &(impl Fn(usize) + Sync)) -> io::Result<()> {
        self.run(|member| job(member.index()));
        Ok(())
    }
}
