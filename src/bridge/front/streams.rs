//! Turns the messages for one HTTP request into its reply.

use std::rc::Rc;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use serde_json::Value;
use tokio::sync::mpsc;
use tokio::time::timeout;

use crate::bridge::access::Caller;
use crate::bridge::now;
use crate::bridge::serve::{Bridge, Session};
use crate::bridge::task::Task;
use crate::listener::reply::{self, Reply};

/// Proxies and clients give up on a connection that is silent for long, and only a write shows that a client is gone.
const KEEP_ALIVE: Duration = Duration::from_secs(15);
const COMMENT: &str = ":\n\n";

pub(super) struct Messages {
    pub(super) receiver: mpsc::Receiver<Value>,
    /// The work that ends when the client hangs up.
    pub(super) _work: Option<Task>,
}

impl Messages {
    /// The response, if it is the first message and comes soon. Only then can its error choose the HTTP status.
    /// Otherwise, a stream of all the messages.
    pub(super) async fn response_or_stream(mut self) -> Result<Value, Reply> {
        match timeout(KEEP_ALIVE, self.receiver.recv()).await {
            Ok(Some(message)) if is_response(&message) => Ok(message),
            Ok(Some(message)) => Err(self.stream_after(reply::event(&message))),
            Ok(None) | Err(_) => Err(self.stream()),
        }
    }

    pub(super) fn stream(self) -> Reply {
        self.stream_after(COMMENT.to_owned())
    }

    fn stream_after(self, opening: String) -> Reply {
        let rest = stream::unfold(Some(self), |messages| async {
            let mut messages = messages?;
            match timeout(KEEP_ALIVE, messages.receiver.recv()).await {
                Ok(Some(message)) if is_response(&message) => Some((Ok(reply::event(&message)), None)),
                Ok(Some(message)) => Some((Ok(reply::event(&message)), Some(messages))),
                Ok(None) => None,
                Err(_) => Some((Ok(COMMENT.to_owned()), Some(messages))),
            }
        });
        reply::event_stream(stream::iter([Ok(opening)]).chain(rest))
    }
}

/// The GET stream of an old client, for what belongs to none of its requests.
pub(super) fn of_session(bridge: Rc<Bridge>, session: Rc<Session>, caller: &Caller) -> Reply {
    let (sink, receiver) = mpsc::channel(1);
    let work = until_expiry(caller.expires, async move {
        let passing_on = async {
            let mut backlog = session.backlog.lock().await;
            let Some(backlog) = backlog.as_mut() else { return };
            while let Some(message) = backlog.recv().await {
                let _ = sink.send(message).await;
            }
        };
        tokio::select! {
            () = passing_on => {}
            () = session.ended.wait() => {}
            () = bridge.stopping.wait() => {}
        }
    });
    Messages { receiver, _work: Some(work) }.stream()
}

/// A stream with no end of its own must not outlast the token that opened it.
pub(super) fn until_expiry(expires: Option<u64>, work: impl Future<Output = ()> + 'static) -> Task {
    let left = expires.map_or(Duration::MAX, |expires| Duration::from_secs(expires.saturating_sub(now())));
    Task::spawn(async move { drop(timeout(left, work).await) })
}

fn is_response(message: &Value) -> bool {
    message.get("method").is_none()
}
