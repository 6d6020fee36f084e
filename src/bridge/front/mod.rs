//! Where clients reach the bridge.

mod http;
mod post;
mod stdio;
mod streams;

use serde_json::Value;

use super::translate::{error, response};
use crate::protocol::code;
pub(super) use http::HttpFront;
pub(crate) use http::Listen;
pub(super) use stdio::StdioFront;

/// How many messages may wait for a client that reads slowly.
const BACKLOG: usize = 1024;

fn too_large(limit: usize) -> Value {
    let text = format!("The message is larger than {} MB; see the bridge's --max-message-mb.", limit >> 20);
    response(&Value::Null, Err(error(code::INVALID_REQUEST, &text)))
}
