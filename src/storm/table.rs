//! Storming one of our own tables, whose every answer can be checked.

use super::sender::Sender;
use super::{Failure, GAME_PATIENCE, PATIENCE, Plan, child, recorded};
use crate::record::storm::{Exit, Table, Target};
use crate::ship::{Accounts, Event};
use crate::stats::Latencies;
use crossbeam::channel::{self, Receiver};
use std::io::{self, BufRead, BufReader, PipeReader};
use std::process::Command;
use std::time::Instant;
use std::{env, thread};

const PLAYERS: u64 = 7;
const PACED_GAMES: u64 = 20;

/// What a table has printed so far.
#[derive(Clone, Copy, Default)]
struct Heard {
    seated: u64,
    table_full: u64,
    finished: u64,
    garbled: u64,
    stopped: Option<Accounts>,
}

/// Starts this same program as a table, sends it signals one by one and then in bursts, and stops it
/// in the thick of them.
pub(crate) fn storm_table(backend: &str, seed: u64, plan: &Plan) -> Target {
    recorded(backend.to_owned(), |target| {
        let (command, output) = table_command(backend, seed).map_err(Failure::Start)?;
        let (news, updates) = channel::unbounded();
        let reader = thread::Builder::new().name("reader".into());
        let reader = reader
            .spawn(move || read(output, &news))
            .map_err(Failure::Start)?;
        let mut latencies = Latencies::default();
        child::run(command, plan, target, |sender, target| {
            play_paced(sender, target, updates, &mut latencies)?;
            sender.send_bursts(target)
        })?;
        let heard = reader.join().expect("the reader does not panic");
        let Some(accounts) = heard
            .stopped
            .filter(|_| target.exit == Some(Exit::Status(0)))
        else {
            return Err(Failure::Accounts(
                "it did not give its accounts and exit with 0".into(),
            ));
        };
        target.table = Some(Table {
            received: accounts.arrivals,
            merged: target.sent.saturating_sub(accounts.arrivals),
            seated: accounts.seated,
            turned_away: accounts.turned_away,
            games: accounts.games,
            latency_ns: latencies.percentiles(),
            latency_histogram: latencies,
        });
        audit(accounts, heard, target.sent, plan.queued).map_err(Failure::Accounts)
    })
}

fn table_command(backend: &str, seed: u64) -> io::Result<(Command, PipeReader)> {
    let (output, stdout) = io::pipe()?;
    let mut command = Command::new(env::current_exe()?);
    command
        .args(["ship", &PLAYERS.to_string(), "--format=jsonl"])
        .stdout(stdout);
    command.args([format!("--backend={backend}"), format!("--seed={seed}")]);
    Ok((command, output))
}

/// Reads to the end, and reports after each line for as long as anybody listens.
fn read(output: PipeReader, news: &channel::Sender<(Instant, Heard)>) -> Heard {
    let mut heard = Heard::default();
    let mut listened_to = true;
    for line in BufReader::new(output).lines().map_while(Result::ok) {
        match serde_json::from_str(&line) {
            Ok(Event::Seated { .. }) => heard.seated += 1,
            Ok(Event::TableFull) => heard.table_full += 1,
            Ok(Event::Finished { .. }) => heard.finished += 1,
            Ok(Event::Stopped(accounts)) => heard.stopped = Some(accounts),
            Ok(Event::Ready { .. } | Event::Passed { .. } | Event::Sails { .. }) => {}
            Err(_) => heard.garbled += 1,
        }
        listened_to = listened_to && news.send((Instant::now(), heard)).is_ok();
    }
    heard
}

/// Sends each signal only once the last is answered, so that none merges and each can be timed.
fn play_paced(
    sender: &Sender,
    target: &mut Target,
    updates: Receiver<(Instant, Heard)>,
    latencies: &mut Latencies,
) -> Result<(), Failure> {
    let (mut at, mut heard) = sender.receive(&updates, "say that it was ready", PATIENCE)?;
    while heard.finished < PACED_GAMES {
        if heard.seated == PLAYERS * (heard.finished + 1) {
            (at, heard) = sender.receive(&updates, "finish a game", GAME_PATIENCE)?;
            continue;
        }
        let sent = Instant::now();
        sender.send_one(target)?;
        while heard.seated + heard.table_full < target.sent {
            (at, heard) = sender.receive(&updates, "answer a signal", PATIENCE)?;
        }
        latencies.record(at - sent);
    }
    Ok(())
}

fn audit(accounts: Accounts, heard: Heard, sent: u64, queued: bool) -> Result<(), String> {
    let Accounts {
        arrivals,
        seated,
        turned_away,
        games,
    } = accounts;
    let lines_agree =
        heard.seated == seated && heard.finished == games && heard.table_full <= turned_away;
    if arrivals != seated + turned_away {
        Err(format!(
            "{arrivals} arrived, but {seated} were seated and {turned_away} turned away"
        ))
    } else if arrivals > sent || queued && arrivals != sent {
        Err(format!("{sent} signals were sent, but {arrivals} received"))
    } else if !lines_agree || heard.garbled > 0 {
        Err("its accounts differ from the lines that it printed".into())
    } else {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_audit_finds_each_kind_of_imbalance() {
        let accounts = Accounts {
            arrivals: 10,
            seated: 7,
            turned_away: 3,
            games: 1,
        };
        let heard = Heard {
            seated: 7,
            table_full: 2,
            finished: 1,
            ..Heard::default()
        };
        assert_eq!(audit(accounts, heard, 10, true), Ok(()));
        assert_eq!(
            audit(accounts, heard, 11, false),
            Ok(()),
            "SIGUSR1 may merge"
        );
        assert!(
            audit(accounts, heard, 11, true).is_err(),
            "SIGRTMIN may not"
        );
        assert!(audit(accounts, heard, 9, false).is_err());
        assert!(
            audit(
                Accounts {
                    turned_away: 2,
                    ..accounts
                },
                heard,
                10,
                true
            )
            .is_err()
        );
        assert!(audit(accounts, Heard { seated: 6, ..heard }, 10, true).is_err());
        assert!(
            audit(
                accounts,
                Heard {
                    garbled: 1,
                    ..heard
                },
                10,
                true
            )
            .is_err()
        );
    }
}
