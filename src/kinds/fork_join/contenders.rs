//! The built-in thread pools. In each, the caller does a share of the job.

use super::backend::ForkJoinBackend;
use crate::Team;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::io;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

/// New scoped threads for each job.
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

/// `broadcast`, from a thread of the pool.
pub(crate) struct Rayon {
    pool: Arc<ThreadPool>,
    /// Dropped after the pool, which only tells its threads to end.
    _threads: Joined,
}

/// Threads that must not run on into the next trial.
struct Joined(Vec<JoinHandle<()>>);

impl Drop for Joined {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|thread| _ = thread.join());
    }
}

impl ForkJoinBackend for Rayon {
    const NAME_IN_CODE: Option<&'static str> = Some("rayon::broadcast");

    fn new(threads: usize) -> io::Result<Self> {
        let mut joined = Joined(Vec::new());
        let spawn = |worker: rayon::ThreadBuilder| {
            let thread = thread::Builder::new().spawn(|| worker.run())?;
            joined.0.push(thread);
            Ok(())
        };
        let builder = ThreadPoolBuilder::new().num_threads(threads);
        let pool = builder.spawn_handler(spawn).build();
        Ok(Self {
            pool: Arc::new(pool.map_err(io::Error::other)?),
            _threads: joined,
        })
    }

    #[inline]
    fn run(&mut self, job: &(impl Fn(usize) + Sync)) -> io::Result<()> {
        rayon::broadcast(|context| job(context.index()));
        Ok(())
    }

    fn enter<T: Send>(&mut self, caller: impl FnOnce(&mut Self) -> T + Send) -> T {
        Arc::clone(&self.pool).install(|| caller(self))
    }
}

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
