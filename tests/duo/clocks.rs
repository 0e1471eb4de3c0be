//! A bot is charged for its own time, and for nobody else's.

use crate::bots::record;
use crate::common::built_by;
use serde_json::{Value, json};
use std::path::Path;

/// The forfeits of a bot, and of an opponent whose threads spin on the same core. Each of the bot's two
/// processes moves twice, and only the second move is timed.
fn forfeits(folder: &Path, bot: &str) -> Value {
    let table = format!("'a={bot}' 'hog=./timed_bot hog' --rounds 2 --max-turns 4");
    let record = record(folder, &format!("{table} --forfeit --move-time 150ms"));
    json!([0, 1].map(|index| &record["entrants"][index]["forfeits"]))
}

#[test]
fn no_bot_loses_on_time_for_waiting_for_a_core() {
    let folder = built_by("cc", &["timed_bot"]);
    for bot in [
        "./timed_bot think 60",
        "./timed_bot thread 60",
        "./timed_bot helpers 40",
        "sh -c \"./timed_bot think 60; exit\"",
        "setsid --fork ./timed_bot think 60",
    ] {
        assert_eq!(forfeits(folder.path(), bot), json!([0, 0]), "{bot}");
    }
}

#[test]
fn a_bot_that_overruns_or_hangs_forfeits_on_a_busy_core_too() {
    let folder = built_by("cc", &["timed_bot"]);
    for habit in ["think 100000", "sleep 100000", "crowd", "yield", "forks"] {
        let bot = format!("sh -c \"./timed_bot {habit}; exit\"");
        assert_eq!(forfeits(folder.path(), &bot), json!([2, 0]), "{habit}");
    }
}
