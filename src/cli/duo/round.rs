//! `croupier duo`

use super::entrants::{Bots, check_names};
use super::shared::{self, PlayArgs, STRATEGIES_HELP, TranscriptArgs, option};
use super::show::Show;
use super::watched;
use crate::cli::args::count;
use crate::cli::output;
use crate::cli::status::{Status, usage};
use crate::duo::{self, Deal, Entrant, Game, MOST_ROUNDS, Origin, Roster, Setup, Transcript};
use std::sync::Mutex;

#[derive(clap::Args)]
#[command(after_help = format!("{STRATEGIES_HELP} Or it is human, for you to play.

Examples:
  croupier duo random sleepy malicious --max-turns 200
  croupier duo tactician eager --to 500 --seed 7
  croupier duo human tactician"))]
pub(in crate::cli) struct Args {
    /// The 2 to 7 players, in seat order
    #[arg(value_name = "STRATEGY")]
    strategies: Vec<String>,

    #[command(flatten)]
    play: PlayArgs,

    /// The seat that deals and plays first, from 0
    #[arg(long, value_name = "SEAT", default_value = "0", value_parser = count(0..=duo::MAX_PLAYERS - 1))]
    dealer: usize,

    /// Play a whole game, until somebody has this many points
    #[arg(long, value_name = "POINTS", value_parser = count(1..=1_000_000u32))]
    to: Option<u32>,

    /// End a game without a winner after this many rounds
    #[arg(long, value_name = "N", default_value_t = MOST_ROUNDS, requires = "to", value_parser = count(1..=1_000_000u64))]
    max_rounds: u64,

    #[command(flatten)]
    transcript: TranscriptArgs,
}

pub(super) fn run(args: &Args, roster: &Roster) -> anyhow::Result<Status> {
    let players = args.play.reader(roster).all(&args.strategies)?;
    let has_person = check(args, &players)?;
    let (seed, max_turns) = (args.play.seed.or_drawn(), args.play.max_turns);
    let (dealer, to) = (args.dealer, args.to);

    let arguments = Vec::from_iter(players.iter().map(|it| it.argument().to_owned()));
    let again = (args.play.again("duo", &arguments, seed)).with(["--dealer", &dealer.to_string()]);
    let explain = move |transcript: &Transcript, error: &duo::Error| {
        let max_rounds = option("--max-rounds", to.and(Some(transcript.round)));
        let again = again.clone().with(option("--to", to)).with(max_rounds);
        shared::misplay(error, &again)
    };
    let show = Show {
        writer: Mutex::new(args.transcript.writer(has_person)),
        explain: Box::new(explain),
    };
    let game = to.map(|target| Game::new(players.len(), (seed, 0), target, args.max_rounds));
    let _bots = Bots::among(&players);
    let status = watched::run(&players.clone(), show, move |tracker, show| {
        let players = Vec::from_iter(&players);
        let setup = Setup {
            dealer,
            tracker,
            ..Setup::new(&players, max_turns)
        };
        show.play(game, setup, &Deal::new(seed, 0, players.len()))
    })?;
    // Only now, since it gives away every card.
    if has_person {
        output::print(&format!("\nThe seed was {seed}.\n"))?;
    }
    Ok(status)
}

/// Returns whether a person plays.
fn check(args: &Args, players: &[Entrant]) -> anyhow::Result<bool> {
    duo::check_players(players.len()).map_err(usage)?;
    check_names(players)?;
    let (dealer, last) = (args.dealer, players.len() - 1);
    let people = players.iter().filter(|it| it.origin == Origin::Human);
    match people.count() {
        _ if dealer > last => Err(usage(format!(
            "--dealer {dealer} is not at the table; the seats are 0 to {last}"
        ))),
        2.. => Err(usage(
            "only one human can play, since both would see both hands",
        )),
        1 if args.transcript.are_given() => Err(usage(
            "--format and --show-talon would show the hidden cards to the human",
        )),
        people => Ok(people == 1),
    }
}
