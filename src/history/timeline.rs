//! A violation's operations, drawn by thread against time.

use super::{Operation, Stamp, Violation};
use crate::trial::Failure;
use crate::units::counted;

/// More would not fit 80 columns.
const MOST_SHOWN: usize = 12;

impl Violation {
    /// `name` writes an operation as a call, with its result.
    pub(crate) fn into_failure(self, name: fn(&Operation) -> String) -> Failure {
        let (shown, rest) = self.proof.split_at(self.proof.len().min(MOST_SHOWN));
        let mut proof = rows(shown, name);
        proof.extend(
            (!rest.is_empty())
                .then(|| format!("and {}", counted(rest.len() as u64, "later operation"))),
        );
        let what = format!("not linearizable: {}", self.what);
        Failure::Wrong { what, proof }
    }
}

/// Only the order of the starts and ends is to scale.
fn rows(operations: &[Operation], name: fn(&Operation) -> String) -> Vec<String> {
    let mut stamps = Vec::from_iter(operations.iter().flat_map(|it| [it.start, it.end]));
    stamps.sort_unstable();
    let step = if operations.len() > MOST_SHOWN / 2 {
        1
    } else {
        3
    };
    let column = |stamp: Stamp| step * stamps.partition_point(|&it| it < stamp);

    let mut by_thread = operations.to_vec();
    by_thread.sort_by_key(|it| it.thread);
    let label = |it: &Operation| format!("thread {:<2} {}", it.thread, name(it));
    let width = by_thread
        .iter()
        .map(|it| label(it).len())
        .max()
        .unwrap_or(0);
    let row = |it: &Operation| {
        let (start, end) = (column(it.start), column(it.end));
        format!(
            "{:width$}  {:start$}|{}|",
            label(it),
            "",
            "-".repeat(end - start - 1)
        )
    };
    let heading = format!("{:width$}  time ->", "");
    [heading]
        .into_iter()
        .chain(by_thread.iter().map(row))
        .collect()
}
