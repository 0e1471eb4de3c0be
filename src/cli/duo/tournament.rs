//! `croupier duo-tournament`

use super::shared::{self, PlayArgs, STRATEGIES_HELP, TranscriptArgs};
use super::watched;
use crate::cli::args::{count, margin};
use crate::cli::invocation;
use crate::cli::output;
use crate::cli::publish::PublishArgs;
use crate::cli::status::{Status, allow_for_hangup, tell_error, usage};
use crate::duo::{self, Offence, Roster};
use crate::record::tournament::{MAX_ROUNDS, MAX_SHARDS, Shard};
use crate::record::{Body, Record};
use crate::signals::Interrupt;
use crate::sys::affinity;
use crate::tournament::{Failure, Monitor, Plan, Request, SLOW_ROUNDS};
use crate::trial::real_time;
use indicatif::ProgressBar;
use std::thread;

/// The most strategies in `--pairs`, which makes 496 tables of them.
const MAX_PAIRED: usize = 32;

#[derive(clap::Args)]
#[command(after_help = format!("{STRATEGIES_HELP} Since searcher is slow, its tables play at most \
{SLOW_ROUNDS} rounds unless you both name it and give --rounds.

Examples:
  croupier duo-tournament
  croupier duo-tournament tactician eager eager --rounds 10M --json run.json
  croupier duo-tournament searcher tactician --until-decided
  croupier duo-tournament tactician eager --seed 7 --replay 1234"))]
pub(in crate::cli) struct Args {
    /// The 2 to 7 entrants of one table [default: each strategy meets three eager players]
    #[arg(value_name = "STRATEGY")]
    strategies: Vec<String>,

    /// Rounds at each table, rounded up to whole deals [default: 1M; 100k with --pairs; at most
    /// 100M with --until-decided]
    #[arg(long, value_name = "N", value_parser = count(1..=MAX_ROUNDS))]
    rounds: Option<u64>,

    #[command(flatten)]
    play: PlayArgs,

    /// Threads to play on; the counts do not depend on it [default: all cores]
    #[arg(long, value_name = "N", value_parser = count(1..=1024usize))]
    threads: Option<usize>,

    /// Play every strategy against every other, one on one
    #[arg(long)]
    pairs: bool,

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
    publish: PublishArgs,

    /// Only print the transcript of this round, counted from 1 through the tables in turn
    #[arg(long, value_name = "ROUND", requires = "seed", conflicts_with = "json", value_parser = count(1..=1000 * MAX_ROUNDS))]
    replay: Option<u64>,

    #[command(flatten)]
    transcript: TranscriptArgs,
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

pub(super) fn run(args: &Args, roster: &Roster) -> anyhow::Result<Status> {
    let request = request(args, roster)?;
    let plan = Plan::new(&request, roster);
    let is_one_table = !request.pairs && !request.entrants.is_empty();
    if let Some(round) = args.replay {
        // A lone table's rounds are the same however many are played, so any can be asked for.
        let is_bounded = !is_one_table || args.rounds.is_some();
        if is_bounded && round > plan.rounds() {
            let last = plan.rounds();
            return Err(usage(format!(
                "--replay {round} is past the end; the rounds are 1 to {last}"
            )));
        }
        return replay(&plan, round, &args.transcript);
    }
    if args.transcript.are_given() {
        return Err(usage(
            "--format and --show-talon need --replay ROUND; for a record, use --json FILE",
        ));
    }
    let publisher = args.publish.check()?;
    let threads = match args.threads {
        Some(threads) => threads,
        None => thread::available_parallelism()?.get(),
    };
    // The report of several tables says so itself.
    if plan.is_shortened() && is_one_table {
        output::tell(&format!(
            "note: searcher is slow, so it plays {SLOW_ROUNDS} rounds; give --rounds for more"
        ));
    }

    real_time::outrank_workers(threads, affinity::main_thread_cpus()?.len()).map_err(usage)?;
    let watch = Watch {
        request: &request,
        interrupt: Interrupt::listen()?,
        bar: output::progress(plan.rounds()),
    };
    let ending = plan.run(threads, &watch);
    watch.bar.finish_and_clear();
    let (failure, complete) = (ending.failure, ending.complete);
    // An older record is not replaced by that of a run that could not begin.
    if let Some(failure @ Failure::Spawn(_)) = &failure
        && ending
            .tournament
            .tables()
            .iter()
            .all(|table| table.deals == 0)
    {
        return Err(explain(failure, &request));
    }
    let body = Body::DuoTournament(ending.tournament);
    let published = publisher.publish(&Record::new(body, complete, invocation::command_line()));
    let signal = watch.interrupt.signal();
    let published = allow_for_hangup(published, signal);
    match failure {
        None => published.map(|()| signal.filter(|_| !complete).into()),
        // It was the signal that ended the run, and the strategy might have returned yet.
        Some(stall) if is_stall(&stall) => {
            tell_error(&explain(&stall, &request));
            published.map(|()| signal.into())
        }
        Some(failure) => {
            published.unwrap_or_else(|error| tell_error(&error));
            Err(explain(&failure, &request))
        }
    }
}

fn is_stall(failure: &Failure) -> bool {
    matches!(
        failure,
        Failure::Misplay {
            error: duo::Error::Misplay {
                offence: Offence::Stalled { .. },
                ..
            },
            ..
        }
    )
}

fn request<'a>(args: &Args, roster: &'a Roster) -> anyhow::Result<Request<'a>> {
    let entrants = shared::entrants(&args.strategies, roster)?;
    match entrants.len() {
        named if args.until_decided && named != 2 => {
            return Err(usage(format!(
                "--until-decided takes exactly 2 strategies, not {named}"
            )));
        }
        0 => {}
        2..=MAX_PAIRED if args.pairs => {}
        named if args.pairs => {
            return Err(usage(format!(
                "--pairs takes 2 to {MAX_PAIRED} strategies, not {named}"
            )));
        }
        named => duo::check_players(named).map_err(usage)?,
    }
    Ok(Request {
        entrants,
        pairs: args.pairs,
        rounds: args.rounds,
        seed: args.play.seed.or_drawn(),
        max_turns: args.play.max_turns,
        margin: args.until_decided.then_some(args.margin),
        shard: args.shard,
    })
}

fn replay(plan: &Plan, round: u64, style: &TranscriptArgs) -> anyhow::Result<Status> {
    let (schedule, round) = plan.find(round);
    let schedule = schedule.clone();
    watched::run(
        schedule.has_own_strategy(),
        style,
        |_, error| error.clone().into(),
        move |tracker, printer| {
            let transcript = schedule.replay(round, tracker);
            // A misplay outranks a closed pipe.
            let written = printer.writer().round(&transcript);
            transcript.outcome?;
            Ok(written?)
        },
    )
}

fn explain(failure: &Failure, request: &Request<'_>) -> anyhow::Error {
    match failure {
        Failure::Misplay {
            error: duo::Error::Misplay { round, .. },
            table,
        } => {
            let flags = [
                ("--seed", request.seed),
                ("--max-turns", request.max_turns.into()),
                ("--replay", *round),
            ];
            shared::misplay(failure, "duo-tournament", table, &flags)
        }
        _ => anyhow::anyhow!("{failure}"),
    }
}

/// Shows each table's progress, and stops the run at Ctrl-C.
struct Watch<'a> {
    request: &'a Request<'a>,
    interrupt: Interrupt,
    bar: ProgressBar,
}

impl Monitor for Watch<'_> {
    fn begin(&self, names: &[&str], rounds: u64) {
        self.bar.reset();
        self.bar.set_length(rounds);
        self.bar.set_message(names.join(" "));
    }

    fn advance(&self, rounds: u64) {
        self.bar.inc(rounds);
    }

    fn warn(&self, stall: &Failure) {
        let stall = explain(stall, self.request);
        self.bar.suspend(|| shared::warn_of_stall(&stall));
    }

    fn should_stop(&self) -> bool {
        self.interrupt.signal().is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::duo::{Dice, Entrant, Move, Strategy, View};
    use clap::Parser;

    #[derive(Parser)]
    struct Line {
        #[command(flatten)]
        args: Args,
    }

    struct Quitter;

    impl Strategy for Quitter {
        fn choose(&mut self, _: &View<'_>, _: &mut Dice) -> Move {
            panic!("no");
        }
    }

    #[test]
    fn a_misplay_comes_with_the_command_that_replays_its_table() {
        let mut roster = Roster::default();
        roster.add(Entrant::new("quitter", || Quitter));
        let words = "x --pairs eager random quitter --seed 9 --rounds 10 --max-turns 50";
        let error = run(&Line::parse_from(words.split(' ')).args, &roster)
            .unwrap_err()
            .to_string();
        assert!(error.starts_with("strategy quitter in seat "), "{error}");
        let command = " duo-tournament eager quitter --seed 9 --max-turns 50 --replay 1";
        assert!(error.ends_with(command), "{error}");
    }
}
