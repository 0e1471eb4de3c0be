//! Judging a target by its record, alike during a storm and when a saved one is shown.

use super::table::PLAYERS;
use crate::storm::record::{Exit, Storm, Table, Target};

/// Why the target failed. A record that gives no reason is still held to its figures.
pub(crate) fn failure(storm: &Storm, target: &Target) -> Option<String> {
    if target.was_interrupted() {
        return None;
    }
    target.failure.clone().or_else(|| derived(storm, target))
}

/// The failure that the raw fields show.
pub(super) fn derived(storm: &Storm, target: &Target) -> Option<String> {
    let (sent, planned) = (target.sent, storm.bursts.saturating_mul(storm.burst_size));
    of_ending(storm, target)
        .or_else(|| of_accounts(target.table.as_ref()?, sent, storm.queued))
        .or_else(|| (sent < planned).then(|| format!("it was not sent all {planned} signals")))
        .or_else(|| {
            let (expected, matches) = (storm.expect_count?, target.matches.unwrap_or(0));
            (matches < expected).then(|| {
                format!("--count matched {matches} of its lines, but --expect-count is {expected}")
            })
        })
}

fn of_ending(storm: &Storm, target: &Target) -> Option<String> {
    let stop = storm.stop_signal();
    let of_a_table = target.table.is_some().then_some(0);
    let expected = storm.expect_status.map(i32::from).or(of_a_table);
    let early = "before it was told to stop";
    Some(match (target.survived, target.exit) {
        (_, Some(Exit::Hung)) => "it hung, and was killed".into(),
        (Some(false), Some(Exit::Status(status))) => {
            format!("it exited with status {status} {early}")
        }
        (Some(false), Some(Exit::Signal(signal))) => format!("it was killed by {signal} {early}"),
        (Some(false), None) => format!("it ended {early}"),
        (Some(true), Some(Exit::Signal(signal))) if signal != stop => {
            format!("it crashed while stopping, killed by {signal}")
        }
        (Some(true), Some(Exit::Signal(_))) => {
            // A shell shows such a death as this status.
            let expected = expected.filter(|&status| status != 128 + stop.number())?;
            format!("it was killed by {stop}, where status {expected} was expected")
        }
        (Some(true), Some(Exit::Status(status))) => {
            let expected = expected.filter(|&expected| expected != status)?;
            format!("it exited with status {status}, where {expected} was expected")
        }
        // A running process, whose end is not seen.
        (None, None) if expected.is_none() => return None,
        _ => "the record does not say that it survived and stopped".into(),
    })
}

fn of_accounts(table: &Table, sent: u64, queued: bool) -> Option<String> {
    let (received, merged, games) = (table.received, table.merged, table.games);
    let (seated, turned_away) = (table.seated, table.turned_away);
    Some(if seated.checked_add(turned_away) != Some(received) {
        format!("{received} arrived, but {seated} were seated and {turned_away} turned away")
    } else if received > sent || queued && received != sent {
        format!("{sent} signals were sent, but {received} received")
    } else if merged != sent - received {
        format!("{sent} signals were sent, but {received} received and {merged} merged")
    } else if games > seated / PLAYERS {
        format!("{games} games were finished, but only {seated} players seated")
    } else {
        return None;
    })
}
