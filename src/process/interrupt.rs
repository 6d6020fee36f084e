//! Running asynchronous work so that Ctrl-C drops it, which stops its processes and removes its files.
//!
//! Work that is busy computing, or blocked on a full pipe, cannot hear a signal. A second thread listens too,
//! and ends the process itself when the work has not reacted in time.

use std::collections::BTreeMap;
use std::io;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::time::Duration;

use super::signal;

/// How long the work has to react to a signal, or to finish.
const PATIENCE: Duration = Duration::from_secs(2);
/// The exit code of any run with no verdict.
const NO_VERDICT: i32 = 2;

type Cleanups = BTreeMap<u64, Box<dyn FnOnce() + Send>>;

/// Set when the work has heard a signal. It is then cleaning up, which may take long, and must not be cut short.
static WAS_HEARD: AtomicBool = AtomicBool::new(false);
static CLEANUPS: Mutex<Cleanups> = Mutex::new(BTreeMap::new());

/// Runs `work` on this thread, or fails with `Interrupted` on a request to stop, such as Ctrl-C.
pub(crate) fn block_on<T>(work: impl Future<Output = T>) -> io::Result<T> {
    static WATCHDOG: Once = Once::new();
    WATCHDOG.call_once(|| drop(std::thread::spawn(watch)));
    let interruption = async {
        let caught = signal().await;
        WAS_HEARD.store(true, Ordering::SeqCst);
        caught.err().unwrap_or_else(|| io::Error::new(io::ErrorKind::Interrupted, "interrupted"))
    };
    let runtime = new_runtime()?;
    let outcome = runtime.block_on(async {
        tokio::select! {
            // Polled first, so that the handlers are in place before anything is spawned.
            biased;
            error = interruption => Err(error),
            value = work => Ok(value),
        }
    });
    // A name lookup or a read of stdin may still be blocked, and must not hold up the exit.
    runtime.shutdown_background();
    outcome
}

/// While this is held, its cleanup runs if a signal ends the process before destructors can.
#[must_use]
pub(crate) struct ForcedExitGuard(u64);

/// Cleanups run from the latest to the earliest, as destructors do.
pub(crate) fn on_forced_exit(cleanup: impl FnOnce() + Send + 'static) -> ForcedExitGuard {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    let number = NEXT.fetch_add(1, Ordering::Relaxed);
    cleanups().insert(number, Box::new(cleanup));
    ForcedExitGuard(number)
}

impl Drop for ForcedExitGuard {
    fn drop(&mut self) {
        cleanups().remove(&self.0);
    }
}

fn cleanups() -> MutexGuard<'static, Cleanups> {
    CLEANUPS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Signals that come during the wait count as one, since wrappers such as `npx` pass on what the terminal also sends.
fn watch() -> io::Result<()> {
    let runtime = new_runtime()?;
    loop {
        runtime.block_on(signal())?;
        runtime.block_on(async { tokio::time::sleep(PATIENCE).await });
        if !WAS_HEARD.swap(false, Ordering::SeqCst) {
            force_exit();
        }
    }
}

#[expect(clippy::exit, reason = "the main thread is busy, and cannot be made to return")]
fn force_exit() -> ! {
    // The lock is held to the end, so that the work stalls when it next starts or stops something.
    let mut cleanups = cleanups();
    std::mem::take(&mut *cleanups).into_values().rev().for_each(|cleanup| cleanup());
    std::process::exit(NO_VERDICT)
}

fn new_runtime() -> io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::path::Path;
    use std::process::{Command, Stdio};

    use rustix::process::{Pid, Signal, kill_process};

    use super::*;
    use crate::process::{Launch, Process};

    /// Names a folder, and makes this test the busy process rather than the one that stops it.
    const ROLE: &str = "MCP_MIGRATE_TEST_BUSY_IN";

    async fn start_a_server_and_never_yield(folder: &Path) {
        let marker = folder.join("cleaned");
        let _guard = on_forced_exit(move || std::fs::write(marker, "").unwrap());
        let script = "echo $$ > id; mv id started; exec sleep 120";
        let _server =
            Process::spawn(&Launch { cwd: Some(folder.into()), ..Launch::new(["sh", "-c", script]) }).unwrap();
        std::thread::sleep(Duration::from_secs(120));
    }

    #[test]
    fn sigterm_ends_work_that_never_yields_and_cleans_up() {
        if let Some(folder) = std::env::var_os(ROLE) {
            return block_on(start_a_server_and_never_yield(folder.as_ref())).unwrap();
        }
        let folder = tempfile::tempdir().unwrap();
        let mut busy = Command::new(std::env::current_exe().unwrap());
        busy.arg("sigterm_ends_work_that_never_yields").env(ROLE, folder.path()).stdout(Stdio::null());
        let mut busy = busy.spawn().unwrap();
        while !folder.path().join("started").exists() {
            assert_eq!(busy.try_wait().unwrap(), None);
            std::thread::sleep(Duration::from_millis(20));
        }
        kill_process(Pid::from_child(&busy), Signal::TERM).unwrap();
        assert_eq!(busy.wait().unwrap().code(), Some(NO_VERDICT));
        assert!(folder.path().join("cleaned").exists());
        let server = std::fs::read_to_string(folder.path().join("started")).unwrap();
        // A zombie has died, and only waits for a parent to notice.
        let is_running = || {
            std::fs::read_to_string(format!("/proc/{}/stat", server.trim())).is_ok_and(|stat| !stat.contains(") Z "))
        };
        let has_stopped = (0..1000).any(|_| {
            std::thread::sleep(Duration::from_millis(20));
            !is_running()
        });
        assert!(has_stopped);
    }
}
