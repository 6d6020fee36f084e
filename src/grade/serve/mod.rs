//! The sockets, pipes and process of a grading run.

mod credentials;
mod delivery;
mod http;
mod stdio;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::Notify;

use super::recorder::MAX_MESSAGE_BYTES;
use super::rules::turn::quote;
use super::server::Answer;
use super::{Ending, Recorder};
use crate::process::{Launch, Process, SpawnError};
use crate::transcript::{Headers, Verb};

pub(crate) use http::Listener;
pub(crate) use stdio::serve_stdio;

/// The recorder, shared between the connections and whoever writes the report.
pub(crate) struct Session {
    recorder: Mutex<Recorder>,
    /// Told of each message as it is answered, in words that are free of secrets.
    watcher: Option<fn(&str)>,
    overflowed: Notify,
}

impl Session {
    pub(crate) fn new(recorder: Recorder, watcher: Option<fn(&str)>) -> Arc<Self> {
        Arc::new(Self { recorder: Mutex::new(recorder), watcher, overflowed: Notify::new() })
    }

    pub(crate) fn recorder(&self) -> MutexGuard<'_, Recorder> {
        self.recorder.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `None` for a message past a limit.
    fn receive(&self, verb: Verb, headers: Headers, bytes: &[u8]) -> Option<(usize, Answer)> {
        let mut recorder = self.recorder();
        let received = recorder.receive(verb, headers, bytes);
        if received.is_none() && recorder.is_full() {
            self.overflowed.notify_one();
        }
        if let (Some(watcher), Some((index, _))) = (self.watcher, &received) {
            let exchange = &recorder.transcript.exchanges[*index];
            let name = exchange.sent.params()["name"].as_str().or(exchange.sent.params()["uri"].as_str());
            let what = [exchange.method(), name.unwrap_or_default()].into_iter().filter(|word| !word.is_empty());
            let what =
                what.map(quote).reduce(|a, b| format!("{a} {b}")).unwrap_or(exchange.sent.verb.name().to_owned());
            watcher(&recorder.redactor(None).scrub(&format!("{what}: {}", exchange.summary())));
        }
        received
    }

    fn lose_oversized(&self) {
        self.recorder().lose(format!("a message was larger than {} MB", MAX_MESSAGE_BYTES >> 20));
    }
}

/// Serves until the client, which is given the URL as its last argument, exits or runs out of time.
/// Also returns the end of what it printed, unredacted.
pub(crate) async fn run_client(
    listener: Listener,
    launch: &Launch,
    limit: Duration,
) -> Result<(Ending, String), SpawnError> {
    let mut launch = launch.clone();
    launch.args.push(listener.url());
    let mut client = Process::spawn(&launch)?;
    let ending = tokio::select! {
        status = client.wait() => Ending::Exited(status),
        () = tokio::time::sleep(limit) => Ending::TimedOut(limit),
        () = listener.serve() => Ending::Served,
    };
    Ok((ending, client.stop().await))
}
