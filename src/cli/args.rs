//! Values as people type them. Each parser's error says what it accepts.

use crate::race::MAX_TRIALS;
use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::ops::RangeInclusive;
use std::time::Duration;

/// How a stream of events is printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Format {
    /// For people
    Text,
    /// One JSON object to a line
    Jsonl,
}

/// The `--seed` flag.
#[derive(clap::Args)]
pub(super) struct SeedArg {
    /// Make the run repeatable [default: drawn, and shown]
    #[arg(long, value_name = "N", value_parser = count(0..=u64::MAX))]
    pub(super) seed: Option<u64>,
}

impl SeedArg {
    pub(super) fn or_drawn(&self) -> u64 {
        self.seed.unwrap_or_else(drawn_seed)
    }
}

/// It has at most 11 digits, which a spreadsheet shows and saves in full.
pub(super) fn drawn_seed() -> u64 {
    RandomState::new().hash_one(()) % 10u64.pow(11)
}

/// A clap value parser.
pub(super) trait Parse<T>:
    Fn(&str) -> Result<T, String> + Clone + Send + Sync + 'static
{
}
impl<T, F: Fn(&str) -> Result<T, String> + Clone + Send + Sync + 'static> Parse<T> for F {}

/// A whole number within `range`, as `1000000`, `1_000_000`, `1,000,000`, `1e6` or `1M`.
pub(super) fn count<T>(range: RangeInclusive<T>) -> impl Parse<T>
where
    T: TryFrom<u64> + PartialOrd + fmt::Display + Clone + Send + Sync + 'static,
{
    move |text: &str| {
        let value = whole_number(text).and_then(|value| T::try_from(value).ok());
        let (least, most) = (range.start(), range.end());
        let value = value.filter(|value| range.contains(value));
        value.ok_or_else(|| format!("expected a whole number from {least} to {most}"))
    }
}

/// Works on the digits, since a float would round a large seed.
fn whole_number(text: &str) -> Option<u64> {
    // Our CSV marks a long seed as text with an apostrophe.
    let text = text.trim().trim_start_matches('\'').to_lowercase();
    // A comma before anything but three digits may be a decimal comma.
    if text.split(',').skip(1).any(|group| group.len() != 3) {
        return None;
    }
    let text = text.replace(['_', ','], "");
    let suffixed = [('k', 3), ('m', 6), ('g', 9), ('b', 9)]
        .into_iter()
        .find_map(|(suffix, exponent)| Some((text.strip_suffix(suffix)?.trim_end(), exponent)));
    let (mantissa, exponent): (&str, u32) = match (suffixed, text.split_once('e')) {
        (Some(parts), _) => parts,
        (None, Some((mantissa, exponent))) => (mantissa, exponent.parse().ok()?),
        (None, None) => (&text, 0),
    };
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    // `1.000` is a thousand in half the world.
    let fraction = if exponent > 0 {
        fraction.trim_end_matches('0')
    } else {
        fraction
    };
    let scale = 10u64.checked_pow(exponent.checked_sub(fraction.len() as u32)?)?;
    let digits: u64 = format!("{whole}{fraction}").parse().ok()?;
    digits.checked_mul(scale)
}

/// A duration within `range`, as `200ms` or `2s`.
pub(super) fn duration(range: RangeInclusive<Duration>) -> impl Parse<Duration> {
    move |text: &str| {
        let text = text.trim().to_lowercase().replace('μ', "µ");
        let zero = if text.starts_with('.') { "0" } else { "" };
        let value = humantime::parse_duration(&format!("{zero}{text}")).ok();
        value.filter(|value| range.contains(value)).ok_or_else(|| {
            let [least, most] = [*range.start(), *range.end()].map(humantime::format_duration);
            format!("expected a duration from {least} to {most} with its unit, such as 200ms")
        })
    }
}

/// A percentage up to `most`, as `20%` or `20`. The value is the fraction, 0.2.
pub(super) fn percent(most: f64) -> impl Parse<f64> {
    move |text: &str| {
        let number = text.trim().trim_end_matches('%').trim_end();
        match number.parse::<f64>() {
            Ok(value) if 0.0 < value && value < 1.0 && !text.contains('%') => Err(format!(
                "it is ambiguous; write {value}% or {:.0}%",
                value * 100.0
            )),
            Ok(value) if (0.0..=most).contains(&value) => Ok(value.abs() / 100.0),
            _ => Err(format!("expected a percentage from 0% to {most}%")),
        }
    }
}

pub(super) fn number(range: RangeInclusive<f64>) -> impl Parse<f64> {
    move |text: &str| {
        let number = text
            .trim()
            .parse::<f64>()
            .ok()
            .filter(|it| range.contains(it));
        // Adding 0 takes the sign off a zero.
        number.map(|it| it + 0.0).ok_or(format!(
            "expected a number from {} to {}",
            range.start(),
            range.end()
        ))
    }
}

pub(super) fn trials() -> impl Parse<usize> {
    count(1..=MAX_TRIALS)
}

pub(super) fn trial_time() -> impl Parse<Duration> {
    duration(Duration::from_millis(1)..=Duration::from_mins(10))
}

/// The `--margin` of an `--until-decided`.
pub(super) fn margin(text: &str) -> Result<f64, String> {
    match percent(100.0)(text)? {
        0.0 => Err("expected a margin above 0%, since no run can show exact equality".to_owned()),
        margin => Ok(margin),
    }
}

/// The distinct items of a list, in the order given. Never empty.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct List<T>(pub(super) Vec<T>);

/// Items apart by commas, with or without spaces.
pub(super) fn list<T: PartialEq>(item: impl Parse<T>) -> impl Parse<List<T>> {
    move |text: &str| {
        let mut items = Vec::new();
        for word in text.trim().trim_end_matches(',').split(',') {
            let value = item(word.trim())?;
            if !items.contains(&value) {
                items.push(value);
            }
        }
        Ok(List(items))
    }
}

/// A list that may also be, or hold, `all`. That reads as None, like a flag that was left out.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Selection<T>(pub(super) Option<Vec<T>>);

pub(super) fn selection<T: PartialEq>(item: impl Parse<T>) -> impl Parse<Selection<T>> {
    let is_all = |word: &str| word.eq_ignore_ascii_case("all");
    let items = list(move |word: &str| (!is_all(word)).then(|| item(word)).transpose());
    move |text: &str| Ok(Selection(items(text)?.0.into_iter().collect()))
}

/// In any letter case.
pub(super) fn names() -> impl Parse<Selection<String>> {
    selection(|name: &str| Ok(name.to_lowercase()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_read_as_people_write_them() {
        for text in [
            "1500000",
            "1_500_000",
            "1,500,000",
            "1.5e6",
            "15E5",
            "1.5M",
            " 1500k ",
            "'1500000",
        ] {
            assert_eq!(whole_number(text), Some(1_500_000), "{text}");
        }
        assert_eq!(whole_number("18446744073709551615"), Some(u64::MAX));
    }

    #[test]
    fn doubtful_counts_are_refused() {
        for text in [
            "", "k", "-1", "1.5", "1.000", "1,5", "1e20", "1e-3", "2e19", "four",
        ] {
            assert_eq!(whole_number(text), None, "{text}");
        }
        assert_eq!(
            count(4..=7u8)("8").unwrap_err(),
            "expected a whole number from 4 to 7"
        );
    }

    #[test]
    fn durations_need_a_unit() {
        let parse = duration(Duration::ZERO..=Duration::from_secs(1));
        for text in ["500us", "500µs", "500μs", "0.5ms", ".5ms", "500 US"] {
            assert_eq!(parse(text), Ok(Duration::from_micros(500)), "{text}");
        }
        assert_eq!(parse("0"), Ok(Duration::ZERO));
        assert!(parse("200").is_err() && parse("2s").is_err());
    }

    #[test]
    fn a_bare_fraction_is_not_taken_for_a_percentage() {
        let parse = percent(100.0);
        assert_eq!(
            ["20%", "20", "20 %"].map(&parse),
            [Ok(0.2), Ok(0.2), Ok(0.2)]
        );
        assert_eq!(
            parse("0.2").unwrap_err(),
            "it is ambiguous; write 0.2% or 20%"
        );
        assert!(parse("101%").is_err() && parse("nan").is_err());
    }

    #[test]
    fn all_selects_everything_but_hides_no_mistake() {
        let parse = selection(count(1..=9u8));
        assert_eq!(parse("2, 4"), Ok(Selection(Some(vec![2, 4]))));
        assert_eq!(
            [parse(" ALL"), parse("2,all")],
            [const { Ok(Selection(None)) }; 2]
        );
        assert!(parse("all,10").is_err());
    }

    #[test]
    fn lists_may_have_spaces_and_repeats() {
        assert_eq!(list(count(1..=9u8))("2, 4,2,"), Ok(List(vec![2, 4])));
    }
}
