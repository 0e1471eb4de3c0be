//! `freeze`, on structures whose progress is known.

use crate::common::{CROUPIER, Running, await_that, command, run, run_in};
use crate::structures::planted;
use crate::{folder_with, items};
use serde_json::Value;

fn count(cell: &Value, field: &str) -> u64 {
    cell[field].as_u64().unwrap()
}

#[test]
fn locks_block_and_the_function_is_named() {
    for (args, function) in [
        ("queue --backends std", "Standard::p"),
        ("queue --backends crossbeam", "rray"),
        ("map --backends dashmap --threads 3", "ash"),
        ("lock --backends pthread", "croupier::"),
        ("rwlock --backends std --reads 0%", "croupier::"),
    ] {
        let ended = run(&format!(
            "freeze {args} --freezes 120 --require-lock-free --json -"
        ))
        .exits(1);
        let cell = &ended.json()["cells"][0];
        assert!(
            count(cell, "freezes") == 120
                && count(cell, "blocked") > 0
                && count(cell, "refused") == 0,
            "{cell}"
        );
        assert!(
            cell["places"].to_string().contains(function) && ended.stderr.contains("is not met"),
            "{cell}"
        );
    }
}

#[test]
fn the_michael_scott_queue_never_blocks_but_its_garbage_piles_up() {
    let args =
        "freeze --backends michael-scott --threads 2,4 --freezes 100 --require-lock-free --json -";
    for cell in items(&run(args).exits(0).json(), "cells") {
        assert_eq!(
            ["freezes", "blocked", "refused"].map(|it| count(cell, it)),
            [100, 0, 0]
        );
        // A node and a deferred free for every two operations.
        assert!(
            (8.0..80.0).contains(&cell["bytes_per_operation"].as_f64().unwrap()),
            "{cell}"
        );
    }
}

#[test]
fn a_thread_that_gets_no_core_is_not_blocked() {
    let on_one_core = |program: &std::path::Path, args: &str| {
        let mut freeze = command("taskset", "-c 0");
        Running::start(freeze.arg(program).args(args.split(' '))).finish()
    };
    let args = "freeze --backends slots,atomic --threads 6 --freezes 30 --require-lock-free";
    let shown = on_one_core(&crate::example("faulty_structures"), args)
        .exits(0)
        .stdout;
    assert_eq!(
        shown
            .matches("no block in 30 freezes. That is evidence")
            .count(),
        2,
        "{shown}"
    );
    on_one_core(
        CROUPIER.as_ref(),
        "freeze queue --backends std --freezes 60 --require-lock-free",
    )
    .exits(1);
}

#[test]
fn false_refusals_are_told_from_true_ones() {
    for (backend, roles, is_refused) in [
        ("vyukov", "", true),
        ("vyukov", "--consumers 1", true),
        ("one-consumer", "", false),
        ("lanes", "--producers 1", false),
        ("std", "--capacity 1", false),
        ("michael-scott", "--consumers 1", false),
    ] {
        let record = planted(&format!(
            "freeze queue --backends {backend} {roles} --freezes 100 --json -"
        ))
        .exits(0)
        .json();
        assert_eq!(
            count(&record["cells"][0], "refused") > 0,
            is_refused,
            "{record}"
        );
    }
    planted("freeze --backends vyukov --freezes 100 --require-lock-free").exits(1);
}

#[test]
fn a_wrong_result_fails_and_the_rest_go_on() {
    let record = planted("freeze counter --freezes 100 --json -")
        .exits(1)
        .json();
    let [racy, atomic] = items(&record, "cells") else {
        panic!("{record}")
    };
    assert!(
        racy["failure"].as_str().unwrap().contains("it counted") && record["complete"] == false
    );
    assert!(atomic["failure"].is_null() && count(atomic, "freezes") == 100);
}

#[test]
fn its_record_opens_and_exports() {
    let folder = folder_with(&[]);
    let shown = |args: &str| run_in(folder.path(), args).exits(0).stdout;
    let first = shown("freeze queue,map --backends dashmap,seg-queue --freezes 5 --json r");
    assert_eq!(shown("report r"), first);
    assert_eq!(shown("report r --csv -").lines().count(), 3);
    assert!(shown("report r --html -").contains("seg-queue on queue"));
    run_in(folder.path(), "compare r r").refuses(1, &["a freeze record"]);
}

#[test]
fn what_it_cannot_freeze_is_refused() {
    run("freeze --threads 1").refuses(2, &["--threads"]);
    for (args, cause) in [
        ("queue channel", "frozen on channel"),
        ("--producers 2 --threads 2,3", "not frozen at 2"),
    ] {
        run(&format!(
            "freeze {args} --backends michael-scott --require-lock-free"
        ))
        .refuses(2, &[cause]);
    }
    run("freeze barrier").refuses(2, &["nothing to freeze"]);
    run("freeze queue --backends michael-scott,papaya --require-lock-free")
        .refuses(2, &["papaya would not be frozen"]);
}

#[test]
fn an_interruption_keeps_what_was_counted() {
    let freeze = Running::start(&mut command(
        CROUPIER,
        "freeze --backends michael-scott --freezes 1M --json -",
    ));
    let mut teams = std::collections::BTreeSet::new();
    await_that("several teams have run", || {
        teams.extend(freeze.threads_named("supervisor"));
        teams.len() > 12
    });
    freeze.signal(libc::SIGINT);
    let record = freeze.finish().exits(130).json();
    assert!(
        record["complete"] == false && count(&record["cells"][0], "freezes") > 0,
        "{record}"
    );
}
