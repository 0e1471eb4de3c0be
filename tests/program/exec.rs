//! `croupier exec`, and the barriers that it puts in place.

use crate::common::{Running, built_by};
use crate::{script, shell};

/// Sets `$preload` to the library that `exec` uses.
const FIND_PRELOAD: &str = "preload=$(croupier exec -- printenv LD_PRELOAD)";

#[test]
fn every_stand_in_keeps_posix() {
    let folder = built_by("cc", &["posix_barrier"]);
    let checks = shell(&folder, "./posix_barrier").exits(0).stdout;
    assert_eq!(checks.lines().count(), 12);
    for backend in ["pthread", "adaptive", "futex", "std"] {
        for check in checks.lines() {
            let line = format!("croupier exec --backend {backend} -- ./posix_barrier {check}");
            let ended = shell(&folder, &format!("exec {line}"));
            assert_eq!((ended.code, &*ended.stderr), (0, ""), "{line}");
        }
    }
}

#[test]
fn a_barrier_is_one_by_whichever_route_threads_reach_it() {
    let folder = built_by("cc", &["other_routes"]);
    let plugin =
        "cc -shared -fPIC -DPLUGIN \"$CHECKOUT/tests/programs/other_routes.c\" -o plugin.so";
    shell(&folder, plugin).exits(0);
    for backend in ["pthread", "adaptive", "futex", "std"] {
        for route in ["deepbind", "dlmopen", "dlsym", "dlvsym"] {
            let line = format!("exec croupier exec --backend {backend} -- ./other_routes {route}");
            let ended = shell(&folder, &line);
            assert_eq!((ended.code, &*ended.stderr), (0, ""), "{line}");
        }
    }
}

#[test]
fn the_backend_that_is_named_does_the_waiting() {
    let folder = built_by("cc", &["who_waits"]);
    let run = |name: &str| {
        let line =
            format!("{FIND_PRELOAD}; CROUPIER_BACKEND='{name}' LD_PRELOAD=$preload ./who_waits");
        shell(&folder, &line)
    };
    for name in ["", "adaptive", "croupier", " Futex", "std"] {
        assert_eq!(run(name).exits(0).stdout, "a stand-in\n", "{name}");
    }
    assert_eq!(run("pthread").exits(0).stdout, "glibc\n");
    run("futx").refuses(2, &["CROUPIER_BACKEND", "\"futx\"", "futex"]);
}

#[test]
fn a_program_gets_its_own_libgcc_s() {
    let folder = tempfile::tempdir().unwrap();
    let line = "mkdir own
        echo 'int own(void) { return 7; }' | cc -shared -fPIC -xc - -o own/libgcc_s.so.1
        echo 'int own(void); int via(void) { return own(); }' |
            cc -shared -fPIC -xc - -o own/libvia.so -Lown -l:libgcc_s.so.1 -Wl,-rpath,$PWD/own
        echo 'int via(void); int main(void) { return via() - 7; }' |
            cc -xc - -o program -static-libgcc -Lown -lvia -Wl,-rpath,$PWD/own
        ./program; croupier exec -- ./program";
    shell(&folder, line).exits(0);
    let race = "croupier bench --load 0 --trials 1 --backends adaptive -- ./program";
    assert!(shell(&folder, race).exits(0).stdout.contains("never waits"));
}

#[test]
#[ignore = "needs musl-gcc"]
fn a_program_of_another_c_library_runs_behind_a_wrapper() {
    let folder = built_by("musl-gcc", &["straggler"]);
    let ended = shell(&folder, "croupier exec -- env ./straggler").exits(0);
    assert_eq!((&*ended.stdout, &*ended.stderr), ("done\n", ""));
}

#[test]
#[ignore = "needs root, and setcap"]
fn file_capabilities_are_named_exactly_where_the_loader_ignores_the_preload() {
    let folder = built_by("cc", &["straggler"]);
    shell(&folder, "cp $(type -p croupier) .; chmod 1777 .").exits(0);
    let nobody = "setpriv --reuid nobody --regid nogroup --clear-groups";
    for (capabilities, user, is_ignored) in [
        ("ep", nobody, true),
        ("p", nobody, true),
        ("i", nobody, false),
        ("ep", "", false),
    ] {
        let run = |words: &str| {
            let line = format!(
                "setcap cap_net_bind_service={capabilities} straggler; {user} ./croupier {words}"
            );
            shell(&folder, &format!("export TMPDIR=$PWD; {line}"))
        };
        let whose = run("exec ./straggler whose").exits(0).stdout;
        assert_eq!(!whose.contains("libcroupier"), is_ignored, "{capabilities}");
        let cause = if is_ignored {
            "file capabilities"
        } else {
            "never waits"
        };
        let race = run("bench --load 0 --trials 1 --backends adaptive -- ./straggler alone");
        assert!(race.exits(0).stdout.contains(cause));
    }
}

#[test]
#[ignore = "needs root, and user namespaces"]
fn a_user_namespace_has_a_safe_folder_though_not_a_stranger_s() {
    let folder = tempfile::tempdir().unwrap();
    let layout = "chown nobody .; cp $(type -p croupier) .; mkdir -m 1777 tmp; mkdir tmp/croupier-0
        install -d -o nobody home; install -d -o daemon -m 1777 tmp/planted";
    shell(&folder, layout).exits(0);
    for mapping in ["--map-root-user", "--map-current-user", ""] {
        let path = |cache: &str| {
            let line = format!(
                "XDG_CACHE_HOME=$PWD/{cache} TMPDIR=$PWD/tmp setpriv --reuid nobody --regid nogroup \
                --clear-groups unshare --user {mapping} ./croupier exec -- printenv LD_PRELOAD"
            );
            shell(&folder, &line).exits(0).stdout
        };
        assert!(path("home").contains("/home/croupier/"), "{mapping}");
        assert!(path("tmp/planted").contains("/tmp/croupier-"), "{mapping}");
    }
}

#[test]
fn the_build_fails_if_the_preload_does_not_compile() {
    let folder = tempfile::tempdir().unwrap();
    let rustc = std::path::Path::new(env!("CARGO")).with_file_name("rustc");
    let build = format!(
        "'{}' --edition 2024 \"$CHECKOUT/build.rs\"",
        rustc.display()
    );
    shell(&folder, &build).exits(0);
    let run = "CARGO_CFG_TARGET_OS=linux CARGO_FEATURE_HARNESS=1 OUT_DIR=. TARGET=any RUSTC=false ./build >/dev/null";
    shell(&folder, run).refuses(1, &["cannot compile", "CROUPIER_NO_PRELOAD=1"]);
    shell(
        &folder,
        &format!("CROUPIER_NO_PRELOAD=1 {run}; test -e libcroupier_preload.so"),
    )
    .exits(0);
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
