//! A server that runs for long, and that is stopped even if this program is killed outright.

use std::process::{ExitStatus, Stdio};

use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout};

use super::{GRACE, Launch, Process, SpawnError};

pub(crate) struct Server {
    process: Process,
    /// Stops the server if this program dies. It is killed when dropped.
    _watchdog: Option<Child>,
}

pub(crate) struct Pipes {
    pub(crate) stdin: ChildStdin,
    pub(crate) stdout: ChildStdout,
    pub(crate) stderr: ChildStderr,
}

impl Server {
    pub(crate) fn spawn(launch: &Launch) -> Result<(Self, Pipes), SpawnError> {
        let mut process = Process::start(launch, Stdio::piped(), None)?;
        let child = &mut process.child;
        let (Some(stdin), Some(stdout), Some(stderr)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(SpawnError("its pipes could not be opened".into()));
        };
        let watchdog = process.group.watchdog();
        Ok((Self { process, _watchdog: watchdog }, Pipes { stdin, stdout, stderr }))
    }

    /// Waits for the process itself, not for what it started. Safe to cancel.
    pub(crate) async fn wait(&mut self) -> Option<ExitStatus> {
        self.process.wait().await
    }

    /// Gives a server whose input is closed a moment to exit, then stops it and all that it started.
    /// Returns its status if it exited by itself.
    pub(crate) async fn stop(mut self) -> Option<ExitStatus> {
        self.process.note_descendants();
        let status = tokio::time::timeout(GRACE, self.wait()).await.ok().flatten();
        self.process.stop().await;
        status
    }
}
