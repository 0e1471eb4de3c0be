//! How far the machine itself moved between two runs, going by backends that no change can have touched.

use crate::race::Cell;

/// Controls that moved further than this show another machine or harness, and no longer excuse the rest.
const MOST: f64 = 1.5;

/// Each is new over old.
#[derive(Clone, Copy)]
pub(super) struct Drift {
    /// The part of their move that all the controls share, so that one stray excuses nothing.
    pub(super) shared: f64,
    /// How little and how much the cell could have moved with no change to it.
    pub(super) least: f64,
    pub(super) most: f64,
}

impl Drift {
    /// From the ratios of the cell's own `controls`, and of those of `every` situation. With none, nothing is corrected.
    pub(super) fn of(controls: &[f64], every: impl Iterator<Item = Vec<f64>>) -> Self {
        let (least, most) = extremes(controls);
        let shared = 1f64.clamp(least, most).min(MOST);
        // A cell also moves by itself, as far as any two controls have moved apart.
        let apart = every
            .map(|it| extremes(&it))
            .map(|(least, most)| most / least);
        let stray = apart.fold(1.0, f64::max);
        Self {
            shared,
            least: least.min(shared) / stray,
            most: most.max(shared) * stray,
        }
    }
}

fn extremes(ratios: &[f64]) -> (f64, f64) {
    let both = ratios.iter().map(|&it| (it, it));
    let widest = both.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    widest.unwrap_or((1.0, 1.0))
}

/// The standard library's and the C library's own. A program has none, since all its variants change with it.
pub(super) fn is_control(cell: &Cell) -> bool {
    let in_code = cell.backend.name_in_code.as_deref().unwrap_or_default();
    matches!(cell.name(), "std" | "pthread") && in_code.starts_with(cell.name())
}
