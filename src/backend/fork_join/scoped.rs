//! The `std` fork-join: new scoped threads for each job, of which the caller does a share.

use super::ForkJoinBackend;
use std::{io, thread};

pub(crate) struct Scoped(usize);

impl ForkJoinBackend for Scoped {
    const NAME_IN_CODE: Option<&'static str> = Some("std::thread::scope");

    fn new(threads: usize) -> io::Result<Self> {
        Ok(Self(threads))
    }

    fn run(&mut self, job: &(impl Fn(usize) + Sync)) -> io::Result<()> {
        thread::scope(|scope| {
            for index in 1..self.0 {
                thread::Builder::new().spawn_scoped(scope, move || job(index))?;
            }
            job(0);
            Ok(())
        })
    }
}
