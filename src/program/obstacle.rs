//! What keeps a library from being preloaded into a program.

use crate::capi::stand_in::ASAN_OPTION;
use elf::endian::AnyEndian;
use elf::{ElfStream, abi};
use rustix::fs::{Access, StatVfsMountFlags, access, getxattr, statvfs};
use rustix::process::{getgid, getuid};
use std::env;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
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
    #[error("has file capabilities, so it ignores LD_PRELOAD; run a copy that has none")]
    Capabilities,
    #[error(
        "is built with ThreadSanitizer or MemorySanitizer, which need the C library's barrier; build it without"
    )]
    Sanitized,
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
        if let Some(privilege) = Self::privilege(&path) {
            return Some(privilege);
        }
        let ours = loader("/proc/self/exe".as_ref())?;
        match loader(&path)? {
            None => Some(Self::Static),
            Some(theirs) if ours.is_some_and(|ours| ours != theirs) => {
                Some(Self::OtherLibrary(theirs))
            }
            Some(_) => names_any(&path, &["__tsan_init", "__msan_init"]).then_some(Self::Sanitized),
        }
    }

    /// What the program would gain as it starts, which makes the loader distrust its environment.
    fn privilege(path: &Path) -> Option<Self> {
        if statvfs(path)
            .ok()?
            .f_flag
            .contains(StatVfsMountFlags::NOSUID)
        {
            return None;
        }
        let file = path.metadata().ok()?;
        let changes_user = file.mode() & SETUID != 0 && file.uid() != getuid().as_raw();
        let changes_group = file.mode() & SETGID != 0 && file.gid() != getgid().as_raw();
        if changes_user || changes_group {
            return Some(Self::Setuid);
        }
        // As capabilities(7) has it: flags, then the permitted and inheritable sets, in two halves.
        let mut found = [0_u8; 24];
        getxattr(path, "security.capability", &mut found).ok()?;
        let is_effective = found[0] & 1 != 0;
        let permits_any = [&found[4..8], &found[12..16]] != [[0; 4]; 2];
        // Root has them all anyway.
        (!getuid().is_root() && (is_effective || permits_any)).then_some(Self::Capabilities)
    }
}

/// The `ASAN_OPTIONS` that the program needs, if it has default options of its own. Those hide the
/// library's, without which AddressSanitizer does not start.
pub(super) fn asan_options(program: &Path) -> Option<OsString> {
    names_any(&find(program)?, &["__asan_default_options"]).then(|| {
        let ours = OsStr::from_bytes(ASAN_OPTION.to_bytes());
        [ours, &env::var_os("ASAN_OPTIONS").unwrap_or_default()].join(OsStr::new(":"))
    })
}

/// Whether it is an ELF file that imports or exports any of these.
fn names_any(path: &Path, symbols: &[&str]) -> bool {
    let search = || {
        let mut elf = ElfStream::<AnyEndian, _>::open_stream(File::open(path).ok()?).ok()?;
        let (table, names) = elf.dynamic_symbol_table().ok()??;
        let mut names = table
            .iter()
            .filter_map(|it| names.get(it.st_name as usize).ok());
        Some(names.any(|name| symbols.contains(&name)))
    };
    search() == Some(true)
}

/// As `execvp` would.
pub(super) fn find(program: &Path) -> Option<PathBuf> {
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
