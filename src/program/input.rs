//! Giving every run the same standard input.

use super::Failure;
use super::output::MOST_BYTES;
use rustix::event::{PollFd, PollFlags, poll};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::os::fd::AsFd;
use std::os::unix::fs::FileTypeExt;
use std::process::Stdio;
use std::time::Duration;

/// A pipe that is silent for so long is taken for one that a script merely left open.
const FIRST_BYTE: Duration = Duration::from_millis(200);

pub(crate) enum Input {
    Nothing,
    SilentPipe(File),
    /// With where each run starts to read it.
    File(File, u64),
}

impl Input {
    /// Reads a pipe to its end. A terminal gives nothing, since nobody would type it all again.
    pub(crate) fn of_this_process() -> Result<Self, Failure> {
        let mut stdin = File::from(io::stdin().as_fd().try_clone_to_owned()?);
        let kind = stdin.metadata()?.file_type();
        if kind.is_file() {
            let start = stdin.stream_position()?;
            return Ok(Self::File(stdin, start));
        } else if !kind.is_fifo() && !kind.is_socket() {
            return Ok(Self::Nothing);
        } else if !has_input(&stdin, FIRST_BYTE) {
            return Ok(Self::SilentPipe(stdin));
        }
        let mut copy = tempfile::tempfile().map_err(Failure::Scratch)?;
        match io::copy(&mut stdin.take(MOST_BYTES), &mut copy).map_err(Failure::Scratch)? {
            MOST_BYTES => Err(Failure::Input("is a pipe of 1 GB or more")),
            _ => Ok(Self::File(copy, 0)),
        }
    }

    pub(super) fn for_next_run(&self) -> Result<Stdio, Failure> {
        match self {
            Self::SilentPipe(pipe) if has_input(pipe, Duration::ZERO) => Err(Failure::Input(
                "came after the program had first been run without it",
            )),
            Self::Nothing | Self::SilentPipe(_) => Ok(Stdio::null()),
            Self::File(file, start) => {
                let mut file = file.try_clone()?;
                file.seek(SeekFrom::Start(*start))?;
                Ok(file.into())
            }
        }
    }
}

/// Whether `pipe` has something to read, or gets it `within` that time. Its end is nothing.
fn has_input(pipe: &File, within: Duration) -> bool {
    let mut wanted = [PollFd::new(pipe, PollFlags::IN)];
    _ = poll(&mut wanted, within.try_into().ok().as_ref());
    wanted[0].revents().contains(PollFlags::IN)
}
