//! The queue of real-time signals, which all the processes of a user share.

use crate::sys::limits;
use procfs::process::Status;
use std::collections::VecDeque;
use std::time::Duration;

/// The most that is sent between looks at the queue, which others may be filling too.
const BATCH: u64 = 1024;

/// Bounds the kernel's memory where the user's limit is higher, or there is none.
const LONGEST: u64 = 1 << 20;

/// A rise that lasts fewer looks than this is a signal passing through some other process.
const PASSING: usize = 50;

/// The lower of the target's limit and ours, which the user's other programs are likely to have.
pub(super) fn limit(target: &Status) -> u64 {
    let (_, theirs) = target.sigq;
    limits::signal_queue().map_or(theirs, |ours| theirs.min(ours as u64))
}

/// The length at which a storm stops adding to the queue.
fn half(limit: u64) -> u64 {
    limit.min(LONGEST) / 2
}

/// How many signals to send before the next look, so that half the queue stays free for others.
pub(super) fn allowance(queued: u64, limit: u64, target_has_some: bool) -> u64 {
    let limit = limit.min(LONGEST);
    let room = match half(limit).saturating_sub(queued) {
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
    /// The total at the last few looks.
    recent: VecDeque<u64>,
    cpu_time: Option<Duration>,
    fell: bool,
    ran: bool,
}

impl Drain {
    /// Whether the process seems to have taken a signal since this last said so.
    pub(super) fn advanced(&mut self, queued: u64, limit: u64, cpu_time: Duration) -> bool {
        let new_low = self.recent.iter().min().is_some_and(|&low| queued < low);
        // Another storm refills the queue to this length, so no new low need ever come.
        let made_room = queued < half(limit) && self.recent.back() >= Some(&half(limit));
        self.fell |= new_low || made_room;
        self.ran |= self
            .cpu_time
            .replace(cpu_time)
            .is_some_and(|before| cpu_time > before);
        if self.recent.len() == PASSING {
            self.recent.pop_front();
        }
        self.recent.push_back(queued);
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
            looks.map(|(queued, ns)| drain.advanced(queued, 200, Duration::from_nanos(ns)))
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

    #[test]
    fn other_processes_neither_fake_a_drain_nor_hide_one() {
        let advances = |totals: &[u64]| {
            let (mut drain, times) = (Drain::default(), (0..).map(Duration::from_nanos));
            let looks = totals.iter().zip(times);
            looks
                .filter(|&(&queued, time)| drain.advanced(queued, 200, time))
                .count()
        };
        assert_eq!(advances(&[9, 11, 9, 10, 10, 9]), 0, "passing signals");
        assert_eq!(
            advances(&[&[9][..], &[30; PASSING], &[29]].concat()),
            1,
            "a lasting rise"
        );
        assert_eq!(
            advances(&[100, 99, 100, 99, 100, 99]),
            3,
            "refilled by another storm"
        );
    }
}
