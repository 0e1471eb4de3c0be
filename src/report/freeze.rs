//! The report of `freeze`.

use super::chart::{Bar, Chart};
use super::document::{Block, Document, Table};
use super::render::csv::Row;
use crate::freeze::MEMORY_CAP;
use crate::freeze::record::{Cell, Freeze};
use crate::grouping::distinct;
use crate::host::Run;
use crate::units::{MISSING, and_list, count, counted, figure};

const LEGEND: &str = "Blocked is how many freezes stopped another thread. Those inside the allocator are apart, since they are \
    not the structure's doing. Refused is how many made a queue falsely say full or empty. Growth is the bytes of memory for \
    each operation of the others, while one thread is frozen. It is missing if they never got on for long.";

pub(super) fn document(freeze: &Freeze, run: &Run) -> Document {
    let cells = &freeze.cells;
    let workloads = distinct(cells.iter().map(|it| &*it.workload));
    let mut document = Document::new(match workloads.is_empty() {
        true => "Freezes".to_owned(),
        false => format!("Freezes: {}", and_list(&workloads)),
    });
    let has_several_counts = |cell: &Cell| {
        cells
            .iter()
            .filter(|it| (&it.workload, &it.backend) == (&cell.workload, &cell.backend))
            .count()
            > 1
    };
    let name = |cell: &Cell| match has_several_counts(cell) {
        true => format!(
            "{} on {}, {} threads",
            cell.backend, cell.workload, cell.threads
        ),
        false => format!("{} on {}", cell.backend, cell.workload),
    };
    document.verdicts = cells
        .iter()
        .map(|it| format!("{}: {}", name(it), verdict(it)))
        .collect();
    document.facts = run.host.iter().map(ToString::to_string).collect();
    let seed = String::from_iter(freeze.seed.map(|seed| format!("; seed {seed}")));
    document.facts.push(format!(
        "Each freeze stops one thread inside an operation{seed}."
    ));
    if freeze.cut_short {
        document
            .warnings
            .push("the run was cut short; run it again for the rest".to_owned());
    }
    let sound = Vec::from_iter(
        cells
            .iter()
            .filter(|it| it.failure.is_none() && it.freezes > 0),
    );
    if !sound.is_empty() {
        let bar = |cell: &&Cell| Bar {
            label: name(cell),
            value: 100.0 * cell.blocked as f64 / cell.freezes as f64,
            interval: None,
        };
        document.push(Block::Table(table(&sound)));
        document.push(Block::Text(LEGEND.to_owned()));
        document.push(Block::Chart(Chart::Bars {
            title: "Freezes that blocked another thread".into(),
            axis: "% of the freezes".into(),
            bars: sound.iter().map(bar).collect(),
        }));
    }
    document
}

pub(crate) fn verdict(cell: &Cell) -> String {
    if let Some(failure) = &cell.failure {
        return format!("FAILED: {failure}.");
    }
    let freezes = counted(cell.freezes, "freeze");
    let place = cell
        .places
        .first()
        .map(|it| format!(", most often in {}", it.function));
    let blocked = (cell.blocked > 0).then(|| {
        format!(
            "blocked another thread in {} of {freezes}{}",
            count(cell.blocked),
            place.unwrap_or_default()
        )
    });
    let refused = (cell.refused > 0).then(|| {
        format!(
            "falsely said full or empty in {} of {freezes}",
            count(cell.refused)
        )
    });
    let faults = Vec::from_iter(blocked.into_iter().chain(refused));
    let but = if cell.blocked_in_allocator > 0 {
        " outside the allocator"
    } else {
        ""
    };
    let mut text = match faults.is_empty() {
        true if cell.ran_out_of_memory => format!("no verdict, after only {freezes}."),
        true => {
            format!("no block{but} in {freezes}. That is evidence that it is lock-free, not proof.")
        }
        false => format!("not lock-free. It {}.", faults.join(". It ")),
    };
    if let Some(bytes) = cell.bytes_per_operation.filter(|&it| it > 0.0) {
        text += &format!(
            " Memory piles up meanwhile, by {} bytes an operation.",
            figure(bytes)
        );
    }
    if cell.ran_out_of_memory {
        text += &format!(
            " It was stopped early, for taking over {} GB.",
            MEMORY_CAP / 1_000_000_000
        );
    }
    text
}

fn table(cells: &[&Cell]) -> Table {
    let row = |cell: &&Cell| {
        let counts = [
            cell.threads as u64,
            cell.freezes,
            cell.blocked,
            cell.blocked_in_allocator,
            cell.refused,
        ];
        let growth = cell.bytes_per_operation.map_or(MISSING.into(), figure);
        let names = [&cell.workload, &cell.backend].map(String::clone);
        names
            .into_iter()
            .chain(counts.map(count))
            .chain([growth])
            .collect()
    };
    let header = [
        "workload",
        "backend",
        "threads",
        "freezes",
        "blocked",
        "allocator",
        "refused",
        "growth",
    ];
    Table {
        name_columns: 2,
        ..Table::new(header, cells.iter().map(row)).with_lesser(["freezes"])
    }
}

pub(super) fn rows(freeze: &Freeze) -> Vec<Row> {
    let row = |cell: &Cell| {
        vec![
            ("workload", cell.workload.as_str().into()),
            ("backend", cell.backend.as_str().into()),
            ("threads", cell.threads.into()),
            ("freezes", cell.freezes.into()),
            ("blocked", cell.blocked.into()),
            ("blocked_in_allocator", cell.blocked_in_allocator.into()),
            ("refused", cell.refused.into()),
            ("bytes_per_operation", cell.bytes_per_operation.into()),
            (
                "function",
                cell.places.first().map(|it| it.function.as_str()).into(),
            ),
            ("failure", cell.failure.as_deref().into()),
        ]
    };
    freeze.cells.iter().map(row).collect()
}
