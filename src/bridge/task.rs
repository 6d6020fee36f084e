//! Work that runs beside its owner, and that its owner can end.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use futures_util::FutureExt;
use serde_json::Value;
use tokio::sync::watch;
use tokio::task::{AbortHandle, JoinHandle, spawn_local};

/// A task that is aborted when this is dropped.
pub(super) struct Task(JoinHandle<()>);

impl Task {
    pub(super) fn spawn(work: impl Future<Output = ()> + 'static) -> Self {
        Self(spawn_local(work))
    }

    pub(super) async fn join(mut self) {
        let _ = (&mut self.0).await;
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.0.abort();
    }
}

/// Starts `work` at once, and runs it to its end even if the caller is cancelled while it waits.
pub(super) fn uninterrupted<T: 'static>(work: impl Future<Output = T> + 'static) -> impl Future<Output = T> {
    // Nothing aborts the task, so an error means that it has panicked.
    spawn_local(work).map(|ended| ended.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic())))
}

/// The open requests of a client that cancels by naming a request's id.
#[derive(Default)]
pub(super) struct Running(Rc<RefCell<HashMap<String, AbortHandle>>>);

impl Running {
    pub(super) fn spawn(&self, id: &Value, work: impl Future<Output = ()> + 'static) {
        let (key, requests) = (id.to_string(), Rc::clone(&self.0));
        let task = spawn_local(async move {
            work.await;
            let mut requests = requests.borrow_mut();
            // A careless client may have used the id again meanwhile.
            if requests.get(&key).is_some_and(|task| task.id() == tokio::task::id()) {
                requests.remove(&key);
            }
        });
        self.0.borrow_mut().insert(id.to_string(), task.abort_handle());
    }

    pub(super) fn cancel(&self, id: &Value) {
        if let Some(task) = self.0.borrow_mut().remove(&id.to_string()) {
            task.abort();
        }
    }

    pub(super) fn cancel_all(&self) {
        for task in self.0.take().into_values() {
            task.abort();
        }
    }
}

/// Counts work that a shutdown waits for.
#[derive(Default)]
pub(super) struct Tally(watch::Sender<()>);

/// One piece of that work, until it is dropped.
pub(super) type Counted = watch::Receiver<()>;

impl Tally {
    pub(super) fn add(&self) -> Counted {
        self.0.subscribe()
    }

    pub(super) fn count(&self) -> usize {
        self.0.receiver_count()
    }

    pub(super) async fn emptied(&self) {
        self.0.closed().await;
    }
}

/// Something that happens once, and that many can wait for.
#[derive(Default)]
pub(super) struct Latch(watch::Sender<bool>);

impl Latch {
    pub(super) fn set(&self) {
        self.0.send_replace(true);
    }

    pub(super) fn is_set(&self) -> bool {
        *self.0.borrow()
    }

    pub(super) async fn wait(&self) {
        let _ = self.0.subscribe().wait_for(|is_set| *is_set).await;
    }
}
