//! Checking a first-in, first-out history, by the rules of Henzinger, Sezgin and Vafeiadis (CONCUR 2013).
//!
//! It is linearizable unless a value's own operations contradict each other, a value overtakes one that
//! went in before it, or a take finds nothing while something must have been there.

use super::life::{Life, lives};
use super::{Act, Operation, Violation, shortest};

#[derive(Clone, Copy)]
pub(crate) struct Promise {
    /// Whether values keep their order only if one thread put them in.
    pub(crate) is_order_per_thread: bool,
    /// A put may not be refused while there are fewer values than this.
    pub(crate) room: usize,
    /// Whether a put takes up room during its call even if it is then refused.
    pub(crate) any_put_takes_room: bool,
}

pub(crate) fn check(history: &[Operation], promise: Promise) -> Result<(), Violation> {
    let mut lives = lives(history)?;
    let lane = |it: &Life| promise.is_order_per_thread.then_some(it.put.thread);
    lives.sort_unstable_by_key(|it| (lane(it), it.put.end));
    for lane in lives.chunk_by(|a, b| lane(a) == lane(b)) {
        let stayers = Stayers::new(lane);
        shortest(lane.iter().filter_map(|it| stayers.overtaken_by(it)))?;
    }
    lives.sort_unstable_by_key(|it| it.put.end);
    let stayers = Stayers::new(&lives);
    let empty = history.iter().filter(|it| it.act == Act::Take(None));
    shortest(empty.filter_map(|it| stayers.ignored_by(it)))?;
    shortest(false_refusals(history, promise))
}

/// For each time, the value that stays longest among those that have gone in.
struct Stayers<'a>(Vec<&'a Life<'a>>);

impl<'a> Stayers<'a> {
    /// From lives in the order of their puts' ends. It keeps those that outstay all before them.
    fn new(lives: &'a [Life<'a>]) -> Self {
        let mut stayers = Vec::from_iter(lives);
        stayers.dedup_by(|later, earlier| later.in_until() <= earlier.in_until());
        Self(stayers)
    }

    fn at(&self, time: super::Stamp) -> Option<&'a Life<'a>> {
        let count = self.0.partition_point(|it| it.put.end < time);
        self.0[..count].last().copied()
    }

    fn overtaken_by(&self, later: &Life) -> Option<Violation> {
        let earlier = self
            .at(later.put.start)
            .filter(|it| later.out_by() < it.in_until())?;
        let (first, second) = (earlier.value(), later.value());
        let what = match earlier.take {
            Some(_) => format!("{second} overtook {first}, which went in before it"),
            None => format!("{first} was lost, though {second} went in after it and came out"),
        };
        Some(Violation::new(
            what,
            earlier.witnesses().chain(later.witnesses()),
        ))
    }

    /// If one value after another is there for the whole of a take that found nothing.
    fn ignored_by(&self, take: &Operation) -> Option<Violation> {
        let (mut time, mut chain) = (take.start, Vec::new());
        while time < take.end {
            let stayer = self.at(time).filter(|it| it.in_until() > time)?;
            time = stayer.in_until();
            chain.push(stayer);
        }
        let what = match chain[..] {
            [only] if only.take.is_none() => format!("{} was lost", only.value()),
            [only] => format!("it said empty while {} was in it", only.value()),
            _ => "it said empty, though it held a value at every instant of the call".to_owned(),
        };
        let proof = chain.iter().flat_map(|it| it.witnesses());
        Some(Violation::new(what, proof.chain([take])))
    }
}

/// Puts that were refused, though at no instant of the call can there have been `room` values. The paper has
/// no rule for a bound. This one never accuses falsely, but misses what only the order of values would show.
fn false_refusals(history: &[Operation], promise: Promise) -> impl Iterator<Item = Violation> {
    let (room, own) = (promise.room, isize::from(promise.any_put_takes_room));
    let stamps = history.iter().map(|it| it.end as usize + 1).max();
    let mut most = vec![0isize; stamps.unwrap_or(0)];
    for operation in history {
        match operation.act {
            Act::Put(_) => most[operation.start as usize] = 1,
            Act::Take(Some(_)) => most[operation.end as usize] = -1,
            Act::PutRefused(_) => {
                (most[operation.start as usize], most[operation.end as usize]) = (own, -own);
            }
            _ => {}
        }
    }
    (1..most.len()).for_each(|time| most[time] += most[time - 1]);
    let refused = history
        .iter()
        .filter(|it| matches!(it.act, Act::PutRefused(_)));
    refused.filter_map(move |put| {
        let during = &most[put.start as usize..put.end as usize];
        let mut others = during.iter().map(|it| (it - own).max(0) as usize);
        let held = others.try_fold(0, |held, it| (it < room).then_some(it.max(held)))?;
        let what = match room {
            usize::MAX => "it said full, though it has no bound".to_owned(),
            _ => format!("it said full with at most {held} in it, and room for {room}"),
        };
        let meanwhile = history
            .iter()
            .filter(|it| it.start < put.end && it.end > put.start);
        // One of these is usually to blame.
        let takes = meanwhile.filter(|it| matches!(it.act, Act::Take(_)));
        Some(Violation::new(what, takes.take(5).chain([put])))
    })
}
