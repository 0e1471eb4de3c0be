//! Joins the shards of one tournament into the record that a single run would have made.

use super::plan::lacks_deals;
use super::standings::Judge;
use super::totals::Totals;
use crate::tournament::record::{Shard, Table, Tables, Tournament};
use anyhow::{bail, ensure};
use std::collections::BTreeMap;

/// More missing shards than this are counted, not listed.
const MISSING_LISTED: usize = 20;

/// One shard's record, with its file's name and whether it calls itself complete.
pub(crate) struct Part<'a> {
    pub(crate) file: String,
    pub(crate) tournament: &'a Tournament,
    pub(crate) complete: bool,
}

/// `parts` must not be empty. The joined time is the sum of the shards' times.
pub(crate) fn merge(parts: &[Part<'_>]) -> anyhow::Result<Tournament> {
    check(parts)?;
    let first = parts[0].tournament;
    let join = |(index, table): (usize, &Table)| {
        let mut totals = Totals::default();
        let mut table = Table {
            seconds: 0.0,
            ..table.clone()
        };
        for part in parts {
            let share = &part.tournament.tables()[index];
            totals += &share.into();
            table.seconds += share.seconds;
            for (entrant, own) in table.entrants.iter_mut().zip(&share.entrants) {
                entrant.retired |= own.retired;
            }
        }
        Judge::of(first).fill(table, &totals)
    };
    let tables = first.tables().iter().enumerate().map(join).collect();
    let threads = parts.iter().map(|part| part.tournament.threads);
    Ok(Tournament {
        shard: None,
        failure: None,
        threads: threads.max().unwrap_or_default(),
        tables: Tables::new(first.mode, tables),
        ..*first
    })
}

fn check(parts: &[Part<'_>]) -> anyhow::Result<()> {
    let mut files = BTreeMap::new();
    let mut count = 0;
    for part in parts {
        let (file, tournament) = (&part.file, part.tournament);
        let Some(shard) = tournament.shard else {
            bail!("{file} is not a shard; merge joins the records of duo-tournament --shard I/N");
        };
        check_settings(part, &parts[0])?;
        if !part.complete || tournament.failure.is_some() || lacks_deals(tournament) {
            bail!("{file} is incomplete; play shard {shard} again");
        }
        if let Some(first) = files.insert(shard.index, file) {
            bail!("{first} and {file} are duplicates: both are shard {shard}");
        }
        count = shard.count;
    }

    let mut missing = (1..=count).filter(|index| !files.contains_key(index));
    let listed = missing.by_ref().take(MISSING_LISTED);
    let mut listed = Vec::from_iter(listed.map(|index| Shard { index, count }.to_string()));
    if let more @ 1.. = missing.count() {
        listed.push(format!("and {more} more"));
    }
    ensure!(listed.is_empty(), "missing shards: {}", listed.join(", "));
    Ok(())
}

fn check_settings(part: &Part<'_>, first: &Part<'_>) -> anyhow::Result<()> {
    let mut both = settings(part.tournament).zip(settings(first.tournament));
    if let Some(((setting, found), (_, expected))) = both.find(|(own, other)| own != other) {
        let (file, first) = (&part.file, &first.file);
        bail!("{file} has another {setting} than {first}: {found}, not {expected}");
    }
    Ok(())
}

/// Everything that the shards of one run have in common.
fn settings(tournament: &Tournament) -> impl Iterator<Item = (String, String)> {
    let tables = tournament.tables();
    let each = |show: fn(&Table) -> String| tables.iter().map(show).collect::<Vec<_>>().join(", ");
    let shards = tournament.shard.map_or(1, |shard| shard.count);
    let rounds = |table: &Table| (table.planned_deals * table.entrants.len() as u64).to_string();
    let or_none = |value: Option<String>| value.unwrap_or("none".to_owned());
    let target = tournament.to.map(|it| it.to_string());
    let move_time = tournament.move_seconds.map(|it| format!("{it}s"));
    let entrants = tables.iter().flat_map(|table| &table.entrants);
    let identities = entrants.map(|it| (it.name.clone(), it.identity()));
    let settings = [
        ("engine", tables[0].engine.to_string()),
        ("seed", tables[0].seed.to_string()),
        ("mode", format!("{:?}", tournament.mode).to_lowercase()),
        ("list of strategies", each(|t| format!("{:?}", t.names()))),
        ("target (--to)", or_none(target)),
        ("--forfeit", tournament.forfeit.to_string()),
        ("--move-time", or_none(move_time)),
        ("number of rounds", each(rounds)),
        ("turn limit (--max-turns)", tournament.max_turns.to_string()),
        ("number of shards", shards.to_string()),
    ];
    let settings = settings.map(|(name, value)| (name.to_owned(), value));
    settings.into_iter().chain(identities)
}
