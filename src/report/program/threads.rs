//! Where the time of a program's threads goes, and what that says of it.

use crate::program::profile::diagnosis::{self, Cause};
use crate::program::profile::{Profile, Sleep, Step, Thread};
use crate::program::record::Program;
use crate::report::chart::Chart;
use crate::report::document::{Block, Table};
use crate::units::{MISSING, count, counted, percent, time};

const MOST_ROWS: usize = 8;
const MOST_CAUSES: usize = 3;

/// From none to the most. With its label, a line of them fits 80 columns.
const BARS: [char; 9] = ['·', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const MOST_BARS: usize = 60;

pub(super) fn blocks(program: &Program) -> Vec<Block> {
    let Some(profile) = program
        .profile
        .as_ref()
        .filter(|_| !program.threads.is_empty())
    else {
        return Vec::new();
    };
    let header = [
        "threads",
        "count",
        "CPU",
        "running",
        "no core",
        "asleep",
        "mostly in",
    ];
    let table = Table::new(header, program.threads.iter().take(MOST_ROWS).map(row));
    let mut legend = format!(
        "These are shares of the threads' lives, from {} of one untimed run of {}.",
        counted(profile.samples, "sample"),
        time(1e9 * profile.seconds)
    );
    if let rest @ 1.. = program.threads.len().saturating_sub(MOST_ROWS) {
        legend += &format!(
            " The record has {}, with less CPU time.",
            counted(rest as u64, "more group")
        );
    }
    let mut blocks = vec![
        Block::Heading("Its threads".to_owned()),
        Block::Table(table.with_lesser(["CPU"])),
        Block::Text(legend),
    ];
    if profile.timeline.len() > 1 {
        blocks.extend(timeline(profile));
    }
    blocks
}

fn row(thread: &Thread) -> Vec<String> {
    let Thread { name, process, .. } = thread;
    let chief = thread.sleeps.iter().max_by(|a, b| a.1.total_cmp(b.1));
    let chief = chief.filter(|it| *it.1 >= 0.05).map(|it| match it.0 {
        Sleep::Io => "I/O",
        Sleep::Timer => "a timer",
        Sleep::Poll => "poll",
        Sleep::Futex => "futex",
        Sleep::Child => "a child",
        Sleep::Other => "other",
    });
    vec![
        match thread.is_main {
            true => format!("{name} (main)"),
            false if name == process || process.is_empty() => name.clone(),
            false => format!("{process}/{name}"),
        },
        count(thread.count),
        time(1e9 * thread.cpu_seconds()),
        percent(thread.running_share),
        percent(thread.runnable_share),
        percent(thread.sleeping_share),
        chief.unwrap_or(MISSING).to_owned(),
    ]
}

fn timeline(profile: &Profile) -> [Block; 2] {
    let steps = &profile.timeline[..profile.timeline.len().min(MOST_BARS)];
    let most = steps
        .iter()
        .map(|it| it.wanting.round())
        .fold(1.0, f64::max);
    let line = |label: &str, of: fn(&Step) -> f64| {
        let bar = |step| BARS[((of(step) / most * 8.0).round() as usize).min(8)];
        format!("{label} {}", String::from_iter(steps.iter().map(bar)))
    };
    let chart = Chart::Timeline {
        seconds: profile.seconds,
        steps: profile
            .timeline
            .iter()
            .map(|it| (it.running, it.wanting))
            .collect(),
    };
    let sketch = vec![
        format!("Threads from start to end, where █ is {most}:"),
        line("wanting a core", |it| it.wanting),
        line("running       ", |it| it.running),
    ];
    [Block::Chart(chart), Block::Sketch(sketch)]
}

/// A sentence to each cause.
pub(super) fn diagnosis(program: &Program, cores: Option<f64>) -> Vec<String> {
    let Some((profile, cores)) = program.profile.as_ref().zip(cores) else {
        return Vec::new();
    };
    let causes = diagnosis::causes(profile, &program.threads, cores);
    Vec::from_iter(
        causes
            .iter()
            .take(MOST_CAUSES)
            .map(|it| sentence(it, cores)),
    )
}

fn sentence(cause: &Cause, cores: f64) -> String {
    let its_cores = format!("{cores} core{}", if cores == 1.0 { "" } else { "s" });
    match *cause {
        Cause::Throttled { share } => format!(
            "It is throttled by its cgroup's CPU quota of {its_cores}, which ran out in {} of the periods.",
            percent(share)
        ),
        Cause::Spinning { share } => {
            format!("About {} of its CPU time goes on spinning.", percent(share))
        }
        Cause::Yielding { share } => {
            format!("About {} of its CPU time goes on yielding.", percent(share))
        }
        Cause::Fleeting { share } => format!(
            "About {} of its CPU time is in threads or processes that live only for moments.",
            percent(share)
        ),
        Cause::Crowded { threads, waiting } => format!(
            "It has more threads than cores: about {threads:.0} share {its_cores}, and wait for one {} of the time.",
            percent(waiting)
        ),
        Cause::Displaced { waiting } => format!(
            "Its threads wait for a core {} of the time, though they are few: other work has the cores, or they are placed on the same one.",
            percent(waiting)
        ),
        Cause::SerialPhase { share } => format!(
            "A serial phase takes {} of its time, and more cores cannot shorten that.",
            percent(share)
        ),
        Cause::Straggler {
            name,
            is_main,
            share,
        } => format!(
            "The rest wait for one thread: {} works alone for {} of the time.",
            match is_main {
                true => format!("the main thread of {name}"),
                false => format!("one named {name}"),
            },
            percent(share)
        ),
        Cause::TakingTurns { share } => format!(
            "Its threads take turns: for {} of the time only one can run, as behind a lock or in a relay.",
            percent(share)
        ),
        Cause::Stalled { on, share } => format!(
            "For {} of its time no thread can run, as it is waiting {}.",
            percent(share),
            match on {
                Sleep::Io => "on I/O",
                Sleep::Timer => "on a timer",
                Sleep::Poll => "in poll, on I/O or a timeout",
                Sleep::Futex => "on a futex, for a wake-up or a timeout",
                Sleep::Child => "on a child process",
                Sleep::Other => "in the kernel",
            }
        ),
        Cause::OneThread => "It has one thread, so there is nothing to tune.".to_owned(),
        Cause::TooBrief => "It ends too soon for a profile; give it more work.".to_owned(),
        Cause::Busy { cores: busy } => format!(
            "It keeps {busy:.1} of {its_cores} busy, and nothing in its waiting stands out."
        ),
    }
}
