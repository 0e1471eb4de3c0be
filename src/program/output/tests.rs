use super::{Expected, Output};
use crate::program::record::Checked;
use std::io::Write;

fn printed(text: &str) -> Output {
    let [mut stdout, stderr] = [(); 2].map(|()| tempfile::tempfile().unwrap());
    stdout.write_all(text.as_bytes()).unwrap();
    Output { stdout, stderr }
}

fn after(untouched: &[&str]) -> Expected {
    let mut expected = Expected::new(printed(untouched[0])).unwrap();
    for text in &untouched[1..] {
        expected.learn(&printed(text)).unwrap();
    }
    expected
}

/// After those `untouched` runs, `right` passes, and `wrong` fails in those `words`.
#[track_caller]
fn check(untouched: &[&str], right: &str, wrong: &str, words: &str) {
    let expected = after(untouched);
    assert_eq!(expected.surprise(&printed(right)).unwrap(), None);
    let found = expected.surprise(&printed(wrong)).unwrap().unwrap();
    assert!(found.contains(words), "{found}");
}

#[test]
fn steady_output_must_match_to_the_byte() {
    check(
        &["a\nb\n"; 2],
        "a\nb\n",
        "a\n b\n",
        r#"line 2 is " b", and was "b""#,
    );
    check(&["a\nb\n"; 2], "a\nb\n", "a\n", "line 2 is missing");
    check(&["1\n2\n"; 2], "1\n2\n", "2\n1\n", "line 1");
}

#[test]
fn a_time_may_vary_and_the_answer_beside_it_may_not() {
    let runs = ["sum=42, took 1.02 s\n", "sum=42, took  1.1 s\n"];
    check(
        &runs,
        "sum=42, took 95 ms\n",
        "sum=43, took 1.02 s\n",
        "sum=43",
    );
    check(&runs, runs[1], "FAILED, took 1.02 s\n", "number 0, and 1");
    check(
        &runs,
        runs[1],
        "sum=42, took 1 s\noops\n",
        r#"line 2 is "oops""#,
    );
    check(
        &["42\n1700000001", "42\n1700000002"],
        "42\n1700000009",
        "41\n1700000009",
        r#""41""#,
    );
}

#[test]
fn a_time_for_each_step_may_vary_in_any_step() {
    let run = |times: [u8; 5], last: u8| {
        let line =
            |step: usize| format!("step {step}: {} in {} ms\n", step as u8 * last, times[step]);
        String::from_iter((0..5).map(line))
    };
    let runs = [run([1; 5], 7), run([2, 2, 2, 1, 1], 7)];
    check(
        &[&runs[0], &runs[1]],
        &run([1, 1, 1, 1, 9], 7),
        &run([1; 5], 8),
        "step 1: 8",
    );
}

#[test]
fn lines_may_move_only_if_they_have_moved_before() {
    let runs = [
        "t0 5 at 0.1\nt1 7 at 0.2\nt2 9 at 0.3\n",
        "t1 7 at 0.1\nt0 5 at 0.4\nt2 9 at 0.5\n",
    ];
    let [right, wrong] = [9, 8].map(|it| format!("t2 {it} at 0.6\nt1 7 at 0.7\nt0 5 at 0.8\n"));
    check(&runs, &right, &wrong, "t2 8");
    check(
        &["a\nb\nc\n", "b\na\nc\n"],
        "c\nb\na\n",
        "c\nb\nb\n",
        "line",
    );
    check(
        &["t0 5\nt1 7\n", "t1 7\nt0 5\n"],
        "t0 5\nt1 7\n",
        "t0 7\nt1 5\n",
        "t0 7",
    );
    check(
        &["a\nb\nc\nat 1\n", "a\nb\nc\nat 2\n"],
        "a\nb\nc\nat 3\n",
        "b\na\nc\nat 3\n",
        "another order",
    );
}

#[test]
fn a_random_name_excuses_only_its_own_line() {
    let runs = ["in /tmp/aXb\nok 7\n", "in /tmp/qRs\nok 7\n"];
    check(&runs, "in /tmp/zzZ\nok 7\n", "in /tmp/zzZ\nok 8\n", "ok 8");
}

#[test]
fn one_wrong_value_is_found_in_a_long_output() {
    for separator in ["\n", ","] {
        let run = |wrong, time| {
            let number = |it| format!("{}{separator}", it + u32::from(it == wrong));
            String::from_iter((1..100_000).map(number)) + &format!("\n{time}\n")
        };
        check(
            &[&run(0, 1), &run(0, 2)],
            &run(0, 3),
            &run(50_000, 3),
            "line",
        );
    }
}

#[test]
fn a_long_line_is_quoted_where_it_differs() {
    let run = |middle| format!("{0}{middle}{0}", "x".repeat(1 << 20));
    let found = printed(&run('a'))
        .difference(&printed(&run('b')))
        .unwrap()
        .unwrap();
    assert!(
        found.len() < 300 && found.contains("xax") && found.contains("xbx"),
        "{found}"
    );
}

#[test]
fn it_knows_how_much_was_checked() {
    let checked = |runs: [&str; 2]| after(&runs).checked();
    assert_eq!(checked(["", ""]), Checked::NoOutput);
    assert_eq!(checked(["ok\n", "ok\n"]), Checked::All);
    assert_eq!(checked(["ok\nat 1\n", "ok\nat 2\n"]), Checked::SteadyLines);
    assert_eq!(checked(["at 1\n", "at 2\n"]), Checked::NoSteadyLine);
    assert_eq!(checked(["abc\n", "xyz\n"]), Checked::NoSteadyLine);
}

#[test]
fn the_rest_of_a_line_with_a_random_name_is_checked() {
    let runs = ["answer 42 in /tmp/aXb\n", "answer 42 in /tmp/q7s\n"];
    let right = "answer 42 in /tmp/zzZ\n";
    check(&runs, right, "answer 41 in /tmp/zzZ\n", "answer 41");
    check(
        &runs,
        right,
        &format!("{right}ERROR: 3 checks failed\n"),
        "ERROR",
    );
}

#[test]
fn an_answer_is_told_from_lines_like_it() {
    let progress = ["best 7\nbest 42\n", "best 9\nbest 11\nbest 42\n"];
    check(&progress, "best 42\n", "best 41\n", "best 41");
    check(
        &progress,
        "best 1\nbest 42\n",
        "best 7\nbest 41\n",
        "best 41",
    );
    let phases = |time, sum| format!("p1: {time}\np2: {time}\np3: {time}\nsha256: {sum}\n");
    check(
        &[&phases(1, 42), &phases(2, 42)],
        &phases(3, 42),
        &phases(3, 41),
        "sha256: 41",
    );
    let numbers = |wrong, time| {
        let line = |it| {
            format!(
                "{}\n",
                if it == 4990 {
                    time
                } else {
                    it + u32::from(it == wrong)
                }
            )
        };
        String::from_iter((1..5000).map(line))
    };
    check(
        &[&numbers(0, 1), &numbers(0, 2)],
        &numbers(0, 3),
        &numbers(4000, 3),
        "line",
    );
}

#[test]
fn a_rate_may_gain_a_comma_or_a_prefix() {
    let runs = [
        "7 at 664 items/s, 900 MFLOPS\n",
        "7 at 670 items/s, 910 MFLOPS\n",
    ];
    check(
        &runs,
        "7 at 1,204,000.5 items/s, 1.6 GFLOPS\n",
        "8 at 664 items/s, 900 MFLOPS\n",
        "8 at",
    );
}
