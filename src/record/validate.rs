//! Values that no race could have written.

use crate::stats::{Estimate, Percentiles};
use std::ops::RangeInclusive;

/// Nanoseconds per round, within which any ratio of two is finite.
pub(super) const TIMES: RangeInclusive<f64> = 1e-3..=1e18;
pub(super) const AMOUNTS: RangeInclusive<f64> = 0.0..=1e18;
pub(super) const SHARES: RangeInclusive<f64> = 0.0..=1.0;

pub(super) fn validate_time(
    field: &str,
    Estimate { median, low, high }: Estimate,
    range: RangeInclusive<f64>,
) -> Result<(), String> {
    let times = [("low", low), ("median", Some(median)), ("high", high)];
    for (name, time) in times {
        within(&format!("{field}.{name}"), time, range.clone(), "time")?;
    }
    if low.is_some() != high.is_some() {
        return Err(format!(
            "{field} has only one of low and high; too few trials give neither"
        ));
    }
    in_order(field, &times)
}

pub(super) fn validate_latency(latency: Percentiles) -> Result<(), String> {
    let times = [
        ("p50", latency.p50),
        ("p99", latency.p99),
        ("p999", latency.p999),
        ("max", latency.max),
    ];
    if times.iter().any(|(_, time)| time.is_some()) {
        not_zero("latency_ns.samples", latency.samples)?;
    }
    in_order(
        "latency_ns",
        &times.map(|(name, ns)| (name, ns.map(|ns| ns as f64))),
    )
}

pub(super) fn within(
    field: &str,
    value: Option<f64>,
    range: RangeInclusive<f64>,
    kind: &str,
) -> Result<(), String> {
    match value.filter(|value| !range.contains(value)) {
        Some(value) => Err(format!("{field} is {value:?}, an impossible {kind}")),
        None => Ok(()),
    }
}

pub(super) fn not_zero(field: &str, value: u64) -> Result<(), String> {
    match value {
        0 => Err(format!("{field} is 0, but must be at least 1")),
        _ => Ok(()),
    }
}

/// Those of an object's fields that are known must not fall.
fn in_order(object: &str, fields: &[(&str, Option<f64>)]) -> Result<(), String> {
    let known = || {
        fields
            .iter()
            .filter_map(|&(name, value)| Some((name, value?)))
    };
    match known().zip(known().skip(1)).find(|(a, b)| a.1 > b.1) {
        Some(((first, a), (second, b))) => Err(format!(
            "{object}.{first} is {a}, above {object}.{second}, which is {b}"
        )),
        None => Ok(()),
    }
}
