//! What keeps a library from being preloaded into a program.

use elf::endian::AnyEndian;
use elf::{ElfStream, abi};
use rustix::fs::{Access, access};
use rustix::process::geteuid;
use std::env;
use std::fs::File;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

const SETUID: u32 = 0o4000;
const SETGID: u32 = 0o2000;

#[derive(Debug, thiserror::Error)]
pub(super) enum Obstacle {
    #[error("is statically linked, so no library can be preloaded into it; link it dynamically")]
    Static,
    #[error("is setuid or setgid, so it ignores LD_PRELOAD; run a copy that is not")]
    Setuid,
    /// With the name of its loader.
    #[error(
        "uses another C library than croupier does (its loader is {0}); build both for the same one"
    )]
    OtherLibrary(String),
}

impl Obstacle {
    /// None also for a script, and for a file that cannot be read.
    pub(super) fn of(program: &Path) -> Option<Self> {
        let path = find(program)?;
        let file = path.metadata().ok()?;
        let changes_user = file.mode() & SETUID != 0 && file.uid() != geteuid().as_raw();
        if changes_user || file.mode() & SETGID != 0 {
            return Some(Self::Setuid);
        }
        let ours = loader("/proc/self/exe".as_ref())?;
        match loader(&path)? {
            None => Some(Self::Static),
            Some(theirs) if ours.is_some_and(|ours| ours != theirs) => {
                Some(Self::OtherLibrary(theirs))
            }
            Some(_) => None,
        }
    }
}

/// As `execvp` would.
fn find(program: &Path) -> Option<PathBuf> {
    let candidates = match program.components().count() {
        1 => Vec::from_iter(env::split_paths(&env::var_os("PATH")?).map(|dir| dir.join(program))),
        _ => vec![program.to_owned()],
    };
    (candidates.into_iter()).find(|path| path.is_file() && access(path, Access::EXEC_OK).is_ok())
}

/// For an ELF file, the file name of its dynamic loader, if it has one.
fn loader(path: &Path) -> Option<Option<String>> {
    let file = File::open(path).ok()?;
    let elf = ElfStream::<AnyEndian, _>::open_stream(&file).ok()?;
    let Some(segment) = elf.segments().iter().find(|it| it.p_type == abi::PT_INTERP) else {
        return Some(None);
    };
    let mut bytes = vec![0; segment.p_filesz.min(libc::PATH_MAX as u64) as usize];
    file.read_exact_at(&mut bytes, segment.p_offset).ok()?;
    let path = String::from_utf8_lossy(&bytes);
    let name = path.trim_end_matches('\0').rsplit('/').next();
    Some(name.map(str::to_owned))
}
