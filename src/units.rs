//! Figures as people read them.

/// Stands in a table for a figure that there is too little data to give.
pub(crate) const MISSING: &str = "-";

/// Three significant digits, or all the digits before the point if there are more.
pub(crate) fn figure(value: f64) -> String {
    let decimals = match value.abs() {
        99.95.. => 0,
        9.995.. => 1,
        _ => 2,
    };
    format!("{value:.decimals$}")
}

/// A time, from nanoseconds: `4.70 µs`.
pub(crate) fn time(ns: f64) -> String {
    let (scale, unit) = time_unit(ns);
    format!("{} {unit}", figure(ns / scale))
}

/// A time that somebody chose, with no idle zeros: `10 µs`.
pub(crate) fn round_time(ns: f64) -> String {
    let (scale, unit) = time_unit(ns);
    format!("{} {unit}", (ns / scale) as f32)
}

/// A ratio of speeds, which keeps two digits however far it has collapsed: `2.40x`, `0.0066x`.
pub(crate) fn speed(ratio: f64) -> String {
    if ratio >= 0.0995 {
        return figure(ratio) + "x";
    }
    let decimals = (1.0 - (ratio * 1.005).log10().floor()).min(9.0) as usize;
    format!("{ratio:.decimals$}x")
}

/// A share that somebody chose: `5%`.
pub(crate) fn round_percent(share: f64) -> String {
    format!("{}%", (share * 100.0) as f32)
}

/// To a whole number.
pub(crate) fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

/// A ratio as a change: `+12%`.
pub(crate) fn change(ratio: f64) -> String {
    // Adding 0 takes the sign off a zero.
    format!("{:+}%", (100.0 * (ratio - 1.0)).round() + 0.0)
}

/// `a`, `a and b`, `a, b and c`.
pub(crate) fn and_list(items: &[impl AsRef<str>]) -> String {
    match &Vec::from_iter(items.iter().map(AsRef::as_ref))[..] {
        [rest @ .., last] if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        few => few.concat(),
    }
}

/// Two times in one unit: `0.95 to 1.20 µs`.
pub(crate) fn time_range(low: f64, high: f64) -> String {
    format!("{} to {}", figure(low / time_unit(high).0), time(high))
}

/// The unit that suits a time, and its size in nanoseconds.
pub(crate) fn time_unit(ns: f64) -> (f64, &'static str) {
    match ns.abs() {
        999.5e6.. => (1e9, "s"),
        999.5e3.. => (1e6, "ms"),
        999.5.. => (1e3, "µs"),
        _ => (1.0, "ns"),
    }
}

/// A whole number in groups of three: `1,000,000`.
pub(crate) fn count(value: u64) -> String {
    match value {
        ..1000 => value.to_string(),
        _ => format!("{},{:03}", count(value / 1000), value % 1000),
    }
}

/// A number of things whose plural takes an s: `1 core`, `2 cores`.
pub(crate) fn counted(value: u64, noun: &str) -> String {
    let plural = if value == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", count(value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_up_moves_to_the_next_unit() {
        let shown = [221.4, 999.6, 4700.0, 99_960.0, -2.5e6, 61e9].map(time);
        let expected = "221 ns, 1.00 µs, 4.70 µs, 100 µs, -2.50 ms, 61.0 s";
        assert_eq!(shown.join(", "), expected);
    }

    #[test]
    fn a_collapsed_speed_keeps_its_digits() {
        let shown = [58.6, 0.5, 0.0996, 0.0412, 0.0066].map(speed);
        assert_eq!(shown, ["58.6x", "0.50x", "0.10x", "0.041x", "0.0066x"]);
    }

    #[test]
    fn counts_are_grouped() {
        let shown = [0, 999, 1000, 12_003_040].map(count);
        assert_eq!(shown, ["0", "999", "1,000", "12,003,040"]);
    }
}
