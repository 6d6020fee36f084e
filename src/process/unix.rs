//! Processes on Unix: each child leads a process group, and signals stop it.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;
use std::{fs, io};

use rustix::process::{Pid, Signal, getpgid, kill_process, kill_process_group};
use tokio::process::{Child, Command};

use super::Launch;

/// The words that run a command line which follows them.
pub(super) const SHELL: &[&str] = &["sh", "-c"];

/// The file that runs when a command names `path`.
pub(crate) fn program_at(path: &Path) -> Option<PathBuf> {
    path.is_file().then(|| path.to_owned())
}

pub(super) fn command(launch: &Launch) -> Command {
    let mut command = Command::new(&launch.program);
    command.args(&launch.args).process_group(0);
    command
}

/// A process together with everything that it started.
pub(super) struct Group {
    /// `None` once killed, so that a reused id is never signalled.
    leader: Option<Pid>,
    /// With their start times. They may have left the group, as a browser launched detached does.
    descendants: Vec<(Pid, String)>,
}

impl Group {
    pub(super) fn led_by(child: &Child) -> io::Result<Self> {
        Ok(Self { leader: child.id().and_then(pid), descendants: Vec::new() })
    }

    pub(super) fn holds(&self, id: u32) -> bool {
        let group = pid(id).and_then(|pid| getpgid(Some(pid)).ok());
        group.is_some() && group == self.leader
    }

    /// Finds nothing on a system without `/proc`, where only the group is stopped.
    pub(super) fn note_descendants(&mut self) {
        let mut pending: Vec<Pid> = self.leader.into_iter().flat_map(children).collect();
        while let Some(pid) = pending.pop() {
            pending.extend(children(pid));
            self.descendants.extend(start_time(pid).map(|started| (pid, started)));
        }
    }

    pub(super) fn terminate(&mut self) {
        self.note_descendants();
        if let Some(leader) = self.leader {
            let _ = kill_process_group(leader, Signal::TERM);
        }
    }

    pub(super) fn kill(&mut self) {
        if let Some(leader) = self.leader.take() {
            let _ = kill_process_group(leader, Signal::KILL);
        }
        for (pid, started) in self.descendants.drain(..) {
            if start_time(pid) == Some(started) {
                let _ = kill_process(pid, Signal::KILL);
            }
        }
    }

    /// Stops the group from another thread, and leaves a wrapper just the time to pass the SIGTERM on.
    pub(super) fn stopper(&self) -> impl FnOnce() + Send + use<> {
        let mut group = Self { leader: self.leader, descendants: Vec::new() };
        move || {
            group.terminate();
            std::thread::sleep(Duration::from_millis(100));
            group.kill();
        }
    }

    /// Starts a shell that ends the group once its own input closes, which happens when this program dies.
    /// Nothing of ours runs after SIGKILL, so only another process can do this.
    pub(super) fn watchdog(&self) -> Option<Child> {
        let group = self.leader?.as_raw_nonzero();
        let script = format!("read _; kill -s TERM -- -{group} && sleep 1; kill -s KILL -- -{group}");
        let mut command = Command::new("/bin/sh");
        command.args(["-c", &script]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        command.process_group(0).kill_on_drop(true).spawn().ok()
    }
}

fn pid(id: u32) -> Option<Pid> {
    Pid::from_raw(id.try_into().ok()?)
}

fn children(pid: Pid) -> Vec<Pid> {
    let threads = fs::read_dir(format!("/proc/{}/task", pid.as_raw_nonzero())).into_iter().flatten().flatten();
    let lists: Vec<_> = threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()).collect();
    lists.iter().flat_map(|list| list.split_whitespace()).filter_map(|id| Pid::from_raw(id.parse().ok()?)).collect()
}

/// Field 22 of `stat`, which tells a process from a later one with the same id.
fn start_time(pid: Pid) -> Option<String> {
    let stat = fs::read_to_string(format!("/proc/{}/stat", pid.as_raw_nonzero())).ok()?;
    Some(stat.rsplit_once(')')?.1.split_whitespace().nth(19)?.to_owned())
}

/// Waits for SIGINT, SIGTERM, SIGHUP or SIGQUIT. They stay caught from the first poll on.
pub(crate) async fn signal() -> io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};

    let kinds = [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup(), SignalKind::quit()];
    let mut signals = kinds.into_iter().map(signal).collect::<io::Result<Vec<_>>>()?;
    futures_util::future::select_all(signals.iter_mut().map(|signal| Box::pin(signal.recv()))).await;
    Ok(())
}
