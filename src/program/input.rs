//! Giving every run the same input, on each descriptor that this process inherited.
//!
//! A file is rewound. A pipe can be read only once, may be slow to start, and may not be meant for the
//! program at all. So the program gets a pipe of ours that shows what the real one holds. Only if it
//! reads that is the real one emptied, into a file for the later runs.

use super::Failure;
use super::output::MOST_BYTES;
use crate::sys::inherited;
use crate::sys::inherited::is_same_file;
use crate::sys::limits::spawn_named;
use crossbeam::channel::{self, Receiver};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{OFlags, fcntl_getfl};
use rustix::io::{dup2, ioctl_fionread, retry_on_intr};
use rustix::net::{RecvFlags, recv};
use rustix::pipe::{SpliceFlags, fcntl_setpipe_size, tee};
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, IsTerminal, PipeWriter, Read, Seek, SeekFrom, Write};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::time::Instant;

/// The least that a pipe can hold. With one page, it has room again only once that has been read.
const PAGE: usize = 4096;

pub(crate) struct Input {
    descriptors: Vec<Descriptor>,
    /// The pipes that this process was given, by their inodes.
    pipes: Vec<u64>,
}

struct Descriptor {
    /// What every child inherits. It keeps its number, whatever is put in its place.
    slot: &'static mut OwnedFd,
    source: Source,
}

enum Source {
    /// With where each run starts to read it.
    File(File, u64),
    /// A pipe or a socket that no run has read, with the open end of the empty pipe in its place.
    Unread(File, Option<PipeWriter>),
    /// A run is being offered it.
    Offered(Receiver<Result<Fed, Failure>>),
}

/// What became of an offer.
pub(super) struct Fed {
    source: Source,
    /// When the last of it came, if the program read any.
    at: Option<Instant>,
}

impl Input {
    /// It takes the inherited descriptors over, and so can be called only once.
    pub(crate) fn of_this_process() -> io::Result<Self> {
        let mut all = Vec::new();
        for slot in inherited::take_descriptors()? {
            let file = File::from(slot.try_clone()?);
            let mode = fcntl_getfl(&file)? & OFlags::RWMODE;
            all.push((slot, file.metadata()?, mode, file));
        }
        let pipes = || all.iter().filter(|it| it.1.file_type().is_fifo());
        // Whoever holds both ends shares the pipe with others, as make's jobs do.
        let written = Vec::from_iter(
            pipes()
                .filter(|it| it.2 != OFlags::RDONLY)
                .map(|it| it.1.ino()),
        );
        let pipes = pipes().map(|it| it.1.ino()).collect();
        let mut descriptors = Vec::new();
        let own_outputs =
            Vec::from_iter(["/dev/stdout", "/dev/stderr"].iter().flat_map(fs::metadata));
        for (slot, facts, mode, mut file) in all {
            let is_same = |it: &fs::Metadata| is_same_file(it, &facts);
            let is_output =
                mode == OFlags::WRONLY || mode == OFlags::RDWR && own_outputs.iter().any(is_same);
            let (kind, is_stdin) = (facts.file_type(), slot.as_raw_fd() == 0);
            let source = if is_stdin && file.is_terminal() {
                // Nobody would type it all again.
                nothing()?
            } else if kind.is_socket() && (is_stdin || !is_output)
                || kind.is_fifo() && !written.contains(&facts.ino())
            {
                Source::Unread(file, None)
            } else if (kind.is_file() || kind.is_block_device()) && !is_output {
                let start = file.stream_position()?;
                Source::File(file, start)
            } else {
                continue;
            };
            descriptors.push(Descriptor { slot, source });
        }
        Ok(Self { descriptors, pipes })
    }

    /// Refuses an argument that only one run could read.
    pub(super) fn admit(&self, words: &[OsString]) -> Result<(), Failure> {
        let is_named_pipe = |word: &&OsString| {
            let is_other =
                |it: fs::Metadata| it.file_type().is_fifo() && !self.pipes.contains(&it.ino());
            !word.as_encoded_bytes().starts_with(b"/dev/") && fs::metadata(word).is_ok_and(is_other)
        };
        match words.iter().find(is_named_pipe) {
            Some(path) => Err(Failure::Input(format!(
                "{} is a named pipe, which only one run could read",
                path.display()
            ))),
            None => Ok(()),
        }
    }

    /// Readies it for the next run. A pipe that no run has read looks empty, unless it is `offered`.
    pub(super) fn rewind(&mut self, offered: bool) -> Result<(), Failure> {
        for Descriptor { slot, source } in &mut self.descriptors {
            match source {
                Source::File(file, start) => {
                    file.seek(SeekFrom::Start(*start))?;
                    dup2(&*file, slot).map_err(io::Error::from)?;
                }
                Source::Unread(pipe, open_end) => {
                    let (reader, writer) = io::pipe()?;
                    dup2(reader, slot).map_err(io::Error::from)?;
                    if offered {
                        let (pipe, (tell, told)) = (pipe.try_clone()?, channel::bounded(1));
                        spawn_named("input", move || _ = tell.send(feed(pipe, writer)))?;
                        *source = Source::Offered(told);
                    } else {
                        *open_end = Some(writer);
                    }
                }
                Source::Offered(_) => unreachable!("each offer is settled when its run ends"),
            }
        }
        Ok(())
    }

    /// Ends the offers once the run is over, with `wait` to hear of each. Returns when the last input came,
    /// if the run read any pipe.
    pub(super) fn settle(
        &mut self,
        wait: impl Fn(&Receiver<Result<Fed, Failure>>) -> Result<Fed, Failure>,
    ) -> Result<Option<Instant>, Failure> {
        let mut latest = None;
        for Descriptor { slot, source } in &mut self.descriptors {
            if let Source::Offered(told) = source {
                // With its last reader gone, our pipe wakes the feeder.
                dup2(File::open("/dev/null")?, slot).map_err(io::Error::from)?;
                let fed = wait(told)?;
                (*source, latest) = (fed.source, latest.max(fed.at));
            }
        }
        Ok(latest)
    }
}

fn nothing() -> io::Result<Source> {
    Ok(Source::File(File::open("/dev/null")?, 0))
}

/// Passes `pipe` on to the program through `ours`, if the program reads it.
fn feed(mut pipe: File, mut ours: PipeWriter) -> Result<Fed, Failure> {
    let unread = |source| Ok(Fed { source, at: None });
    fcntl_setpipe_size(&ours, PAGE).map_err(io::Error::from)?;
    if !await_ready(&[(&pipe, PollFlags::IN), (&ours, PollFlags::empty())])? {
        return unread(Source::Unread(pipe, None));
    }
    let mut shown = match show(&pipe, &mut ours) {
        Ok(0) => return unread(nothing()?),
        Ok(bytes) => bytes,
        // The program has ended meanwhile, or it is a socket that listens.
        Err(_) => return unread(Source::Unread(pipe, None)),
    };
    await_ready(&[(&ours, PollFlags::OUT)])?;
    if ioctl_fionread(&ours).map_err(io::Error::from)? == shown as u64 {
        return unread(Source::Unread(pipe, None));
    }
    let mut copy = tempfile::tempfile().map_err(Failure::Scratch)?;
    let (mut buffer, mut copied) = (vec![0; 16 * PAGE], 0);
    _ = fcntl_setpipe_size(&ours, buffer.len());
    while copied < MOST_BYTES {
        // Its other holders may have made it non-blocking.
        await_ready(&[(&pipe, PollFlags::IN)])?;
        let bytes = pipe.read(&mut buffer)?;
        if bytes == 0 {
            let (source, at) = (Source::File(copy, 0), Some(Instant::now()));
            return Ok(Fed { source, at });
        }
        copy.write_all(&buffer[..bytes]).map_err(Failure::Scratch)?;
        // The program need not read it all.
        _ = ours.write_all(&buffer[shown.min(bytes)..bytes]);
        (shown, copied) = (shown.saturating_sub(bytes), copied + bytes as u64);
    }
    Err(Failure::Input(
        "the program reads a pipe of 1 GB or more".into(),
    ))
}

/// Copies the first of what `pipe` holds, and leaves it there. Returns how many bytes, or 0 at its end.
fn show(pipe: &File, ours: &mut PipeWriter) -> io::Result<usize> {
    if !pipe.metadata()?.file_type().is_socket() {
        return Ok(tee(pipe, ours, PAGE, SpliceFlags::empty())?);
    }
    let mut first = [0; PAGE];
    let (bytes, _) = recv(pipe, &mut first, RecvFlags::PEEK)?;
    ours.write_all(&first[..bytes]).map(|()| bytes)
}

/// Waits until any is ready or has lost its other end. Returns whether the first has.
fn await_ready(wanted: &[(&dyn AsFd, PollFlags)]) -> io::Result<bool> {
    let awaited = wanted
        .iter()
        .map(|(file, flags)| PollFd::from_borrowed_fd(file.as_fd(), *flags));
    let mut awaited = Vec::from_iter(awaited);
    retry_on_intr(|| poll(&mut awaited, None))?;
    Ok(!awaited[0].revents().is_empty())
}
