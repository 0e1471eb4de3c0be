//! Where contenders meet: a workload, and a value for each of its parameters.

use crate::trial::operator::PEAK_MEMORY;
use crate::trial::{Delay, FAIRNESS, Metric, Parameter, Unit, Values, equal_by_address, value_of};
use crate::units::{count, counted, round_percent, round_time};
use std::fmt;
use std::ops::RangeInclusive;
use std::time::Duration;

pub(crate) const MAX_THREADS: usize = 1024;

/// A kind of primitive. Each has its own contenders, and its own advice.
#[derive(Debug)]
pub(crate) struct Kind {
    /// In a record, the role of its backends.
    pub(crate) name: &'static str,
    pub(crate) noun: &'static str,
    pub(crate) workloads: &'static [&'static Workload],
    pub(crate) metrics: &'static [&'static Metric],
    /// What speeds are relative to, unless the user chose: the first of these that ran.
    pub(crate) baselines: &'static [&'static str],
    /// What it is called, if croupier ships none. std's is then advised unless another is well ahead.
    pub(crate) left_to_std: Option<&'static str>,
    /// Whether threads operate on it, where otherwise they wait on it. Which is best then depends on the mix.
    pub(crate) is_structure: bool,
    /// Whether `bench` has the flags to race one of its situations alone.
    pub(crate) has_flags: bool,
    /// How many times its work a round would take on so many cores, if waiting cost nothing.
    pub(crate) least_round: fn(&Situation, f64) -> f64,
}

#[derive(Debug)]
pub(crate) struct Workload {
    pub(crate) name: &'static str,
    /// The thread counts that it can run with.
    pub(crate) threads: RangeInclusive<usize>,
    /// Those that it takes beside the ones that all take.
    pub(crate) parameters: &'static [&'static Parameter],
    /// The thread counts that those leave it, if they are fewer.
    pub(crate) narrowed: fn(&Situation) -> Option<RangeInclusive<usize>>,
    /// Values that bring faults out better than the usual ones. The first is the most like them.
    pub(crate) hunted: &'static [(&'static Parameter, &'static [f64])],
    /// What a pass of `stress` has checked, as the object of that verb.
    pub(crate) checked: &'static str,
}

equal_by_address!(Kind, Workload);

/// Those that every workload takes, around its `own`, in the order in which they are shown.
pub(crate) fn parameters(own: &[&'static Parameter]) -> Vec<&'static Parameter> {
    [&[&THREADS, &LOAD], own, &[&WORK, &IMBALANCE]].concat()
}

pub(crate) static THREADS: Parameter = Parameter {
    flag: "threads",
    help: "Thread counts, up to 1024; ship takes 4 to 7, and stream 2 [default: to fit the cores, and to outnumber them]",
    field: "threads",
    unit: Unit::Count,
    range: 1.0..=MAX_THREADS as f64,
    usual: &[],
    label: |threads| counted(threads as u64, "thread"),
};

pub(crate) static LOAD: Parameter = Parameter {
    flag: "load",
    help: "Numbers of busy threads that compete for the cores [default: none, and one to a core]",
    field: "load",
    unit: Unit::Count,
    range: 0.0..=MAX_THREADS as f64,
    usual: &[],
    label: |load| match load {
        0.0 => "idle".to_owned(),
        _ => format!("{load} busy"),
    },
};

pub(crate) static WORK: Parameter = Parameter {
    flag: "work",
    help: "Computation by each thread between waits or operations. Several give speed against work, in one situation unless you name more [default: none]",
    field: "work_ns",
    unit: Unit::Nanoseconds,
    range: 0.0..=1e9,
    usual: &[0.0],
    label: |work| match work {
        0.0 => "no work".to_owned(),
        _ => format!("work {}", round_time(work)),
    },
};

pub(crate) static IMBALANCE: Parameter = Parameter {
    flag: "imbalance",
    help: "How far each piece of work may be above or below --work [default: 0%]",
    field: "imbalance",
    unit: Unit::Share,
    range: 0.0..=1.0,
    usual: &[0.0],
    label: |swing| format!("± {}", round_percent(swing)),
};

/// Only some workloads take it.
pub(crate) static RATE: Parameter = Parameter {
    flag: "rate",
    help: "For fan-in, mpmc and request, the messages a second that are offered in all. Each is then timed from when it was due [default: 0, for full speed]",
    field: "rate",
    unit: Unit::Count,
    range: 0.0..=1e9,
    usual: &[0.0],
    label: |rate| String::from_iter((rate > 0.0).then(|| format!("{}/s", count(rate as u64)))),
};

impl Kind {
    /// What most kinds have in common.
    pub(crate) const fn new(name: &'static str, noun: &'static str) -> Self {
        Self {
            name,
            noun,
            workloads: &[],
            metrics: &[],
            baselines: &["std", "pthread"],
            left_to_std: None,
            is_structure: false,
            has_flags: true,
            // The longest of the threads' draws, or what their share of the cores takes.
            least_round: |situation, cores| {
                let threads = situation.get(&THREADS);
                let longest = 1.0 + situation.get(&IMBALANCE) * (threads - 1.0) / (threads + 1.0);
                situation.crowding(cores).max(longest)
            },
        }
    }

    /// One whose round is an operation by any thread.
    pub(crate) const fn structure(name: &'static str) -> Self {
        static METRICS: [&Metric; 2] = [&FAIRNESS, &PEAK_MEMORY];
        Self {
            metrics: &METRICS,
            is_structure: true,
            least_round: |situation, cores| situation.crowding(cores) / situation.get(&THREADS),
            ..Self::new(name, name)
        }
    }

    /// Why its floor is no choice for a program.
    pub(crate) fn floor(&self) -> &'static str {
        match self.is_structure {
            true => "is the harness alone",
            false => "only spins",
        }
    }

    pub(crate) fn workload(&self, name: &str) -> Option<&'static Workload> {
        self.workloads.iter().copied().find(|own| own.name == name)
    }
}

impl Workload {
    /// One with no parameter of its own.
    pub(crate) const fn new(
        name: &'static str,
        threads: RangeInclusive<usize>,
        checked: &'static str,
    ) -> Self {
        Self {
            name,
            threads,
            parameters: &[],
            narrowed: |_| None,
            hunted: &[],
            checked,
        }
    }

    pub(crate) fn threads_in(&self, situation: &Situation) -> RangeInclusive<usize> {
        (self.narrowed)(situation).unwrap_or(self.threads.clone())
    }

    /// `takes 4 to 7 threads`, if the situation has another number.
    pub(crate) fn objection(&self, situation: &Situation) -> Option<String> {
        let range = self.threads_in(situation);
        (!range.contains(&situation.count(&THREADS))).then(|| match range.into_inner() {
            (least, most) if least == most => format!("takes {most} threads"),
            (least, most) => format!("takes {least} to {most} threads"),
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Situation {
    pub(crate) kind: &'static Kind,
    /// Empty where the contenders bring their own, as programs do.
    pub(crate) workload: String,
    pub(crate) values: Values<Parameter>,
}

impl Situation {
    pub(crate) fn has(&self, parameter: &Parameter) -> bool {
        value_of(&self.values, parameter).is_some()
    }

    /// 0 for a parameter that it does not have.
    pub(crate) fn get(&self, parameter: &Parameter) -> f64 {
        value_of(&self.values, parameter).unwrap_or(0.0)
    }

    pub(crate) fn count(&self, parameter: &Parameter) -> usize {
        self.get(parameter) as usize
    }

    /// Whether its rounds come at a set rate, and not as fast as they can.
    pub(crate) fn is_paced(&self) -> bool {
        self.get(&RATE) > 0.0
    }

    /// With another value for one of its parameters.
    pub(crate) fn with(&self, parameter: &Parameter, value: f64) -> Self {
        let mut changed = self.clone();
        let own = changed.values.iter_mut().filter(|own| own.0 == parameter);
        own.for_each(|own| own.1 = value);
        changed
    }

    pub(crate) fn without(&self, parameter: &Parameter) -> Self {
        let mut changed = self.clone();
        changed.values.retain(|own| own.0 != parameter);
        changed
    }

    /// Equal for equal situations, and fit for a hash table.
    pub(crate) fn key(&self) -> (&str, Vec<u64>) {
        let bits = self.values.iter().map(|(_, value)| value.abs().to_bits());
        (&self.workload, bits.collect())
    }

    /// The threads to a core, busy ones included, or 1 if each has a core.
    pub(crate) fn crowding(&self, cores: f64) -> f64 {
        ((self.get(&THREADS) + self.get(&LOAD)) / cores).max(1.0)
    }

    pub(crate) fn delay(&self) -> Delay {
        match self.get(&WORK) {
            0.0 => Delay::None,
            work => Delay::Work {
                mean: Duration::from_nanos(work as u64),
                imbalance: self.get(&IMBALANCE),
            },
        }
    }

    /// One parameter in words. The work's include the imbalance.
    pub(crate) fn label(&self, parameter: &Parameter) -> Option<String> {
        let value = value_of(&self.values, parameter).filter(|_| *parameter != IMBALANCE)?;
        let label = Some((parameter.label)(value)).filter(|it| !it.is_empty())?;
        Some(match self.get(&IMBALANCE) {
            swing if *parameter == WORK && value * swing > 0.0 => {
                format!("{label} {}", (IMBALANCE.label)(swing))
            }
            _ => label,
        })
    }
}

/// `ship, 4 threads, beside 2 busy`.
impl fmt::Display for Situation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word = |&(parameter, value): &(&Parameter, f64)| match self.label(parameter)? {
            _ if *parameter == WORK && value == 0.0 => None,
            label if *parameter == LOAD && value > 0.0 => Some(format!("beside {label}")),
            label => Some(label),
        };
        let words = self.values.iter().filter_map(word);
        let workload = Some(self.workload.clone()).filter(|name| !name.is_empty());
        f.write_str(&Vec::from_iter(workload.into_iter().chain(words)).join(", "))
    }
}
