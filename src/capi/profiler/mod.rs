//! The C library's own barrier, with a clock around each wait.
//!
//! To tell imbalance from overhead, each thread keeps the time that it would be if barriers cost
//! nothing. At such a barrier it would wait only until the latest of those times. A thread that is late
//! just because it was slow to wake is then no straggler.
//!
//! All accesses are Relaxed. The real barrier orders a round's writes before its reads, and rounds use
//! two sets of words in turn. Surplus callers can blur the figures, but not the barrier.

mod interpose;

use super::caller::{cpu_time, unnoticed};
use super::profile::{Entry, Profile, VARIABLE};
use super::real;
use crate::sync::shim::now;
use once_cell::race::OnceBox;
use std::cell::Cell;
use std::env;
use std::ffi::c_void;
use std::fs::File;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// Beyond so many addresses, barriers share an entry with all others of their size.
const MOST_ADDRESSES: usize = 64;

/// The CPU time that the process's threads have spent inside waits, in nanoseconds.
static WAITING_CPU: AtomicU64 = AtomicU64::new(0);

thread_local! {
    /// What barriers have cost this thread so far, in nanoseconds.
    static DELAY: Cell<u64> = const { Cell::new(0) };
    // SAFETY: it takes no arguments.
    static THREAD_ID: u64 = unsafe { libc::syscall(libc::SYS_gettid) } as u64;
}

pub(super) struct Replacement {
    real: *mut c_void,
    threads: u64,
    address: u64,
    /// Found by the first wait, since several threads may make a barrier of which only one is kept.
    entry: OnceLock<Option<&'static Entry>>,
    tickets: AtomicU64,
    rounds: [Round; 2],
    counted_until: AtomicU64,
    counted_work: AtomicU64,
}

struct Round {
    thread_ids: Box<[AtomicU64]>,
    /// The latest arrival, if barriers cost nothing.
    ideal_end: AtomicU64,
}

impl Replacement {
    pub(super) const WAITS_AT_THE_REAL_ONE: bool = true;

    /// Whether to replace a barrier that is being initialised.
    pub(super) fn takes(is_private: bool) -> bool {
        let count = |profile: &Profile| profile.shared_barriers.fetch_add(1, Relaxed);
        profile().filter(|_| !is_private).map(count);
        is_private
    }

    pub(super) fn new(threads: usize, real: *mut c_void) -> Self {
        let round = || Round {
            thread_ids: (0..threads).map(|_| AtomicU64::new(0)).collect(),
            ideal_end: AtomicU64::new(0),
        };
        Self {
            real,
            threads: threads as u64,
            address: real.addr() as u64,
            entry: OnceLock::new(),
            tickets: AtomicU64::new(0),
            rounds: [round(), round()],
            counted_until: AtomicU64::new(now()),
            counted_work: AtomicU64::new(work()),
        }
    }

    /// # Safety
    ///
    /// The barrier that this was made for must still be there.
    pub(super) unsafe fn wait(&self) -> Option<bool> {
        let entry = *self.entry.get_or_init(|| self.find_entry(profile()?));
        let (id, ticket) = (THREAD_ID.with(|id| *id), self.tickets.fetch_add(1, Relaxed));
        let round = &self.rounds[(ticket / self.threads % 2) as usize];
        let place = ticket % self.threads;
        round.thread_ids[place as usize].store(id, Relaxed);
        let (arrived, cpu_before) = (now(), cpu_time(libc::CLOCK_THREAD_CPUTIME_ID));
        let ideal_arrival = arrived - DELAY.get();
        round.ideal_end.fetch_max(ideal_arrival, Relaxed);

        // SAFETY: by the contract.
        let leads = Some(unsafe { (real::barrier().wait)(self.real) } != 0);

        WAITING_CPU.fetch_add(
            cpu_time(libc::CLOCK_THREAD_CPUTIME_ID) - cpu_before,
            Relaxed,
        );
        let (left, ideal_end) = (now(), round.ideal_end.load(Relaxed));
        DELAY.set(left.saturating_sub(ideal_end));
        let Some(entry) = entry else { return leads };
        let imbalance = (ideal_end - ideal_arrival).min(left - arrived);
        entry.waiting_ns.fetch_add(left - arrived, Relaxed);
        entry.imbalance_ns.fetch_add(imbalance, Relaxed);
        let counted_until = self.counted_until.fetch_max(left, Relaxed);
        (entry.span_ns).fetch_add(left.saturating_sub(counted_until), Relaxed);
        if place + 1 == self.threads {
            entry.rounds.fetch_add(1, Relaxed);
            let work = work();
            let counted_work = self.counted_work.fetch_max(work, Relaxed);
            entry
                .work_ns
                .fetch_add(work.saturating_sub(counted_work), Relaxed);
            // The kernel numbers threads in the order in which they start.
            let older = (round.thread_ids.iter()).filter(|other| other.load(Relaxed) < id);
            if let Some(last) = entry.last.get(older.count()) {
                last.fetch_add(1, Relaxed);
            }
        }
        leads
    }

    /// None if the profile is full.
    fn find_entry(&self, profile: &'static Profile) -> Option<&'static Entry> {
        let claimed = profile.entries_claimed.load(Relaxed) as usize;
        let find = |address| {
            let key = |entry: &Entry| [&entry.address, &entry.threads].map(|it| it.load(Relaxed));
            let mut entries = profile.entries.iter().take(claimed);
            entries.find(|entry| key(entry) == [address, self.threads])
        };
        let address = if claimed < MOST_ADDRESSES {
            self.address
        } else {
            0
        };
        let entry = find(self.address).or_else(|| find(address)).or_else(|| {
            let index = profile.entries_claimed.fetch_add(1, Relaxed);
            let entry = profile.entries.get(index as usize)?;
            entry.address.store(address, Relaxed);
            entry.threads.store(self.threads, Relaxed);
            Some(entry)
        })?;
        entry.barriers.fetch_add(1, Relaxed);
        Some(entry)
    }
}

/// The process's CPU time so far, outside barriers.
fn work() -> u64 {
    cpu_time(libc::CLOCK_PROCESS_CPUTIME_ID).saturating_sub(WAITING_CPU.load(Relaxed))
}

/// None in a process that may not open it.
fn profile() -> Option<&'static Profile> {
    static PROFILE: OnceBox<Option<&'static Profile>> = OnceBox::new();
    let open = || {
        let path = env::var_os(VARIABLE)?;
        Profile::map(&File::options().read(true).write(true).open(path).ok()?).ok()
    };
    *PROFILE.get_or_init(|| Box::new(unnoticed(open)))
}

/// It is opened at loading, since the child of a `vfork` must not do it.
#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = {
    extern "C" fn on_load() {
        profile();
    }
    on_load
};
