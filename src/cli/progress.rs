//! Keeping the user informed during a race.

use super::output;
use crate::race::Progress;
use crate::units::{counted, percent, time};
use humantime::format_duration;
use std::cell::Cell;
use std::time::{Duration, Instant};

const STEPS: u64 = 1000;

/// A race that will take longer than this says so first.
const LONG: Duration = Duration::from_mins(4);
/// The same for a program of which one run takes longer than this.
const LONG_RUN: Duration = Duration::from_secs(2);

/// Where no bar shows, the first note of a run that goes on comes so soon, and later ones ever more seldom.
const FIRST_NOTE: Duration = Duration::from_secs(5);
const MOST_SILENCE: Duration = Duration::from_mins(2);

/// Shows a bar until it is dropped.
pub(super) fn shown(before_trials: &'static str) -> impl Fn(Progress) {
    let bar = output::progress(STEPS).with_message(before_trials);
    bar.tick();
    let (last_note, silence) = (Cell::new(Instant::now()), Cell::new(FIRST_NOTE));
    let (has_guessed, is_long, done_so_far) = (Cell::new(false), Cell::new(false), Cell::new(None));
    move |progress| {
        let note = |text: String| {
            bar.suspend(|| output::note(&text));
            last_note.set(Instant::now());
        };
        let is_due = bar.is_hidden() && last_note.get().elapsed() >= silence.get();
        let remind = |text: String| {
            let done = done_so_far
                .get()
                .map(|it| format!("{} done; ", percent(it)));
            note(done.unwrap_or_default() + &text);
            silence.set(MOST_SILENCE.min(2 * silence.get()));
        };
        let minutes = |time: Duration| counted(time.as_secs().div_ceil(60), "minute");
        match progress {
            Progress::Guessed { one, all } if one > LONG_RUN && !has_guessed.replace(true) => {
                note(format!(
                    "one run takes {}, so with any rival the race will take some {} or more. Ctrl-C keeps what has been measured",
                    time(one.as_nanos() as f64),
                    minutes(all)
                ))
            }
            Progress::Guessed { .. } => {}
            Progress::Waiting {
                how,
                elapsed,
                limit,
            } => {
                let [elapsed, limit] = [elapsed, limit].map(|it| Duration::from_secs(it.as_secs()));
                let text = format!(
                    "waiting {how}, for {} of at most {}",
                    format_duration(elapsed),
                    format_duration(limit)
                );
                if is_due && elapsed >= FIRST_NOTE {
                    remind(text);
                } else if elapsed >= LONG_RUN {
                    bar.set_message(text);
                }
            }
            Progress::Planned(least) => {
                is_long.set(least > LONG || has_guessed.get());
                if is_long.get() {
                    note(format!(
                        "this will take some {} or more. Ctrl-C keeps what has been measured",
                        minutes(least)
                    ));
                }
                bar.reset_eta();
            }
            Progress::Ran(situation, done) => {
                done_so_far.set(Some(done));
                if is_due && is_long.get() {
                    remind(format!("now at {situation}"));
                }
                bar.set_message(situation.to_string());
                bar.set_position((done * STEPS as f64) as u64);
            }
        }
    }
}
