//! The commands in the manual and in `--help` work as written, and its links lead somewhere.

use crate::common::{Running, in_checkout, path_with_croupier, run};
use crate::{fixture, folder_with};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

fn pages() -> Vec<(PathBuf, String)> {
    let manual = fs::read_dir(in_checkout("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| (path.clone(), fs::read_to_string(path).unwrap());
    manual.chain([in_checkout("README.md")]).map(read).collect()
}

/// Runs a script in `folder`, with the binary on the path.
fn shell(folder: &Path, script: &str) -> String {
    let mut shell = Command::new("bash");
    shell
        .args(["-euc", script])
        .current_dir(folder)
        .env("XDG_CACHE_HOME", folder)
        .env("PATH", path_with_croupier());
    let ended = Running::start(&mut shell).finish();
    assert_eq!(ended.code, 0, "{script}\n{}{}", ended.stdout, ended.stderr);
    ended.stdout
}

/// An `sh` block that starts with `croupier` runs whole. Of any other, such lines run on their own.
#[test]
fn the_manual_s_commands_work() {
    let mut ran = 0;
    for (_, text) in pages() {
        let folder = folder_with(&[]);
        for block in text
            .split("```sh\n")
            .skip(1)
            .map(|rest| rest.split_once("```").unwrap().0)
        {
            let whole = block.starts_with("croupier ");
            let script: Vec<_> = block
                .lines()
                .filter(|line| whole || line.starts_with("croupier "))
                .collect();
            ran += script.len();
            shell(folder.path(), &script.join("\n"));
        }
    }
    assert!(ran > 10);
}

#[test]
fn every_command_s_help_has_an_example_that_works() {
    let (bench, overview) = (fixture("bench.json"), run("--help").exits(0).stdout);
    let folder = folder_with(&[("old.json", &bench), ("new.json", &bench)]);
    let names = completions(folder.path(), "");
    for name in names
        .lines()
        .filter(|name| !name.starts_with('-') && *name != "help")
    {
        assert!(
            overview.contains(&format!("\n  {name}  ")),
            "{name} is in no group"
        );
        let help = run(&format!("{name} --help")).exits(0).stdout;
        let lines: Vec<_> = help
            .split_once("\nExample")
            .expect(name)
            .1
            .lines()
            .skip(1)
            .collect();
        let is_whole = |line: &&str| line.is_empty() || line.starts_with("  ");
        assert!(lines.iter().all(is_whole), "{help}");
        // Any lines before the command's first own one prepare its input.
        let first = lines
            .iter()
            .position(|line| line.contains(&format!("croupier {name}")));
        shell(folder.path(), &lines[..=first.expect(name)].join("\n"));
    }
}

#[test]
fn links_lead_to_files() {
    for (page, text) in pages() {
        let targets = text
            .split("](")
            .skip(1)
            .map(|rest| rest.split([')', '#']).next().unwrap());
        for target in targets.filter(|target| !target.contains("://")) {
            assert!(
                page.parent().unwrap().join(target).exists(),
                "{}: {target}",
                page.display()
            );
        }
    }
}

/// The words that complete `start` after `croupier`, a line each.
fn completions(folder: &Path, start: &str) -> String {
    let script = format!(
        "source <(croupier completions Bash); COMP_WORDS=(croupier '{start}'); COMP_CWORD=1
        _croupier croupier '{start}' croupier; printf '%s\\n' \"${{COMPREPLY[@]}}\""
    );
    shell(folder, &script)
}

#[test]
fn completions_know_the_commands() {
    let folder = folder_with(&[]);
    assert_eq!(completions(folder.path(), "duo-t"), "duo-tournament\n");
    assert!(completions(folder.path(), "").lines().count() > 10);
}
