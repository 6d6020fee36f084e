//! One exchange among those around it, and the mark that a rule gives it.

use serde_json::Value;

use crate::finding::{Level, Rule, Severity};
use crate::grade::Scenario;
use crate::grade::offer::{Canary, tools};
use crate::protocol::{REVISION, header, meta, method};
use crate::transcript::{Exchange, Sent, Transport, Verb};

/// Longer text is described, not cut: half a secret would escape redaction.
const LONGEST_QUOTE: usize = 100;

#[derive(Clone, Copy)]
pub(crate) struct Turn<'a> {
    pub(crate) transport: Transport,
    pub(crate) before: &'a [Exchange],
    pub(crate) exchange: &'a Exchange,
    /// Empty while the server is still choosing its answer, as is the exchange's reply.
    pub(crate) after: &'a [Exchange],
}

impl<'a> Turn<'a> {
    pub(crate) fn all(transport: Transport, exchanges: &'a [Exchange]) -> impl Iterator<Item = Self> {
        exchanges.iter().enumerate().map(move |(index, exchange)| Self {
            transport,
            before: &exchanges[..index],
            exchange,
            after: &exchanges[index + 1..],
        })
    }

    /// The request, if it is one that the rules of 2026-07-28 apply to.
    pub(crate) fn request(&self) -> Option<&'a Sent> {
        let sent = &self.exchange.sent;
        let fell_back = met_a_legacy_server(self.exchange) && !is_modern(sent);
        (sent.is_request() && sent.method() != method::INITIALIZE && !fell_back).then_some(sent)
    }

    /// The arguments, if this is a call to `tool`.
    pub(crate) fn call_to(&self, tool: &str) -> Option<&'a Value> {
        self.request().filter(|sent| tools::is_call_to(sent, tool)).map(|sent| &sent.params()["arguments"])
    }

    /// The earlier requests that had not been answered when this one arrived.
    pub(crate) fn in_flight(&self) -> impl Iterator<Item = &'a Sent> {
        let earlier = self.before.iter().rev().enumerate();
        earlier.filter(|(between, exchange)| exchange.reply.overlapped > *between).map(|(_, exchange)| &exchange.sent)
    }

    pub(crate) fn is_fetched_later(&self, canary: Canary) -> bool {
        self.after.iter().any(|exchange| exchange.label == canary.path())
    }
}

pub(crate) fn met_a_legacy_server(exchange: &Exchange) -> bool {
    Scenario::LEGACY.iter().any(|scenario| scenario.changed(exchange))
}

/// Whether anything in the message shows that its author knew of 2026-07-28.
pub(crate) fn is_modern(sent: &Sent) -> bool {
    [meta::PROTOCOL_VERSION, meta::CLIENT_CAPABILITIES].iter().any(|key| sent.meta().get(key).is_some())
        || sent.headers.get(header::METHOD).is_some()
        || sent.headers.get(header::PROTOCOL_VERSION) == Some(REVISION)
}

/// Whether this is how an older client opens: with `initialize`, or with the GET of HTTP+SSE.
pub(crate) fn is_legacy_opening(exchange: &Exchange) -> bool {
    exchange.method() == method::INITIALIZE
        || (exchange.sent.verb == Verb::Get && Canary::at(&exchange.label).is_none())
}

pub(crate) fn version(sent: &Sent) -> Option<&str> {
    sent.meta()[meta::PROTOCOL_VERSION].as_str()
}

/// A client's own text, for use in a message.
pub(crate) fn quote(text: &str) -> String {
    match text.chars().count() {
        0 => "an empty string".to_owned(),
        length if length > LONGEST_QUOTE => format!("a text of {length} characters"),
        _ => format!("`{}`", text.replace('\n', "\\n")),
    }
}

/// A rule gives no mark to an exchange that does not exercise it.
pub(crate) type Mark = Result<(), Fault>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Fault {
    pub(crate) message: String,
    /// Replaces the rule's own severity and level.
    pub(crate) weight: Option<(Severity, Level)>,
    /// A correct client could look the same.
    pub(crate) inferred: bool,
}

impl Fault {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), weight: None, inferred: false }
    }

    pub(crate) fn weighing(self, severity: Severity, level: Level) -> Self {
        Self { weight: Some((severity, level)), ..self }
    }

    pub(crate) fn severity(&self, rule: &Rule) -> Severity {
        self.weight.map_or(rule.severity, |(severity, _)| severity)
    }

    pub(crate) fn inferred(self) -> Self {
        Self { inferred: true, ..self }
    }

    /// Over HTTP, two requests may come from two clients that number their requests apart.
    pub(crate) fn certain_on_stdio(self, turn: &Turn) -> Self {
        Self { inferred: turn.transport == Transport::Http, ..self }
    }
}

pub(crate) fn wrong(message: impl Into<String>) -> Option<Mark> {
    Some(Err(Fault::new(message)))
}

pub(crate) const RIGHT: Option<Mark> = Some(Ok(()));
