//! What a workload declares: the parameters that it takes, and the metrics that it gives.

use crate::random::Stream;
use crate::units;
use std::ops::RangeInclusive;
use std::ptr;

/// How a number is typed, shown and saved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Unit {
    Count,
    /// A count, or infinity for [`UNBOUNDED`].
    Bound,
    Nanoseconds,
    Bytes,
    /// From 0 to 1.
    Share,
    /// Not always a whole one.
    Number,
    /// Two whole numbers below 2^16, [`paired`].
    Pair,
}

pub(crate) fn paired([a, b]: [usize; 2]) -> f64 {
    (a << u16::BITS | b) as f64
}

pub(crate) fn unpaired(pair: f64) -> [usize; 2] {
    let pair = pair as usize;
    [pair >> u16::BITS, pair & usize::from(u16::MAX)]
}

pub(crate) const UNBOUNDED: &str = "unbounded";

/// Something that is set for a trial. Its flag takes a list, and each value makes a situation.
#[derive(Debug)]
pub(crate) struct Parameter {
    pub(crate) flag: &'static str,
    pub(crate) help: &'static str,
    /// Its name in a record and a CSV.
    pub(crate) field: &'static str,
    pub(crate) unit: Unit,
    pub(crate) range: RangeInclusive<f64>,
    /// The values of a run that names none.
    pub(crate) usual: &'static [f64],
    /// Empty for a value that goes without saying.
    pub(crate) label: fn(f64) -> String,
}

/// Something that a trial measures besides its time.
#[derive(Debug)]
pub(crate) struct Metric {
    /// Its name in a record and a CSV.
    pub(crate) field: &'static str,
    pub(crate) heading: &'static str,
    pub(crate) legend: &'static str,
    pub(crate) unit: Unit,
    /// Such a metric would slow a timed trial. A cell has its highest value in the blocks that record
    /// latency, where of any other it has the median of the timed trials.
    pub(crate) is_untimed: bool,
}

pub(crate) static FAIRNESS: Metric = Metric {
    field: "fairness",
    heading: "fairness",
    legend: "Fairness is the turns of the thread that had the fewest, over an even share.",
    unit: Unit::Share,
    is_untimed: false,
};

/// From the turns of each thread.
pub(crate) fn fairness(turns: impl Iterator<Item = u64> + Clone) -> f64 {
    let fewest = turns.clone().min().unwrap_or(0) as f64;
    fewest * turns.clone().count() as f64 / turns.sum::<u64>().max(1) as f64
}

/// A trial that has one is ranked by it, since at a set rate all that keep up take the same time.
pub(crate) static TAIL: Metric = Metric {
    field: "p99_ns",
    heading: "usual p99",
    legend: "",
    unit: Unit::Nanoseconds,
    is_untimed: false,
};

pub(crate) static LONGEST_WAIT: Metric = Metric {
    field: "longest_wait_ns",
    heading: "longest wait",
    legend: "The longest wait runs from asking for the lock to holding it.",
    unit: Unit::Nanoseconds,
    is_untimed: true,
};

/// A declaration is a `static`, and equal only to itself.
macro_rules! equal_by_address {
    ($($declaration:ty),*) => {$(
        impl PartialEq for $declaration {
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self, other)
            }
        }
    )*};
}
pub(crate) use equal_by_address;
equal_by_address!(Parameter, Metric);

/// The values of some parameters, or of some metrics.
pub(crate) type Values<T> = Vec<(&'static T, f64)>;

pub(crate) fn value_of<T>(values: &Values<T>, wanted: &T) -> Option<f64> {
    let found = values.iter().find(|(own, _)| ptr::eq(*own, wanted));
    found.map(|&(_, value)| value)
}

/// The values that each of some parameters may take.
pub(crate) type Choices = Vec<(&'static Parameter, Vec<f64>)>;

/// The last parameter changes fastest.
pub(crate) fn combinations(choices: &Choices) -> Vec<Values<Parameter>> {
    choices
        .iter()
        .fold(vec![Vec::new()], |all, (parameter, values)| {
            let longer = |start: &Vec<_>| {
                let with = |&value: &f64| [&start[..], &[(*parameter, value)]].concat();
                Vec::from_iter(values.iter().map(with))
            };
            all.iter().flat_map(longer).collect()
        })
}

pub(crate) fn drawn(choices: &Choices, random: &mut Stream) -> Values<Parameter> {
    let draw = |(own, values): &(_, Vec<f64>)| (*own, values[random.below(values.len())]);
    choices.iter().map(draw).collect()
}

impl Unit {
    /// A value that was measured.
    pub(crate) fn shown(self, value: f64) -> String {
        match self {
            Self::Count | Self::Bound => units::count(value as u64),
            Self::Nanoseconds => units::time(value),
            Self::Bytes => format!("{} MB", units::figure(value / 1e6)),
            Self::Share => units::percent(value),
            Self::Number => units::figure(value),
            Self::Pair => self.typed(value),
        }
    }

    /// A value as a flag takes it.
    pub(crate) fn typed(self, value: f64) -> String {
        match self {
            Self::Bound if value.is_infinite() => UNBOUNDED.to_owned(),
            Self::Count | Self::Bound | Self::Bytes | Self::Number => value.to_string(),
            Self::Nanoseconds => units::round_time(value).replace(' ', "").replace('µ', "u"),
            Self::Share => units::round_percent(value),
            Self::Pair => unpaired(value).map(|it| it.to_string()).join(","),
        }
    }

    pub(crate) fn saved(self, value: f64) -> serde_json::Value {
        match self {
            Self::Bound if value.is_infinite() => UNBOUNDED.into(),
            Self::Count | Self::Bound | Self::Nanoseconds | Self::Bytes => (value as u64).into(),
            Self::Share | Self::Number => value.into(),
            Self::Pair => unpaired(value).into(),
        }
    }
}
