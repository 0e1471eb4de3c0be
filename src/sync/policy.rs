//! Whether to spin, yield or sleep.

use super::shim::MODEL;
use crate::sys::affinity;
use crate::sys::cgroup::Quota;
use std::hint::spin_loop;
use std::sync::LazyLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Instant;

pub(super) fn knob(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |v| v.parse().unwrap())
}

pub(super) struct Policy {
    pub(super) fits: bool,
    pub(super) cpus: usize,
    epoch: Instant,
    spin: u64,
    busy_spin: u64,
    slow: u64,
    fit_yields: bool,
    first: u64,
    grow: u64,
    cap: u64,
    banned_until: AtomicU64,
    ban: AtomicU64,
}

impl Policy {
    pub(super) fn new(threads: usize) -> Self {
        static QUOTA: LazyLock<Option<Quota>> = LazyLock::new(Quota::current);
        let cpus = affinity::main_thread_cpus().unwrap_or_default();
        let cores = Quota::cores_within(QUOTA.as_ref(), cpus.len());
        Self {
            fits: threads <= cores,
            cpus: cpus.last().map_or(1, |last| last + 1),
            epoch: Instant::now(),
            spin: knob("SPIN", 50_000),
            busy_spin: knob("BSPIN", 50_000),
            slow: knob("SLOW", 500_000) + 10_000 * threads.div_ceil(cores) as u64,
            fit_yields: knob("FITY", 0) == 1,
            first: knob("FIRST", 2),
            grow: knob("GROW", 4),
            cap: knob("CAP", 250_000_000),
            banned_until: AtomicU64::new(knob("BAN", 0)),
            ban: AtomicU64::new(0),
        }
    }

    fn now(&self) -> u64 {
        self.epoch.elapsed().as_nanos() as u64
    }

    #[inline]
    pub(super) fn wait<T>(
        &self,
        ready: impl Fn() -> Option<T>,
        wanted: impl Fn() -> bool,
    ) -> Option<T> {
        if MODEL {
            return ready();
        }
        if !wanted() {
            for _ in 0..32 {
                if let Some(v) = ready() {
                    return Some(v);
                }
                spin_loop();
            }
        }
        if let Some(v) = ready() {
            return Some(v);
        }
        let mut now = self.now();
        let mut yields = 0;
        while wanted() {
            if (self.fits && !self.fit_yields)
                || now < self.banned_until.load(Relaxed)
                || yields > 30
            {
                return None;
            }
            yields += 1;
            thread::yield_now();
            let after = self.now();
            if after - now > self.slow {
                let (until, ban) = (self.banned_until.load(Relaxed), self.ban.load(Relaxed));
                if now >= until {
                    let ban = if now - until < ban {
                        ban * self.grow
                    } else {
                        (after - now) * self.first
                    }
                    .min(self.cap);
                    self.ban.store(ban, Relaxed);
                    self.banned_until.store(after + ban, Relaxed);
                }
            }
            now = after;
            if let Some(v) = ready() {
                return Some(v);
            }
        }
        let until = now
            + if now < self.banned_until.load(Relaxed) {
                self.busy_spin
            } else {
                self.spin
            };
        while self.now() < until {
            for _ in 0..16 {
                if let Some(v) = ready() {
                    return Some(v);
                }
                spin_loop();
            }
        }
        None
    }
}
