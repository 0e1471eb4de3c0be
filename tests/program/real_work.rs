//! A program is timed on its real work: with its input, its right answer, and no short cut.

use crate::common::{Ended, Running, await_that, built_by};
use crate::{script, shell};
use std::fs;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;

const BRIEF: &str = "croupier bench --load 0 --trials 2 --backends adaptive";

/// In a folder with a program that has a barrier.
fn run(text: &str) -> Ended {
    let folder = built_by("cc", &["straggler"]);
    shell(&folder, text)
}

/// `$V` is set on the variant alone.
fn race_of(flags: &str, job: &str) -> Ended {
    run(&format!(
        "{BRIEF} {flags} -- sh -c './straggler; V=${{CROUPIER_BACKEND-}}; {job}'"
    ))
}

#[test]
fn a_wrong_answer_is_found_by_default() {
    let job = "echo at $(date +%s%N), sum 4${V:+1}2";
    let shown = race_of("", job).exits(0).stdout;
    assert!(
        shown.contains("adaptive changes the output") && shown.contains("sum 412"),
        "{shown}"
    );
    assert!(
        !race_of("--any-output", job)
            .exits(0)
            .stdout
            .contains("changes the output")
    );
    let gate = race_of("--fail-on-regression", job).exits(1);
    assert!(gate.stderr.contains("printed other output"), "{gate:?}");
    let strict = race_of("--same-output", "echo on ${V:-libc}").exits(1);
    assert!(
        strict
            .stderr
            .contains(r#"line 2 is "on adaptive", and was "on libc""#),
        "{strict:?}"
    );
}

#[test]
fn no_variant_is_blamed_for_what_varies_anyway() {
    for job in [
        "date; date +%N; echo in $(mktemp -u)",
        "seq 5 | shuf",
        // Its time shows only when it is slow, which no untouched run is by itself.
        "s=$(date +%s%N); for i in $(seq 30); do sleep 0.01; done; t=$(( ($(date +%s%N) - s) / 1000000000 )); echo took $t${V:+9} s",
    ] {
        let shown = race_of("", job).exits(0).stdout;
        assert!(!shown.contains("changes the output"), "{job}\n{shown}");
    }
}

#[test]
fn it_says_when_nothing_could_be_checked() {
    let shown = |job: &str| {
        run(&format!("{BRIEF} -- sh -c './straggler >/dev/null; {job}'"))
            .exits(0)
            .stdout
    };
    assert!(shown("true").contains("its result could not be checked"));
    assert!(shown("date +%N").contains("nothing could be checked"));
    assert!(!shown("echo ok; date +%N").contains("could"));
}

#[test]
fn a_line_larger_than_memory_is_compared() {
    let job = "head -c 150000000 /dev/zero | tr \"\\0\" x; echo ${CROUPIER_BACKEND-}; ./straggler";
    let line = format!(
        "ulimit -d 120000; croupier bench --load 0 --trials 1 --backends adaptive --same-output -- sh -c '{job}'"
    );
    assert!(run(&line).exits(1).stderr.contains("xxadaptive"));
}

#[test]
fn every_run_gets_the_same_input() {
    let reads = |from: &str| {
        format!(
            "{BRIEF} -- bash -c './straggler; [ \"$(cat {from} | cksum)\" = \"$(seq 9999 | cksum)\" ]'"
        )
    };
    for line in [
        format!("seq 9999 >file; {} <file", reads("")),
        format!("seq 9999 | {}", reads("")),
        format!("(sleep 1; seq 9999) | {}", reads("")),
        format!("seq 9999 >file; {} 3<file", reads("<&3")),
        format!("seq 9999 >file; {} 3<>file", reads("<&3")),
        format!("{} 3< <(seq 9999)", reads("<&3")),
        format!("{} <(sleep 1; seq 9999)", reads("$0")),
        format!("{BRIEF} -- sh -c '[ $(head -c 5 | wc -c) = 5 ]' </dev/zero"),
        format!("seq 9999 | {BRIEF} -- sh -c 'read line; [ $line = 1 ]'"),
    ] {
        run(&line).exits(0);
    }
    run(&format!("mkfifo pipe; {BRIEF} -- cat pipe")).refuses(1, &["named pipe"]);
    run(&format!("yes | {BRIEF} -- head -1")).refuses(1, &["1 GB"]);
}

#[test]
fn a_pipe_that_the_program_does_not_read_is_left_alone() {
    let race = format!("{BRIEF} -- ./straggler >/dev/null 2>&1");
    let line = format!(
        "seq 2 | while read n; do {race}; echo $n; done; while read -u 3 n; do {race}; echo $n; done 3< <(seq 2)"
    );
    assert_eq!(run(&line).exits(0).stdout, "1\n2\n1\n2\n");
}

#[test]
fn a_socket_is_input_too_even_if_it_closes_with_none() {
    for text in ["", "data"] {
        let folder = built_by("cc", &["straggler"]);
        let (ours, theirs) = UnixStream::pair().unwrap();
        let job = format!("./straggler; touch begun; [ \"$(cat)\" = \"{text}\" ]");
        let mut race = script(&folder, &format!("{BRIEF} -- sh -c '{job}'"));
        let running = Running::reading(OwnedFd::from(theirs), &mut race);
        await_that("the first run reads", || {
            folder.path().join("begun").exists()
        });
        std::io::Write::write_all(&mut &ours, text.as_bytes()).unwrap();
        drop(ours);
        running.finish().exits(0);
    }
}

#[test]
fn a_server_is_told_of_and_stopped() {
    let ended = run("croupier bench --timeout 6s -- sh -c 'echo listening; exec sleep 1000'");
    ended.fails(&[
        "waiting in the first run, for 5s of at most 6s",
        "had not ended",
        "listening",
    ]);
}

#[test]
fn a_job_that_skips_its_work_is_noticed_and_can_be_prepared() {
    let folder = built_by("cc", &["planted"]);
    let cached = "sh -c '[ -e cache ] || ./planted one >cache'";
    shell(&folder, &format!("{BRIEF} -- {cached}")).refuses(1, &["skips its work", "--prepare"]);
    shell(&folder, &format!("{BRIEF} -- mkdir out")).fails(&[
        "the first run succeeded",
        "--prepare",
        "exists",
    ]);
    for job in [cached, "mkdir out"] {
        shell(
            &folder,
            &format!("{BRIEF} --prepare 'rm -rf cach* out' -- {job}"),
        )
        .exits(0);
    }
    shell(&folder, &format!("{BRIEF} --prepare 'rm absent' -- true"))
        .fails(&["--prepare", "absent"]);
}

#[test]
fn the_next_command_runs_the_same_program() {
    let folder = built_by("cc", &["straggler"]);
    let job = "./straggler\necho \"a\tb\" >>log # it ends in a newline\n";
    let shown = shell(&folder, &format!("{BRIEF} -- sh -c '{job}'"))
        .exits(0)
        .stdout;
    fs::remove_file(folder.path().join("log")).unwrap();
    shell(
        &folder,
        &shown
            .lines()
            .last()
            .unwrap()
            .replace("bench", "bench --trials 1"),
    )
    .exits(0);
    assert!(
        fs::read_to_string(folder.path().join("log"))
            .unwrap()
            .starts_with("a\tb\n")
    );
}
