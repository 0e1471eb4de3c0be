//! From a run's samples to its profile.

use super::sampler::{Sample, Sampler};
use super::watched::{Glimpses, Watched};
use super::{Alone, Profile, Sleep, Sleeps, Step, Thread};
use crate::grouping::{grouped_by, sorted_by};
use crate::trial::Trial;
use std::collections::HashMap;

const MOST_STEPS: usize = 60;
/// Scripts that start scripts.
const MOST_NESTED: usize = 8;
/// Fewer glimpses of a spin, or of a yield, may be chance.
const LEAST_GLIMPSES: u32 = 3;

impl Sampler<'_> {
    pub(in crate::program) fn finish(mut self, run: &Trial) -> (Profile, Vec<Thread>) {
        self.ended.extend(self.alive.into_values());
        let threads = sorted_by(self.ended, |it| it.born);
        let (samples, cpu_seconds) = (&self.samples[..], run.cpu_ns as f64 / 1e9);
        let sampled = samples.last().map_or(0.0, |it| it.at).max(1e-9);

        let (mut wanting_shares, mut stalls) = (Vec::new(), Sleeps::new());
        for sample in samples {
            // A mean of 1.2 counts as one thread for most of the time, and two for the rest.
            let (fewer, part) = (sample.wanting as usize, sample.wanting.fract());
            wanting_shares.resize(wanting_shares.len().max(fewer + 2), 0.0);
            let share = (sample.seconds / sampled).min(1.0);
            wanting_shares[fewer] += share * (1.0 - part);
            wanting_shares[fewer + 1] += share * part;
            if let Some(stall) = sample.stall.filter(|_| fewer == 0) {
                *stalls.entry(stall).or_default() += share * (1.0 - part);
            }
        }
        let waited: f64 = samples.iter().map(|it| it.waited).sum();
        let rivals: f64 = samples.iter().map(|it| it.waited * it.active as f64).sum();
        let most_alone = threads.iter().max_by(|a, b| a.alone.total_cmp(&b.alone));
        let now = self.machine.periods();
        let [periods, throttled] = [0, 1].map(|it| now[it].saturating_sub(self.periods_before[it]));
        let unseen = (cpu_seconds - threads.iter().map(ran).sum::<f64>()).max(0.0);
        // In a run that mostly sleeps, merely starting takes a good part of the CPU time.
        let real_work = (cpu_seconds / 10.0).max(sampled / 50.0);
        let is_lasting =
            |it: &&Watched| it.last_seen - it.born > sampled / 2.0 && ran(it) > real_work;
        // A shell and its command overlap as that starts and ends.
        let is_sequential = wanting_shares.iter().skip(2).sum::<f64>() < 0.4
            && threads.iter().filter(is_lasting).count() < 2
            && samples.iter().all(|it| it.alive <= MOST_NESTED);
        let profile = Profile {
            is_sequential,
            unseen_share: unseen / cpu_seconds.max(1e-9),
            seconds: run.ns as f64 / 1e9,
            cpu_seconds,
            samples: samples.len() as u64,
            most_workers: self.most_workers as u64,
            crowd: rivals / waited.max(1e-9),
            started_threads: threads.iter().filter(|it| !it.is_main()).count() as u64,
            timeline: timeline(samples, unseen, self.machine.cpus.len()),
            wanting_shares,
            stalls,
            most_alone: most_alone.map(|it| Alone {
                name: it.name.clone(),
                is_main: it.is_main(),
                has_peers: threads.iter().any(|other| is_peer(it, other)),
                share: it.alone / sampled,
            }),
            throttled_share: throttled as f64 / periods.max(throttled).max(1) as f64,
            ..Profile::default()
        };
        (profile, groups(&threads, unseen))
    }

    /// As shares of the CPU time, over all the runs that it has watched.
    pub(in crate::program) fn spinning_and_yielding(mut self) -> [Option<f64>; 2] {
        self.ended.extend(self.alive.into_values());
        [
            glimpsed_share(&self.ended, |it| it.spinning),
            glimpsed_share(&self.ended, |it| it.yielding),
        ]
    }
}

/// Whether two threads are workers of one pool.
fn is_peer(one: &Watched, other: &Watched) -> bool {
    let place = |it: &Watched| {
        (
            it.thread.process,
            it.is_main(),
            group_name(it, "").to_owned(),
        )
    };
    one.thread.id != other.thread.id && place(one) == place(other)
}

fn ran(thread: &Watched) -> f64 {
    thread.turns.ran.as_secs_f64()
}

/// Of the CPU time of the threads that were glimpsed.
fn glimpsed_share(threads: &[Watched], hits: fn(&Glimpses) -> u32) -> Option<f64> {
    let glimpsed = || threads.iter().filter(|it| it.glimpses.all > 0);
    let part = |it: &Watched| ran(it) * f64::from(hits(&it.glimpses)) / f64::from(it.glimpses.all);
    let is_enough = glimpsed().map(|it| hits(&it.glimpses)).sum::<u32>() >= LEAST_GLIMPSES;
    let whole = Some(glimpsed().map(ran).sum::<f64>()).filter(|&it| it > 0.0)?;
    Some(if is_enough {
        glimpsed().map(part).sum::<f64>() / whole
    } else {
        0.0
    })
}

/// The `unseen` CPU time goes to the samples between which threads started.
fn timeline(samples: &[Sample], unseen: f64, cpus: usize) -> Vec<Step> {
    let fertile: f64 = samples
        .iter()
        .filter(|it| it.has_births)
        .map(|it| it.seconds)
        .sum();
    let steps = (samples.len() / 2).min(MOST_STEPS);
    let length = samples.last().map_or(0.0, |it| it.at) / steps as f64;
    let step = |index: usize| {
        let (start, end) = (index as f64 * length, (index + 1) as f64 * length);
        let (mut wanting, mut ran, mut waited, mut hidden) = (0.0, 0.0, 0.0, 0.0);
        for sample in &samples[samples.partition_point(|it| it.at <= start)..] {
            let overlap = sample.at.min(end) - start.max(sample.at - sample.seconds);
            if overlap <= 0.0 {
                break;
            }
            wanting += sample.wanting * overlap / length;
            ran += sample.ran * overlap / sample.seconds;
            if sample.has_births {
                hidden += unseen * overlap / fertile;
            }
            waited += sample.waited * overlap / sample.seconds;
        }
        // The totals lag, so where they can they give only the proportion.
        let running = match waited > 0.0 {
            true => wanting * ran / (ran + waited),
            false => wanting,
        };
        let with_hidden = if hidden > ran / 4.0 {
            (ran + hidden) / length
        } else {
            0.0
        };
        let running = running.max(with_hidden).min(cpus as f64);
        Step {
            running,
            wanting: wanting.max(running),
        }
    };
    (0..steps).map(step).collect()
}

/// The kernel's total has CPU time that no sample saw: all that of the briefest threads, and the last
/// of the others. Those that were last seen wanting a core are a fair sample of whose it was.
fn groups(threads: &[Watched], unseen: f64) -> Vec<Thread> {
    let any_wanting = threads.iter().any(|it| it.sleep.is_none());
    let is_heir = |it: &&Watched| it.sleep.is_none() || !any_wanting;
    let each = unseen / threads.iter().filter(is_heir).count().max(1) as f64;
    let mains = threads.iter().filter(|it| it.is_main());
    let names: HashMap<_, _> = mains.map(|it| (it.thread.process, &*it.name)).collect();
    let process_of = |it: &Watched| names.get(&it.thread.process).copied().unwrap_or_default();
    let group = |members: Vec<&Watched>| {
        let sum = |of: fn(&Watched) -> f64| members.iter().map(|it| of(it)).sum::<f64>();
        let (ran, waited) = (sum(ran), sum(|it| it.turns.waited.as_secs_f64()));
        let mut sleeps = Sleeps::new();
        for (&sleep, seconds) in members.iter().flat_map(|it| &it.sleeps) {
            *sleeps.entry(sleep).or_default() += seconds;
        }
        let asleep = (sum(|it| it.last_seen - it.born) - ran - waited).max(0.0);
        let inherited = each * members.iter().copied().filter(is_heir).count() as f64;
        // The unseen waited for a core as the seen did, but no more than all those seen together.
        let (ran, waited) = (
            ran + inherited,
            waited + waited * inherited / ran.max(waited / members.len() as f64).max(1e-9),
        );
        let seconds = (ran + waited + asleep).max(1e-9);
        if sleeps.values().sum::<f64>() <= 0.0 {
            sleeps = Sleeps::from([(Sleep::Other, 1.0)]);
        }
        let scale = asleep / seconds / sleeps.values().sum::<f64>();
        Thread {
            name: group_name(members[0], process_of(members[0])).to_owned(),
            process: process_of(members[0]).to_owned(),
            is_main: members[0].is_main(),
            count: members.len() as u64,
            seconds,
            running_share: ran / seconds,
            runnable_share: waited / seconds,
            sleeping_share: 1.0 - ((ran + waited) / seconds).min(1.0),
            sleeps: sleeps
                .into_iter()
                .map(|(sleep, it)| (sleep, it * scale))
                .collect(),
        }
    };
    let groups = grouped_by(threads, |it| {
        (process_of(it), group_name(it, process_of(it)), it.is_main())
    });
    sorted_by(groups.into_iter().map(group), |it| -it.cpu_seconds())
}

/// `worker` for `worker-12`. A program's own name, which its threads inherit, stays whole.
fn group_name<'a>(thread: &'a Watched, process: &str) -> &'a str {
    let stem =
        (thread.name).trim_end_matches(|c: char| c.is_ascii_digit() || " -_#:/.".contains(c));
    match stem.is_empty() || thread.name == process {
        true => &thread.name,
        false => stem,
    }
}
