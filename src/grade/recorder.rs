//! Answers each message and keeps the transcript, within fixed bounds.

use std::collections::BTreeSet;

use serde_json::Value;

use super::Scenario;
use super::offer::Canary;
use super::rules::turn::Turn;
use super::server::{Answer, Delivery, Server};
use crate::protocol::json::{self, Unreadable};
use crate::transcript::{Body, Exchange, Headers, Sent, Transcript, Transport, Verb};

pub(super) const MAX_MESSAGE_BYTES: usize = 1 << 20;
const MAX_EXCHANGES: usize = 2_000;
const MAX_BYTES: usize = 32 << 20;
/// A parsed value takes about 100 bytes however short its text.
const MAX_VALUES: usize = 1_000_000;

pub(crate) struct Recorder {
    pub(super) server: Server,
    pub(super) transcript: Transcript,
    /// Headers and query parameters that may be secrets. They are kept only to be redacted.
    pub(super) credentials: BTreeSet<(String, String)>,
    /// Why some of the client's traffic could not be judged.
    pub(super) loss: Option<String>,
    /// Requests that were turned away unjudged, because they need not be the client's.
    pub(super) strays: BTreeSet<&'static str>,
    /// The exchanges whose response is still to come.
    open: BTreeSet<usize>,
    bytes: usize,
    values: usize,
}

impl Recorder {
    pub(crate) fn new(transport: Transport, scenarios: &[Scenario]) -> Self {
        Self {
            server: Server { scenarios: scenarios.to_vec(), origin: None },
            transcript: Transcript::new(transport),
            credentials: BTreeSet::new(),
            loss: None,
            strays: BTreeSet::new(),
            open: BTreeSet::new(),
            bytes: 0,
            values: 0,
        }
    }

    /// Answers and records a message. Unless the answer is delivered at once, [`Self::close`] its index later.
    pub(super) fn receive(&mut self, verb: Verb, headers: Headers, bytes: &[u8]) -> Option<(usize, Answer)> {
        let body = match json::parse(bytes) {
            Ok(value) => Body::Json(value),
            Err(Unreadable::NotJson) if bytes.is_empty() => Body::Empty,
            Err(Unreadable::NotJson) => Body::Raw(String::from_utf8_lossy(bytes).into_owned()),
            Err(Unreadable::TooComplex) => {
                self.lose("a message was nested too deeply or held too many values");
                return None;
            }
        };
        let index = self.admit(Exchange { sent: Sent { verb, headers, body }, ..Exchange::default() })?;
        let (exchange, before) = self.transcript.exchanges.split_last()?;
        let answer = self.server.answer(&Turn { transport: self.transcript.transport, before, exchange, after: &[] });
        self.record(index, &answer);
        Some((index, answer))
    }

    pub(super) fn receive_fetch(&mut self, canary: Canary) {
        self.admit(Exchange {
            label: canary.path().to_owned(),
            sent: Sent::bodiless(Verb::Get),
            ..Exchange::default()
        });
    }

    pub(super) fn keep_credential(&mut self, name: &str, value: &str) {
        if !self.is_full() && self.credentials.insert((name.to_owned(), value.to_owned())) {
            // Each costs far more than its length when text is searched for it.
            self.bytes += (name.len() + value.len()).max(MAX_BYTES / MAX_EXCHANGES / 2);
        }
    }

    pub(super) fn close(&mut self, index: usize) {
        self.open.remove(&index);
    }

    pub(super) fn lose(&mut self, reason: impl Into<String>) {
        self.loss.get_or_insert_with(|| reason.into());
    }

    pub(super) fn is_full(&self) -> bool {
        self.transcript.exchanges.len() >= MAX_EXCHANGES || self.bytes > MAX_BYTES || self.values > MAX_VALUES
    }

    fn admit(&mut self, exchange: Exchange) -> Option<usize> {
        if self.is_full() {
            self.lose(format!(
                "the client sent more than fits the transcript ({MAX_EXCHANGES} messages, {} MB)",
                MAX_BYTES >> 20
            ));
            return None;
        }
        self.bytes += exchange.sent.headers.iter().map(|(name, value)| name.len() + value.len()).sum::<usize>();
        self.account(&exchange.sent.text());
        for &index in &self.open {
            self.transcript.exchanges[index].reply.overlapped += 1;
        }
        self.transcript.exchanges.push(exchange);
        Some(self.transcript.exchanges.len() - 1)
    }

    fn record(&mut self, index: usize, answer: &Answer) {
        let messages: Vec<Value> = answer.notifications.iter().chain(&answer.response).cloned().collect();
        messages.iter().for_each(|message| self.account(&message.to_string()));
        let is_http = self.transcript.transport == Transport::Http;
        let exchange = &mut self.transcript.exchanges[index];
        exchange.label = answer.scenario.map(Scenario::name).unwrap_or_default().to_owned();
        exchange.reply.status = is_http.then_some(answer.status);
        exchange.reply.response_index = answer.response.as_ref().map(|_| answer.notifications.len());
        exchange.reply.messages = messages;
        if matches!(answer.delivery, Delivery::After(_) | Delivery::AtShutdown) {
            self.open.insert(index);
        }
    }

    fn account(&mut self, text: &str) {
        self.bytes += text.len();
        self.values += json::count_values(text.as_bytes());
    }
}
