//! The preloaded `sched_yield`.

use crate::common::built_by;
use crate::shell;

const GUARDED: &str = "croupier exec --backend yield-guard -- ./yields";

/// The kernel's own yield never sleeps, so without the guard the program does not end.
#[test]
fn beside_a_busy_process_a_long_wait_sleeps_and_keeps_errno() {
    let folder = built_by("cc", &["yields"]);
    shell(&folder, GUARDED).exits(0);
}

#[test]
#[ignore = "needs real-time priorities"]
fn every_yield_of_a_real_time_thread_is_real() {
    let folder = built_by("cc", &["yields"]);
    let ended = shell(&folder, &format!("{GUARDED} real-time"));
    assert_eq!(ended.exits(0).stdout, "1\n");
}

/// With so many libraries loaded, the first use of any thread-local makes the loader allocate.
#[test]
fn a_yield_never_allocates() {
    let folder = built_by("cc", &["counts_allocations"]);
    let line = "echo '_Thread_local int own; int *at(void) { return &own; }' | cc -shared -fPIC -xc - -o plugin
        for n in $(seq 40); do cp plugin plugin$n; done
        croupier exec --backend yield-guard -- ./counts_allocations ./plugin?*";
    assert_eq!(shell(&folder, line).exits(0).stdout, "0\n");
}
