//! What a client sent and what a server gave back, whichever of the two this program was.
//!
//! The user's own headers are added by the transport and never appear here. Everything else is raw:
//! redact it before it is shown or saved.

mod reply;
mod sent;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(crate) use reply::{End, Loss, Reply};
pub(crate) use sent::{Body, Sent, Verb};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Transport {
    Stdio,
    Http,
}

impl Transport {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Stdio => "stdio",
            Self::Http => "http",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Transcript {
    pub(crate) transport: Transport,
    /// In the order in which they were sent.
    pub(crate) exchanges: Vec<Exchange>,
}

impl Transcript {
    pub(crate) fn new(transport: Transport) -> Self {
        Self { transport, exchanges: Vec::new() }
    }

    pub(crate) fn labelled(&self, label: &str) -> impl Iterator<Item = &Exchange> {
        self.exchanges.iter().filter(move |exchange| exchange.label == label)
    }
}

/// One message from the client, with everything that arrived while it waited.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Exchange {
    /// Why it was sent; empty if the recorder does not know.
    pub(crate) label: String,
    /// Exchanges with the same number shared a process or an HTTP connection pool.
    pub(crate) connection: usize,
    pub(crate) sent: Sent,
    pub(crate) reply: Reply,
}

impl Exchange {
    pub(crate) fn method(&self) -> &str {
        self.sent.method()
    }

    pub(crate) fn result(&self) -> Option<&Value> {
        self.reply.response()?.get("result").filter(|_| self.error().is_none())
    }

    pub(crate) fn error(&self) -> Option<&Value> {
        self.reply.response()?.get("error").filter(|error| !error.is_null())
    }

    pub(crate) fn error_code(&self) -> Option<i64> {
        self.error()?["code"].as_i64()
    }

    /// The result, if it is one that asks the client for input and a retry.
    pub(crate) fn input_required(&self) -> Option<&Value> {
        self.result().filter(|result| result["resultType"] == "input_required")
    }

    /// Whether it gave a result that is not a tool's report of failure.
    pub(crate) fn succeeded(&self) -> bool {
        self.result().is_some_and(|result| result["isError"] != true)
    }

    /// The cursor of the next page. An empty string is a cursor too.
    pub(crate) fn next_cursor(&self) -> Option<&str> {
        self.result()?["nextCursor"].as_str()
    }

    /// The answer in a few words that quote nothing the server wrote, such as `HTTP 400 with error -32020`.
    pub(crate) fn summary(&self) -> String {
        let content = match (self.error_code(), self.result()) {
            (Some(code), _) => format!("error {code}"),
            (None, Some(_)) if !self.succeeded() => "a result with `isError`".to_owned(),
            (None, Some(_)) => "a result".to_owned(),
            (None, None) if self.error().is_some() => "an error without an integer code".to_owned(),
            (None, None) => match self.reply.end.loss() {
                Some(loss) if self.reply.status.is_none() => format!("no answer ({loss})"),
                _ => "no JSON-RPC response".to_owned(),
            },
        };
        match self.reply.status {
            Some(status) if status != 200 || self.result().is_none() => format!("HTTP {status} with {content}"),
            _ => content,
        }
    }
}

/// HTTP headers in their order. Names compare without regard to case.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Headers(pub(crate) Vec<(String, String)>);

impl Headers {
    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        self.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub(crate) fn set(&mut self, name: &str, value: &str) {
        self.remove(name);
        self.0.push((name.to_owned(), value.to_owned()));
    }

    pub(crate) fn remove(&mut self, name: &str) {
        self.0.retain(|(key, _)| !key.eq_ignore_ascii_case(name));
    }

    /// `Content-Type` in lower case, without parameters.
    pub(crate) fn media_type(&self) -> Option<String> {
        Some(self.get("Content-Type")?.split(';').next()?.trim().to_ascii_lowercase())
    }
}
