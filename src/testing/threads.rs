//! Real threads under a watchdog.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{panic, thread};

/// Runs `work` on a thread to each item, and returns how each ended. Fails the test on a hang.
pub(crate) fn try_on_threads<I: Send + 'static, T: Send + 'static>(
    items: impl IntoIterator<Item = I>,
    work: impl Fn(usize, I) -> T + Send + Sync + 'static,
) -> Vec<thread::Result<T>> {
    let (work, (running, all_ended)) = (std::sync::Arc::new(work), mpsc::channel::<()>());
    let start = |(index, item)| {
        let (work, running) = (work.clone(), running.clone());
        thread::spawn(move || {
            let _running = running;
            work(index, item)
        })
    };
    let threads: Vec<_> = items.into_iter().enumerate().map(start).collect();
    drop(running);
    let watchdog = all_ended.recv_timeout(Duration::from_secs(60));
    assert_eq!(
        watchdog,
        Err(RecvTimeoutError::Disconnected),
        "the threads hang"
    );
    threads.into_iter().map(thread::JoinHandle::join).collect()
}

/// As [`try_on_threads`], but a thread's panic fails the test.
pub(crate) fn on_threads<I: Send + 'static, T: Send + 'static>(
    items: impl IntoIterator<Item = I>,
    work: impl Fn(usize, I) -> T + Send + Sync + 'static,
) -> Vec<T> {
    let results = try_on_threads(items, work).into_iter();
    results
        .map(|result| result.unwrap_or_else(|payload| panic::resume_unwind(payload)))
        .collect()
}

/// Fails the test if it hangs.
pub(crate) fn watched(test: impl Fn() + Send + Sync + 'static) {
    on_threads([()], move |_, ()| test());
}
