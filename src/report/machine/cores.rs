//! Core to core: the heat map, and what each border between two CPUs costs.

use crate::grouping::distinct;
use crate::machine::{MOST_MAPPED, Place, Relation, Survey, Topology};
use crate::report::document::Block;
use crate::report::grid::{Grid, Row, Square};
use crate::stats::median;
use crate::units::{and_list, time};
use std::collections::{BTreeMap, HashMap, HashSet};

/// So many CPUs fit a terminal.
const MOST_SHOWN: usize = 10;

/// A pair is marked as quick if it is this much quicker than the median one.
const QUICK: f64 = 1.5;

type RoundTrips = HashMap<[usize; 2], f64>;

pub(super) fn blocks(survey: &Survey) -> Vec<Block> {
    let trips = survey.round_trips();
    let measured = HashSet::<_>::from_iter(trips.keys().map(|pair| pair[0]));
    let places = survey.topology.places().into_iter();
    let mapped = Topology::from_iter(places.filter(|it| measured.contains(&it.cpu)));
    let mapped = mapped.sample(MOST_MAPPED);
    match borders(&mapped.places(), &trips) {
        Some(borders) => vec![Block::Grid(heat_map(&mapped, &trips, borders))],
        None => Vec::new(),
    }
}

/// None if no pair was measured.
fn borders(places: &[Place], trips: &RoundTrips) -> Option<String> {
    let mut times = BTreeMap::<_, Vec<_>>::new();
    for (index, a) in places.iter().enumerate() {
        for b in &places[..index] {
            if let Some(&trip) = trips.get(&[a.cpu, b.cpu]) {
                times.entry(a.relation(b)).or_default().push(trip);
            }
        }
    }
    let phrase = |(relation, trips): (_, Vec<f64>)| {
        let border = match relation {
            Relation::Hyperthreads => "within a core",
            Relation::Cores => "between cores",
            Relation::Caches => "between caches",
            Relation::Nodes => "between NUMA nodes",
            Relation::Sockets => "between sockets",
        };
        format!("{} {border}", time(median(trips).median))
    };
    let phrases = Vec::from_iter(times.into_iter().map(phrase));
    (!phrases.is_empty()).then(|| format!("The median is {}.", and_list(&phrases)))
}

fn heat_map(mapped: &Topology, trips: &RoundTrips, borders: String) -> Grid {
    let (places, shown) = (mapped.places(), mapped.sample(MOST_SHOWN).places());
    let usual = median(trips.values().copied()).median;
    let square = |&trip: &f64| Square {
        speed: usual / trip,
        text: format!("{trip:.0}"),
        is_fastest: usual / trip > QUICK,
    };
    let row = |a: &Place| Row {
        label: label(a, &places),
        squares: Vec::from_iter(
            places
                .iter()
                .map(|b| trips.get(&[a.cpu, b.cpu]).map(square)),
        ),
        is_lesser: !shown.contains(a),
    };
    let name = |place: &Place| place.cpu.to_string();
    let lesser = places.iter().filter(|it| !shown.contains(it));
    Grid {
        caption: "Core to core: a cache line's round trip, in ns".into(),
        backends: places.iter().map(name).collect(),
        lesser: lesser.map(name).collect(),
        rows: places.iter().map(row).collect(),
        rows_are: "rows",
        terms: Vec::new(),
        note: legend(&places) + &borders,
    }
}

/// The groups that split a wider one, each with the letter that stands for it in a label.
fn groups(all: &[Place]) -> impl Iterator<Item = (Relation, char, &'static str)> {
    let groups = [
        (Relation::Sockets, 's', "socket"),
        (Relation::Nodes, 'n', "NUMA node"),
        (Relation::Caches, 'c', "cache"),
    ];
    let has = |relation| all.windows(2).any(|it| it[0].relation(&it[1]) == relation);
    groups.into_iter().filter(move |group| has(group.0))
}

/// Short enough to leave a terminal room for the figures: `s1 c3 CPU 24`.
fn label(place: &Place, all: &[Place]) -> String {
    let caches = distinct(all.iter().map(|it| it.cache));
    let number = |relation| match relation {
        Relation::Sockets => place.socket,
        Relation::Nodes => place.node,
        _ => caches.iter().take_while(|&&it| it != place.cache).count(),
    };
    let groups = groups(all).map(|(relation, letter, _)| format!("{letter}{} ", number(relation)));
    format!("{}CPU {}", String::from_iter(groups), place.cpu)
}

fn legend(all: &[Place]) -> String {
    let terms = groups(all).map(|(_, letter, noun)| format!("{letter} is the {noun}"));
    match Vec::from_iter(terms) {
        none if none.is_empty() => String::new(),
        terms => format!("In a label, {}. ", and_list(&terms)),
    }
}
