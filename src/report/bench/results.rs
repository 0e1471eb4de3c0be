//! A record's cells, arranged for comparing them.

use crate::bench::workload::OUTSIDE_PER_INSIDE;
use crate::grouping::grouped_by;
use crate::record::Run;
use crate::record::bench::{Bench, Cell, Kind, Role, Situation};
use crate::report::command::Command;
use crate::stats::{Mean, Test};

/// What speeds are relative to, unless the user chose: the first of these that ran.
fn usual_baselines(kind: Kind) -> &'static [&'static str] {
    match kind {
        Kind::Barrier => &["pthread", "omp-default", "std"],
        Kind::Channel | Kind::ForkJoin | Kind::Lock => &["std", "pthread"],
    }
}

/// Differences below this share do not matter, unless the run had a margin of its own.
const USUAL_MARGIN: f64 = 0.05;

pub(crate) struct Results<'a> {
    pub(crate) bench: &'a Bench,
    pub(crate) run: &'a Run,
    pub(crate) races: Vec<Race<'a>>,
}

/// The cells of one situation.
#[derive(Clone)]
pub(crate) struct Race<'a> {
    pub(crate) situation: &'a Situation,
    pub(crate) cells: Vec<&'a Cell>,
    pub(crate) baseline: &'a Cell,
    pub(crate) test: Test,
}

/// Races that differ only in their work, with the least work first. There are at least two.
pub(crate) type Sweep<'a> = Vec<&'a Race<'a>>;

impl<'a> Results<'a> {
    pub(crate) fn new(bench: &'a Bench, run: &'a Run) -> Self {
        let situations = bench.situations();
        let test = Test::of_run(situations.iter().map(Vec::len), bench.margin);
        let race = |cells: Vec<&'a Cell>| {
            let usual = usual_baselines(cells[0].role.kind()).iter().copied();
            let mut wanted = bench.baseline.as_deref().into_iter().chain(usual);
            let named = wanted.find_map(|name| cells.iter().find(|cell| cell.backend == name));
            Race {
                situation: &cells[0].situation,
                baseline: named.unwrap_or(&cells[0]),
                cells,
                test,
            }
        };
        let races = situations.into_iter().map(race).collect();
        Self { bench, run, races }
    }

    /// The races of each kind of primitive apart, since each has its own contenders.
    pub(crate) fn by_kind(&self) -> Vec<Self> {
        let part = |races: Vec<&Race<'a>>| Self {
            races: races.into_iter().cloned().collect(),
            ..*self
        };
        let kinds = grouped_by(&self.races, Race::kind);
        kinds.into_iter().map(part).collect()
    }

    /// The command that made the record. It has at least a program.
    pub(crate) fn own_command(&self) -> Command {
        let own = Command::parse(&self.run.command).filter(|own| !own.0.is_empty());
        own.unwrap_or_else(|| Command::default().with(["croupier", "bench"]))
    }

    pub(crate) fn margin(&self) -> f64 {
        self.bench.margin.unwrap_or(USUAL_MARGIN)
    }

    pub(crate) fn cores(&self) -> Option<f64> {
        self.run.host.as_ref()?.cores()
    }

    pub(crate) fn sweeps(&self) -> Vec<Sweep<'_>> {
        let mut groups = self.by_work();
        groups.retain(|group| group.len() > 1);
        groups
    }

    /// Whether the run is about speed against work, and does not merely probe it in one situation.
    pub(crate) fn is_all_sweeps(&self) -> bool {
        !self.races.is_empty() && self.by_work().iter().all(|group| group.len() > 1)
    }

    /// The races that the run is about, which are all but its probes.
    pub(crate) fn main_races(&self) -> Vec<&Race<'_>> {
        let most = if self.is_all_sweeps() { usize::MAX } else { 1 };
        let groups = self.by_work().into_iter();
        groups
            .flat_map(|group| group.into_iter().take(most))
            .collect()
    }

    fn by_work(&self) -> Vec<Vec<&Race<'_>>> {
        let mut groups = grouped_by(&self.races, |race| without_work(race.situation));
        (groups.iter_mut()).for_each(|group| group.sort_by_key(|race| race.situation.work_ns));
        groups
    }
}

pub(crate) fn without_work(situation: &Situation) -> Situation {
    Situation {
        work_ns: 0,
        ..situation.clone()
    }
}

impl<'a> Race<'a> {
    pub(crate) fn cell(&self, backend: &str) -> Option<&'a Cell> {
        self.cells
            .iter()
            .copied()
            .find(|cell| cell.backend == backend)
    }

    pub(crate) fn kind(&self) -> Kind {
        self.baseline.role.kind()
    }

    pub(crate) fn cells_with_role(&self, has: fn(Role) -> bool) -> Vec<&'a Cell> {
        let cells = self.cells.iter().copied();
        cells.filter(|cell| has(cell.role)).collect()
    }

    /// Those of which one could be advised.
    pub(crate) fn candidates(&self) -> Vec<&'a Cell> {
        self.cells_with_role(Role::can_be_advised)
    }

    /// Against the baseline.
    pub(crate) fn speed(&self, cell: &Cell) -> f64 {
        self.baseline.time() / cell.time()
    }

    /// How many times as fast `ours` is, with the interval of a verdict.
    pub(crate) fn compare(&self, ours: &Cell, theirs: &Cell) -> Option<Mean> {
        self.test.speed(&ours.times(), &theirs.times())
    }

    /// The 95% interval of a cell's time.
    pub(crate) fn interval(&self, cell: &Cell) -> Option<(f64, f64)> {
        if cell.trials.is_empty() {
            return cell.ns_per_round.interval();
        }
        let Mean { low, high, .. } = self.test.alone().mean(cell.times())?;
        Some((low, high))
    }

    /// The share of a round that a primitive which cost nothing would save.
    pub(crate) fn overhead(&self, cell: &Cell, cores: f64) -> f64 {
        let Situation {
            threads,
            load,
            work_ns,
            imbalance,
            ..
        } = *self.situation;
        let threads = threads as f64;
        let crowding = (threads + load as f64) / cores;
        let in_works = match self.kind() {
            // A round lasts as long as the longest of the threads' draws, or as their share of the cores takes.
            Kind::Barrier | Kind::ForkJoin => {
                crowding.max(1.0 + imbalance * (threads - 1.0) / (threads + 1.0))
            }
            // Queues even the draws out.
            Kind::Channel => crowding.max(1.0),
            // Sections cannot overlap, and each comes with one thread's work outside.
            Kind::Lock => {
                let inside = 1.0 / f64::from(OUTSIDE_PER_INSIDE);
                inside.max((1.0 + inside) * crowding.max(1.0) / threads)
            }
        };
        let least = work_ns as f64 * in_works;
        (1.0 - least / cell.time()).max(0.0)
    }
}
