//! A worker's life: it takes part in every run, and between runs helps with the loops that it is in time for.

use super::job::take_part;
use super::loops::Loops;
use super::member::{Job, Shared};
use super::run::Fork;
use super::state::{Flag, State};
use super::tree::Seat;
use crate::sync::wait::{Deadline, EventCount, Goal, Sleepers, Until};
use std::mem;
use std::time::Duration;

/// A worker with no core of its own would only take turns with the caller, and cost it a wake in every
/// loop. So it helps only with a loop that lasts this long, whose items may be blocking.
const NAP: Duration = Duration::from_millis(1);

pub(super) fn serve(shared: &Shared, index: usize) {
    let mut seat = Seat::new(index);
    while !await_run(shared, &mut seat).has(Flag::Closed) {
        let job = shared.tree.enter(&mut seat);
        take_part(shared, &mut seat, job);
    }
}

/// Leaves the run, and returns once the next has begun or the team is closed.
#[inline]
fn await_run(shared: &Shared, seat: &mut Seat) -> State {
    let Shared { tree, loops, .. } = shared;
    // One that has not waited may be a spare, with no reason to expect the others soon.
    let mut deadline = (seat.round).map_or(Deadline::NEVER, |_| shared.watch.deadline());
    let (seen, cpu) = (loops.latest(), tree.leave(seat));
    loop {
        match tree.await_goal(Until(Call::new(shared, seat, seen), deadline), seat, cpu) {
            Some(News::Fork(state)) => return state,
            Some(news) => return help_with_loops(shared, seat, news),
            None => deadline = shared.name_the_late(seat),
        }
    }
}

/// Until the next fork.
#[inline(never)]
fn help_with_loops(shared: &Shared, seat: &Seat, mut news: News) -> State {
    let Shared { tree, loops, .. } = shared;
    loop {
        let mut seen = match news {
            News::Fork(state) => return state,
            News::Loop(number) => number,
        };
        while !tree.has_own_core(seat.index) {
            if let Some(state) = tree.next_fork(seat).nap(Deadline::after(NAP)) {
                return state;
            }
            if mem::replace(&mut seen, loops.latest()) == seen {
                break;
            }
        }
        loops.help(seat.index);
        news = Call::new(shared, seat, seen).spin_or_sleep();
    }
}

enum News {
    Fork(State),
    /// With its number.
    Loop(u64),
}

/// The next fork, or a loop after the one that was `seen`.
struct Call<'a> {
    fork: Fork<'a, Job>,
    loops: &'a Loops,
    seen: u64,
}

impl<'a> Call<'a> {
    #[inline]
    fn new(shared: &'a Shared, seat: &Seat, seen: u64) -> Self {
        Self {
            fork: shared.tree.next_fork(seat),
            loops: &shared.loops,
            seen,
        }
    }

    #[inline]
    fn if_new(&self, number: u64) -> Option<News> {
        (number != self.seen).then_some(News::Loop(number))
    }
}

impl Goal for Call<'_> {
    type Outcome = News;

    #[inline]
    fn look(&self) -> Option<News> {
        (self.fork.look().map(News::Fork)).or_else(|| self.if_new(self.loops.latest()))
    }

    /// The node first, since the start of a loop wakes those whom the nodes know of.
    fn announce(&self, sleepers: Sleepers) -> Option<News> {
        let fork = self.fork.announce(sleepers).map(News::Fork);
        fork.or_else(|| self.if_new(self.loops.announce_sleep()))
    }

    fn shared_word(&self) -> &EventCount {
        self.fork.shared_word()
    }

    fn releases_all_at_once(&self) -> bool {
        self.fork.releases_all_at_once()
    }

    #[inline]
    fn releaser_needs(&self, cpu: usize) -> bool {
        self.fork.releaser_needs(cpu)
    }
}
