//! The grid of situations against backends.

use super::naming;
use crate::grouping::{grouped_by, sorted_by};
use crate::race::judge::{Race, Standings};
use crate::race::{Cell, Role, Situation};
use crate::report::grid::{Grid, Row, Square};
use crate::stats::two_speeds;
use crate::units::{percent, speed};

/// With its caption and the advice, this many rows fill a screen of 24 lines.
pub(super) const MOST_ROWS: usize = 10;

/// If the races are sweeps, each speed comes with its overhead. A terminal keeps to the rows that are
/// `spoken_of`, and then those in which the choice matters most.
pub(in crate::report) fn of(
    standings: &Standings,
    races: &[&Race],
    are_sweeps: bool,
    spoken_of: &[&Situation],
) -> Grid {
    let cores = standings.run.cores().filter(|_| are_sweeps);
    let columns = columns(races);
    let (common, labels) = naming::labels(races);
    let ran = |name: &&str| columns.iter().any(|cell| cell.name() == *name);
    let baseline = standings.results.baseline.as_deref().filter(ran);
    let baseline = baseline.unwrap_or(races[0].baseline.name());

    let interest = |race: &Race| match spoken_of.contains(&race.situation) {
        true => f64::INFINITY,
        false => spread(race),
    };
    let mut shown = sorted_by(races, |race| -interest(race));
    shown.truncate(MOST_ROWS);
    let row = |(race, label): (&&Race, String)| Row {
        label: match race.baseline.name() {
            other if other != baseline => format!("{label} (vs {other})"),
            _ => label,
        },
        squares: squares(race, &columns, cores),
        is_lesser: !shown.iter().any(|it| it.situation == race.situation),
    };
    let rows = Vec::from_iter(races.iter().zip(labels).map(row));

    let place = columns.iter().position(|cell| cell.name() == baseline);
    let mut own_squares = rows.iter().filter_map(|row| row.squares[place?].as_ref());
    let is_ever_fastest = own_squares.any(|it| it.is_fastest);
    let named = |role| {
        let own = columns.iter().filter(move |it| it.backend.role == role);
        own.rev().map(|cell| cell.name().to_owned())
    };
    let overhead = cores.map_or("", |_| " (and overhead)");
    let by_tail = match races.iter().any(|it| it.situation.is_paced()) {
        true => ", at a set rate by p99 latency",
        false => "",
    };
    let colon = if common.is_empty() { "" } else { ": " };
    Grid {
        caption: format!("Speed against {baseline}{by_tail}{overhead}{colon}{common}"),
        backends: columns.iter().map(|cell| cell.name().to_owned()).collect(),
        lesser: named(Role::Floor)
            .chain((!is_ever_fastest).then(|| baseline.to_owned()))
            .chain(named(Role::Ring))
            .collect(),
        terms: terms(&rows, &columns),
        note: String::new(),
        rows,
        rows_are: "situations",
    }
}

fn squares(race: &Race, columns: &[&Cell], cores: Option<f64>) -> Vec<Option<Square>> {
    let ranking = race.rank(race.candidates());
    let (fastest, undecided) =
        ranking.map_or_else(Default::default, |it| (it.fastest, it.undecided));
    let square = |cell: &Cell| {
        let is_among = |cells: &[&Cell]| cells.iter().any(|it| it.name() == cell.name());
        let marks = [
            (is_among(&fastest), '*'),
            (is_among(&undecided), '?'),
            (two_speeds(cell.times()).is_some(), '~'),
        ];
        let marks = String::from_iter(marks.iter().filter(|it| it.0).map(|it| it.1));
        let overhead = cores.map(|cores| format!("({})", percent(race.overhead(cell, cores))));
        let overhead = overhead.map_or_else(String::new, |text| format!(" {text:>6}"));
        Square {
            speed: race.speed(cell),
            text: format!("{marks}{}{overhead}", bounded_speed(race, cell)),
            is_fastest: is_among(&fastest),
        }
    };
    Vec::from_iter(columns.iter().map(|it| race.cell(it.name()).map(square)))
}

/// Against the baseline. A stopped run makes it only a bound.
pub(super) fn bounded_speed(race: &Race, cell: &Cell) -> String {
    let bound = match [cell, race.baseline].map(Cell::was_stopped) {
        [true, false] => "<",
        [false, true] => ">",
        _ => "",
    };
    format!("{bound}{}", speed(race.speed(cell)))
}

/// The slowest time over the fastest.
fn spread(race: &Race) -> f64 {
    let times = || race.cells.iter().map(|cell| cell.time());
    times().fold(0.0, f64::max) / times().fold(f64::INFINITY, f64::min)
}

/// A cell of each backend: the candidates from the fastest overall, and then the rest.
fn columns<'a>(races: &[&Race<'a>]) -> Vec<&'a Cell> {
    let speeds =
        |&race: &&Race<'a>| Vec::from_iter(race.cells.iter().map(|&cell| (cell, race.speed(cell))));
    let backends = grouped_by(races.iter().flat_map(speeds), |(cell, _)| cell.name());
    let is_other = |own: &[(&Cell, f64)]| own[0].0.backend.role != Role::Candidate;
    let score = |own: &[(&Cell, f64)]| own.iter().map(|(_, speed)| speed.ln()).sum::<f64>();
    let backends = sorted_by(backends, |own| -score(own));
    let backends = sorted_by(backends, |own| u8::from(is_other(own)).into());
    backends.into_iter().map(|own| own[0].0).collect()
}

fn terms(rows: &[Row], columns: &[&Cell]) -> Vec<(String, &'static str)> {
    let others = Vec::from_iter(columns.iter().filter_map(|cell| match cell.backend.role {
        Role::Candidate => None,
        Role::Ring => Some((cell.name(), "is no barrier")),
        Role::Floor => Some((cell.name(), cell.situation.kind.floor())),
        Role::OtherOutput => Some((cell.name(), "changes the output")),
    }));
    let is_of_barriers = |cell: &&Cell| {
        matches!(cell.backend.role, Role::Ring | Role::Floor) && !cell.situation.kind.is_structure
    };
    let star = if !columns.iter().any(is_of_barriers) {
        "fastest, or tied"
    } else {
        "fastest barrier, or tied"
    };
    let marks = [
        ("*", star),
        ("?", "undecided against it"),
        ("~", "has two speeds"),
    ];
    let squares = || rows.iter().flat_map(|row| row.squares.iter().flatten());
    let is_used = |&(mark, _): &(&str, _)| squares().any(|it| it.text.contains(mark));
    let terms = marks.into_iter().filter(is_used).chain(others);
    Vec::from_iter(terms.map(|(term, meaning)| (term.to_owned(), meaning)))
}
