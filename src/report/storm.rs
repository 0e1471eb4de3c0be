//! The report of a signal storm.

use super::chart::{Bar, Chart};
use super::document::{Block, Document, Table};
use super::render::csv::Row;
use crate::host::Run;
use crate::storm::failure;
use crate::storm::record::{self, Exit, Storm, Target};
use crate::sys::any_signal::AnySignal;
use crate::units::{MISSING, and_list, count, counted, figure, time};

pub(super) fn document(storm: &Storm, run: &Run) -> Document {
    let (signal, stop) = (storm.signal(), storm.stop_signal());
    let names = Vec::from_iter(storm.targets.iter().map(|target| &target.name));
    let mut document = Document::new(format!("Signal storm: {signal} to {}", and_list(&names)));
    document.verdicts = storm
        .targets
        .iter()
        .map(|target| verdict(storm, target))
        .collect();
    document
        .facts
        .extend(run.host.iter().map(ToString::to_string));
    let seed = storm
        .seed
        .map(|seed| format!("; seed {seed}"))
        .unwrap_or_default();
    document.facts.push(format!(
        "{} of {} {signal}, {} apart{seed}.",
        counted(storm.bursts, "burst"),
        count(storm.burst_size),
        time(storm.gap_ns as f64)
    ));
    if !run.complete {
        document
            .warnings
            .push("the storm was interrupted; run it again for the rest".into());
    }
    if storm.targets.iter().any(|target| target.ignores_signal) {
        document.warnings.push(format!(
            "the program ignores {signal}, so the bursts tested nothing; choose another --signal"
        ));
    }
    let tables: Vec<_> = storm
        .targets
        .iter()
        .filter_map(|target| Some((target, target.table.as_ref()?)))
        .collect();
    if !tables.is_empty() {
        document.push(Block::Table(accounts(&tables, stop)));
        document.push(Block::Text(format!(
            "Answer times come from signals sent one at a time.{}",
            if storm.queued {
                ""
            } else {
                " SIGUSR1 merges with one that is pending; --queued sends SIGRTMIN, which does not."
            }
        )));
        document.push(Block::Chart(share_received(&tables)));
    }
    let others: Vec<_> = storm
        .targets
        .iter()
        .filter(|target| target.table.is_none() && target.exit.is_some())
        .collect();
    if !others.is_empty() {
        document.push(Block::Table(programs(&others, stop)));
    }
    let last_lines = storm.targets.iter().flat_map(|target| &target.last_lines);
    (document.blocks).extend(last_lines.flat_map(Block::last_lines));
    document
}

fn verdict(storm: &Storm, target: &Target) -> String {
    let (name, stop) = (&target.name, storm.stop_signal());
    let sent = format!("{} {}", count(target.sent), storm.signal());
    match (failure(storm, target), &target.table, target.exit) {
        _ if target.was_interrupted() => {
            format!("{name}: not judged, since the storm was interrupted after {sent}.")
        }
        (Some(failure), ..) => format!("{name}: FAILED after {sent}: {failure}."),
        (None, Some(_), _) => format!("{name}: survived {sent}, and its accounts balance."),
        (None, None, Some(_)) => format!("{name}: survived {sent}, and stopped on {stop}."),
        (None, None, None) => format!("{name}: sent {sent}."),
    }
}

fn optional_time(ns: Option<u64>) -> String {
    ns.map_or(MISSING.into(), |ns| time(ns as f64))
}

fn exit_text(exit: Exit) -> String {
    match exit {
        Exit::Status(status) => format!("status {status}"),
        Exit::Signal(signal) => format!("killed by {signal}"),
        Exit::Hung => "hung, and was killed".into(),
    }
}

fn accounts(tables: &[(&Target, &record::Table)], stop: AnySignal) -> Table {
    let row = |&(target, table): &(&Target, &record::Table)| {
        let counts = [
            target.sent,
            table.received,
            table.merged,
            table.seated,
            table.turned_away,
            table.games,
        ];
        let times = [table.latency_ns.p50, table.latency_ns.max, target.stop_ns];
        [target.name.clone()]
            .into_iter()
            .chain(counts.map(count))
            .chain(times.map(optional_time))
            .collect()
    };
    let header = [
        "backend",
        "sent",
        "received",
        "merged",
        "seated",
        "turned away",
        "games",
        "answer p50",
        "answer max",
        &format!("{stop} to exit"),
    ];
    Table::new(header, tables.iter().map(row)).with_lesser(["answer max", "merged", "games"])
}

fn share_received(tables: &[(&Target, &record::Table)]) -> Chart {
    let bar = |&(target, table): &(&Target, &record::Table)| Bar {
        label: target.name.clone(),
        value: 100.0 * table.received as f64 / target.sent.max(1) as f64,
        interval: None,
    };
    let (title, axis) = ("Signals received".into(), "% of those sent".into());
    Chart::Bars {
        title,
        axis,
        bars: tables.iter().map(bar).collect(),
    }
}

fn programs(targets: &[&Target], stop: AnySignal) -> Table {
    let row = |target: &&Target| {
        let megabytes = |bytes: u64| figure(bytes as f64 / 1e6) + " MB";
        let known = [
            target
                .survived
                .map(|survived| if survived { "yes" } else { "no" }.into()),
            target.exit.map(exit_text),
            target.stop_ns.map(|ns| time(ns as f64)),
            target.matches.map(count),
            target.peak_memory_bytes.map(megabytes),
        ];
        let known = known.map(|text| text.unwrap_or(MISSING.into()));
        [target.name.clone(), count(target.sent)]
            .into_iter()
            .chain(known)
            .collect()
    };
    let header = [
        "program",
        "sent",
        "survived",
        "exit",
        &format!("{stop} to exit"),
        "matching lines",
        "memory",
    ];
    Table::new(header, targets.iter().map(row))
}

pub(super) fn rows(storm: &Storm) -> Vec<Row> {
    let row = |target: &Target| {
        let table = target.table.as_ref();
        vec![
            ("name", target.name.clone().into()),
            ("queued", storm.queued.into()),
            ("sent", target.sent.into()),
            ("received", table.map(|table| table.received).into()),
            ("merged", table.map(|table| table.merged).into()),
            ("seated", table.map(|table| table.seated).into()),
            ("turned_away", table.map(|table| table.turned_away).into()),
            ("games", table.map(|table| table.games).into()),
            (
                "latency_p50_ns",
                table.and_then(|table| table.latency_ns.p50).into(),
            ),
            (
                "latency_max_ns",
                table.and_then(|table| table.latency_ns.max).into(),
            ),
            ("stop_ns", target.stop_ns.into()),
            ("survived", target.survived.into()),
            ("exit", target.exit.map(exit_text).into()),
            ("matches", target.matches.into()),
            ("failure", failure(storm, target).into()),
            ("signal", storm.signal().to_string().into()),
            ("stop_signal", storm.stop_signal().to_string().into()),
            ("interrupted", target.was_interrupted().into()),
        ]
    };
    storm.targets.iter().map(row).collect()
}
