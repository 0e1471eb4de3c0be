//! Saving records and exports: nothing that was there is destroyed, and no record is lost.

use crate::common::{CROUPIER, Ended, Running, croupier, in_checkout, run_in};
use crate::{fixture, folder_with, read_json};
use std::fs::{self, Permissions};
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt, chown, symlink};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use tempfile::TempDir;

const MERGE: &str = "merge 1.json 2.json";
const PLAY: &str = "duo-tournament eager eager --rounds 20";
const KIND: &str = r#""kind":"duo-tournament""#;
const NOBODY: u32 = 65534;

/// Two shards, and a `log` of one line.
fn scratch() -> TempDir {
    let shard = |index| fixture(&format!("duo-tournament-shard-{index}.json"));
    let folder = folder_with(&[("1.json", &shard(1)), ("2.json", &shard(2))]);
    fs::write(folder.path().join("log"), "before\n").unwrap();
    folder
}

fn bash(folder: &Path, script: &str) -> Command {
    let mut bash = Command::new("bash");
    bash.args(["-c", script]).current_dir(folder);
    bash.env("croupier", CROUPIER).env("TMPDIR", folder);
    bash
}

/// Runs a script in which `$croupier` is the binary.
pub(crate) fn script(folder: &TempDir, text: &str) -> Ended {
    Running::start(&mut bash(folder.path(), text)).finish()
}

fn text(folder: &TempDir, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

fn set_mode(path: impl AsRef<Path>, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

fn is_root(folder: &TempDir) -> bool {
    folder.path().metadata().unwrap().uid() == 0
}

/// Checks that the file which a message names holds the whole record.
#[track_caller]
fn assert_rescued(stderr: &str) {
    let (_, path) = stderr.rsplit_once("the record is in ").expect(stderr);
    assert_eq!(read_json(path.lines().next().unwrap())["complete"], true);
}

fn rescued_copies(folder: &TempDir) -> usize {
    let names = fs::read_dir(folder).unwrap().flatten();
    names
        .filter(|entry| entry.file_name().to_string_lossy().starts_with("croupier-"))
        .count()
}

#[test]
fn a_log_is_added_to_by_any_of_its_names() {
    let ways = [
        "/dev/stdout >> log",
        "/dev/stderr 2>> log",
        "/dev/fd/7 7>> log",
        "/proc/self/fd/1 >> log",
        "/proc/thread-self/fd/2 2>> log",
        "/proc/$$/fd/8",
        "link >> log",
        "log >> log",
        "log 2>> log",
        "twin >> log",
        ">(cat >> log) && wait $!",
    ];
    let saves = [
        (format!("{MERGE} --json"), KIND),
        ("report 1.json --html".into(), "</html>"),
    ];
    for (way, (save, mark)) in ways.iter().flat_map(|w| saves.iter().map(move |s| (w, s))) {
        let folder = scratch();
        let setup = "ln -s /dev/stdout link; ln log twin; exec 8>> log";
        let steps = format!("{setup}; $croupier {save} {way} && echo after >&8");
        script(&folder, &steps).exits(0);
        let log = text(&folder, "log");
        assert!(
            log.starts_with("before\n") && log.contains(mark) && log.ends_with("after\n"),
            "{save} {way}: {log}"
        );
    }
}

#[test]
fn standard_output_by_another_name_holds_only_the_record() {
    let folder = scratch();
    for way in ["/dev/stdout > out", "out > out", "/dev/stdout | cat > out"] {
        script(&folder, &format!("$croupier {MERGE} --json {way}")).exits(0);
        assert_eq!(read_json(folder.path().join("out"))["complete"], true);
    }
}

#[test]
fn what_cannot_be_written_is_refused_before_the_work() {
    let folder = scratch();
    script(&folder, "ln -s a b; ln -s b a; ln -s gone/r.json astray").exits(0);
    let _socket = std::os::unix::net::UnixListener::bind(folder.path().join("socket")).unwrap();
    for (way, cause) in [
        ("a", "symbolic links"),
        ("astray", "No such file"),
        ("log/r.json", "Not a directory"),
        ("new/", "directory"),
        ("socket", "No such device"),
        ("/dev/fd/77", "Bad file descriptor"),
        ("/dev/stdin < log", "only for reading"),
        ("- 1< log", "only for reading"),
    ] {
        script(&folder, &format!("$croupier {PLAY} --json {way}")).refuses(2, &["--json", cause]);
    }
    assert_eq!(text(&folder, "log"), "before\n");
}

#[test]
fn a_file_keeps_its_mode_and_owner() {
    let folder = scratch();
    let log = folder.path().join("log");
    if is_root(&folder) {
        chown(&log, Some(NOBODY), Some(NOBODY)).unwrap();
    }
    let facts = || log.metadata().map(|m| (m.mode(), m.uid(), m.gid()));
    for mode in [0o600, 0o666, 0o2775] {
        set_mode(&log, mode);
        let before = facts().unwrap();
        script(&folder, &format!("umask 077; $croupier {MERGE} --json log")).exits(0);
        assert_eq!(facts().unwrap(), before);
    }
    script(&folder, &format!("umask 027; $croupier {MERGE} --json new")).exits(0);
    let new = folder.path().join("new").metadata().unwrap();
    assert_eq!(new.mode() & 0o777, 0o640);
}

#[test]
fn links_are_written_through_and_a_hard_link_keeps_the_old_contents() {
    let folder = scratch();
    let at = |name| folder.path().join(name);
    fs::create_dir(at("deep")).unwrap();
    fs::hard_link(at("log"), at("backup")).unwrap();
    symlink("deep/next", at("first")).unwrap();
    for (target, file) in [("../log", "log"), ("absent", "deep/absent")] {
        symlink(target, at("deep/next")).unwrap();
        run_in(folder.path(), &format!("{MERGE} --json first")).exits(0);
        assert!(at("first").is_symlink() && at("deep/next").is_symlink());
        assert!(text(&folder, file).contains(KIND));
        fs::remove_file(at("deep/next")).unwrap();
    }
    assert_eq!(text(&folder, "backup"), "before\n");
}

#[test]
fn a_writable_file_in_a_read_only_folder_is_overwritten_or_left_whole() {
    let folder = scratch();
    // Root may write anywhere, so it hands the job to a user who could not reach the checkout.
    script(&folder, "cp $croupier copy; chmod a+rX *; chmod a+w log").exits(0);
    set_mode(&folder, 0o555);
    let run = |limit| {
        let steps = format!("ulimit -f {limit}; ./copy merge 1.json 2.json --json log");
        let mut bash = bash(folder.path(), &steps);
        if is_root(&folder) {
            bash.uid(NOBODY).gid(NOBODY);
        }
        (Running::start(&mut bash).finish(), text(&folder, "log"))
    };
    let (cramped, roomy) = (run("0"), run("unlimited"));
    set_mode(&folder, 0o700);
    assert!(cramped.0.exits(1).stderr.contains(KIND));
    assert_eq!(cramped.1, "before\n");
    roomy.0.exits(0);
    assert_eq!(read_json(folder.path().join("log"))["complete"], true);
}

#[test]
#[ignore = "needs root and unshare, to mount"]
fn a_mounted_file_is_overwritten_and_a_full_disk_loses_nothing() {
    let folder = scratch();
    let mounted = |steps: String| script(&folder, &format!("unshare -m bash -ec '{steps}'"));
    mounted(format!(
        "touch point; mount --bind log point; $croupier {MERGE} --json point"
    ))
    .exits(0);
    assert_eq!(read_json(folder.path().join("log"))["complete"], true);

    let full = "mkdir disk; mount -t tmpfs -o size=4k none disk; echo before > disk/r";
    let ended = mounted(format!(
        "{full}; $croupier {MERGE} --json disk/r > /dev/null || cat disk/r"
    ));
    assert_eq!(ended.stdout, "before\n");
    assert_rescued(&ended.stderr);
}

#[test]
fn a_save_that_fails_says_where_the_record_is() {
    let folder = scratch();
    for way in ["/dev/full", "- > /dev/full", "/dev/full > /dev/full"] {
        let ended = script(&folder, &format!("$croupier {PLAY} --json {way}")).exits(1);
        assert!(ended.stderr.contains("No space left"), "{}", ended.stderr);
        assert_rescued(&ended.stderr);
    }
    let reader_gone = format!("exec 7> >(:); wait $!; $croupier {PLAY} --json /dev/fd/7");
    assert_rescued(&script(&folder, &reader_gone).exits(1).stderr);
}

#[test]
fn a_record_that_no_folder_takes_is_printed() {
    let folder = scratch();
    let ended = script(
        &folder,
        &format!("ulimit -f 0; $croupier {PLAY} --json log"),
    )
    .exits(1);
    assert!(ended.stderr.contains(KIND) && ended.stdout.contains("win rate"));
    assert_eq!(text(&folder, "log"), "before\n");
    assert_eq!(rescued_copies(&folder), 0);
}

#[test]
fn a_folder_that_changes_during_the_run_loses_nothing() {
    for change in ["rmdir ../out", "mkfifo r.json"] {
        let folder = scratch();
        // Opening the FIFO returns once merge reads its shards, which is after its check.
        let steps = format!(
            "mkdir out; mkfifo shard; cd out; top=$OLDPWD
            {{ {change}; cat $top/2.json; }} > $top/shard &
            $croupier merge $top/1.json $top/shard --json r.json"
        );
        assert_rescued(&script(&folder, &steps).exits(1).stderr);
    }
}

#[test]
fn tables_that_cannot_be_shown_do_not_stop_a_save() {
    for (output, status) in [(">&-", 0), ("> /dev/full", 1)] {
        let folder = scratch();
        script(&folder, &format!("$croupier {PLAY} --json log {output}")).exits(status);
        assert!(text(&folder, "log").contains(KIND));
    }
}

#[test]
fn a_terminal_that_has_hung_up_loses_nothing() {
    let folder = scratch();
    let source = in_checkout("tests/programs/lost_terminal.c");
    fs::copy(source, folder.path().join("lost.c")).unwrap();
    script(&folder, "cc -o lost lost.c").exits(0);
    script(&folder, &format!("./lost $croupier {PLAY} --json log")).exits(0);
    assert!(text(&folder, "log").contains(KIND));
    let printed = script(&folder, &format!("./lost $croupier {PLAY} --json -"));
    assert_rescued(&printed.exits(1).stderr);
}

#[test]
fn a_reader_that_stalls_does_not_hold_up_the_tables() {
    let folder = folder_with(&[("b", &fixture("bench.json"))]);
    // The page is larger than a pipe's buffer, and is read only after the note.
    let steps = "mkfifo page notes; $croupier report b --html page > tables 2> notes &
        exec 7< notes 8< page
        while read -r note <&7 && [[ $note != *waiting* ]]; do :; done
        cat tables - <&8; wait $!";
    let stdout = script(&folder, steps).exits(0).stdout;
    assert!(stdout.starts_with("Barrier race") && stdout.contains("</html>"));
}

#[test]
fn a_fifo_s_reader_may_come_after_the_tables() {
    let saves = [
        (format!("{PLAY} --json"), KIND),
        ("report 1.json --csv".into(), "win_rate"),
    ];
    for (save, mark) in saves {
        let folder = scratch();
        script(&folder, "mkfifo fifo").exits(0);
        let mut saving = Running::start(croupier(&format!("{save} fifo")).current_dir(&folder));
        while !saving.line().contains("win rate") {}
        assert!(script(&folder, "cat fifo").stdout.contains(mark));
        saving.finish().exits(0);
        let fifo = folder.path().join("fifo").metadata().unwrap();
        assert!(fifo.file_type().is_fifo());
        assert_eq!(rescued_copies(&folder), 0);
    }
}

#[test]
fn a_fifo_that_nobody_reads_is_given_up() {
    let folder = scratch();
    let steps = format!("mkfifo fifo; $croupier {PLAY} --json fifo");
    let ended = script(&folder, &steps).exits(1);
    assert!(ended.stdout.contains("win rate") && ended.stderr.contains("no reader"));
    assert_rescued(&ended.stderr);
    assert_eq!(rescued_copies(&folder), 1);
}

#[test]
fn one_signal_ends_the_wait_for_a_reader_and_loses_nothing() {
    for (signal, status) in [("INT", 130), ("TERM", 143)] {
        let steps = format!(
            "mkfifo fifo notes; $croupier {PLAY} --json fifo 2> notes & exec 7< notes
            while read -r note <&7 && [[ $note != *waiting* ]]; do :; done
            echo \"$note\" >&2; kill -{signal} $!; wait $!"
        );
        let folder = scratch();
        assert_rescued(&script(&folder, &steps).exits(status).stderr);
    }
}

#[test]
fn an_export_spares_any_record_whether_named_or_not() {
    let (folder, record) = (scratch(), fixture("bench.json"));
    fs::write(folder.path().join("b"), record.to_string()).unwrap();
    let marked = format!("\u{feff}\n{record:#}");
    let records: [Vec<u8>; 6] = [
        record.to_string().into(),
        marked.clone().into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        record.to_string()[..2000].into(),
        r#"{"format": 2}"#.into(),
    ];
    symlink("0.json", folder.path().join("link")).unwrap();
    for bytes in records {
        fs::write(folder.path().join("0.json"), &bytes).unwrap();
        for export in [
            "report --html *.json",
            "report 1.json --csv link",
            "compare b b --markdown 0.json",
        ] {
            script(&folder, &format!("$croupier {export}")).refuses(2, &["overwrite a record"]);
        }
        assert_eq!(fs::read(folder.path().join("0.json")).unwrap(), bytes);
    }
}

#[test]
fn an_export_replaces_an_earlier_one_and_outlives_another_s_failure() {
    let folder = scratch();
    run_in(folder.path(), "report 1.json --csv log").exits(0);
    let ended = run_in(
        folder.path(),
        "report 1.json --html /dev/full --markdown log",
    )
    .exits(1);
    assert!(ended.stdout.contains("win rate") && ended.stderr.contains("/dev/full"));
    assert!(text(&folder, "log").starts_with("## "));
    run_in(folder.path(), "report 1.json --csv - --html /dev/stdout")
        .refuses(2, &["--csv", "--html"]);
}

#[test]
fn merge_spares_its_own_shards() {
    let folder = scratch();
    let before = text(&folder, "1.json");
    symlink("1.json", folder.path().join("link")).unwrap();
    for args in [
        "1.json 2.json --json ./1.json",
        "1.json 2.json --json link",
        "- 2.json --json 1.json < 1.json",
    ] {
        script(&folder, &format!("$croupier merge {args}")).refuses(2, &["would overwrite"]);
    }
    assert_eq!(text(&folder, "1.json"), before);
}

#[test]
fn no_input_program_or_other_kind_of_file_is_overwritten() {
    let folder = scratch();
    let files = "mkdir bots; for bot in a b; do printf '#!/bin/sh\\n' >bots/$bot; done; chmod +x bots/b
        cp /bin/true solver; echo 'int main;' >main.c; echo 1 >data; echo '{}' >config.json; ln -s main.c link";
    script(&folder, files).exits(0);
    let sums = || script(&folder, "cksum bots/* solver main.c data *.json").stdout;
    let before = sums();
    for (args, loss) in [
        (
            "duo-tournament --pairs eager random --json bots/*",
            "a program",
        ),
        (
            "duo-tournament eager random --transcripts bots/b",
            "a program",
        ),
        (
            "duo-tournament 'x=cat config.json' eager --json config.json",
            "an input",
        ),
        ("bench --json ./solver -- ./solver", "an input"),
        ("bench --csv solver -- true", "a program"),
        ("bench --json data -- ./solver --in=data", "an input"),
        ("bench --html data -- sh -c './solver <data'", "an input"),
        ("storm --json data -- cat <data", "an input"),
        ("merge - 2.json --json 1.json <1.json", "an input"),
        ("report 1.json --html main.c", "another kind"),
        ("report 1.json --markdown link", "another kind"),
    ] {
        script(&folder, &format!("$croupier {args}")).refuses(2, &["would overwrite", loss]);
    }
    assert_eq!(sums(), before);
}

#[test]
fn an_earlier_output_is_replaced_whatever_its_name_and_mode() {
    let folder = scratch();
    let forms = ["json", "html", "csv", "markdown", "transcripts"];
    let flags = forms.map(|form| format!("--{form} {form}.old")).join(" ");
    let twice = format!(
        "$croupier {PLAY} {flags} --seed 1 && chmod +x *.old && $croupier {PLAY} {flags} --seed 987654"
    );
    script(&folder, &twice).exits(0);
    for form in forms {
        assert!(
            text(&folder, &format!("{form}.old")).contains("987654"),
            "{form}"
        );
    }
    assert!(!text(&folder, "transcripts.old").contains("\"seed\":1,"));
}

#[test]
fn a_run_that_has_measured_nothing_replaces_nothing() {
    for (args, thread) in [
        ("bench --threads 2 --load 0 --trial-time 9m", "supervisor"),
        ("bench --load 0 -- sleep 600", "waitid"),
        ("storm --settle 9m -- sleep 600", "waitid"),
        (
            "duo-tournament 'mute=sleep 600' eager --transcripts page",
            "strategies",
        ),
    ] {
        let folder = scratch();
        fs::write(folder.path().join("page"), "before\n").unwrap();
        let (record, args) = (
            text(&folder, "1.json"),
            args.replacen(' ', " --json 1.json --html log ", 1),
        );
        let running = Running::start(croupier(&args).current_dir(&folder));
        running.await_thread(thread);
        running.signal(libc::SIGINT);
        let ended = running.finish();
        assert!(
            ended.code != 0 && ended.stderr.contains("1.json is left"),
            "{ended:?}"
        );
        let now = ["1.json", "log", "page"].map(|name| text(&folder, name));
        assert_eq!(now, [&record, "before\n", "before\n"], "{args}");
    }
}

#[test]
fn a_closed_stream_is_no_destination() {
    for way in [
        "--json - >&-",
        "--csv /dev/stdout >&-",
        "--transcripts - >&-",
    ] {
        script(&scratch(), &format!("$croupier {PLAY} {way}")).refuses(2, &["closed"]);
    }
}
