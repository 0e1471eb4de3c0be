//! `croupier duo`

use super::shared::{self, PlayArgs, STRATEGIES_HELP, TranscriptArgs};
use crate::cli::args::count;
use crate::cli::status::{Status, usage};
use crate::duo::{self, Deal, Game, Roster, Setup, Transcript};
use crate::report::transcript::TranscriptWriter;

#[derive(clap::Args)]
#[command(after_help = format!("{STRATEGIES_HELP}

Examples:
  croupier duo random sleepy malicious --max-turns 200
  croupier duo tactician eager --to 500 --seed 7"))]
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
    #[arg(long, value_name = "N", default_value = "200", requires = "to", value_parser = count(1..=1_000_000u64))]
    max_rounds: u64,

    #[command(flatten)]
    transcript: TranscriptArgs,
}

pub(super) fn run(args: &Args, roster: &Roster) -> anyhow::Result<Status> {
    let players = shared::entrants(&args.strategies, roster)?;
    duo::check_players(players.len()).map_err(usage)?;
    if args.dealer >= players.len() {
        let (dealer, last) = (args.dealer, players.len() - 1);
        return Err(usage(format!(
            "--dealer {dealer} is not at the table; the seats are 0 to {last}"
        )));
    }
    let seed = args.play.seed.or_drawn();
    let setup = Setup {
        dealer: args.dealer,
        ..Setup::new(&players, args.play.max_turns)
    };
    let writer = &mut *args.transcript.writer();

    if let Some(target) = args.to {
        let mut game = Game::new(setup, seed, target, args.max_rounds);
        while let Some(transcript) = game.play_round() {
            show(&transcript, writer, args)?;
            writer.scores(&game)?;
        }
        writer.game_over(&game)?;
    } else {
        let deal = Deal::new(seed, 0, players.len());
        show(&setup.transcribe(&deal), writer, args)?;
    }
    Ok(Status::Done)
}

fn show(
    transcript: &Transcript,
    writer: &mut dyn TranscriptWriter,
    args: &Args,
) -> anyhow::Result<()> {
    // A misplay outranks a closed pipe.
    let written = writer.round(transcript);
    if let Err(error) = &transcript.outcome {
        let mut flags = vec![
            ("--seed", transcript.seed),
            ("--max-turns", args.play.max_turns.into()),
            ("--dealer", args.dealer as u64),
        ];
        if let Some(target) = args.to {
            flags.extend([("--to", target.into()), ("--max-rounds", transcript.round)]);
        }
        return Err(shared::misplay(error, "duo", &transcript.names, &flags));
    }
    Ok(written?)
}
