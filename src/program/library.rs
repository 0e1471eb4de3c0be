//! The libraries that the binary carries, and a safe place on disk from which to preload them.
//!
//! They need a real path that lasts: a program may start children at any time, with all files closed.

use rustix::fs::{Access, access};
use rustix::process::geteuid;
use std::env;
use std::fs::{self, DirBuilder, Permissions};
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

/// How the file names of our libraries begin, here and where `install_c.sh` puts one.
pub(super) const PREFIX: &str = "libcroupier_";

static PRELOAD: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libcroupier_preload.so"));
static PROFILER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libcroupier_profiler.so"));
static YIELD_GUARD: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libcroupier_yield_guard.so"));

/// The map of the first user namespace.
const ALL_USERS: [u32; 3] = [0, 0, u32::MAX];

const STICKY: u32 = 0o1000;
const OTHERS_WRITE: u32 = 0o022;

#[derive(Clone, Copy)]
pub(super) enum Library {
    Preload,
    Profiler,
    YieldGuard,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(
        "this croupier was built with CROUPIER_NO_PRELOAD set, so it has no library to preload"
    )]
    NotBuilt,
    #[error("found no safe folder for the library to preload; set XDG_CACHE_HOME to one ({})", .0.join("; "))]
    NoFolder(Vec<String>),
}

impl Library {
    /// Its path, which nobody but this user and root can change.
    pub(super) fn install(self) -> Result<PathBuf, Error> {
        let (name, bytes) = match self {
            Self::Preload => ("preload", PRELOAD),
            Self::Profiler => ("profiler", PROFILER),
            Self::YieldGuard => ("yield_guard", YIELD_GUARD),
        };
        if bytes.is_empty() {
            return Err(Error::NotBuilt);
        }
        // Named by its contents, so that another version never replaces one that is in use.
        let mut hasher = DefaultHasher::new();
        hasher.write(bytes);
        let name = format!("{PREFIX}{name}-{:016x}.so", hasher.finish());
        let mut refusals = Vec::new();
        for folder in folders() {
            match install_in(&folder, &name, bytes) {
                Ok(path) => return Ok(path),
                Err(error) => refusals.push(format!("{}: {error}", folder.display())),
            }
        }
        Err(Error::NoFolder(refusals))
    }
}

/// Compute nodes often have a home that is read-only, or shared with a group.
fn folders() -> impl Iterator<Item = PathBuf> {
    let named = |name| Some(PathBuf::from(env::var_os(name)?)).filter(|it| it.is_absolute());
    let cache = named("XDG_CACHE_HOME").or_else(|| Some(named("HOME")?.join(".cache")));
    let temporary = env::temp_dir().join(format!("croupier-{}", outer_user()));
    (cache.map(|cache| cache.join("croupier")).into_iter()).chain([temporary])
}

fn install_in(folder: &Path, name: &str, bytes: &[u8]) -> io::Result<PathBuf> {
    DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(folder)?;
    // With no link left in it, the path that is checked is the path that is loaded.
    let folder = folder.canonicalize()?;
    if folder.to_string_lossy().contains([' ', ':', '$']) {
        let cause = "LD_PRELOAD cannot hold a path with a space, a colon or a dollar sign";
        return Err(io::Error::other(cause));
    }
    for above in folder.ancestors() {
        // In a sticky folder, others can add entries but cannot touch ours.
        if !is_private(above, above != folder)? {
            let cause = format!("another user could write to {}", above.display());
            return Err(io::Error::other(cause));
        }
    }
    let path = folder.join(name);
    let is_sound = is_private(&path, false).unwrap_or(false);
    if !is_sound || fs::read(&path).ok().as_deref() != Some(bytes) {
        let mut file = tempfile::NamedTempFile::new_in(&folder)?;
        file.write_all(bytes)?;
        file.as_file()
            .set_permissions(Permissions::from_mode(0o500))?;
        file.persist(&path)?;
    }
    match access(&path, Access::EXEC_OK).is_ok() {
        true => Ok(path),
        false => Err(io::Error::other("it is mounted noexec")),
    }
}

fn is_private(path: &Path, sticky_suffices: bool) -> io::Result<bool> {
    let found = fs::symlink_metadata(path)?;
    let is_sticky = sticky_suffices && found.mode() & STICKY != 0;
    let is_shared = found.mode() & OTHERS_WRITE != 0;
    let is_trusted = if Some(found.uid()) == unmapped_user() {
        // It is taken for root's, unless it lies where anybody could have put it. There the kernel must
        // show it to be ours, by letting us write.
        let beside_others = match path.parent() {
            Some(parent) => parent.metadata()?.mode() & OTHERS_WRITE != 0,
            None => false,
        };
        !beside_others || (!is_shared && access(path, Access::WRITE_OK).is_ok())
    } else {
        [0, geteuid().as_raw()].contains(&found.uid())
    };
    Ok(is_trusted && (!is_shared || is_sticky))
}

/// The ranges of this user namespace's ids: the first inside, the first outside, and how many.
fn user_map() -> Vec<[u32; 3]> {
    let map = fs::read_to_string("/proc/self/uid_map");
    let Ok(map) = map else { return vec![ALL_USERS] };
    let numbers = Vec::from_iter(map.split_whitespace().filter_map(|word| word.parse().ok()));
    numbers.as_chunks().0.to_vec()
}

/// Our id outside the namespace, since inside theirs many users are 0.
fn outer_user() -> u32 {
    let user = geteuid().as_raw();
    let outside = |[inner, outer, count]: [u32; 3]| {
        Some(outer + user.checked_sub(inner).filter(|&offset| offset < count)?)
    };
    user_map().into_iter().find_map(outside).unwrap_or(user)
}

/// In a user namespace, the one id that all users outside it seem to have, root among them.
fn unmapped_user() -> Option<u32> {
    if user_map() == [ALL_USERS] {
        return None;
    }
    let id = fs::read_to_string("/proc/sys/kernel/overflowuid").ok()?;
    id.trim().parse().ok()
}
