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
    let targets = || storm.targets.iter();
    let names = Vec::from_iter(targets().map(|target| &target.name));
    let mut document = Document::new(format!("Signal storm: {signal} to {}", and_list(&names)));
    document.verdicts = targets().map(|target| verdict(storm, target)).collect();
    document.facts = run.host.iter().map(ToString::to_string).collect();
    let seed = String::from_iter(storm.seed.map(|seed| format!("; seed {seed}")));
    document.facts.push(format!(
        "{} of {} {signal}, {} apart{seed}.",
        counted(storm.bursts, "burst"),
        count(storm.burst_size),
        time(storm.gap_ns as f64)
    ));
    if !run.complete {
        let warning = "the storm was interrupted; run it again for the rest";
        document.warnings.push(warning.into());
    }
    if targets().any(|target| target.ignores_signal) {
        document.warnings.push(format!(
            "the program ignores {signal}, so the bursts tested nothing; choose another --signal"
        ));
    }
    let tables = Vec::from_iter(targets().filter_map(|it| Some((it, it.table.as_ref()?))));
    if !tables.is_empty() {
        document.push(Block::Table(accounts(&tables, stop)));
        let mut text = String::from("Answer times come from signals sent one at a time.");
        if !storm.queued {
            text += " SIGUSR1 merges with one that is pending; --queued sends SIGRTMIN, which \
                     does not.";
        }
        document.push(Block::Text(text));
        document.push(Block::Chart(share_received(&tables)));
    }
    let others = Vec::from_iter(targets().filter(|it| it.table.is_none() && it.exit.is_some()));
    if !others.is_empty() {
        document.push(Block::Table(programs(&others, stop)));
    }
    let last_lines = targets().flat_map(|target| &target.last_lines);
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
        let mut cells = vec![target.name.clone()];
        cells.extend(counts.map(count));
        cells.extend(times.map(optional_time));
        cells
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
        let yes_or_no = |survived| if survived { "yes" } else { "no" }.to_owned();
        let or_missing = |text: Option<String>| text.unwrap_or(MISSING.into());
        vec![
            target.name.clone(),
            count(target.sent),
            or_missing(target.survived.map(yes_or_no)),
            or_missing(target.exit.map(exit_text)),
            optional_time(target.stop_ns),
            or_missing(target.matches.map(count)),
            or_missing(target.peak_memory_bytes.map(megabytes)),
        ]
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
        let latency = table.map(|table| &table.latency_ns);
        vec![
            ("name", target.name.clone().into()),
            ("queued", storm.queued.into()),
            ("sent", target.sent.into()),
            ("received", table.map(|table| table.received).into()),
            ("merged", table.map(|table| table.merged).into()),
            ("seated", table.map(|table| table.seated).into()),
            ("turned_away", table.map(|table| table.turned_away).into()),
            ("games", table.map(|table| table.games).into()),
            ("latency_p50_ns", latency.and_then(|it| it.p50).into()),
            ("latency_max_ns", latency.and_then(|it| it.max).into()),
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
