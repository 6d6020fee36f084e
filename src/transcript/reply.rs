//! What came back for one message, and why the wait ended.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Headers;
use crate::protocol::header;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Reply {
    pub(crate) status: Option<u16>,
    pub(crate) headers: Headers,
    /// Every JSON-RPC message, in the order of arrival.
    pub(crate) messages: Vec<Value>,
    /// Which of `messages` answers the request.
    pub(crate) response_index: Option<usize>,
    /// The start of the first few lines, events or bodies that were not JSON-RPC.
    pub(crate) garbage: Vec<String>,
    /// The whole body, if it was JSON but not JSON-RPC, such as OAuth metadata.
    pub(crate) document: Option<Value>,
    /// The name of the first event of an SSE stream.
    pub(crate) first_event: Option<String>,
    pub(crate) bytes: usize,
    /// Roughly how many JSON values came, which is what takes memory.
    pub(crate) values: usize,
    pub(crate) elapsed: Duration,
    /// How many later messages the client sent before this reply ended. Counted only by a server.
    #[serde(default)]
    pub(crate) overlapped: usize,
    pub(crate) end: End,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum End {
    /// What was waited for arrived, or the HTTP body ended.
    #[default]
    Complete,
    /// What was waited for arrived, and the stream was still open.
    StillOpen,
    Lost(Loss),
}

impl End {
    pub(crate) fn loss(&self) -> Option<&Loss> {
        match self {
            Self::Lost(loss) => Some(loss),
            _ => None,
        }
    }
}

/// Why there is no answer that could be judged.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub(crate) enum Loss {
    #[error("the server could not be started: {0}")]
    NotStarted(String),
    #[error("could not connect: {0}")]
    NotConnected(String),
    #[error("the TLS handshake failed: {0}")]
    Tls(String),
    #[error("nothing came within {}", humantime::format_duration(*.0))]
    Timeout(Duration),
    #[error("the server {0}")]
    Exited(String),
    #[error("the connection broke: {0}")]
    Broken(String),
    #[error("over a limit: {0}")]
    OverLimit(String),
    #[error("the server refused with HTTP {0}")]
    Unauthorized(u16),
    #[error("the server is rate limiting (HTTP 429)")]
    RateLimited,
    #[error("the server is unavailable (HTTP {0})")]
    Unavailable(u16),
    #[error("an ordinary request gave {0}")]
    Refused(String),
    #[error("the server redirects to {0}")]
    Redirected(String),
}

impl Loss {
    /// What the user can do about it.
    pub(crate) fn remedy(&self) -> &'static str {
        match self {
            Self::NotStarted(_) => "Check the command and --cwd. It runs without a shell.",
            Self::NotConnected(_) => "Check the URL, and that the server is running.",
            Self::Tls(cause) if cause.contains("not valid for name") => "Use a host name that the certificate lists.",
            Self::Tls(cause) if cause.contains("expired") => "Renew the server's certificate.",
            Self::Tls(_) => {
                "Check that the server speaks TLS on this port. --ca-cert must hold its certificate, or the authority that signed it."
            }
            Self::Timeout(_) => "Check that the server speaks MCP on this transport, or raise --timeout.",
            Self::Exited(_) => "Run the command by hand to see why. Pass the settings it needs with --env.",
            Self::Broken(_) | Self::Unavailable(_) => "Look at the server's log, then run again.",
            Self::OverLimit(_) => "Look for a loop or a flood in the server; --verbose shows the traffic.",
            Self::Unauthorized(_) => "Pass valid credentials with --token, MCP_MIGRATE_TOKEN or --header.",
            Self::Refused(_) => "Check that it is the same server, and that it speaks 2026-07-28.",
            Self::RateLimited => "Wait, or raise the limit: a full run takes about 70 requests.",
            Self::Redirected(_) => {
                "Only a 307 or 308 within the same origin is followed. Pass the new address with --url if you trust it."
            }
        }
    }

    /// Whether the server took the message and then hung or died, as old ones do on an unknown method.
    pub(crate) fn is_server_failure(&self) -> bool {
        matches!(self, Self::Timeout(_) | Self::Exited(_) | Self::Broken(_))
    }
}

impl Reply {
    pub(crate) fn lost(loss: Loss) -> Self {
        Self { end: End::Lost(loss), ..Self::default() }
    }

    pub(crate) fn response(&self) -> Option<&Value> {
        self.messages.get(self.response_index?)
    }

    pub(crate) fn is_stream(&self) -> bool {
        self.headers.media_type().as_deref() == Some(header::EVENT_STREAM)
    }

    /// The garbage, less any array of responses: that is the answer to a batch.
    pub(crate) fn stray_lines(&self) -> impl Iterator<Item = &String> {
        self.garbage.iter().filter(|line| !(line.starts_with("[{") && line.contains("\"jsonrpc\"")))
    }

    /// Whether it opens as the HTTP+SSE transport of 2024-11-05 does.
    pub(crate) fn is_old_sse_transport(&self) -> bool {
        self.first_event.as_deref() == Some("endpoint")
    }

    /// Why this reply says nothing about the protocol, counting refusals by gateways and guards.
    pub(crate) fn loss(&self) -> Option<Loss> {
        match self.status {
            Some(status @ (401 | 402 | 403 | 407)) => Some(Loss::Unauthorized(status)),
            Some(429) => Some(Loss::RateLimited),
            Some(status @ (408 | 502..=504 | 520..=530)) => Some(Loss::Unavailable(status)),
            _ => self.end.loss().cloned(),
        }
    }
}
