//! Runs the batches, a few at a time.
//!
//! Each job has a thread of its own, since copying a project would hold up the timers of another job's client.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::batch::{Finished, Run};
use super::units::Unit;
use crate::process::block_on;

/// Fails only when it is interrupted. The results are in no order.
pub(super) fn run_all(batches: &[Vec<&Unit>], run: &Run) -> anyhow::Result<Vec<Finished>> {
    let (next, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let total: usize = batches.iter().map(Vec::len).sum();
    let job = || {
        block_on(async {
            let mut results = Vec::new();
            while let Some(batch) = batches.get(next.fetch_add(1, Ordering::Relaxed)) {
                let finished = run.batch(batch).await;
                for proof in finished.proofs.iter().filter(|_| !run.is_alone) {
                    let number = done.fetch_add(1, Ordering::Relaxed) + 1;
                    (run.request.progress)(&format!(
                        "[{}] {} ({number} of {total})",
                        proof.name,
                        proof.standing.name()
                    ));
                }
                results.push(finished);
            }
            results
        })
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..run.request.jobs.min(batches.len())).map(|_| scope.spawn(job)).collect();
        let mut results = Vec::new();
        for thread in threads {
            results.extend(
                thread.join().map_err(|_| anyhow::anyhow!("an internal error ended the run; please report it"))??,
            );
        }
        Ok(results)
    })
}
