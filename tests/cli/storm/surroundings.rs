//! Whatever state croupier inherits, the verdict is the same.

use super::{BRIEF, built_by};
use crate::common::{CROUPIER, Running, command, run};
use serde_json::json;

#[test]
fn a_child_starts_with_nothing_blocked_or_ignored() {
    let args =
        "storm --count '^Sig(Blk|Ign):\\s0+$' --settle 1min --json - -- cat /proc/self/status";
    assert_eq!(run(args).exits(1).json()["targets"][0]["matches"], 2);
}

#[test]
fn verdicts_do_not_depend_on_what_is_inherited() {
    let folder = built_by("cc", &["launcher", "uses_terminal", "late_mask"]);
    for state in [
        "ignored",
        "blocked",
        "no-input",
        "no-terminal",
        "foreground",
        "background",
    ] {
        let storm = |args: &str, status| {
            let args = format!("{state} '{CROUPIER}' {args}");
            let mut launcher = command(folder.path().join("launcher"), &args);
            let ended = Running::start(launcher.current_dir(&folder)).finish();
            assert_eq!(ended.code, status, "{args}: {ended:?}");
            ended.json()["targets"][0]["exit"].take()
        };
        assert_eq!(
            storm(&format!("{BRIEF} -- ./uses_terminal"), 0),
            json!({"status": 0})
        );
        assert_eq!(
            storm(&format!("{BRIEF} -- ./late_mask"), 1),
            json!({"signal": libc::SIGUSR1})
        );
        if state == "ignored" {
            assert_eq!(
                storm("storm --backends ring --bursts 1 --json -", 0),
                json!({"status": 0})
            );
        }
    }
}
