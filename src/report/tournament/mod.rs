//! The standings of a Duo tournament.

mod challengers;
mod figures;
mod one_table;
mod pairs;

use super::document::{Block, Document};
use super::render::csv::Row;
use crate::duo::MOST_ROUNDS;
use crate::host::Run;
use crate::tournament::record::{Mode, Table, Tournament};
use crate::tournament::{lacks_deals, restate};
use crate::units::{self, count, counted};
use figures::per_second;

pub(super) fn document(tournament: &Tournament, run: &Run) -> Document {
    let tables = restate(tournament);
    let subject = match tournament.mode {
        Mode::Table => units::and_list(&tables[0].names()),
        Mode::Survey => "each strategy against three eager players".to_owned(),
        Mode::Against => format!("each strategy against {}", tables[0].names()[1]),
        Mode::Pairs => format!("{} strategies, one on one", tournament.paired_names().len()),
    };
    let mut document = Document::new(format!("Duo tournament: {subject}"));
    document.facts = facts(tournament, &tables, run);
    match tournament.mode {
        Mode::Table => one_table::lay_out(&mut document, tournament, &tables[0]),
        Mode::Survey | Mode::Against => challengers::lay_out(&mut document, tournament, &tables),
        Mode::Pairs => pairs::lay_out(&mut document, tournament, &tables),
    }
    // Before any section that a terminal leaves out.
    let is_section = |block: &Block| matches!(block, Block::LesserSection(_));
    let at = (document.blocks.iter().position(is_section)).unwrap_or(document.blocks.len());
    (document.blocks).splice(at..at, notes(tournament, &tables).map(Block::Text));
    let is_cut_short = !run.complete || lacks_deals(tournament);
    let cause = match &tournament.failure {
        Some(failure) => Some(format!("the run is incomplete: {failure}")),
        None => is_cut_short.then(|| "the run was interrupted".to_owned()),
    };
    let warning = |cause| format!("{cause}; the figures cover its first deals, without a gap");
    document.warnings.extend(cause.map(warning));
    document
}

fn facts(tournament: &Tournament, tables: &[Table], run: &Run) -> Vec<String> {
    let total = |of: fn(&Table) -> u64| tables.iter().map(of).fold(0, u64::saturating_add);
    let (rounds, turns) = (total(|table| table.rounds), total(|table| table.turns));
    let seconds: f64 = tables.iter().map(|table| table.seconds).sum();
    let (mut facts, mut played) = (Vec::new(), counted(rounds, "round"));
    if let Some(points) = tournament.to {
        let games = counted(total(Table::contests), "game");
        let points = counted(points.into(), "point");
        facts.push(format!(
            "{games} to {points}, of at most {MOST_ROUNDS} rounds each."
        ));
    } else {
        played += &format!(" from {}", counted(total(|table| table.deals), "deal"));
    }
    let Table { seed, engine, .. } = tables[0];
    let max_turns = counted(tournament.max_turns.into(), "turn");
    facts.push(format!(
        "{played}, seed {seed}, engine {engine}, at most {max_turns} to a round."
    ));
    facts.push(format!(
        "{} on {}: {} rounds per second, {} turns per second.",
        units::time(seconds * 1e9),
        counted(tournament.threads as u64, "thread"),
        per_second(rounds, seconds),
        per_second(turns, seconds),
    ));
    let shard = |shard| format!("This is shard {shard}; `croupier merge` joins it to the others.");
    facts.extend(tournament.shard.map(shard));
    facts.extend(run.host.as_ref().map(ToString::to_string));
    facts
}

fn notes(tournament: &Tournament, tables: &[Table]) -> impl Iterator<Item = String> {
    let unfinished = tables.iter().any(|table| table.unfinished > 0).then(|| {
        let limit = match tournament.to {
            Some(_) => format!("Games that reach {MOST_ROUNDS} rounds"),
            None => format!("Rounds that reach {}", counted(tournament.max_turns.into(), "turn")),
        };
        format!(
            "{limit} are unfinished, which is ordinary with weak strategies. They stay in every rate, \
             as won by nobody."
        )
    });
    let mut entrants = tables.iter().flat_map(|table| &table.entrants);
    let retired = entrants.any(|entrant| entrant.retired).then(|| {
        "A retired entrant kept failing, and has forfeited its later rounds without being asked.".to_owned()
    });
    let planned = |table: &Table| table.planned_deals * table.entrants.len() as u64;
    let planned = tables.iter().map(planned);
    let (fewest, most) = (planned.clone().min(), planned.max());
    let shortened = fewest.filter(|_| fewest != most).map(|rounds| {
        format!(
            "searcher is slow, so it was given fewer {}s: {} to a table. Name the strategies \
             and give --rounds for more.",
            tournament.unit(),
            count(rounds)
        )
    });
    unfinished.into_iter().chain(retired).chain(shortened)
}

pub(super) fn rows(tournament: &Tournament) -> Vec<Row> {
    let mut rows = Vec::new();
    for (number, table) in restate(tournament).iter().enumerate() {
        for (index, entrant) in table.entrants.iter().enumerate() {
            let points = entrant.points_interval;
            rows.push(vec![
                ("table", number.into()),
                ("entrant", index.into()),
                ("name", entrant.name.as_str().into()),
                ("wins", entrant.wins.into()),
                ("points", entrant.points.into()),
                ("win_rate", entrant.win_rate.into()),
                ("win_rate_low", entrant.interval[0].into()),
                ("win_rate_high", entrant.interval[1].into()),
                ("rounds", table.rounds.into()),
                ("turns", table.turns.into()),
                ("unfinished", table.unfinished.into()),
                ("seconds", table.seconds.into()),
                ("seed", table.seed.into()),
                ("engine", table.engine.into()),
                ("games", table.games.into()),
                ("points_low", points.map(|[low, _]| low).into()),
                ("points_high", points.map(|[_, high]| high).into()),
                ("forfeits", entrant.forfeits.into()),
                ("retired", entrant.retired.into()),
            ]);
        }
    }
    rows
}
