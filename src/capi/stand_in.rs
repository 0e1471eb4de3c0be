//! The backends that can stand in for `pthread_barrier_*`, and how the preloaded library is told which.

/// Holds a stand-in's name. Without it, or with any other, the library uses `adaptive`.
pub(crate) const VARIABLE: &str = "CROUPIER_BACKEND";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StandIn {
    Adaptive,
    Futex,
    Std,
}

impl StandIn {
    pub(crate) const ALL: [Self; 3] = [Self::Adaptive, Self::Futex, Self::Std];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Adaptive => "adaptive",
            Self::Futex => "futex",
            Self::Std => "std",
        }
    }
}
