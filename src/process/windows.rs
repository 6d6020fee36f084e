//! Processes on Windows: each child is put in a job, whose processes the system ends when the job is closed.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::{env, io};

use tokio::process::{Child, Command};
use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
use win32job::{ExtendedLimitInfo, Job, JobError};

use super::Launch;

/// The words that run a command line which follows them. npm runs its scripts in the same way.
pub(super) const SHELL: &[&str] = &["cmd", "/d", "/s", "/c"];

/// Keeps the console's Ctrl-C from a child, where a batch file would answer it with a question.
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

/// Holds this program, and so every descendant from its first instruction on. A child joins its own job only once
/// it runs, and whatever it starts before that is ended when this program is.
static OWN_JOB: LazyLock<Option<Job>> = LazyLock::new(|| {
    let job = new_job().ok()?;
    job.assign_current_process().ok()?;
    Some(job)
});

/// The file that runs when a command names `path`, which may lack its `.exe` or `.cmd`.
pub(crate) fn program_at(path: &Path) -> Option<PathBuf> {
    which::which(path).ok()
}

pub(super) fn command(launch: &Launch) -> Command {
    LazyLock::force(&OWN_JOB);
    // The standard library quotes the arguments of a batch file for `cmd`, but by itself finds only an `.exe`.
    let mut command = Command::new(find(launch).unwrap_or_else(|| launch.program.clone().into()));
    match launch.script() {
        // `cmd` drops the outer quotes, and would take any escaping inside them for a part of the line.
        Some(script) => command.args(&SHELL[1..]).raw_arg(format!("\"{script}\"")),
        None => command.args(&launch.args),
    };
    command.creation_flags(CREATE_NEW_PROCESS_GROUP);
    command
}

/// Looks for the program from the child's own folder, and on its own `PATH`.
fn find(launch: &Launch) -> Option<PathBuf> {
    let given = launch.env.iter().rfind(|(name, _)| name.eq_ignore_ascii_case("PATH"));
    let search_path = given.map(|(_, value)| OsString::from(value)).or_else(|| env::var_os("PATH"));
    let folder = std::path::absolute(launch.cwd.as_deref().unwrap_or(Path::new("."))).ok()?;
    which::which_in(&launch.program, search_path, folder).ok()
}

fn new_job() -> Result<Job, JobError> {
    Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())
}

/// A process together with everything that it started. The job is `None` once it has been closed.
#[derive(Clone)]
pub(super) struct Group(Arc<Mutex<Option<Job>>>);

impl Group {
    pub(super) fn led_by(child: &Child) -> io::Result<Self> {
        let job = new_job()?;
        if let Some(handle) = child.raw_handle() {
            // This fails for a child that has already exited, which leaves nothing to stop.
            let _ = job.assign_process(handle as isize);
        }
        Ok(Self(Arc::new(Mutex::new(Some(job)))))
    }

    fn job(&self) -> MutexGuard<'_, Option<Job>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn holds(&self, id: u32) -> bool {
        let members = self.job().as_ref().and_then(|job| job.query_process_id_list().ok());
        members.is_some_and(|members| members.contains(&(id as usize)))
    }

    /// No descendant can leave a job, so there is nothing to note.
    pub(super) fn note_descendants(&mut self) {}

    /// Windows has no polite request that every program understands.
    pub(super) fn terminate(&mut self) {
        self.kill();
    }

    pub(super) fn kill(&mut self) {
        self.job().take();
    }

    /// Stops the group from another thread.
    pub(super) fn stopper(&self) -> impl FnOnce() + Send + use<> {
        let mut group = self.clone();
        move || group.kill()
    }

    /// None is needed, since the system closes the job however this program dies.
    pub(super) fn watchdog(&self) -> Option<Child> {
        None
    }
}

/// Waits for Ctrl-C, Ctrl-Break or the closing of the console. They are caught from the first poll on.
pub(crate) async fn signal() -> io::Result<()> {
    let (mut interrupt, mut stop, mut close) = (ctrl_c()?, ctrl_break()?, ctrl_close()?);
    tokio::select! {
        _ = interrupt.recv() => Ok(()),
        _ = stop.recv() => Ok(()),
        _ = close.recv() => Ok(()),
    }
}
