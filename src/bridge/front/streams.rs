//! Turns the messages for one HTTP request into its reply.

use std::time::Duration;

use futures_util::{StreamExt, stream};
use serde_json::Value;
use tokio::sync::mpsc;
use tokio::time::timeout;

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

fn is_response(message: &Value) -> bool {
    message.get("method").is_none()
}
