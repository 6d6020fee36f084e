//! Child processes that cannot outlive the run: each has its own group, which dies with its handle.

mod interrupt;
mod server;
mod tail;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};
use std::time::{Duration, Instant};

use tokio::process::{Child, ChildStdin, ChildStdout};
use tokio::time::timeout;

use crate::finding::{MASK, Redactor, shell_word};
use interrupt::ForcedExitGuard;
pub(crate) use interrupt::{block_on, on_forced_exit};
pub(crate) use server::{Pipes, Server};
use system::{Group, SHELL};
pub(crate) use system::{program_at, signal};
use tail::Tail;
#[cfg(unix)]
use unix as system;
#[cfg(windows)]
use windows as system;

/// How long a process has between SIGTERM and SIGKILL.
const GRACE: Duration = Duration::from_secs(1);

/// A command line, run without a shell.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Launch {
    pub(crate) program: String,
    pub(crate) args: Vec<String>,
    pub(crate) cwd: Option<PathBuf>,
    /// Set on top of the inherited environment.
    pub(crate) env: Vec<(String, String)>,
}

impl Launch {
    /// The first word is the program.
    pub(crate) fn new(words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let mut words = words.into_iter().map(Into::into);
        Self { program: words.next().unwrap_or_default(), args: words.collect(), ..Self::default() }
    }

    /// A command line of the user's, run by the system's shell.
    pub(crate) fn shell(script: &str) -> Self {
        Self::new(SHELL.iter().chain([&script]).copied())
    }

    /// The command line, if this is a [`Launch::shell`].
    pub(crate) fn script(&self) -> Option<&str> {
        let is_shell = self.words().take(self.args.len()).eq(SHELL.iter().copied());
        is_shell.then_some(self.args.last()?)
    }

    pub(crate) fn words(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.program).chain(&self.args).map(String::as_str)
    }

    /// The command as it would be typed. It may hold secrets.
    pub(crate) fn command_line(&self) -> String {
        self.words().map(quoted).collect::<Vec<_>>().join(" ")
    }

    /// The command, fit to be shown. Each word is masked first, since quoting would respell a secret.
    pub(crate) fn masked_command_line(&self, redactor: &Redactor) -> String {
        // The brackets of the mask are no reason to quote a word.
        const STAND_IN: &str = "mcp-migrate-redacted";
        let words = self.words().map(|word| redactor.mask(word).replace(MASK, STAND_IN));
        redactor.scrub(&Self::new(words).command_line().replace(STAND_IN, MASK))
    }
}

/// Only the value of `--name=value` needs quotes, if anything does.
fn quoted(word: &str) -> String {
    match word.split_once('=') {
        Some((name, value)) => format!("{}={}", shell_word(name), shell_word(value)),
        None => shell_word(word),
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct SpawnError(String);

pub(crate) struct Process {
    child: Child,
    group: Group,
    output: Tail,
    _stopper: ForcedExitGuard,
}

impl Process {
    /// Starts `launch` with no input, keeping the end of what it prints on both streams.
    pub(crate) fn spawn(launch: &Launch) -> Result<Self, SpawnError> {
        let mut process = Self::start(launch, Stdio::null(), None)?;
        process.output.follow(process.child.stderr.take());
        process.output.follow(process.child.stdout.take());
        Ok(process)
    }

    /// Starts `launch` for a conversation over its stdin and stdout, keeping the end of its stderr.
    pub(crate) fn spawn_piped(launch: &Launch) -> Result<(Self, ChildStdin, ChildStdout), SpawnError> {
        let mut process = Self::start(launch, Stdio::piped(), None)?;
        process.output.follow(process.child.stderr.take());
        let pipes = process.child.stdin.take().zip(process.child.stdout.take());
        let (stdin, stdout) = pipes.ok_or_else(|| SpawnError("its pipes could not be opened".into()))?;
        Ok((process, stdin, stdout))
    }

    /// Both streams of output go to `log`, or else to pipes.
    fn start(launch: &Launch, stdin: Stdio, log: Option<&File>) -> Result<Self, SpawnError> {
        let failed = |error: io::Error| match error.kind() {
            io::ErrorKind::NotFound => SpawnError(format!("`{}` was not found", launch.program)),
            _ => SpawnError(format!("`{}`: {error}", launch.program)),
        };
        let output = || log.map_or(Ok(Stdio::piped()), |log| log.try_clone().map(Stdio::from)).map_err(failed);
        let mut command = system::command(launch);
        command.stdin(stdin).stdout(output()?).stderr(output()?).kill_on_drop(true);
        // These tokens are for the server named by --url, and no child has a use for them.
        for variable in ["MCP_MIGRATE_TOKEN", "MCP_MIGRATE_SECOND_TOKEN", "MCP_MIGRATE_WRONG_AUDIENCE_TOKEN"] {
            command.env_remove(variable);
        }
        // This may hold the password of the bridge's database.
        command.env_remove("MCP_MIGRATE_STORE");
        command.envs(launch.env.iter().cloned());
        if let Some(cwd) = &launch.cwd {
            if !cwd.is_dir() {
                return Err(SpawnError(format!("{} is not a directory", cwd.display())));
            }
            command.current_dir(cwd);
        }
        let child = command.spawn().map_err(failed)?;
        let group = Group::led_by(&child).map_err(failed)?;
        Ok(Self { _stopper: on_forced_exit(group.stopper()), child, group, output: Tail::default() })
    }

    /// Waits for the process itself, not for what it started. Safe to cancel.
    pub(crate) async fn wait(&mut self) -> Option<ExitStatus> {
        self.child.wait().await.ok()
    }

    /// The TCP addresses that this process, or one that it started, listens on.
    pub(crate) fn listening(&self) -> Vec<std::net::SocketAddr> {
        let sockets = listeners::get_all().unwrap_or_default().into_iter();
        let listening = sockets.filter(|socket| socket.state == listeners::SocketState::Listen);
        let mut own: Vec<_> =
            listening.filter(|socket| self.group.holds(socket.process.pid)).map(|socket| socket.socket).collect();
        own.sort();
        own
    }

    /// Notes which processes descend from this one now, so that they are stopped even if it exits first.
    pub(crate) fn note_descendants(&mut self) {
        self.group.note_descendants();
    }

    /// Stops the process and all that it started, and returns the end of its output, unredacted.
    pub(crate) async fn stop(mut self) -> String {
        self.group.terminate();
        let _ = timeout(GRACE, self.child.wait()).await;
        self.group.kill();
        let _ = self.child.start_kill();
        let _ = timeout(GRACE, self.child.wait()).await;
        self.output.finish().await
    }
}

impl Drop for Process {
    /// Reached with a live group on Ctrl-C. Wrappers such as `docker run` need the SIGTERM to pass it on.
    fn drop(&mut self) {
        self.group.terminate();
        let deadline = Instant::now() + GRACE;
        while matches!(self.child.try_wait(), Ok(None)) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(5));
        }
        self.group.kill();
    }
}

/// A command that ran to its end or its deadline.
pub(crate) struct Finished {
    /// `None` if it was stopped at the deadline.
    pub(crate) status: Option<ExitStatus>,
    /// The end of stdout and stderr together, unredacted.
    pub(crate) output: String,
}

pub(crate) async fn run(launch: &Launch, deadline: Duration) -> Result<Finished, SpawnError> {
    Ok(finish(Process::spawn(launch)?, deadline).await)
}

/// As [`run`], with all of the output written to `log`. Returns `None` if the command was stopped at the deadline.
pub(crate) async fn run_logged(
    launch: &Launch,
    log: &File,
    deadline: Duration,
) -> Result<Option<ExitStatus>, SpawnError> {
    Ok(finish(Process::start(launch, Stdio::null(), Some(log))?, deadline).await.status)
}

async fn finish(mut process: Process, deadline: Duration) -> Finished {
    let status = timeout(deadline, process.wait()).await.ok().flatten();
    Finished { status, output: process.stop().await }
}

/// Completes "the process …", as in `exited with status 1`.
pub(crate) fn describe_exit(status: Option<ExitStatus>) -> String {
    match status.map(|status| (status, status.code())) {
        Some((_, Some(code))) => format!("exited with status {code}"),
        Some((status, None)) => format!("was killed ({status})"),
        None => "exited".to_owned(),
    }
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;

    fn shell(script: &str, deadline: Duration) -> Finished {
        block_on(run(&Launch::shell(script), deadline)).unwrap().unwrap()
    }

    #[test]
    fn keeps_the_status_and_only_the_end_of_a_flood() {
        let finished = shell("yes | head -c 2000000; echo last; exit 3", Duration::from_secs(60));
        assert_eq!(describe_exit(finished.status), "exited with status 3");
        assert!(finished.output.ends_with("last\n") && finished.output.len() < 200_000);
    }

    #[test]
    fn a_deadline_stops_a_process_that_ignores_sigterm() {
        assert!(shell("trap '' TERM; sleep 600", Duration::from_millis(100)).status.is_none());
    }

    #[test]
    fn a_command_line_splits_back_into_its_words() {
        let words = ["node", "--port=3000", "--name=a b", "it's", "$HOME", "", "a==", "é"];
        let line = Launch::new(words).command_line();
        assert!(line.starts_with("node --port=3000 --name='a b' "), "{line}");
        assert_eq!(shlex::split(&line).unwrap(), words);
    }

    #[test]
    fn a_missing_program_is_named() {
        let outcome = block_on(run(&Launch::new(["no-such-program"]), GRACE)).unwrap();
        assert_eq!(outcome.err().unwrap().to_string(), "`no-such-program` was not found");
    }
}
