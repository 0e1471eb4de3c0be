//! Naming the functions on a frozen thread's stack, from the symbol tables of this process's files.

use elf::endian::AnyEndian;
use elf::{ElfStream, abi};
use procfs::process::{MMPermissions, MMapPath, MemoryMap, Process};
use std::fs::File;
use std::ops::Range;
use std::sync::LazyLock;

/// Enough to get out of any allocator.
pub(super) const DEPTH: usize = 24;

/// Addresses, from the innermost. The rest are 0.
pub(super) type Stack = [usize; DEPTH];

/// One file's code.
struct Object {
    name: String,
    addresses: Range<usize>,
    /// What was added to its addresses when it was loaded.
    bias: usize,
    /// By their ends.
    functions: Vec<(Range<usize>, String)>,
}

static OBJECTS: LazyLock<Vec<Object>> = LazyLock::new(|| {
    let maps = Process::myself().and_then(|it| it.maps());
    let code = maps
        .into_iter()
        .flatten()
        .filter(|it| it.perms.contains(MMPermissions::EXECUTE));
    code.filter_map(|it| Object::read(&it)).collect()
});

/// After this, [`is_in_allocator`] neither allocates nor locks.
pub(super) fn load() {
    LazyLock::force(&OBJECTS);
}

pub(super) fn is_in_allocator(stack: &Stack) -> bool {
    frames(stack)
        .filter_map(|(object, address)| object.owner(address))
        .any(is_allocators)
}

/// The innermost function outside the C library and Rust's, which would show only a copy or a hash.
pub(super) fn function(stack: &Stack) -> String {
    const OF_RUST: [&str; 4] = ["core::", "alloc::", "std::", "hashbrown::"];
    let name = |(object, address): (&Object, _)| match object.owner(address) {
        Some(symbol) => without_trait(&format!("{:#}", rustc_demangle::demangle(symbol))),
        None => format!("{}+{:#x}", object.name, address - object.bias),
    };
    let mut names = frames(stack).filter(|it| !it.0.is_libc()).map(name);
    let own = names.find(|name| !OF_RUST.iter().any(|it| name.starts_with(it)));
    own.unwrap_or("an unknown function".to_owned())
}

/// `Mine::pop` for `<Mine as Trait>::pop`.
fn without_trait(name: &str) -> String {
    let parts = || {
        Some((
            name.strip_prefix('<')?.split_once(" as ")?.0,
            name.rsplit_once(">::")?.1,
        ))
    };
    parts().map_or(name.to_owned(), |(owner, method)| {
        format!("{owner}::{method}")
    })
}

fn frames(stack: &Stack) -> impl Iterator<Item = (&'static Object, usize)> {
    stack.iter().filter_map(|address| {
        Some((
            OBJECTS.iter().find(|it| it.addresses.contains(address))?,
            *address,
        ))
    })
}

/// By its symbol, as the linker has it.
fn is_allocators(symbol: &str) -> bool {
    const OF_RUST: [&str; 5] = [
        "__rust_alloc",
        "__rust_dealloc",
        "__rust_realloc",
        "__rdl_",
        "GlobalAlloc",
    ];
    const OF_C: [&str; 7] = [
        "malloc",
        "calloc",
        "realloc",
        "free",
        "cfree",
        "memalign",
        "aligned_alloc",
    ];
    // jemalloc, mimalloc, tcmalloc, and the rest of the C library's.
    const PREFIXES: [&str; 8] = [
        "je_",
        "rjem_",
        "mi_",
        "tc_",
        "malloc_",
        "int_malloc",
        "int_free",
        "default_morecore",
    ];
    let plain = symbol.trim_start_matches('_');
    let plain = ["libc_", "posix_"]
        .iter()
        .fold(plain, |name, it| name.trim_start_matches(it));
    OF_RUST.iter().any(|it| symbol.contains(it))
        || OF_C.contains(&plain)
        || PREFIXES.iter().any(|it| plain.starts_with(it))
}

impl Object {
    fn read(map: &MemoryMap) -> Option<Self> {
        let MMapPath::Path(path) = &map.pathname else {
            return None;
        };
        let mut file = ElfStream::<AnyEndian, _>::open_stream(File::open(path).ok()?).ok()?;
        let code = file
            .segments()
            .iter()
            .find(|it| it.p_type == abi::PT_LOAD && it.p_flags & abi::PF_X != 0)?;
        let bias = (map.address.0 - map.offset)
            .wrapping_add(code.p_offset)
            .wrapping_sub(code.p_vaddr) as usize;
        let is_stripped = file.symbol_table().ok()?.is_none();
        let tables = if is_stripped {
            file.dynamic_symbol_table()
        } else {
            file.symbol_table()
        };
        let functions = tables.ok()?.into_iter().flat_map(|(symbols, names)| {
            let defined = symbols
                .into_iter()
                .filter(|it| it.st_symtype() == abi::STT_FUNC && it.st_size > 0);
            defined.filter_map(move |it| {
                let start = bias.wrapping_add(it.st_value as usize);
                Some((
                    start..start + it.st_size as usize,
                    names.get(it.st_name as usize).ok()?.to_owned(),
                ))
            })
        });
        let mut functions = Vec::from_iter(functions);
        functions.sort_unstable_by_key(|it| it.0.end);
        Some(Self {
            name: path.file_name()?.to_string_lossy().into_owned(),
            addresses: map.address.0 as usize..map.address.1 as usize,
            bias,
            functions,
        })
    }

    fn is_libc(&self) -> bool {
        ["libc.so", "libc-", "libpthread"]
            .iter()
            .any(|it| self.name.starts_with(it))
    }

    /// The C library names only what it exports. A source file's private functions come before those, so
    /// the next name stands for them.
    fn owner(&self, address: usize) -> Option<&str> {
        let next = self.functions.partition_point(|it| it.0.end <= address);
        let (addresses, symbol) = self.functions.get(next)?;
        (addresses.contains(&address) || self.is_libc()).then_some(symbol)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_gives_its_function_and_whether_that_allocates() {
        let at = |address: *const ()| [address as usize; DEPTH];
        assert!(function(&at(load as _)).ends_with("freeze::places::load"));
        assert!(is_in_allocator(&at(libc::malloc as _)) && is_in_allocator(&at(libc::free as _)));
        for other in [
            load as _,
            libc::memcpy as _,
            libc::pthread_mutex_lock as _,
            libc::sched_yield as _,
        ] {
            assert!(!is_in_allocator(&at(other)));
        }
        assert!(
            !["queue_free", "_ZN8nomalloc4push17h0E"]
                .into_iter()
                .any(is_allocators)
        );
    }
}
