//! Situations in words.

use super::results::{Race, Results};
use super::warning;
use crate::grouping::grouped_by;
use crate::record::bench::{Kind, Situation};
use crate::report::units::{and_list, count, counted, round_percent, round_time};

/// `ship, 4 threads, beside 2 busy`.
pub(crate) fn describe(situation: &Situation) -> String {
    if situation.is_program() {
        return surroundings(situation);
    }
    let (workload, threads) = (&situation.workload, threads(situation));
    format!("{workload}, {threads}, {}", surroundings(situation))
}

/// `beside 2 busy, work 10 µs`.
pub(super) fn surroundings(situation: &Situation) -> String {
    let load = load(situation, "beside ");
    match situation.work_ns {
        0 => load,
        _ => format!("{load}, {}", work(situation)),
    }
}

fn threads(situation: &Situation) -> String {
    counted(situation.threads as u64, "thread")
}

fn load(situation: &Situation, before: &str) -> String {
    match situation.load {
        0 => "idle".to_owned(),
        load => format!("{before}{load} busy"),
    }
}

fn work(situation: &Situation) -> String {
    match (situation.work_ns as f64, situation.imbalance) {
        (0.0, _) => "no work".to_owned(),
        (work, 0.0) => format!("work {}", round_time(work)),
        (work, swing) => format!("work {} ± {}", round_time(work), round_percent(swing)),
    }
}

/// What all the races have in common, and for each a short label with the rest.
pub(super) fn labels(races: &[&Race]) -> (String, Vec<String>) {
    let parts = |race: &&Race| {
        let s = race.situation;
        match s.is_program() {
            true => [String::new(), String::new(), load(s, ""), String::new()],
            false => [s.workload.clone(), threads(s), load(s, ""), work(s)],
        }
    };
    let parts: Vec<_> = races.iter().map(parts).collect();
    // A single race is labelled by its load.
    let varies = |index: usize| match &parts[..] {
        [_] => index == 2,
        _ => parts.iter().any(|own| own[index] != parts[0][index]),
    };
    let varies = [0, 1, 2, 3].map(varies);
    let join = |parts: &[String; 4], varying: bool| {
        let chosen = (parts.iter().zip(varies)).filter(|&(_, varies)| varies == varying);
        let chosen = chosen.map(|(part, _)| part.as_str());
        Vec::from_iter(chosen.filter(|part| !part.is_empty())).join(", ")
    };
    let labels = parts.iter().map(|own| join(own, true)).collect();
    (join(&parts[0], false), labels)
}

/// `Barrier race: 5 backends, 2 to 8 threads, idle and beside busy threads`.
pub(super) fn title(results: &Results) -> String {
    let races = results.main_races();
    let range = |of: fn(&Situation) -> u64| {
        let values = races.iter().map(|race| of(race.situation));
        values.clone().min().zip(values.max())
    };
    let Some(threads) = range(|s| s.threads as u64) else {
        return "Race".to_owned();
    };
    let distinct = |mut names: Vec<&str>| {
        names.sort_unstable();
        names.dedup();
        Vec::from_iter(names.into_iter().map(str::to_owned))
    };
    let cells = || results.bench.cells.iter();
    let backends = distinct(cells().map(|cell| &*cell.backend).collect());
    let workloads = distinct(cells().map(|cell| &*cell.situation.workload).collect());
    let backends = match backends.len() {
        ..=2 => and_list(&backends),
        many => counted(many as u64, "backend"),
    };
    let parts = [
        Some(match &workloads[..] {
            [only] if ["barrier", "channel", "fork-join", "lock"].contains(&&**only) => backends,
            _ => format!("{backends} on {}", and_list(&workloads)),
        }),
        Some(match threads {
            (least, most) if least == most => counted(most, "thread"),
            (least, most) => format!("{} to {} threads", count(least), count(most)),
        }),
        range(|s| s.load as u64).map(|loads| {
            String::from(match loads {
                (_, 0) if warning::is_crowded(results.bench) => "beside other programs",
                (_, 0) => "idle",
                (0, _) => "idle and busy",
                _ => "beside busy threads",
            })
        }),
        range(|s| s.work_ns).and_then(|(least, most)| match most {
            0 => None,
            _ if least == most => Some(work(races[0].situation)),
            _ => Some(format!("work of up to {}", round_time(most as f64))),
        }),
        results.bench.pinned.then(|| "pinned".to_owned()),
        (results.cores() == Some(1.0)).then(|| "on one core".to_owned()),
    ];
    let parts = Vec::from_iter(parts.into_iter().flatten());
    let race = match &grouped_by(&results.races, Race::kind)[..] {
        [only] => match only[0].kind() {
            Kind::Barrier => "Barrier race",
            Kind::Channel => "Channel race",
            Kind::ForkJoin => "Fork-join race",
            Kind::Lock => "Lock race",
        },
        _ => "Races",
    };
    format!("{race}: {}", parts.join(", "))
}
