//! What holds a program back, as typed values. `report/` words them.

use super::{Alone, Profile, Sleep, Thread};

/// Fewer show no course of events, but the threads' totals still hold if the run is not over at once.
const LEAST_SAMPLES: u64 = 8;
const LEAST_SECONDS: f64 = 0.05;

/// A cause is named if it takes at least this share of the time.
const MUCH: f64 = 0.25;
/// The same for spinning and yielding, which are pure loss.
const SOME: f64 = 0.15;

/// In a step with fewer threads than this, one works alone.
const TWO: f64 = 1.35;

/// Each share is of the run, unless it says otherwise.
#[derive(Debug, PartialEq)]
pub(crate) enum Cause<'a> {
    /// Of the quota's periods.
    Throttled {
        share: f64,
    },
    /// Of the CPU time, as are the next two.
    Spinning {
        share: f64,
    },
    Yielding {
        share: f64,
    },
    /// In threads and processes that start and end between samples.
    Fleeting {
        share: f64,
    },
    /// With how many vie for the cores, and the share of the time that they want one in which they have none.
    Crowded {
        threads: f64,
        waiting: f64,
    },
    /// The same, though there are enough cores for them.
    Displaced {
        waiting: f64,
    },
    SerialPhase {
        share: f64,
    },
    Straggler {
        name: &'a str,
        is_main: bool,
        share: f64,
    },
    /// One thread at a time, but not always the same.
    TakingTurns {
        share: f64,
    },
    Stalled {
        on: Sleep,
        share: f64,
    },
    OneThread,
    TooBrief,
    /// Nothing stands out, and it keeps so many cores busy.
    Busy {
        cores: f64,
    },
}

/// At least one, the most pressing first.
pub(crate) fn causes<'a>(profile: &'a Profile, threads: &[Thread], cores: f64) -> Vec<Cause<'a>> {
    let has_one_thread = profile.has_one_thread();
    let is_well_sampled = profile.samples >= LEAST_SAMPLES;
    if !is_well_sampled && profile.seconds < LEAST_SECONDS {
        return vec![if has_one_thread {
            Cause::OneThread
        } else {
            Cause::TooBrief
        }];
    }
    let throttled = Some(profile.throttled_share).filter(|&it| it >= MUCH);
    let some = |share: Option<f64>| share.filter(|&it| it >= SOME);
    let waited: f64 = threads
        .iter()
        .map(|it| it.runnable_share * it.seconds)
        .sum();
    let waiting =
        waited / (waited + threads.iter().map(Thread::cpu_seconds).sum::<f64>()).max(1e-9);
    // The unseen waited for a core as the seen did, so other work on the machine does not hide them.
    let is_much_unseen =
        profile.cpu_seconds * profile.unseen_share >= SOME * profile.seconds * (1.0 - waiting);
    let is_fleeting = is_much_unseen && profile.unseen_share >= 2.0 * MUCH;
    let causes = [
        throttled.map(|share| Cause::Throttled { share }),
        some(profile.spinning_share).map(|share| Cause::Spinning { share }),
        some(profile.yielding_share).map(|share| Cause::Yielding { share }),
        (is_fleeting && is_well_sampled).then_some(Cause::Fleeting {
            share: profile.unseen_share,
        }),
        stall(profile).filter(|_| !is_much_unseen),
        loner(profile)
            .filter(|_| is_well_sampled && !is_fleeting && !has_one_thread && cores > 1.0),
        shortage(profile, waited, waiting, cores).filter(|it| {
            throttled.is_none() && !is_fleeting || matches!(it, Cause::Crowded { .. })
        }),
        has_one_thread.then_some(Cause::OneThread),
    ];
    match Vec::from_iter(causes.into_iter().flatten()) {
        none if none.is_empty() => vec![Cause::Busy {
            cores: (profile.cpu_seconds / profile.seconds).min(cores),
        }],
        causes => causes,
    }
}

fn stall(profile: &Profile) -> Option<Cause<'static>> {
    let (&on, _) = profile.stalls.iter().max_by(|a, b| a.1.total_cmp(b.1))?;
    let share = profile.stalls.values().sum();
    (share >= MUCH).then_some(Cause::Stalled { on, share })
}

/// `waited` is the seconds that threads wanted a core and had none, and `waiting` its share of all that they wanted one.
fn shortage(profile: &Profile, waited: f64, waiting: f64, cores: f64) -> Option<Cause<'static>> {
    let threads = profile.crowd;
    match threads > cores.ceil() + 0.5 {
        _ if waited < MUCH * profile.seconds => None,
        true => (waiting >= SOME).then_some(Cause::Crowded { threads, waiting }),
        false => (waiting >= MUCH).then_some(Cause::Displaced { waiting }),
    }
}

/// For a program in which one thread often works while the others sleep.
fn loner(profile: &Profile) -> Option<Cause<'_>> {
    let share = *profile.wanting_shares.get(1)?;
    let Alone {
        name,
        is_main,
        has_peers,
        share: own,
    } = profile.most_alone.as_ref()?;
    let steps = &profile.timeline;
    let is_serial = |index: &usize| (0.5..TWO).contains(&steps[*index].wanting);
    let indices = Vec::from_iter(0..steps.len());
    let phases = indices
        .chunk_by(|a, b| is_serial(a) == is_serial(b))
        .filter(|it| is_serial(&it[0]));
    let phases = Vec::from_iter(phases.filter(|it| 8 * it.len() >= steps.len()));
    let serial = phases.iter().map(|it| it.len()).sum::<usize>() as f64 / steps.len() as f64;
    let parallel = steps.iter().filter(|it| it.wanting >= 1.6).count();
    let stands_out = *own >= MUCH && *own >= 0.6 * share;
    // A worker that goes on after its peers have finished is no phase of the program. Nor is a relay,
    // whose handovers can make a step or two look parallel.
    let has_phases = match stands_out {
        true => !has_peers && 20 * parallel >= steps.len(),
        false => 4 * parallel >= steps.len(),
    };
    if serial >= MUCH && has_phases {
        Some(Cause::SerialPhase { share: serial })
    } else if stands_out {
        Some(Cause::Straggler {
            name,
            is_main: *is_main,
            share: *own,
        })
    } else {
        (share >= 2.0 * MUCH).then_some(Cause::TakingTurns { share })
    }
}
