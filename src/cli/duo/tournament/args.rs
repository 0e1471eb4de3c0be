//! The arguments of `duo-tournament`, and the request that they make.

use crate::cli::args::{count, margin};
use crate::cli::duo::entrants::check_names;
use crate::cli::duo::shared::{PlayArgs, STRATEGIES_HELP, TranscriptArgs, option};
use crate::cli::publish::PublishArgs;
use crate::cli::status::usage;
use crate::duo::{self, Entrant, Origin, Roster};
use crate::report::command::Command;
use crate::tournament::record::{MAX_ROUNDS, MAX_SHARDS, Shard};
use crate::tournament::{Format, Request, Rules, SLOW_ROUNDS};
use std::path::PathBuf;

/// The most strategies in `--pairs`, which makes 496 tables of them.
const MAX_PAIRED: usize = 32;
const MAX_AGAINST: usize = 500;

/// With as many games, each of its most rounds and turns, every total still fits 64 bits.
const MAX_GAMES: u64 = 1_000_000_000;

#[derive(clap::Args)]
#[command(after_help = format!("{STRATEGIES_HELP} Since searcher is slow, its tables play at most \
{SLOW_ROUNDS} rounds unless you both name it and give --rounds.

Examples:
  croupier duo-tournament
  croupier duo-tournament tactician eager eager --rounds 10M --json run.json
  croupier duo-tournament 'mine=python3 bot.py' tactician
  croupier duo-tournament --pairs --forfeit hand-ins/*
  croupier duo-tournament searcher tactician --until-decided
  croupier duo-tournament tactician eager --seed 7 --replay 1234"))]
pub(in crate::cli) struct Args {
    /// The 2 to 7 entrants of one table [default: each strategy meets three eager players]
    #[arg(value_name = "STRATEGY")]
    strategies: Vec<String>,

    /// Rounds at each table, or with --to games, rounded up to whole deals [default: 1M, or 100k with
    /// --pairs; with a bot 10k and 2k; a tenth as many games; at most 100M with --until-decided]
    #[arg(long, visible_alias = "games", value_name = "N", value_parser = count(1..=MAX_ROUNDS))]
    pub(super) rounds: Option<u64>,

    #[command(flatten)]
    pub(super) play: PlayArgs,

    /// Threads to play on; the counts do not depend on it [default: all cores]
    #[arg(long, value_name = "N", value_parser = count(1..=1024usize))]
    pub(super) threads: Option<usize>,

    /// Play every strategy against every other, one on one
    #[arg(long)]
    pairs: bool,

    /// Play each strategy against this one, one on one
    #[arg(long, value_name = "STRATEGY", conflicts_with_all = ["pairs", "until_decided"])]
    against: Option<String>,

    /// Judge whole games, each until somebody has this many points
    #[arg(long, value_name = "POINTS", value_parser = count(1..=1_000_000u32))]
    pub(super) to: Option<u32>,

    /// A strategy that fails loses that round, and the run goes on
    #[arg(long)]
    forfeit: bool,

    /// List the first rounds that this entrant lost, to replay
    #[arg(long, value_name = "NAME")]
    lost_by: Option<String>,

    /// Write every round to FILE as JSON Lines, or with `-` print them in place of the tables
    #[arg(long, value_name = "FILE", conflicts_with = "replay")]
    pub(super) transcripts: Option<PathBuf>,

    /// Stop once one of two strategies is better, or they are equal within --margin
    #[arg(long, conflicts_with = "pairs")]
    until_decided: bool,

    /// The difference in win rates that still counts as equal
    #[arg(long, value_name = "PERCENT", default_value = "1%", requires = "until_decided", value_parser = margin)]
    margin: f64,

    /// Play only slice I of N, from 1, for `croupier merge` to join
    #[arg(long, value_name = "I/N", requires = "seed", conflicts_with = "until_decided", value_parser = shard)]
    shard: Option<Shard>,

    #[command(flatten)]
    pub(super) publish: PublishArgs,

    /// Only print the transcript of this round or game, counted from 1 through the tables in turn
    #[arg(long, value_name = "ROUND", requires = "seed", conflicts_with = "json", value_parser = count(1..=1000 * MAX_ROUNDS))]
    pub(super) replay: Option<u64>,

    #[command(flatten)]
    pub(super) transcript: TranscriptArgs,
}

fn shard(text: &str) -> Result<Shard, String> {
    let number = |text| count(1..=MAX_SHARDS)(text).ok();
    let parts = text.split_once('/');
    match parts.and_then(|(index, count)| number(index).zip(number(count))) {
        Some((index, count)) if index <= count => Ok(Shard { index, count }),
        _ => Err(format!(
            "expected I/N such as 2/8, with I from 1 to N and N at most {MAX_SHARDS}"
        )),
    }
}

impl Args {
    pub(super) fn request(&self, roster: &Roster) -> anyhow::Result<Request> {
        let reader = self.play.reader(roster);
        let entrants = reader.all(&self.strategies)?;
        self.check_count(entrants.len())?;
        if self.to.is_some() && self.rounds > Some(MAX_GAMES) {
            return Err(usage(format!(
                "--to plays at most {MAX_GAMES} games at a table"
            )));
        }
        let format = match &self.against {
            Some(baseline) => Format::Against(reader.one(baseline)?),
            None if self.pairs => Format::Pairs,
            None => Format::OneTable,
        };
        let mut request = Request {
            entrants,
            format,
            rounds: self.rounds,
            rules: Rules {
                seed: self.play.seed.or_drawn(),
                max_turns: self.play.max_turns,
                target: self.to,
                may_forfeit: self.forfeit,
            },
            margin: self.until_decided.then_some(self.margin),
            shard: self.shard,
            loser: None,
            transcripts: None,
        };
        let field = request.field(roster);
        check_names(&field)?;
        if field.iter().any(|it| it.origin == Origin::Human) {
            return Err(usage(
                "a human plays in `croupier duo`, and not in a tournament",
            ));
        }
        if let Some(name) = &self.lost_by {
            request.loser = Some(loser(name, &field, roster)?);
        }
        Ok(request)
    }

    fn check_count(&self, named: usize) -> anyhow::Result<()> {
        Err(usage(match named {
            _ if self.until_decided && named != 2 => {
                format!("--until-decided takes exactly 2 strategies, not {named}")
            }
            0 => return Ok(()),
            2..=MAX_PAIRED if self.pairs => return Ok(()),
            _ if self.pairs => format!("--pairs takes 2 to {MAX_PAIRED} strategies, not {named}"),
            ..=MAX_AGAINST if self.against.is_some() => return Ok(()),
            _ if self.against.is_some() => {
                format!("--against takes up to {MAX_AGAINST} strategies, not {named}")
            }
            _ => match duo::check_players(named) {
                Ok(()) => return Ok(()),
                Err(error) if named == 1 => format!("{error}; name an opponent, or give --against"),
                Err(error) => format!("{error}; --pairs plays a league of more"),
            },
        }))
    }

    /// A command for these entrants under the same rules, which lacks only `--replay`.
    pub(super) fn again(&self, entrants: &[String], seed: u64) -> Command {
        (self.play.again("duo-tournament", entrants, seed))
            .with(option("--to", self.to))
            .with(self.forfeit.then_some("--forfeit"))
    }

    /// The same, for the whole run with all its tables.
    pub(super) fn whole_again(&self, seed: u64) -> Command {
        self.again(&self.strategies, seed)
            .with(self.pairs.then_some("--pairs"))
            .with(option("--against", self.against.as_ref()))
            .with(option("--rounds", self.rounds))
    }
}

/// The entrant's name as it is shown.
fn loser(name: &str, field: &[Entrant], roster: &Roster) -> anyhow::Result<String> {
    let wanted = roster.find(name).map_or(name.trim(), Entrant::name);
    let is_wanted = |it: &&Entrant| it.name().to_lowercase() == wanted.to_lowercase();
    let found = field.iter().find(is_wanted);
    let missing = || usage(format!("--lost-by {name} is not the name of an entrant"));
    found.map(|it| it.name().to_owned()).ok_or_else(missing)
}
