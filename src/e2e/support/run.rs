//! Runs the binary, or any other command, to its end and reads what it printed.

use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::Value;

/// Only stops a hang from stalling the suite, so it allows for a very busy machine.
const DEADLINE: Duration = Duration::from_secs(1200);

/// The binary under test, with no setting inherited from the developer's shell.
pub(crate) fn binary() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mcp-migrate"));
    command.env_remove("MCP_MIGRATE_TOKEN").env_remove("CLICOLOR_FORCE");
    command
}

/// Runs the binary with these arguments.
pub(crate) fn mcp_migrate(args: &[&str]) -> Output {
    run(binary().args(args))
}

/// A command built in one expression.
pub(crate) fn command(program: impl AsRef<OsStr>, args: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.args(args);
    command
}

/// Runs a command to its end, with stdin closed.
pub(crate) fn run(command: &mut Command) -> Output {
    let (stdout, stderr) = (Capture::new(), Capture::new());
    command.stdin(Stdio::null()).stdout(stdout.sink()).stderr(stderr.sink());
    let mut process = Process::spawn(command);
    let started = Instant::now();
    let status = loop {
        if let Some(status) = process.0.try_wait().expect("wait for a child") {
            break status;
        }
        assert!(started.elapsed() < DEADLINE, "{command:?} hung:\n{}", stderr.text());
        std::thread::sleep(Duration::from_millis(5));
    };
    Output {
        code: status.code().unwrap_or(-1),
        stdout: stdout.text(),
        stderr: stderr.text(),
        command: format!("{command:?}"),
    }
}

/// What a finished command left behind.
#[derive(Debug)]
pub(crate) struct Output {
    /// The exit code, or -1 after a signal.
    pub(crate) code: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
    command: String,
}

impl Output {
    /// Asserts the exit code, showing both streams when it is another.
    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}", self.describe());
        self
    }

    /// Stdout as one JSON document.
    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        self.parse(&self.stdout)
    }

    /// The findings on stdout, from either `--format json` or `--format jsonl`.
    #[track_caller]
    pub(crate) fn findings(&self) -> Vec<Value> {
        let report = serde_json::from_str::<Value>(&self.stdout).unwrap_or_default();
        match report["findings"].as_array() {
            Some(findings) => findings.clone(),
            None => self.stdout.lines().map(|line| self.parse(line)).collect(),
        }
    }

    /// The rule id of each finding, in order.
    #[track_caller]
    pub(crate) fn rules(&self) -> Vec<String> {
        let id = |finding: &Value| finding["rule"].as_str().unwrap_or_default().to_owned();
        self.findings().iter().map(id).collect()
    }

    #[track_caller]
    fn parse(&self, text: &str) -> Value {
        match serde_json::from_str(text) {
            Ok(value) => value,
            Err(error) => panic!("not JSON ({error}): {}", self.describe()),
        }
    }

    pub(super) fn describe(&self) -> String {
        let Self { command, code, stdout, stderr } = self;
        format!("{command} exited {code}\n--- stdout\n{stdout}\n--- stderr\n{stderr}")
    }
}

/// A child in its own process group. Dropping it stops the group.
pub(super) struct Process(pub(super) Child);

impl Process {
    pub(super) fn spawn(command: &mut Command) -> Self {
        match command.process_group(0).spawn() {
            Ok(child) => Self(child),
            Err(error) => panic!("cannot start {command:?}: {error}"),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Once the child is reaped its id may belong to someone else.
        if matches!(self.0.try_wait(), Ok(None)) {
            let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
            let _ = self.0.wait();
        }
    }
}

/// A child's output, kept in a file so that a full pipe can never block it.
pub(super) struct Capture(tempfile::NamedTempFile);

impl Capture {
    pub(super) fn new() -> Self {
        Self(tempfile::NamedTempFile::new().expect("create a capture file"))
    }

    pub(super) fn sink(&self) -> File {
        self.0.as_file().try_clone().expect("share a capture file")
    }

    pub(super) fn text(&self) -> String {
        let bytes = std::fs::read(self.0.path()).expect("read a capture file");
        String::from_utf8_lossy(&bytes).into_owned()
    }
}
