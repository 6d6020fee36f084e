//! Carries messages to and from a server, on any transport. It does not know what they mean.

mod client;
mod events;
mod http;
mod stdio;

use std::rc::Rc;

use serde_json::Value;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

pub(super) use client::{http_client, read_body, root_cause};
pub(super) use http::Http;
pub(super) use stdio::{Stdio, read_line};

use crate::protocol::json::{self, Unreadable};

/// The largest message that a server may send.
const MAX_MESSAGE_BYTES: usize = 64 << 20;

pub(super) type Inbox = mpsc::Sender<Inbound>;

pub(super) enum Inbound {
    /// `stream` is the request in whose HTTP reply it came.
    Message { message: Value, stream: Option<u64> },
    /// The HTTP reply to this request has ended without a response.
    Unanswered { request: u64, error: Value },
    /// The server no longer knows the session, and so did not run this request.
    SessionEnded { request: Option<u64> },
    /// Completes "the server …".
    Closed(String),
}

pub(super) struct Outbound {
    pub(super) message: Value,
    /// The number of the request, if a response is awaited.
    pub(super) request: Option<u64>,
    /// Only HTTP has a place for these.
    pub(super) headers: Vec<(String, String)>,
}

impl From<Value> for Outbound {
    fn from(message: Value) -> Self {
        Self { message, request: None, headers: Vec::new() }
    }
}

pub(super) enum Link {
    Stdio(Stdio),
    Http(Rc<Http>),
}

impl Link {
    /// Over HTTP, returns the task that reads the reply. Aborting it closes the reply's stream.
    pub(super) fn send(&self, outbound: Outbound) -> Option<JoinHandle<()>> {
        match self {
            Self::Stdio(stdio) => {
                stdio.send(&outbound.message);
                None
            }
            Self::Http(http) => Some(tokio::task::spawn_local(Rc::clone(http).post(outbound))),
        }
    }

    /// Stops the process, or ends the session.
    pub(super) async fn close(&self) {
        match self {
            Self::Stdio(stdio) => stdio.close().await,
            Self::Http(http) => http.close().await,
        }
    }
}

/// A server's results may hold more values than the stricter reader takes, so that one only repairs.
fn parse(bytes: &[u8]) -> Result<Value, Unreadable> {
    serde_json::from_slice(bytes).or_else(|_| json::parse(bytes))
}
