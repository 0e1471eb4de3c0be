//! The barrier among forks, signals and seccomp. Each test works in a child process, in which no
//! barrier has yet been used.
#![cfg(target_os = "linux")]
#![allow(unsafe_code, reason = "std offers none of these")]

use croupier::Barrier;
use std::hint::spin_loop;
use std::os::unix::thread::JoinHandleExt;
use std::time::{Duration, Instant};
use std::{panic, thread};

/// Whether `work` returns true in a child. An alarm ends a child that hangs.
fn holds_in_a_child(work: impl FnOnce() -> bool) -> bool {
    let mut status = -1;
    // SAFETY: the child takes no lock that another test could hold but malloc's, which `fork` resets.
    unsafe {
        match libc::fork() {
            -1 => panic!("cannot fork"),
            0 => {
                libc::alarm(30);
                let held = panic::catch_unwind(panic::AssertUnwindSafe(work));
                libc::_exit(i32::from(!held.unwrap_or(false)))
            }
            child => libc::waitpid(child, &mut status, 0),
        };
    }
    status == 0
}

/// It has to wait, and so asks about the machine.
fn times_out() -> bool {
    Barrier::new(2).wait_timeout(Duration::ZERO).is_err()
}

#[test]
fn a_child_forked_during_another_thread_s_first_wait_can_wait() {
    for delay in (0..50).map(|step| Duration::from_micros(5 * step)) {
        assert!(holds_in_a_child(|| {
            let (other, start) = (thread::spawn(times_out), Instant::now());
            while start.elapsed() < delay {
                spin_loop();
            }
            holds_in_a_child(times_out) && other.join().unwrap()
        }));
    }
}

/// From now on, any system call but the last kills the process.
fn forbid_system_calls() {
    use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_K, BPF_LD, BPF_RET, BPF_W};
    let step = |code: u32, k, jf| libc::sock_filter {
        code: code as u16,
        jt: 0,
        jf,
        k,
    };
    let mut steps = [
        step(BPF_LD | BPF_W | BPF_ABS, 0, 0),
        step(BPF_JMP | BPF_JEQ | BPF_K, libc::SYS_exit_group as u32, 1),
        step(BPF_RET | BPF_K, libc::SECCOMP_RET_ALLOW, 0),
        step(BPF_RET | BPF_K, libc::SECCOMP_RET_KILL_PROCESS, 0),
    ];
    let program = libc::sock_fprog {
        len: steps.len() as u16,
        filter: steps.as_mut_ptr(),
    };
    let (one, none) = (1 as libc::c_ulong, 0 as libc::c_ulong);
    // SAFETY: the program outlives the call, which copies it.
    unsafe {
        assert_eq!(
            libc::prctl(libc::PR_SET_NO_NEW_PRIVS, one, none, none, none),
            0
        );
        assert_eq!(
            libc::prctl(
                libc::PR_SET_SECCOMP,
                libc::SECCOMP_MODE_FILTER as libc::c_ulong,
                &program
            ),
            0
        );
    }
}

#[test]
fn after_the_first_a_new_barrier_and_its_first_wait_make_no_system_call() {
    let first_round = |threads| {
        let barrier = Barrier::new(threads);
        (1..threads).for_each(|_| drop(barrier.arrive()));
        barrier.wait_checked().is_ok()
    };
    assert!(holds_in_a_child(|| {
        // The large team also gives malloc the room that the later ones need.
        let is_ready = times_out() && first_round(64);
        forbid_system_calls();
        is_ready && (1..=8).all(first_round)
    }));
    assert!(!holds_in_a_child(|| {
        forbid_system_calls();
        times_out()
    }));
}

#[test]
fn a_late_wait_for_a_round_that_is_over_does_not_even_yield() {
    assert!(holds_in_a_child(|| {
        // More than there are cores, so that an earlier wait would give way.
        let (is_ready, barrier) = (times_out(), Barrier::new(5000));
        let first = barrier.arrive();
        (1..5000).for_each(|_| drop(barrier.arrive()));
        forbid_system_calls();
        let passed = is_ready && first.wait_checked().is_ok();
        std::mem::forget(barrier);
        passed
    }));
}

/// The signals go on until the wait ends, so a timeout that each of them restarted would hang.
#[test]
fn signals_neither_shorten_nor_stretch_a_timeout() {
    const TIMEOUT: Duration = Duration::from_millis(200);
    extern "C" fn ignore(_: libc::c_int) {}
    assert!(holds_in_a_child(|| {
        // SAFETY: the handler does nothing.
        unsafe { libc::signal(libc::SIGUSR1, ignore as *const () as libc::sighandler_t) };
        let waiter = thread::spawn(|| {
            let start = Instant::now();
            Barrier::new(2).wait_timeout(TIMEOUT).is_err() && start.elapsed() >= TIMEOUT
        });
        while !waiter.is_finished() {
            // SAFETY: the thread has not been joined, so its id is valid.
            unsafe { libc::pthread_kill(waiter.as_pthread_t() as _, libc::SIGUSR1) };
            thread::sleep(Duration::from_millis(1));
        }
        waiter.join().unwrap()
    }));
}
