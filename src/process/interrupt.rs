//! Running asynchronous work so that Ctrl-C drops it, which stops its processes and removes its files.

use std::io;

/// Runs `work` on this thread, or fails with `Interrupted` on SIGINT, SIGTERM, SIGHUP or SIGQUIT.
///
/// Call it once, around all of a command's work: the signals stay caught after it returns.
pub(crate) fn block_on<T>(work: impl Future<Output = T>) -> io::Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(async {
        tokio::select! {
            // Polled first, so that the handlers are in place before anything is spawned.
            biased;
            caught = signal() => Err(caught.err().unwrap_or_else(|| io::Error::new(io::ErrorKind::Interrupted, "interrupted"))),
            value = work => Ok(value),
        }
    });
    // A name lookup or a read of stdin may still be blocked, and must not hold up the exit.
    runtime.shutdown_background();
    outcome
}

#[cfg(unix)]
async fn signal() -> io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};

    let kinds = [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup(), SignalKind::quit()];
    let mut signals = kinds.into_iter().map(signal).collect::<io::Result<Vec<_>>>()?;
    futures_util::future::select_all(signals.iter_mut().map(|signal| Box::pin(signal.recv()))).await;
    Ok(())
}

#[cfg(not(unix))]
async fn signal() -> io::Result<()> {
    tokio::signal::ctrl_c().await
}
