//! Why a bot's program did not get going.

use crate::duo::{Cause, Trouble};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};

pub(super) fn cannot_start(program: &str, error: &io::Error) -> Trouble {
    let (cause, advice) = match error.raw_os_error() {
        Some(libc::EAGAIN | libc::EMFILE | libc::ENFILE | libc::ENOMEM) => (
            Cause::Machine,
            "; raise `ulimit -n` or `ulimit -u`, or try fewer --threads",
        ),
        Some(libc::EACCES | libc::ENOEXEC | libc::ENOENT) => (
            Cause::Fault,
            "; a script needs `chmod +x` and a sound #! line, or NAME='python3 FILE'",
        ),
        _ => (Cause::Fault, ""),
    };
    Trouble::new(cause, format!("cannot start {program}: {error}{advice}"))
}

/// For a program that has ended before its first answer. A script with a bad first line does start, but
/// under the wrong interpreter.
pub(super) fn script_advice(program: &str) -> &'static str {
    let mut line = Vec::new();
    if let (true, Ok(file)) = (program.contains('/'), File::open(program)) {
        _ = BufReader::new(file.take(256)).read_until(b'\n', &mut line);
    }
    match line[..] {
        [b'#', b'!', .., b'\r', b'\n'] => {
            "; its #! line ends in CRLF, so save it with LF, or give NAME='python3 FILE'"
        }
        [] | [b'#', b'!', ..] | [0x7f, b'E', b'L', b'F', ..] => "",
        _ => {
            "; it does not start with #!, so /bin/sh ran it: add that line, or give NAME='python3 FILE'"
        }
    }
}
