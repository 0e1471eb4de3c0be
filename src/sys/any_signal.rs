//! Any signal that croupier uses, that a user may name, or that may end another process.

use libc::c_int;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

/// The kernel queues every signal from this one up. Each C library keeps the first two or three.
const FIRST_QUEUED: c_int = 32;

/// Where a signal has two names, the first is shown.
const NAMES: &[(&str, c_int)] = &[
    ("HUP", libc::SIGHUP),
    ("INT", libc::SIGINT),
    ("QUIT", libc::SIGQUIT),
    ("ILL", libc::SIGILL),
    ("TRAP", libc::SIGTRAP),
    ("ABRT", libc::SIGABRT),
    ("IOT", libc::SIGABRT),
    ("BUS", libc::SIGBUS),
    ("FPE", libc::SIGFPE),
    ("KILL", libc::SIGKILL),
    ("USR1", libc::SIGUSR1),
    ("SEGV", libc::SIGSEGV),
    ("USR2", libc::SIGUSR2),
    ("PIPE", libc::SIGPIPE),
    ("ALRM", libc::SIGALRM),
    ("TERM", libc::SIGTERM),
    ("STKFLT", libc::SIGSTKFLT),
    ("CHLD", libc::SIGCHLD),
    ("CONT", libc::SIGCONT),
    ("STOP", libc::SIGSTOP),
    ("TSTP", libc::SIGTSTP),
    ("TTIN", libc::SIGTTIN),
    ("TTOU", libc::SIGTTOU),
    ("URG", libc::SIGURG),
    ("XCPU", libc::SIGXCPU),
    ("XFSZ", libc::SIGXFSZ),
    ("VTALRM", libc::SIGVTALRM),
    ("PROF", libc::SIGPROF),
    ("WINCH", libc::SIGWINCH),
    ("IO", libc::SIGIO),
    ("POLL", libc::SIGIO),
    ("PWR", libc::SIGPWR),
    ("SYS", libc::SIGSYS),
];

/// A signal, saved as its number. One from a record is valid only if it [`exists`](Self::exists).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct AnySignal(c_int);

impl AnySignal {
    pub(crate) const HUP: Self = Self(libc::SIGHUP);
    pub(crate) const INT: Self = Self(libc::SIGINT);
    pub(crate) const TERM: Self = Self(libc::SIGTERM);
    pub(crate) const PIPE: Self = Self(libc::SIGPIPE);
    pub(crate) const USR1: Self = Self(libc::SIGUSR1);
    pub(crate) const USR2: Self = Self(libc::SIGUSR2);
    pub(crate) const URG: Self = Self(libc::SIGURG);
    pub(crate) const STOP: Self = Self(libc::SIGSTOP);
    pub(crate) const CONT: Self = Self(libc::SIGCONT);
    /// What glibc calls SIGRTMIN, and musl keeps for itself.
    pub(crate) const GLIBC_RTMIN: Self = Self(34);

    /// The first signal that queues, of those that our C library leaves to programs.
    pub(crate) fn rt_min() -> Self {
        Self(libc::SIGRTMIN())
    }

    pub(crate) fn numbered(number: c_int) -> Self {
        Self(number)
    }

    pub(crate) fn number(self) -> c_int {
        self.0
    }

    pub(crate) fn exists(self) -> bool {
        (1..=libc::SIGRTMAX()).contains(&self.0)
    }

    /// Whether it is in one of the masks that `/proc` shows.
    pub(crate) fn is_in(self, mask: u64) -> bool {
        mask >> (self.0 - 1) & 1 == 1
    }

    /// Whether each one sent is kept, where an ordinary signal merges with one that is pending.
    pub(crate) fn queues(self) -> bool {
        self.0 >= FIRST_QUEUED
    }
}

impl fmt::Display for AnySignal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = NAMES.iter().find(|&&(_, number)| number == self.0);
        match (name, self.0.saturating_sub(libc::SIGRTMIN())) {
            (Some((name, _)), _) => write!(f, "SIG{name}"),
            (None, 0) => write!(f, "SIGRTMIN"),
            (None, above @ 1..) => write!(f, "SIGRTMIN+{above}"),
            (None, _) => write!(f, "signal {}", self.0),
        }
    }
}

/// Reads `HUP`, `SIGHUP`, `hup`, `1`, `RTMIN+2` or `RTMAX-1`, if a program can handle that signal.
impl FromStr for AnySignal {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim().to_uppercase();
        let number = number_of(text.strip_prefix("SIG").unwrap_or(&text));
        match number.map(Self).filter(|signal| signal.exists()) {
            None => Err(format!(
                "expected a signal, such as HUP, SIGTERM, RTMIN+1 or a number from 1 to {}",
                libc::SIGRTMAX()
            )),
            Some(signal @ Self(libc::SIGKILL | libc::SIGSTOP)) => {
                Err(format!("no program can handle {signal}"))
            }
            Some(signal) if signal.queues() && signal.0 < Self::GLIBC_RTMIN.0 => Err(format!(
                "the C library keeps {signal} for itself; SIGRTMIN is 34 in glibc and 35 in musl"
            )),
            Some(signal) => Ok(signal),
        }
    }
}

fn number_of(name: &str) -> Option<c_int> {
    let offset = |rest: &str, sign: char| match rest {
        "" => Some(0),
        _ => rest.strip_prefix(sign)?.parse::<u8>().ok().map(c_int::from),
    };
    if let Some(rest) = name.strip_prefix("RTMIN") {
        Some(libc::SIGRTMIN() + offset(rest, '+')?)
    } else if let Some(rest) = name.strip_prefix("RTMAX") {
        Some(libc::SIGRTMAX() - offset(rest, '-')?).filter(|&number| number >= libc::SIGRTMIN())
    } else {
        let named = NAMES.iter().find(|&&(known, _)| known == name);
        named.map(|&(_, number)| number).or(name.parse().ok())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signals_read_as_people_write_them() {
        for text in ["HUP", "SIGHUP", "hup", " SigHup ", "1"] {
            assert_eq!(text.parse(), Ok(AnySignal(libc::SIGHUP)), "{text}");
        }
        assert_eq!("rtmin+1".parse(), Ok(AnySignal(libc::SIGRTMIN() + 1)));
        assert_eq!("SIGRTMAX-2".parse(), Ok(AnySignal(libc::SIGRTMAX() - 2)));
    }

    #[test]
    fn every_signal_that_can_be_handled_reads_back_from_its_name() {
        let ordinary = (1..FIRST_QUEUED).filter(|n| ![libc::SIGKILL, libc::SIGSTOP].contains(n));
        for number in ordinary.chain(libc::SIGRTMIN()..=libc::SIGRTMAX()) {
            assert_eq!(AnySignal(number).to_string().parse(), Ok(AnySignal(number)));
        }
    }

    #[test]
    fn other_signals_are_refused() {
        for text in "SIG 0 -1 65 32 33 KILL 19 HUPP RTMIN-1 RTMIN+31 RTMAX+1 RTMAX-49".split(' ') {
            assert!(text.parse::<AnySignal>().is_err(), "{text}");
        }
    }
}
