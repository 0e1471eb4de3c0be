//! `machine`, on the cores that the tests have.

use crate::common::{Running, croupier, read_json, run, run_in};
use crate::{fixture, folder_with, items};
use serde_json::{Value, json};

const QUICK: &str = "--trials 6 --trial-time 1ms";
const WAYS: [&str; 7] = [
    "spin", "yield", "futex", "condvar", "eventfd", "pipe", "signal",
];

/// The backends of the cells that have these fields.
fn backends<'a>(record: &'a Value, fields: &Value) -> Vec<&'a str> {
    let fields = || fields.as_object().unwrap().iter();
    let cells = items(record, "cells").iter();
    let cells = cells.filter(|cell| fields().all(|(name, value)| cell[name] == *value));
    cells.map(|it| it["backend"].as_str().unwrap()).collect()
}

/// Up to `most` that the tests may use at once.
fn cpus(most: usize) -> Vec<usize> {
    let allowed = rustix::thread::sched_getaffinity(None).unwrap();
    let cpus = (0..rustix::thread::CpuSet::MAX_CPU).filter(|&cpu| allowed.is_set(cpu));
    let cores = std::thread::available_parallelism().unwrap().get();
    cpus.take(most.min(cores)).collect()
}

#[test]
fn it_measures_what_the_cores_allow_and_its_record_shows_the_same() {
    for cpus in [cpus(1), cpus(2)] {
        let (folder, list) = (folder_with(&[]), json!(cpus).to_string());
        let list = list.trim_matches(['[', ']']);
        let args = format!("machine {QUICK} --cpu-list {list} --json m.json --html m.html");
        let shown = run_in(folder.path(), &args).exits(0).stdout;
        assert_eq!(
            run_in(folder.path(), "report m.json").exits(0).stdout,
            shown
        );

        let record = read_json(folder.path().join("m.json"));
        assert_eq!(
            (&record["kind"], &record["complete"]),
            (&json!("machine"), &json!(true))
        );
        assert_eq!(items(&record, "topology").len(), cpus.len());
        for (threads, &other) in (1..).zip(&cpus) {
            for load in [0, threads] {
                let wakes = json!({"workload": "wake", "cpus": [cpus[0], other], "load": load});
                assert_eq!(backends(&record, &wakes), WAYS, "{wakes}");
            }
            assert_eq!(
                backends(&record, &json!({"workload": "atomic", "threads": threads})),
                ["load", "store", "fetch-add", "compare-exchange", "fence"]
            );
        }
        let distances = backends(&record, &json!({"workload": "false-sharing"}));
        let sleeps = backends(&record, &json!({"workload": "wake-after-sleep"}));
        if cpus.len() == 2 {
            assert_eq!((&distances[..], sleeps.len()), (&["8", "64", "128"][..], 4));
            assert!(shown.contains("Core to core") && shown.contains("Spin for up to"));
        } else {
            assert!(distances.is_empty() && sleeps.is_empty());
            assert!(shown.contains("one usable core") && shown.contains("never spin"));
        }
    }
}

#[test]
fn an_interrupted_run_is_saved_as_incomplete() {
    let running = Running::start(&mut croupier("machine --trials 10k --json -"));
    running.await_thread("supervisor");
    running.signal(libc::SIGINT);
    assert_eq!(running.finish().exits(130).json()["complete"], false);
}

#[test]
fn a_cpu_that_is_not_there_is_refused() {
    run("machine --cpu-list 60000").refuses(2, &["CPU 60000 is not available"]);
}

#[test]
fn records_are_compared_pair_by_pair() {
    let (old, mut new) = (fixture("machine.json"), fixture("machine.json"));
    let cell = &mut new["cells"][2];
    assert_eq!(
        (&cell["backend"], &cell["cpus"]),
        (&json!("futex"), &json!([0, 1]))
    );
    for trial in cell["trials"].as_array_mut().unwrap() {
        trial["ns"] = json!(20 * trial["ns"].as_u64().unwrap());
    }
    let folder = folder_with(&[("old.json", &old), ("new.json", &new)]);
    let gate = |new| {
        run_in(
            folder.path(),
            &format!("compare old.json {new} --fail-on-regression"),
        )
    };
    gate("old.json").exits(0);
    let shown = gate("new.json").exits(3).stdout;
    assert!(
        shown.contains("futex is over 25% slower in 1 of 8 cells"),
        "{shown}"
    );

    let csv = run_in(folder.path(), "report old.json --csv -")
        .exits(0)
        .stdout;
    assert_eq!(csv.lines().count(), 1 + items(&old, "cells").len());
    assert!(
        csv.contains(",cpus,sleep_ns\n") && csv.contains("\"[0,1]\",10000\n"),
        "{csv}"
    );
}

#[test]
fn an_impossible_pair_of_cpus_is_named() {
    for cpus in [json!([0]), json!([0, -1]), json!([0, 70_000]), json!(1)] {
        let mut record = fixture("machine.json");
        record["cells"][0]["cpus"] = cpus;
        let folder = folder_with(&[("m.json", &record)]);
        run_in(folder.path(), "report m.json").refuses(1, &["cell 0", "cpus is"]);
    }
}
