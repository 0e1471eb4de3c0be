//! When a wait gives up.

use crate::sync::shim::now;
use std::time::Duration;

/// A moment and not a length, so that a sleep which a signal ends resumes with what is left.
#[derive(Clone, Copy)]
pub(crate) struct Deadline(Option<u64>);

impl Deadline {
    pub(crate) const NEVER: Self = Self(None);

    /// A time that the clock cannot hold, some 500 years, is for ever.
    pub(crate) fn after(time: Duration) -> Self {
        let time = u64::try_from(time.as_nanos()).ok();
        Self(time.and_then(|time| time.checked_add(now())))
    }

    #[inline]
    pub(crate) fn time_left(self) -> Option<Duration> {
        let left = |end: u64| Duration::from_nanos(end.saturating_sub(now()));
        self.0.map(left)
    }

    #[inline]
    pub(crate) fn has_passed(self) -> bool {
        self.time_left() == Some(Duration::ZERO)
    }
}
