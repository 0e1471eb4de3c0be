//! Which CPUs share a core, a cache, a NUMA node or a socket, as the kernel reports it.

use crate::grouping::{grouped_by, sorted_by};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

/// The groups that a CPU is in, the widest first. A cache and a core go by their lowest CPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Place {
    pub(crate) socket: usize,
    pub(crate) node: usize,
    /// The last level of cache.
    pub(crate) cache: usize,
    pub(crate) core: usize,
    pub(crate) cpu: usize,
}

/// The widest border between two CPUs, the narrowest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Relation {
    Hyperthreads,
    Cores,
    Caches,
    Nodes,
    Sockets,
}

/// In this order, the CPUs of any group stand together.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Topology(BTreeSet<Place>);

impl Place {
    /// What the kernel does not say counts as one group for all, except that a CPU is then its own core.
    fn read(folder: &Path, cpu: usize) -> Self {
        let first_in = |file: &str| {
            let list = fs::read_to_string(folder.join(file)).ok()?;
            list.trim().split([',', '-']).next()?.parse().ok()
        };
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let node = |it: fs::DirEntry| it.file_name().to_str()?.strip_prefix("node")?.parse().ok();
        let caches = (0..).map_while(|it| first_in(&format!("cache/index{it}/shared_cpu_list")));
        Self {
            socket: first_in("topology/physical_package_id").unwrap_or(0),
            node: entries.filter_map(node).next().unwrap_or(0),
            cache: caches.last().unwrap_or(0),
            core: first_in("topology/thread_siblings_list").unwrap_or(cpu),
            cpu,
        }
    }

    pub(crate) fn relation(&self, other: &Self) -> Relation {
        match () {
            () if self.socket != other.socket => Relation::Sockets,
            () if self.node != other.node => Relation::Nodes,
            () if self.cache != other.cache => Relation::Caches,
            () if self.core != other.core => Relation::Cores,
            () => Relation::Hyperthreads,
        }
    }
}

impl Topology {
    pub(crate) fn current(cpus: &[usize]) -> Self {
        Self::read(Path::new("/sys/devices/system/cpu"), cpus)
    }

    pub(super) fn read(root: &Path, cpus: &[usize]) -> Self {
        let place = |&cpu: &usize| Place::read(&root.join(format!("cpu{cpu}")), cpu);
        cpus.iter().map(place).collect()
    }

    pub(crate) fn places(&self) -> Vec<Place> {
        self.0.iter().copied().collect()
    }

    /// The order in which threads take CPUs: neighbours first, but one to each core before any gets a second.
    pub(crate) fn filling_order(&self) -> Vec<usize> {
        let places = self.places();
        let cores = places.chunk_by(|a, b| a.relation(b) == Relation::Hyperthreads);
        let ranked = cores.flat_map(|core| core.iter().enumerate());
        let order = sorted_by(ranked, |&(rank, _)| rank as f64);
        order.into_iter().map(|(_, place)| place.cpu).collect()
    }

    /// Up to `most` CPUs from all over the machine. From 10 up, they have a pair of every relation that it has.
    pub(crate) fn sample(&self, most: usize) -> Self {
        let places = self.places();
        // Each relation occurs between some two neighbours.
        let borders = grouped_by(places.windows(2), |pair| pair[0].relation(&pair[1]));
        let pairs = borders.iter().flat_map(|pairs| pairs[0]);
        let mut chosen = BTreeSet::from_iter(pairs.copied().take(most));
        let rest = Vec::from_iter(places.iter().filter(|it| !chosen.contains(it)));
        let wanted = rest.len().min(most - chosen.len());
        chosen.extend((1..=wanted).map(|it| rest[it * rest.len() / wanted - 1]));
        Self(chosen)
    }

    /// Each once, with the lower CPU first.
    pub(crate) fn pairs(&self) -> Vec<[usize; 2]> {
        let cpus = BTreeSet::from_iter(self.0.iter().map(|place| place.cpu));
        let above = |&a: &usize| cpus.range(a + 1..).map(move |&b| [a, b]);
        cpus.iter().flat_map(above).collect()
    }
}

impl FromIterator<Place> for Topology {
    fn from_iter<I: IntoIterator<Item = Place>>(places: I) -> Self {
        Self(places.into_iter().collect())
    }
}
