//! Values that no race could have written.

use crate::stats::{Estimate, Percentiles};
use std::ops::RangeInclusive;

/// The possible values of a field, and what such a value is called.
pub(super) struct Possible(pub(super) RangeInclusive<f64>, pub(super) &'static str);

/// Nanoseconds per round, within which any ratio of two is finite.
pub(super) const TIMES: Possible = Possible(1e-3..=1e18, "time");
pub(super) const AMOUNTS: Possible = Possible(0.0..=1e18, "amount");
pub(super) const COUNTS: Possible = Possible(1.0..=f64::MAX, "count");
pub(super) const SHARES: Possible = Possible(0.0..=1.0, "share");

impl Possible {
    pub(super) fn check(&self, field: &str, value: impl Into<Option<f64>>) -> Result<(), String> {
        match value.into().filter(|value| !self.0.contains(value)) {
            Some(value) => Err(format!("{field} is {value:?}, an impossible {}", self.1)),
            None => Ok(()),
        }
    }

    pub(super) fn check_estimate(&self, field: &str, estimate: Estimate) -> Result<(), String> {
        let Estimate { median, low, high } = estimate;
        let times = [("low", low), ("median", Some(median)), ("high", high)];
        for (name, time) in times {
            self.check(&format!("{field}.{name}"), time)?;
        }
        if low.is_some() != high.is_some() {
            return Err(format!(
                "{field} has only one of low and high; too few trials give neither"
            ));
        }
        in_order(field, &times)
    }
}

pub(super) fn check_latency(it: Percentiles) -> Result<(), String> {
    let times = [
        ("p50", it.p50),
        ("p99", it.p99),
        ("p999", it.p999),
        ("max", it.max),
    ];
    if times.iter().any(|(_, time)| time.is_some()) {
        COUNTS.check("latency_ns.samples", it.samples as f64)?;
    }
    let times = times.map(|(name, ns)| (name, ns.map(|ns| ns as f64)));
    in_order("latency_ns", &times)
}

/// Those of an object's fields that are known must not fall.
fn in_order(object: &str, fields: &[(&str, Option<f64>)]) -> Result<(), String> {
    let value = |&(name, value): &(_, Option<f64>)| Some((name, value?));
    let known = || fields.iter().filter_map(value);
    match known().zip(known().skip(1)).find(|(a, b)| a.1 > b.1) {
        Some(((first, a), (second, b))) => Err(format!(
            "{object}.{first} is {a}, above {object}.{second}, which is {b}"
        )),
        None => Ok(()),
    }
}
