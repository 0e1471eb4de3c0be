//! Short labels for situations, and a title for the whole run.

use crate::grouping::distinct;
use crate::race::judge::{Race, Standings, doubt};
use crate::race::{LOAD, Situation, THREADS, WORK};
use crate::trial::Parameter;
use crate::units::{and_list, count, counted, round_time};

/// What all the races have in common, and for each a label with the rest.
pub(super) fn labels(races: &[&Race]) -> (String, Vec<String>) {
    let parameters = races.iter().flat_map(|race| &race.situation.values);
    // None stands for the workload.
    let parts = distinct([None].into_iter().chain(parameters.map(|it| Some(it.0))));
    let text = |race: &Race, part: Option<&Parameter>| match part {
        Some(parameter) => race.situation.label(parameter),
        None => Some(race.situation.workload.clone()).filter(|name| !name.is_empty()),
    };
    // A single race is labelled by its load.
    let (varying, common): (Vec<_>, Vec<_>) = parts.into_iter().partition(|&part| match races {
        [_] => part == Some(&LOAD),
        _ => races
            .iter()
            .any(|it| text(it, part) != text(races[0], part)),
    });
    let join = |race, parts: &[_]| {
        Vec::from_iter(parts.iter().filter_map(|&it| text(race, it))).join(", ")
    };
    let labels = races.iter().map(|race| join(race, &varying));
    (join(races[0], &common), labels.collect())
}

/// `Barrier race: 5 backends, 2 to 8 threads, idle and beside busy threads`.
pub(super) fn title(standings: &Standings) -> String {
    let (races, results) = (standings.main_races(), standings.results);
    let situations = || races.iter().map(|race| race.situation);
    let range = |of| {
        let values = || situations().map(|it| it.count(of) as u64);
        values().min().zip(values().max())
    };
    let (Some(threads), Some(loads), Some(works)) = (range(&THREADS), range(&LOAD), range(&WORK))
    else {
        return "Race".to_owned();
    };
    let kinds = distinct(situations().map(|it| it.kind.name));
    let mut workloads = distinct(situations().map(|it: &Situation| &*it.workload));
    let mut backends = distinct(results.cells.iter().map(|cell| cell.name()));
    workloads.sort_unstable();
    backends.sort_unstable();
    let backends = match backends.len() {
        ..=2 => and_list(&backends),
        many => counted(many as u64, "backend"),
    };
    let parts = [
        Some(match workloads == kinds[..1] {
            true => backends,
            false => format!("{backends} on {}", and_list(&workloads)),
        }),
        Some(match threads {
            (least, most) if least == most => counted(most, "thread"),
            (least, most) => format!("{} to {} threads", count(least), count(most)),
        }),
        Some(String::from(match loads {
            (_, 0) if doubt::crowding(results).is_some() => "beside other programs",
            (_, 0) => "idle",
            (0, _) => "idle and busy",
            _ => "beside busy threads",
        })),
        match works {
            (_, 0) => None,
            (least, most) if least == most => races[0].situation.label(&WORK),
            (_, most) => Some(format!("work of up to {}", round_time(most as f64))),
        },
        results.pinned.then(|| "pinned".to_owned()),
        (standings.run.cores() == Some(1.0)).then(|| "on one core".to_owned()),
    ];
    let parts = Vec::from_iter(parts.into_iter().flatten()).join(", ");
    match kinds[..] {
        [only] => {
            let (first, rest) = only.split_at(only.ceil_char_boundary(1));
            format!("{}{rest} race: {parts}", first.to_uppercase())
        }
        _ => format!("Races: {parts}"),
    }
}
