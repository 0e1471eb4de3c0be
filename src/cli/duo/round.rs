//! `croupier duo`

use super::shared::{self, PlayArgs, STRATEGIES_HELP, TranscriptArgs};
use super::watched::{self, Printer};
use crate::cli::args::count;
use crate::cli::status::{Status, usage};
use crate::duo::{self, Deal, Entrant, Game, Roster, Setup, Tracker, Transcript};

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
    let settings = Settings {
        seed: args.play.seed.or_drawn(),
        max_turns: args.play.max_turns,
        dealer: args.dealer,
        target: args.to,
        max_rounds: args.max_rounds,
    };
    let players: Vec<_> = players.into_iter().cloned().collect();
    watched::run(
        players.iter().any(Entrant::is_own),
        &args.transcript,
        |transcript, error| settings.explain(transcript, error),
        move |tracker, printer| settings.play(&players, tracker, printer),
    )
}

#[derive(Clone, Copy)]
struct Settings {
    seed: u64,
    max_turns: u32,
    dealer: usize,
    target: Option<u32>,
    max_rounds: u64,
}

impl Settings {
    fn play(
        self,
        players: &[Entrant],
        tracker: Option<&Tracker>,
        printer: &Printer,
    ) -> anyhow::Result<()> {
        let players: Vec<_> = players.iter().collect();
        let setup = Setup {
            dealer: self.dealer,
            tracker,
            ..Setup::new(&players, self.max_turns)
        };
        let Some(target) = self.target else {
            let deal = Deal::new(self.seed, 0, players.len());
            return self.show(&setup.transcribe(&deal), printer);
        };
        let mut game = Game::new(setup, self.seed, target, self.max_rounds);
        while let Some(transcript) = game.play_round() {
            self.show(&transcript, printer)?;
            printer.writer().scores(&game)?;
        }
        Ok(printer.writer().game_over(&game)?)
    }

    fn show(self, transcript: &Transcript, printer: &Printer) -> anyhow::Result<()> {
        // A misplay outranks a closed pipe.
        let written = printer.writer().round(transcript);
        match &transcript.outcome {
            Err(error) => Err(self.explain(transcript, error)),
            Ok(_) => Ok(written?),
        }
    }

    fn explain(self, transcript: &Transcript, error: &duo::Error) -> anyhow::Error {
        let mut flags = vec![
            ("--seed", self.seed),
            ("--max-turns", self.max_turns.into()),
            ("--dealer", self.dealer as u64),
        ];
        if let Some(target) = self.target {
            flags.extend([("--to", target.into()), ("--max-rounds", transcript.round)]);
        }
        shared::misplay(error, "duo", &transcript.names, &flags)
    }
}
