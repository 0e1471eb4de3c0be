use super::*;
use crate::program::record::{Barrier, VARIANTS, situation};
use crate::report::race::made_up;

/// From each backend's time, idle and beside 2 busy. A negative time is that of stopped runs.
fn record(backends: &[(&str, [f64; 2])]) -> Program {
    let [idle, busy] =
        [0, 1].map(|load| Vec::from_iter(backends.iter().map(|it| (it.0, it.1[load]))));
    Program {
        program: vec!["./solver".into(), "my input".into()],
        results: made_up::record(
            &[
                (situation(&VARIANTS, "", 0), &idle),
                (situation(&VARIANTS, "", 2), &busy),
            ],
            10,
        )
        .0,
        ..Program::default()
    }
}

/// The advice, and then the next command.
fn answer(record: &Program) -> String {
    let run = serde_json::from_str(
        r#"{"complete": true, "command": "croupier bench -- ./solver 'my input'"}"#,
    )
    .unwrap();
    let answer = document(record, &run).answer.unwrap();
    let advice = answer.findings[0].advice.join(" ");
    format!("{advice} | {}", answer.next.unwrap_or_default().1)
}

fn answer_on(backends: &[(&str, [f64; 2])]) -> String {
    answer(&record(backends))
}

#[test]
fn a_gain_comes_with_the_line_for_a_job_script() {
    assert_eq!(
        answer_on(&[
            ("pthread", [3.0, 4.0]),
            ("adaptive", [1.0, 4.0]),
            ("std", [3.0, 12.0])
        ]),
        "Use adaptive: against the program as it is, it is 3.00x as fast idle and not clearly different \
        beside 2 busy. Avoid std: it takes 3.00x as long beside 2 busy. | croupier exec -- ./solver 'my input'"
    );
}

#[test]
fn a_gain_that_costs_elsewhere_says_where_it_holds() {
    assert_eq!(
        answer_on(&[("omp-default", [1.0, -8.0]), ("omp-passive", [2.0, 1.0])]),
        "Use omp-passive, but only beside 2 busy: against the program as it is, it is 0.50x as fast idle and \
        over 8.00x as fast beside 2 busy. It needs no croupier: set OMP_WAIT_POLICY=passive GOMP_SPINCOUNT=0 \
        KMP_BLOCKTIME=0 in the program's environment. | croupier exec --backend omp-passive -- ./solver 'my input'"
    );
}

#[test]
fn noise_is_no_tie_and_a_backend_that_hung_is_never_advised() {
    let tie = answer_on(&[("pthread", [1.0, 2.0]), ("adaptive", [0.98, 2.0])]);
    assert!(
        tie.starts_with("No clear gain, so keep the program as it is"),
        "{tie}"
    );
    assert!(tie.ends_with("bench --until-decided -- ./solver 'my input'"));
    let equal = record(&[
        ("pthread", [1.0, 2.0]),
        ("std", [9.0, 9.0]),
        ("adaptive", [1.0, 2.0]),
    ]);
    assert!(answer(&equal).starts_with("A tie, so keep"));
    let hung = answer_on(&[("pthread", [3.0, 3.0]), ("adaptive", [1.0, -60.0])]);
    assert!(
        hung.starts_with("Keep") && hung.contains("over 20.0x as long"),
        "{hung}"
    );
}

#[test]
fn a_program_that_hangs_as_it_is_is_not_kept() {
    let both = answer_on(&[("omp-default", [1.0, -5.0]), ("omp-active", [2.0, -5.0])]);
    assert!(
        both.starts_with("No advice: the program as it is hung"),
        "{both}"
    );
    let mut sometimes = record(&[("pthread", [1.0, 1.0]), ("adaptive", [1.0, 1.0])]);
    sometimes.results.cells[0].trials[3].stopped = true;
    let answer = answer(&sometimes);
    assert!(
        answer.contains("hung or crawled in 1 of 10 runs") && !answer.contains("eep"),
        "{answer}"
    );
}

#[test]
fn the_plain_words_unset_what_the_race_did() {
    let mut record = record(&[("default", [2.0, 2.0]), ("omp-passive", [1.0, 1.0])]);
    record.unset = vec!["KMP_LIBRARY".into()];
    let expected = "KMP_BLOCKTIME=0 and unset KMP_LIBRARY in";
    assert!(answer(&record).contains(expected), "{}", answer(&record));
}

#[test]
fn a_backend_that_changes_the_output_is_shown_and_passed_over() {
    let mut record = record(&[
        ("default", [4.0; 2]),
        ("threads-1", [1.0; 2]),
        ("yield-guard", [2.0; 2]),
    ]);
    let (backend, difference) = ("threads-1".into(), "line 1 is off".into());
    record.other_output = vec![OtherOutput {
        backend,
        difference,
    }];
    record.bar_other_output();
    let answer = answer(&record);
    assert!(
        answer.starts_with("Use yield-guard") && answer.contains("line 1 is off"),
        "{answer}"
    );
}

/// With two barriers, as a released version saved them: each has shares of its own span.
fn with_barriers(imbalance_share: f64, overhead_share: f64, seconds: f64) -> Program {
    let barrier = Barrier {
        threads: 4,
        rounds: 100,
        times_made: 1,
        seconds,
        thread_seconds: None,
        waiting_share: imbalance_share + overhead_share,
        imbalance_share,
        overhead_share,
        core_share: 0.0,
        last_to_arrive: vec![0.03, 0.03, 0.91, 0.03],
    };
    Program {
        profile_seconds: Some(2.0),
        barriers: vec![barrier.clone(), barrier],
        ..Program::default()
    }
}

#[test]
fn the_profile_says_whether_a_barrier_can_help() {
    let sentence =
        |imbalance, overhead| barriers::sentence(&with_barriers(imbalance, overhead, 1.0)).unwrap();
    assert!(sentence(0.3, 0.1).ends_with(
        "30% of their time waiting for the slowest, which is thread 2 in 91% of the rounds."
    ));
    assert!(sentence(0.1, 0.3).starts_with("On pthread, 30%"));
    assert!(sentence(0.03, 0.02).contains("only 5%"));
}

#[test]
fn the_barriers_rows_are_shares_of_one_whole() {
    let Block::Table(table) = &barriers::blocks(&with_barriers(0.0, 0.8, 1.0))[1] else {
        panic!("the table follows its heading");
    };
    assert_eq!([&table.rows[0][3], &table.rows[1][3]], ["40%"; 2]);
}
