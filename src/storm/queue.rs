//! The queue of real-time signals, which all the processes of a user share.

use std::time::Duration;

/// The most that is sent between looks at the queue, which others may be filling too.
const BATCH: u64 = 1024;

/// Bounds the kernel's memory where the user's limit is higher, or there is none.
const LONGEST: u64 = 1 << 20;

/// How many signals to send before the next look, so that half the queue stays free for others.
pub(super) fn allowance(queued: u64, limit: u64, target_has_some: bool) -> u64 {
    let limit = limit.min(LONGEST);
    let room = match (limit / 2).saturating_sub(queued) {
        // Others hold that half, and may never give it up, so share what they have left.
        0 if !target_has_some => (limit.saturating_sub(queued) / 2).max(1),
        room => room,
    };
    room.div_ceil(2).min(BATCH)
}

/// Tells a process that is slowly taking its queued signals from one that has stopped taking them.
///
/// Only the user's total can be seen, so a fall in it counts only if this process has run too.
#[derive(Default)]
pub(super) struct Drain {
    last: Option<(u64, Duration)>,
    fell: bool,
    ran: bool,
}

impl Drain {
    /// Whether the process seems to have taken a signal since this last said so.
    pub(super) fn advanced(&mut self, queued: u64, cpu_time: Duration) -> bool {
        if let Some((was_queued, had_run)) = self.last.replace((queued, cpu_time)) {
            self.fell |= queued < was_queued;
            self.ran |= cpu_time > had_run;
        }
        let advanced = self.fell && self.ran;
        if advanced {
            (self.fell, self.ran) = (false, false);
        }
        advanced
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_process_that_takes_nothing_is_sent_half_the_limit() {
        for (limit, most) in [(200, 100), (96_345, 48_172), (u64::MAX, LONGEST / 2)] {
            let mut queued = 0;
            while let more @ 1.. = allowance(queued, limit, queued > 0) {
                queued += more;
            }
            assert_eq!(queued, most);
        }
    }

    #[test]
    fn a_queue_that_others_hold_is_shared() {
        assert_eq!(allowance(160, 200, false), 10);
        assert_eq!(allowance(170, 200, true), 0);
        assert_eq!(allowance(200, 200, false), 1);
    }

    #[test]
    fn only_a_process_that_runs_while_the_queue_falls_is_draining() {
        let advances = |looks: [(u64, u64); 4]| {
            let mut drain = Drain::default();
            looks.map(|(queued, ns)| drain.advanced(queued, Duration::from_nanos(ns)))
        };
        let (spinning, asleep) = (
            [(9, 1), (9, 2), (9, 3), (9, 4)],
            [(9, 1), (8, 1), (7, 1), (6, 1)],
        );
        assert_eq!([spinning, asleep].map(advances), [[false; 4]; 2]);
        assert_eq!(
            advances([(9, 1), (8, 1), (8, 2), (8, 3)]),
            [false, false, true, false]
        );
    }
}
