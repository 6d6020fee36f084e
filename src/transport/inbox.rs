//! Collecting what a server sends into a [`Reply`], within fixed bounds.

use serde_json::Value;

use crate::protocol::json::{self, Unreadable};
use crate::protocol::message;
use crate::transcript::{Loss, Reply};

/// For everything that arrives during one wait.
const MAX_BYTES: usize = 8 << 20;
const MAX_MESSAGES: usize = 10_000;
const MAX_VALUES: usize = 400_000;
const MAX_GARBAGE_SAMPLES: usize = 5;
const GARBAGE_SAMPLE_BYTES: usize = 2048;

#[derive(Default)]
pub(super) struct Inbox {
    pub(super) reply: Reply,
}

impl Inbox {
    pub(super) fn resuming(reply: Reply) -> Self {
        Self { reply }
    }

    /// Accounts for `length` more bytes, before they are kept anywhere.
    pub(super) fn admit(&mut self, length: usize) -> Result<(), Loss> {
        self.reply.bytes += length;
        if self.reply.bytes > MAX_BYTES {
            return Err(Loss::OverLimit(format!("more than {} MB came for one request", MAX_BYTES >> 20)));
        }
        Ok(())
    }

    /// The message in one line, event or body. Anything else is noted as garbage.
    pub(super) fn decode(&mut self, bytes: &[u8]) -> Result<Option<Value>, Loss> {
        self.reply.values += json::count_values(bytes);
        if self.reply.values > MAX_VALUES || self.reply.messages.len() >= MAX_MESSAGES {
            return Err(Loss::OverLimit("too many messages or JSON values came for one request".into()));
        }
        match json::parse(bytes) {
            Ok(value) if message::kind(&value).is_some() => return Ok(Some(value)),
            Ok(value) => self.reply.document = Some(value),
            Err(Unreadable::TooComplex) => return Err(Loss::OverLimit("a message is nested too deeply".into())),
            Err(Unreadable::NotJson) => {}
        }
        if self.reply.garbage.len() < MAX_GARBAGE_SAMPLES {
            let sample = bytes.get(..GARBAGE_SAMPLE_BYTES).unwrap_or(bytes);
            self.reply.garbage.push(String::from_utf8_lossy(sample).into_owned());
        }
        Ok(None)
    }

    pub(super) fn push(&mut self, message: Value, is_the_response: bool) {
        if is_the_response && self.reply.response_index.is_none() {
            self.reply.response_index = Some(self.reply.messages.len());
        }
        self.reply.messages.push(message);
    }
}
