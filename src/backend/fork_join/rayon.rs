//! The `rayon` fork-join: `broadcast`, from a thread of the pool, which then does a share itself.

use super::ForkJoinBackend;
use rayon_core::{ThreadPool, ThreadPoolBuilder};
use std::io;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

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
        let spawn = |worker: rayon_core::ThreadBuilder| {
            joined
                .0
                .push(thread::Builder::new().spawn(|| worker.run())?);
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
        rayon_core::broadcast(|context| job(context.index()));
        Ok(())
    }

    fn enter<T: Send>(&mut self, caller: impl FnOnce(&mut Self) -> T + Send) -> T {
        Arc::clone(&self.pool).install(|| caller(self))
    }
}
