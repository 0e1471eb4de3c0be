use super::*;
use crate::program::record::{Barrier, situation};
use crate::report::race::made_up;

/// From each backend's time, idle and beside 2 busy. A negative time is that of stopped runs.
fn record(backends: &[(&str, [f64; 2])]) -> Program {
    let [idle, busy] =
        [0, 1].map(|load| Vec::from_iter(backends.iter().map(|it| (it.0, it.1[load]))));
    Program {
        program: vec!["./solver".into(), "my input".into()],
        results: made_up::record(&[(situation(0), &idle), (situation(2), &busy)], 10).0,
        ..Program::default()
    }
}

/// The advice, and then the next command.
fn answer(record: &Program) -> String {
    let run = serde_json::from_str(r#"{"complete": true}"#).unwrap();
    let answer = document(record, &run).answer.unwrap();
    let advice = answer.findings[0].advice.join(" ");
    format!("{advice} | {}", answer.next.unwrap().1)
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
        over 8.00x as fast beside 2 busy. | env OMP_WAIT_POLICY=passive ./solver 'my input'"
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
fn two_backends_that_were_both_stopped_are_no_tie() {
    let both = answer_on(&[("omp-default", [1.0, -5.0]), ("omp-active", [2.0, -5.0])]);
    assert!(both.starts_with("Keep"), "{both}");
}

#[test]
fn the_line_unsets_what_the_race_did() {
    let mut record = record(&[("omp-default", [2.0, 2.0]), ("omp-passive", [1.0, 1.0])]);
    record.unset = vec!["GOMP_SPINCOUNT".into()];
    let expected =
        "your GOMP_SPINCOUNT unset. | env -u GOMP_SPINCOUNT OMP_WAIT_POLICY=passive ./solver";
    assert!(answer(&record).contains(expected), "{}", answer(&record));
}

#[test]
fn the_profile_says_whether_a_barrier_can_help() {
    let sentence = |imbalance_share: f64, overhead_share: f64| {
        let barrier = Barrier {
            threads: 4,
            rounds: 100,
            times_made: 1,
            seconds: 1.0,
            waiting_share: imbalance_share + overhead_share,
            imbalance_share,
            overhead_share,
            last_to_arrive: vec![0.03, 0.03, 0.91, 0.03],
        };
        let record = Program {
            profile_seconds: Some(2.0),
            barriers: vec![barrier.clone(), barrier],
            ..Program::default()
        };
        profile::sentence(&record, Some(2.0)).unwrap()
    };
    assert!(sentence(0.3, 0.1).ends_with(
        "30% of their time waiting for the slowest, which is thread 2 in 91% of the rounds."
    ));
    assert!(
        sentence(0.1, 0.3)
            .ends_with("overhead, which includes waiting for a core, as 4 threads share 2.")
    );
    assert!(sentence(0.03, 0.02).starts_with("Only 5%"));
}
