//! `croupier exec`, and the barriers that it puts in place.

use crate::common::{Running, built_by};
use crate::{script, shell};

#[test]
fn every_stand_in_keeps_posix() {
    let folder = built_by("cc", &["posix_barrier"]);
    let checks = shell(&folder, "./posix_barrier").exits(0).stdout;
    assert_eq!(checks.lines().count(), 9);
    for backend in ["pthread", "adaptive", "futex", "std"] {
        for check in checks.lines() {
            let line = format!("croupier exec --backend {backend} -- ./posix_barrier {check}");
            let ended = shell(&folder, &format!("exec {line}"));
            assert_eq!((ended.code, &*ended.stderr), (0, ""), "{line}");
        }
    }
}

#[test]
fn the_barrier_is_ours_in_children_too_and_the_output_is_the_same() {
    let folder = built_by("cc", &["straggler"]);
    let whose = |flags: &str| {
        let line = format!("croupier exec {flags} sh -c 'cd /; \"$OLDPWD\"/straggler whose'");
        shell(&folder, &line).exits(0).stdout
    };
    assert!(whose("--").contains("libcroupier_preload"));
    assert!(!whose("-- croupier exec --backend PThread").contains("libcroupier"));

    let stencil = "cc -O1 -pthread \"$CHECKOUT/examples/c/stencil.c\" -o stencil
        ./stencil 3 50 2000; croupier exec ./stencil 3 50 2000";
    let ended = shell(&folder, stencil).exits(0);
    let (untouched, ours) = ended.stdout.split_once('\n').unwrap();
    assert_eq!((untouched, ""), (ours.trim_end(), &*ended.stderr));
}

#[test]
fn it_becomes_the_program() {
    let folder = tempfile::tempdir().unwrap();
    let line = "exec croupier exec -- sh -c 'echo $$; cat; echo err >&2; exit 7' <<<in";
    let running = Running::start(&mut script(&folder, line));
    let expected = format!("{}\nin\n", running.pid());
    let ended = running.finish().exits(7);
    assert_eq!((ended.stdout, &*ended.stderr), (expected, "err\n"));
}

#[test]
fn the_program_inherits_what_croupier_did() {
    let folder = tempfile::tempdir().unwrap();
    let looks = [
        "grep -E ^Sig(Blk|Ign) /proc/self/status",
        "ls /proc/self/fd",
    ];
    for state in [":", "trap '' PIPE HUP", "exec <&- 7</dev/null"] {
        for look in looks.map(|look| shlex::try_join(look.split(' ')).unwrap()) {
            let seen = |prefix| shell(&folder, &format!("{state}; {prefix} {look}")).stdout;
            assert_eq!(seen("croupier exec --"), seen("env"), "{state}");
        }
    }
}

#[test]
fn the_user_s_own_preloads_are_kept() {
    let folder = tempfile::tempdir().unwrap();
    let line = "echo 'int own;' | cc -shared -fPIC -xc - -o own.so
        LD_PRELOAD=./own.so croupier exec -- croupier exec -- printenv LD_PRELOAD";
    let list = shell(&folder, line).exits(0).stdout;
    let list = Vec::from_iter(list.split(':'));
    assert!(
        matches!(list[..], ["./own.so", ours] if ours.contains("libcroupier_")),
        "{list:?}"
    );
}

#[test]
fn the_library_is_never_loaded_from_where_others_can_write() {
    let folder = tempfile::tempdir().unwrap();
    let path = "TMPDIR=$PWD/tmp croupier exec -- printenv LD_PRELOAD";
    let first = shell(&folder, &format!("mkdir -m 700 tmp; {path}"))
        .exits(0)
        .stdout;
    assert!(first.contains("/cache/croupier/"), "{first}");

    let damaged = format!("f=$({path}); cp $f sound; rm $f; echo junk >$f; {path}; cmp $f sound");
    assert_eq!(shell(&folder, &damaged).exits(0).stdout, first);

    let second = shell(&folder, &format!("chmod g+w cache; {path}"))
        .exits(0)
        .stdout;
    assert!(second.contains("/tmp/croupier-"), "{second}");
    shell(&folder, &format!("chmod o+w tmp; {path}"))
        .refuses(1, &["another user could write", "XDG_CACHE_HOME"]);
}

#[test]
fn a_program_that_cannot_start_has_a_shell_s_status() {
    let folder = tempfile::tempdir().unwrap();
    shell(&folder, "croupier exec -- ./absent").refuses(127, &["./absent", "No such file"]);
    shell(&folder, "touch plain; croupier exec -- ./plain").refuses(126, &["./plain", "denied"]);
    assert!(
        shell(&folder, "croupier exec --backend ring -- true")
            .exits(2)
            .stderr
            .contains("adaptive")
    );
}
