//! `croupier duo-tournament`

mod aftermath;
mod args;

pub(in crate::cli) use args::Args;

use super::entrants::Bots;
use super::show::Show;
use super::{shared, transcripts, watched};
use crate::cli::overwrite::Inputs;
use crate::cli::status::{Status, allow_for_hangup, usage};
use crate::cli::{invocation, output};
use crate::duo::{self, Roster, Transcript};
use crate::record::{Body, Record};
use crate::report::{self, document::printable};
use crate::signals::Interrupt;
use crate::sys::affinity;
use crate::tournament::{self, Ending, Failure, Misplay, Monitor, Plan};
use crate::trial::real_time;
use aftermath::Aftermath;
use indicatif::ProgressBar;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::{panic, thread};

/// Each takes five file descriptors, of which a process usually may have 1,024.
const USUAL_PROCESSES: usize = 190;

pub(super) fn run(args: &Args, roster: &Roster) -> anyhow::Result<Status> {
    let mut request = args.request(roster)?;
    let _bots = Bots::among(&request.field(roster));
    if let Some(contest) = args.replay {
        return replay(args, &Plan::new(&request, roster), contest);
    }
    let style = &args.transcript;
    if style.format.is_some() && args.transcripts.is_some() {
        return Err(usage(
            "--transcripts are always JSON Lines; --format is for --replay",
        ));
    } else if style.are_given() && args.transcripts.is_none() {
        return Err(usage(
            "--format and --show-talon need --replay ROUND; for a record, use --json FILE",
        ));
    }
    let field = request.field(roster);
    let publisher = args
        .publish
        .check(Inputs::among(field.iter().filter_map(|it| it.command())))?;
    let open = |path| transcripts::Stream::open(path, style.show_talon, &publisher);
    let stream = args.transcripts.as_deref().map(open).transpose()?;
    let prints_transcripts = stream.as_ref().is_some_and(|stream| stream.is_stdout);
    request.transcripts = stream.map(|stream| Arc::new(stream) as _);

    let plan = Plan::new(&request, roster);
    let seed = request.rules.seed;
    let threads = threads(args, &plan)?;
    // The report of several tables says so itself.
    if plan.is_shortened && plan.is_one_table() {
        let (contests, unit) = (plan.contests(), args.to.map_or("round", |_| "game"));
        output::note(&format!(
            "searcher is slow, so it plays {contests} {unit}s; give --rounds for more"
        ));
    }
    if request.rules.may_forfeit {
        hush_later_panics();
    }
    let watch = Watch {
        aftermath: Aftermath { args, seed },
        interrupt: Interrupt::listen()?,
        bar: output::progress(plan.contests() / request.shard.map_or(1, |shard| shard.count)),
    };
    let Ending {
        mut tournament,
        complete,
        notes,
    } = plan.run(threads, &watch);
    let can_be_late = request.rules.may_forfeit && plan.processes_per_thread() > 0;
    tournament.move_seconds = can_be_late.then(|| args.play.move_time().as_secs_f64());
    watch.bar.finish_and_clear();
    let is_empty = tournament.is_empty();
    // An older record is not replaced by that of a run that could not begin.
    if let Some(failure @ Failure::Spawn(_)) = &notes.failure
        && is_empty
    {
        return Err(watch.aftermath.explain(failure));
    }
    let loser = request.loser.as_deref();
    let losses = loser.map(|name| watch.aftermath.losses(name, &tournament, &notes.losses));
    let body = Body::DuoTournament(tournament);
    let record = Record::new(body, complete, invocation::command_line());
    // Whoever has closed the pipe wants to hear no more.
    if matches!(&notes.failure, Some(Failure::Transcripts(error)) if prints_transcripts && output::is_closed_pipe(error))
    {
        return publisher.save(&record).map(|()| Status::Done);
    }
    let mut published = match prints_transcripts {
        true => {
            output::warn(&report::document(&record));
            publisher.save(&record)
        }
        // A table of dashes would only bury the error.
        false if is_empty && notes.failure.is_some() => publisher.save(&record),
        false => publisher.publish(&record),
    };
    if let Some(losses) = losses {
        let is_stdout_taken = prints_transcripts || publisher.takes_stdout();
        published = published.and(aftermath::show(&losses, is_stdout_taken));
    }
    let signal = watch.interrupt.signal();
    let published = allow_for_hangup(published, signal);
    let cut_short_by = signal.filter(|_| !complete);
    watch.aftermath.conclude(notes, published, cut_short_by)
}

fn threads(args: &Args, plan: &Plan) -> anyhow::Result<usize> {
    let most = (USUAL_PROCESSES / plan.processes_per_thread().max(1)).max(1);
    let threads = match (args.threads, plan.processes_per_thread()) {
        (Some(threads), _) => threads,
        (None, 0) => thread::available_parallelism()?.get(),
        (None, _) => thread::available_parallelism()?.get().min(most),
    };
    real_time::outrank_workers(threads, affinity::main_thread_cpus()?.len()).map_err(usage)?;
    Ok(threads)
}

/// A strategy that forfeits by panicking may do so in thousands of rounds.
fn hush_later_panics() {
    const MOST_SHOWN: u32 = 3;
    let (hook, seen) = (panic::take_hook(), AtomicU32::new(0));
    panic::set_hook(Box::new(move |info| {
        // Relaxed: a tally that guards no other data.
        let is_hushed = || seen.fetch_add(1, Relaxed) >= MOST_SHOWN;
        if !(tournament::is_worker() && is_hushed()) {
            hook(info);
        }
    }));
}

fn replay(args: &Args, plan: &Plan, contest: u64) -> anyhow::Result<Status> {
    // A lone table's rounds are the same however many are played, so any can be asked for.
    let last = plan.contests();
    if contest > last && (!plan.is_one_table() || args.rounds.is_some()) {
        let unit = args.to.map_or("rounds", |_| "games");
        return Err(usage(format!(
            "--replay {contest} is past the end; the {unit} are 1 to {last}"
        )));
    }
    let (schedule, contest) = plan.find(contest);
    let explain = |_: &Transcript, error: &duo::Error| {
        shared::show_last_lines(error);
        error.clone().into()
    };
    let show = Show {
        writer: Mutex::new(args.transcript.writer(false)),
        explain: Box::new(explain),
    };
    let own = schedule.clone();
    watched::run(&schedule.entrants, show, move |tracker, show| {
        let (deal, rotation) = own.deal_and_rotation(contest);
        let seating = own.seating(deal);
        let setup = seating.setup(rotation, tracker);
        show.play(seating.game(), setup, &seating.cards())
    })
}

/// Shows the progress, and stops the run at Ctrl-C.
struct Watch<'a> {
    aftermath: Aftermath<'a>,
    interrupt: Interrupt,
    bar: ProgressBar,
}

impl Monitor for Watch<'_> {
    fn begin(&self, names: &[&str]) {
        self.bar.set_message(printable(&names.join(" ")));
    }

    fn advance(&self, rounds: u64) {
        self.bar.inc(rounds);
    }

    fn warn(&self, stall: &Misplay) {
        let stall = self.aftermath.misplay(stall);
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
