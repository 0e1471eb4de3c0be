//! Runs the real binary under a watchdog.
#![allow(dead_code, reason = "each test crate uses its own part")]

pub(crate) mod terminal;

use serde_json::Value;
use std::ffi::{OsStr, OsString};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::Once;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;
use tempfile::TempDir;

pub(crate) const CROUPIER: &str = env!("CARGO_BIN_EXE_croupier");

/// No test's process runs this long unless it hangs.
const PATIENCE: Duration = Duration::from_secs(90);

/// A path within the checkout.
pub(crate) fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// One of the examples, which `cargo test` builds beside the binary.
pub(crate) fn example(name: &str) -> PathBuf {
    let path = Path::new(CROUPIER).with_file_name("examples").join(name);
    assert!(
        path.exists(),
        "build it first: cargo build --profile test --examples"
    );
    path
}

/// `PATH`, with the binary under test first.
pub(crate) fn path_with_croupier() -> OsString {
    let ours = Path::new(CROUPIER).parent().unwrap().to_owned();
    let path = std::env::var_os("PATH").unwrap();
    std::env::join_paths([ours].into_iter().chain(std::env::split_paths(&path))).unwrap()
}

/// A folder with these programs from `tests/programs`, built by `compiler`, which may have flags.
pub(crate) fn built_by(compiler: &str, names: &[&str]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for name in names {
        let mut build = command("env", &format!("{compiler} -O1 -pthread -o {name}"));
        let source = in_checkout(&format!("tests/programs/{name}.c"));
        Running::start(build.arg(source).current_dir(&folder))
            .finish()
            .exits(0);
    }
    folder
}

pub(crate) fn read_json(path: impl AsRef<Path>) -> Value {
    serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

/// The binary with `args`, which are split as a shell would.
pub(crate) fn croupier(args: &str) -> Command {
    command(CROUPIER, args)
}

/// Any program with `args`, which are split as a shell would.
pub(crate) fn command(program: impl AsRef<OsStr>, args: &str) -> Command {
    let mut command = Command::new(program);
    command.args(shlex::split(args).expect("balanced quotes"));
    command.env_remove("COLUMNS");
    command
}

/// Runs the binary to its end.
pub(crate) fn run(args: &str) -> Ended {
    Running::start(&mut croupier(args)).finish()
}

/// Runs the binary to its end in `folder`.
pub(crate) fn run_in(folder: &Path, args: &str) -> Ended {
    Running::start(croupier(args).current_dir(folder)).finish()
}

/// A child process, which is killed if it hangs or its test fails.
pub(crate) struct Running {
    child: Child,
    stdout: Option<BufReader<ChildStdout>>,
    stderr: Option<JoinHandle<String>>,
    _watchdog: Sender<()>,
}

impl Running {
    pub(crate) fn start(command: &mut Command) -> Self {
        Self::reading(Stdio::null(), command)
    }

    pub(crate) fn reading(input: impl Into<Stdio>, command: &mut Command) -> Self {
        pass_on_no_ignored_signal();
        let piped = command
            .stdin(input)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = piped.spawn().expect("the program starts");
        let (watchdog, dismissed) = mpsc::channel();
        let pid = child.id();
        thread::spawn(move || {
            if dismissed.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                send(pid, libc::SIGKILL);
            }
        });
        let stdout = child.stdout.take().map(BufReader::new);
        let stderr = child
            .stderr
            .take()
            .map(|pipe| thread::spawn(|| read_all(pipe)));
        Self {
            child,
            stdout,
            stderr,
            _watchdog: watchdog,
        }
    }

    pub(crate) fn pid(&self) -> u32 {
        self.child.id()
    }

    pub(crate) fn signal(&self, signal: i32) {
        send(self.pid(), signal);
    }

    /// Waits until the process has blocked SIGINT, after which it is safe to interrupt.
    pub(crate) fn await_listening(&self) {
        self.await_thread("sigwait");
    }

    pub(crate) fn await_thread(&self, name: &str) {
        await_that(&format!("a {name} thread starts"), || {
            !self.threads_named(name).is_empty()
        });
    }

    /// Their ids.
    pub(crate) fn threads_named(&self, name: &str) -> Vec<u32> {
        let tasks = std::fs::read_dir(format!("/proc/{}/task", self.pid())).unwrap();
        let id_if_named = |task: std::fs::DirEntry| {
            let found = std::fs::read_to_string(task.path().join("comm")).ok()?;
            let id = task.file_name().to_str()?.parse().ok()?;
            (found.trim_end() == name).then_some(id)
        };
        tasks.flatten().filter_map(id_if_named).collect()
    }

    /// The next line of standard output.
    pub(crate) fn line(&mut self) -> String {
        let mut line = String::new();
        let read = self
            .stdout
            .as_mut()
            .expect("an open pipe")
            .read_line(&mut line)
            .unwrap();
        assert_ne!(
            read, 0,
            "the output ended early, or the watchdog ended a hang"
        );
        line
    }

    /// Closes the pipe, as `head` does.
    pub(crate) fn close_stdout(&mut self) {
        self.stdout = None;
    }

    /// Waits for the exit without reading, as a stalled reader does.
    pub(crate) fn await_exit(&mut self) {
        self.child.wait().unwrap();
    }

    pub(crate) fn finish(mut self) -> Ended {
        let stdout = self.stdout.take().map(read_all).unwrap_or_default();
        let status = self.child.wait().unwrap();
        let stderr = self.stderr.take().unwrap().join().unwrap();
        let code = status
            .code()
            .unwrap_or_else(|| panic!("hung or crashed ({status}): {stderr}"));
        Ended {
            code,
            stdout,
            stderr,
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// Polls for a change in another process that nothing announces.
pub(crate) fn await_that(what: &str, mut holds: impl FnMut() -> bool) {
    let start = std::time::Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(1));
    }
}

/// `nohup` and a script's `&` ignore these, and a child would inherit that. It inherits no handler.
#[allow(unsafe_code, reason = "std cannot handle signals")]
fn pass_on_no_ignored_signal() {
    extern "C" fn ignore(_: i32) {}
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT] {
            // SAFETY: a handler that does nothing is async-signal-safe.
            unsafe {
                if libc::signal(signal, ignore as *const () as usize) == libc::SIG_DFL {
                    libc::signal(signal, libc::SIG_DFL);
                }
            }
        }
    });
}

fn read_all(pipe: impl Read) -> String {
    std::io::read_to_string(pipe).expect("UTF-8 output")
}

#[allow(unsafe_code, reason = "std cannot send signals")]
fn send(pid: u32, signal: i32) {
    // SAFETY: `kill` takes no pointers, and the pid is that of our own child.
    unsafe { libc::kill(pid as i32, signal) };
}

/// A process that has exited.
#[derive(Debug)]
pub(crate) struct Ended {
    pub(crate) code: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Ended {
    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(
            self.code, code,
            "stdout: {}\nstderr: {}",
            self.stdout, self.stderr
        );
        self
    }

    /// Asserts that the only output is a one-line error with each of `words`.
    #[track_caller]
    pub(crate) fn refuses(self, code: i32, words: &[&str]) {
        let Self { stdout, stderr, .. } = self.exits(code);
        assert_eq!(
            (stdout.as_str(), stderr.lines().count()),
            ("", 1),
            "{stderr}"
        );
        for word in words {
            assert!(stderr.contains(word), "no {word:?} in {stderr}");
        }
    }

    /// Asserts status 1 with no result, and an error with each of `words`, which may quote a program's lines.
    #[track_caller]
    pub(crate) fn fails(self, words: &[&str]) {
        let Self { stdout, stderr, .. } = self.exits(1);
        let is_told = words.iter().all(|word| stderr.contains(word));
        assert!(stdout.is_empty() && is_told, "{words:?}\n{stdout}{stderr}");
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).expect("one JSON value")
    }

    pub(crate) fn json_lines(&self) -> Vec<Value> {
        self.stdout
            .lines()
            .map(|line| serde_json::from_str(line).expect("a JSON line"))
            .collect()
    }
}
