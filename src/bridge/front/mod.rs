//! Where clients reach the bridge.

mod http;
mod stdio;
mod streams;

pub(super) use http::HttpFront;
pub(crate) use http::Listen;
pub(super) use stdio::StdioFront;

/// How many messages may wait for a client that reads slowly.
const BACKLOG: usize = 1024;
