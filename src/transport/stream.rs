//! Reading the body of an HTTP reply, as one JSON document or as a stream of events.

use std::error::Error;

use serde_json::Value;

use super::inbox::Inbox;
use crate::protocol::message::{self, Kind};
use crate::protocol::sse::Decoder;
use crate::transcript::Loss;

pub(super) struct BodyReader {
    response: reqwest::Response,
    decoder: Decoder,
}

impl BodyReader {
    pub(super) fn new(response: reqwest::Response) -> Self {
        Self { response, decoder: Decoder::default() }
    }

    /// Reads the whole body as one message.
    pub(super) async fn read_document(&mut self, inbox: &mut Inbox) -> Result<(), Loss> {
        let mut body = Vec::new();
        while let Some(chunk) = self.response.chunk().await.map_err(|error| classify(&error))? {
            inbox.admit(chunk.len())?;
            body.extend_from_slice(&chunk);
        }
        if !body.trim_ascii().is_empty() {
            file(&body, inbox)?;
        }
        Ok(())
    }

    /// Reads one chunk of events and returns the requests among them, or `None` at the end. Safe to cancel.
    pub(super) async fn read_events(&mut self, inbox: &mut Inbox) -> Result<Option<Vec<Value>>, Loss> {
        let Some(chunk) = self.response.chunk().await.map_err(|error| classify(&error))? else { return Ok(None) };
        inbox.admit(chunk.len())?;
        let known = inbox.reply.messages.len();
        for event in self.decoder.feed(&chunk) {
            // Clients ignore events of any other name, so proxies may use them as keep-alives.
            if event.name.is_empty() || event.name == "message" {
                file(&event.data, inbox)?;
            }
            inbox.reply.first_event.get_or_insert(event.name);
        }
        let new = inbox.reply.messages.iter().skip(known);
        Ok(Some(new.filter(|message| message::kind(message) == Some(Kind::Request)).cloned().collect()))
    }
}

/// Each request has its own HTTP reply, so any response in it is the answer, whatever its id.
fn file(bytes: &[u8], inbox: &mut Inbox) -> Result<(), Loss> {
    if let Some(message) = inbox.decode(bytes)? {
        let is_response = message::kind(&message) == Some(Kind::Response);
        inbox.push(message, is_response);
    }
    Ok(())
}

/// Names the root cause only: reqwest's own message quotes the URL, which may hold a key.
pub(super) fn classify(error: &reqwest::Error) -> Loss {
    let root = std::iter::successors(error.source(), |&cause| cause.source()).last();
    let cause = root.map_or_else(|| "the request failed".to_owned(), ToString::to_string);
    let is_tls =
        ["certificate", "corrupt message", "alert", "tls"].iter().any(|word| cause.to_lowercase().contains(word));
    match (error.is_connect() || error.is_builder(), is_tls) {
        (true, true) => Loss::Tls(cause),
        (true, false) => Loss::NotConnected(cause),
        (false, _) => Loss::Broken(cause),
    }
}
