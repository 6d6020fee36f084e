//! Talking to a server. [`Connection`] sends exactly what it is given and records exactly what
//! returns; [`Client`] is a well-behaved client on top of it.

mod answerer;
mod client;
mod connection;
mod events;
mod hosted;
mod http;
mod inbox;
mod pager;
mod secrets;
mod stdio;
mod stream;
mod tls;

use std::time::Duration;

use url::Url;

pub(crate) use client::{Client, ClientError, Dialect, Session};
pub(crate) use connection::{Connection, Until};
pub(crate) use hosted::Hosted;
pub(crate) use pager::{MAX_PAGES, Pager};
pub(crate) use secrets::add_url_secrets;

use crate::process::Launch;
use crate::protocol::address::is_loopback;
use crate::transcript::{Headers, Transport};

/// A server to talk to. It holds secrets, so it has no `Debug`.
#[derive(Clone)]
pub(crate) enum Target {
    Stdio(Launch),
    Http(Endpoint),
}

impl Target {
    pub(crate) fn transport(&self) -> Transport {
        match self {
            Self::Stdio(_) => Transport::Stdio,
            Self::Http(_) => Transport::Http,
        }
    }

    /// The command that starts the server, if it is ours to start.
    pub(crate) fn launch(&self) -> Option<&Launch> {
        match self {
            Self::Stdio(launch) => Some(launch),
            Self::Http(endpoint) => endpoint.launch.as_ref(),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Endpoint {
    pub(crate) url: Url,
    /// The user's headers, credentials included. They go on every request and into no transcript.
    pub(crate) headers: Headers,
    /// PEM certificates to trust instead of the system's.
    pub(crate) authorities: Option<Vec<u8>>,
    /// The command that serves `url`; see [`Hosted`].
    pub(crate) launch: Option<Launch>,
    /// Whether `url` is the stream of the old HTTP+SSE transport.
    pub(crate) is_sse: bool,
}

impl Endpoint {
    pub(crate) fn new(url: Url) -> Self {
        Self { url, headers: Headers::default(), authorities: None, launch: None, is_sse: false }
    }

    pub(crate) fn is_loopback(&self) -> bool {
        is_loopback(&self.url)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Timeouts {
    /// For a connection's first answer, which may have to wait for `npx` or `uvx` to install the server.
    pub(crate) first: Duration,
    pub(crate) each: Duration,
}

impl Timeouts {
    /// The same for every wait, as `--timeout` asks.
    pub(crate) fn uniform(timeout: Duration) -> Self {
        Self { first: timeout, each: timeout }
    }
}

impl Default for Timeouts {
    fn default() -> Self {
        Self { first: Duration::from_secs(60), each: Duration::from_secs(10) }
    }
}
