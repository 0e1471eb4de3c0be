//! A table of rates, each against another that is measured in turn with it.

const PAIRS: usize = 11;

/// What is counted, and a way to measure how many there are in a second.
pub(crate) type Rate<'a> = (&'a str, &'a dyn Fn() -> f64);

pub(crate) fn print_header() {
    println!("| what | a second | against | a second | ratio |");
    println!("| --- | ---: | --- | ---: | ---: |");
}

/// Prints a row of medians.
pub(crate) fn compare((ours, own): Rate, (theirs, other): Rate) {
    let pairs = [(); PAIRS].map(|()| (own(), other()));
    let median = |of: fn((f64, f64)) -> f64| {
        let mut values = pairs.map(of);
        values.sort_by(f64::total_cmp);
        values[PAIRS / 2]
    };
    let [own, other] = [median(|it| it.0), median(|it| it.1)].map(|rate| match rate {
        1e6.. => format!("{:.0}M", rate / 1e6),
        _ => format!("{:.0}k", rate / 1e3),
    });
    let ratio = median(|it| it.0 / it.1);
    println!("| {ours} | {own} | {theirs} | {other} | {ratio:.2}x |");
}

/// `cargo bench` passes `--bench`, and perhaps a filter that is meant for another benchmark.
pub(crate) fn is_wanted(name: &str) -> bool {
    let words = Vec::from_iter(std::env::args().skip(1));
    !words.is_empty() && words.iter().all(|word| word == "--bench" || word == name)
}
