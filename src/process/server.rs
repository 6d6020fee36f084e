//! A server that runs for long, and that is stopped even if this program is killed outright.

use std::process::{ExitStatus, Stdio};

use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout};

use super::{GRACE, Launch, Process, SpawnError};

pub(crate) struct Server {
    process: Process,
    /// See [`watch_over`]. It is killed when dropped.
    _watchdog: Option<Child>,
}

pub(crate) struct Pipes {
    pub(crate) stdin: ChildStdin,
    pub(crate) stdout: ChildStdout,
    pub(crate) stderr: ChildStderr,
}

impl Server {
    pub(crate) fn spawn(launch: &Launch) -> Result<(Self, Pipes), SpawnError> {
        let mut process = Process::start(launch, Stdio::piped())?;
        let child = &mut process.child;
        let (Some(stdin), Some(stdout), Some(stderr)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(SpawnError("its pipes could not be opened".into()));
        };
        let watchdog = child.id().and_then(watch_over);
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

/// Starts a shell that ends the process group once its own input closes, which happens when this program dies.
/// Nothing of ours runs after SIGKILL, so only another process can do this.
#[cfg(unix)]
fn watch_over(group: u32) -> Option<Child> {
    let script = format!("read _; kill -s TERM -- -{group} && sleep 1; kill -s KILL -- -{group}");
    let mut command = tokio::process::Command::new("/bin/sh");
    command.args(["-c", &script]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    command.process_group(0).kill_on_drop(true).spawn().ok()
}

#[cfg(not(unix))]
fn watch_over(_: u32) -> Option<Child> {
    None
}
