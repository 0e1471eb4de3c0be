//! `scripts/tournament_cluster.sh`, run again after mishaps.

use crate::bots::{record, with_odd_bot};
use crate::common::{CROUPIER, Running, command, in_checkout, read_json};
use crate::{results, tournament};
use std::fs;

#[test]
#[ignore = "needs GNU parallel; .ci/run runs it"]
fn only_missing_or_damaged_shards_are_played_again_whatever_the_folders_are_called() {
    let home = tempfile::tempdir().unwrap();
    let folder = home.path().join("a {} {#} {=1=} 'b\" $c");
    fs::create_dir(&folder).unwrap();
    let (dir, table) = ("-{/} {1} *\\é\n", "eager tactician --rounds 3k --seed 7");
    let play = || {
        let mut script = command(
            in_checkout("scripts/tournament_cluster.sh"),
            "--hosts : --shards 6",
        );
        script
            .args(["--croupier", CROUPIER, "--dir", dir, "--"])
            .args(table.split(' '))
            .current_dir(&folder)
            .env("PARALLEL_HOME", home.path());
        Running::start(&mut script).finish().exits(0);
        let merged = folder.join(dir).join("tournament.json");
        assert_eq!(results(read_json(&merged)), results(tournament(table)));
        fs::remove_file(merged).unwrap();
    };
    play();

    let shard = |index: u32| folder.join(dir).join(format!("shards/{index}"));
    let text = |index| fs::read_to_string(shard(index)).unwrap();
    let sound = text(1);
    fs::remove_file(shard(2)).unwrap();
    fs::write(shard(3), "").unwrap();
    fs::write(shard(4), text(4).trim_end().trim_end_matches('}')).unwrap();
    fs::write(
        shard(5),
        text(5).replace("\"complete\":true", "\"complete\":false"),
    )
    .unwrap();
    fs::write(shard(6), &sound).unwrap();
    play();
    play();
    assert_eq!(text(1), sound);
    let log = fs::read_to_string(folder.join(dir).join("joblog")).unwrap();
    assert_eq!(log.matches("duo-tournament").count(), 6 + 5, "{log}");
}

/// Drops ssh's options and the host, and runs the command here, in a home folder of its own.
const SSH: &str =
    r#"while [ "$1" != -- ]; do shift; done; shift; cd "$ELSEWHERE" && exec sh -c "$*""#;

#[test]
#[ignore = "needs GNU parallel; .ci/run runs it"]
fn a_bot_forfeits_nothing_for_what_a_host_lacks() {
    let (folder, home) = (with_odd_bot(), tempfile::tempdir().unwrap());
    fs::write(folder.path().join("ssh"), SSH).unwrap();
    fs::write(folder.path().join("found"), "exec ./odd_bot none").unwrap();
    fs::write(
        folder.path().join("lacking"),
        r#"[ -z "$REMOTE" ] && exec ./odd_bot none"#,
    )
    .unwrap();
    for (bot, is_played_again) in [("found", false), ("lacking", true)] {
        let table = format!("--pairs 'a=sh {bot}' broken=false eager --forfeit --rounds 40");
        let ssh = format!("env REMOTE=1 sh {}/ssh", folder.path().display());
        let args = format!(
            "--hosts 1/stand-in --ssh '{ssh}' --shards 2 --croupier '{CROUPIER}' --dir {bot}.run -- {table} --seed 5"
        );
        let mut script = command(in_checkout("scripts/tournament_cluster.sh"), &args);
        script
            .current_dir(&folder)
            .env_remove("SHELL")
            .envs(["PARALLEL_HOME", "ELSEWHERE"].map(|name| (name, home.path())));
        let stderr = Running::start(&mut script).finish().exits(0).stderr;
        let merged = read_json(folder.path().join(format!("{bot}.run/tournament.json")));
        let against_eager = |record: serde_json::Value| results(record)["tables"][1].take();
        assert_eq!(
            against_eager(merged),
            against_eager(record(folder.path(), &table))
        );
        assert_eq!(
            stderr.contains("a could not play"),
            is_played_again,
            "{stderr}"
        );
        assert!(!stderr.contains("broken could not"), "{stderr}");
    }
}

#[test]
#[ignore = "needs GNU parallel; .ci/run runs it"]
fn a_host_that_answers_with_no_record_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let args = format!(
        "--hosts 1/stand-in --ssh 'echo welcome' --shards 1 --croupier '{CROUPIER}' --dir run -- eager random --seed 5"
    );
    let mut script = command(in_checkout("scripts/tournament_cluster.sh"), &args);
    script
        .current_dir(&folder)
        .env("PARALLEL_HOME", folder.path());
    let stderr = Running::start(&mut script).finish().exits(1).stderr;
    assert!(
        stderr.contains("shard 1 came back as no record"),
        "{stderr}"
    );
}
