//! The events of a server's HTTP reply, one at a time.

use std::collections::VecDeque;

use reqwest::Response;
use reqwest::header::CONTENT_TYPE;
use serde_json::Value;

use super::{MAX_MESSAGE_BYTES, parse, root_cause};
use crate::protocol::header;
use crate::protocol::sse::{Decoder, Event};

pub(super) struct Events {
    response: Response,
    decoder: Decoder,
    ready: VecDeque<Event>,
    /// How much has come of an event that has not ended yet.
    pending_bytes: usize,
}

impl Events {
    pub(super) fn are_in(response: &Response) -> bool {
        let kind = response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok()).unwrap_or_default();
        response.status().is_success() && kind.to_ascii_lowercase().starts_with(header::EVENT_STREAM)
    }

    pub(super) fn new(response: Response) -> Self {
        Self { response, decoder: Decoder::default(), ready: VecDeque::new(), pending_bytes: 0 }
    }

    /// The end of the stream is an error too, as every caller is waiting for something.
    pub(super) async fn next(&mut self) -> Result<Event, String> {
        loop {
            if let Some(event) = self.ready.pop_front() {
                self.pending_bytes = 0;
                return Ok(event);
            }
            let chunk = self.response.chunk().await.map_err(|error| root_cause(&error))?.ok_or("its stream ended")?;
            self.pending_bytes += chunk.len();
            if self.pending_bytes > MAX_MESSAGE_BYTES {
                return Err(format!("it sent a message of more than {} MB", MAX_MESSAGE_BYTES >> 20));
            }
            self.ready.extend(self.decoder.feed(&chunk));
        }
    }

    /// Skips what is not a message, such as a proxy's keep-alive.
    pub(super) async fn next_message(&mut self) -> Result<Value, String> {
        loop {
            let event = self.next().await?;
            if (event.name.is_empty() || event.name == "message")
                && let Ok(message) = parse(&event.data)
                && message.is_object()
            {
                return Ok(message);
            }
        }
    }
}
