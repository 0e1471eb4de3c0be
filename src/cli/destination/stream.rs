//! Writing to something whose reader may be slow, late or absent.

use crate::cli::output;
use crate::sys::signal::Stoppable;
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::sync::{Arc, OnceLock, mpsc};
use std::thread;
use std::time::Duration;

/// A write that takes longer than this is waiting for its reader.
const PROMPT: Duration = Duration::from_millis(250);

/// How long a FIFO may go without a reader. Once it has one, that may be as slow as it likes.
const PATIENCE: Duration = Duration::from_secs(10);

pub(super) fn open(path: &Path) -> io::Result<File> {
    File::options()
        .append(true)
        .custom_flags(libc::O_NOCTTY)
        .open(path)
}

/// Opens and writes on a thread that can be left behind, since either may block for ever.
pub(super) fn write(
    open: impl FnOnce() -> io::Result<File> + Send + 'static,
    text: &str,
    before_waiting: impl FnOnce() -> String,
) -> io::Result<()> {
    let (opened, (finish, finished)) = (Arc::new(OnceLock::new()), mpsc::channel());
    thread::Builder::new().name("writer".into()).spawn({
        let (opened, text) = (Arc::clone(&opened), text.to_owned());
        move || {
            _ = finish.send(open().and_then(|mut file| {
                _ = opened.set(());
                file.write_all(text.as_bytes())
            }));
        }
    })?;
    if let Ok(written) = finished.recv_timeout(PROMPT) {
        return written;
    }
    let note = before_waiting();
    // The signal thread would only take note of a first Ctrl-C, for a run that is already over.
    let _stoppable = Stoppable::begin()?;
    output::note(&note);
    match finished.recv_timeout(PATIENCE) {
        Ok(written) => written,
        Err(_) if opened.get().is_some() => finished.recv().map_err(io::Error::other)?,
        Err(_) => Err(io::Error::other(format!(
            "no reader opened it in {} s",
            PATIENCE.as_secs()
        ))),
    }
}
