//! The kinds of vector instructions with which playing in lanes pays.

use fearless_simd::{Level, Simd};
use std::env;
use std::sync::LazyLock;

const VARIABLE: &str = "CROUPIER_VECTORS";

/// Proof that the processor has that kind.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Vectors {
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::x86::Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::x86::Avx2),
    #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
    Neon(fearless_simd::aarch64::Neon),
}

/// Work that is compiled for each kind.
pub(crate) trait VectorJob {
    fn run(self, simd: impl Simd);
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{VARIABLE} is {asked:?}, but on this processor the choices are: {}", .offered.join(", "))]
pub(crate) struct NoSuchVectors {
    asked: String,
    offered: Vec<&'static str>,
}

impl Vectors {
    /// Each kind that this processor has, the best first, with its name.
    pub(crate) fn all() -> impl Iterator<Item = (&'static str, Self)> {
        let kinds: [(_, Option<Self>); _] = [
            #[cfg(target_arch = "x86_64")]
            ("avx512", Level::new().as_avx512().map(Self::Avx512)),
            #[cfg(target_arch = "x86_64")]
            ("avx2", Level::new().as_avx2().map(Self::Avx2)),
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            ("neon", Level::new().as_neon().map(Self::Neon)),
        ];
        kinds
            .into_iter()
            .filter_map(|(name, kind)| Some((name, kind?)))
    }

    /// The kind that the environment asks for, or else the best.
    pub(crate) fn asked_for() -> Result<Option<Self>, NoSuchVectors> {
        let asked = env::var_os(VARIABLE).unwrap_or_default();
        let choices = Self::all().map(|(name, kind)| (name, Some(kind)));
        let (offered, kinds): (Vec<_>, Vec<_>) = choices.chain([("none", None)]).unzip();
        let asked = asked.to_string_lossy().trim().to_lowercase();
        match offered
            .iter()
            .position(|name| asked.is_empty() || *name == asked)
        {
            Some(index) => Ok(kinds[index]),
            None => Err(NoSuchVectors { asked, offered }),
        }
    }

    /// The same, read once. A command has refused a wrong name by then, and a library has nobody to tell.
    pub(crate) fn chosen() -> Option<Self> {
        static CHOSEN: LazyLock<Option<Vectors>> =
            LazyLock::new(|| Vectors::asked_for().unwrap_or(None));
        *CHOSEN
    }

    pub(crate) fn run(self, job: impl VectorJob) {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(simd) => job.run(simd),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(simd) => job.run(simd),
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            Self::Neon(simd) => job.run(simd),
        }
    }
}
