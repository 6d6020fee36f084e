//! A small, well-behaved client of either era, for observing a server rather than probing it.

use std::time::Duration;

use serde_json::{Value, json};

use super::events::EventStream;
use super::{Connection, MAX_PAGES, Pager, Target, Timeouts, Until};
use crate::protocol::json::{elements, members};
use crate::protocol::{Call, LEGACY_REVISION, List, REVISION, code, header, message, method};
use crate::transcript::{Exchange, Loss, Sent, Transport, Verb};

const MAX_ROUNDS: usize = 8;
const EXIT_PATIENCE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// Opens with `server/discover`.
    Modern,
    /// Opens with `initialize`.
    Legacy,
    /// Tries `server/discover`, ignores the answer, and sends `initialize` on the same connection.
    Fallback,
}

#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub(crate) struct ClientError {
    /// Quotes nothing that the server wrote.
    pub(crate) cause: String,
    /// `None` if the server did answer, with a refusal.
    pub(crate) loss: Option<Loss>,
    /// The code and message of the JSON-RPC error, unredacted.
    pub(crate) refusal: Option<(i64, String)>,
    /// The end of the server's own output if it has been stopped, unredacted.
    pub(crate) log: String,
}

impl From<Loss> for ClientError {
    fn from(loss: Loss) -> Self {
        Self { cause: loss.to_string(), loss: Some(loss), refusal: None, log: String::new() }
    }
}

impl From<&Exchange> for ClientError {
    fn from(failed: &Exchange) -> Self {
        let cause = format!("`{}` gave {}", failed.method(), failed.summary());
        let message = failed.error().and_then(|error| error["message"].as_str()).unwrap_or_default();
        let refusal = failed.error_code().map(|code| (code, message.to_owned()));
        Self { cause, loss: failed.reply.loss(), refusal, log: String::new() }
    }
}

/// What a successful `initialize` agreed on.
#[derive(Clone)]
pub(crate) struct Session {
    version: String,
    id: Option<String>,
}

impl Session {
    pub(crate) fn opened_by(initialize: &Exchange) -> Option<Self> {
        let result = initialize
            .result()
            .filter(|result| result.get("protocolVersion").or(result.get("capabilities")).is_some())?;
        let version = result["protocolVersion"].as_str().filter(|version| header::is_token(version));
        Some(Self {
            version: version.unwrap_or(LEGACY_REVISION).to_owned(),
            id: initialize.reply.headers.get(header::SESSION_ID).map(str::to_owned),
        })
    }

    pub(crate) fn request(&self, call: &Call) -> Sent {
        self.stamp(Sent::legacy(call))
    }

    pub(crate) fn initialized(&self) -> Sent {
        self.request(&Call::bare(method::INITIALIZED)).into_notification()
    }

    /// A GET for the session's stream or a DELETE for its end; `None` if the server gave it no id.
    pub(crate) fn bodiless(&self, verb: Verb) -> Option<Sent> {
        self.id.is_some().then(|| self.stamp(Sent::bodiless(verb)))
    }

    fn stamp(&self, sent: Sent) -> Sent {
        let sent = sent.with_header(header::PROTOCOL_VERSION, &self.version);
        self.id.iter().fold(sent, |sent, id| sent.with_header(header::SESSION_ID, id))
    }
}

pub(crate) struct Client {
    connection: Connection,
    transport: Transport,
    capabilities: Value,
    /// `None` for a modern client.
    session: Option<Session>,
    greeting: Value,
    /// From the last listing, for the headers that mirror arguments.
    tools: Vec<Value>,
    /// Set by [`Self::listen`].
    listener: Option<Listener>,
    was_given_session: bool,
}

/// Gathers what a server sends beside its answers.
#[derive(Default)]
struct Listener {
    heard: Vec<Value>,
    /// An old client's stream over HTTP.
    stream: Option<EventStream>,
    /// A new client's subscription.
    subscription: Option<Exchange>,
}

impl Client {
    /// Connects, declaring `capabilities`. Requests for input get fixed answers.
    pub(crate) async fn connect(
        target: &Target,
        dialect: Dialect,
        capabilities: Value,
        timeouts: Timeouts,
    ) -> Result<Self, ClientError> {
        let connection = Connection::open(target, timeouts)?;
        let transport = target.transport();
        let mut client = Self {
            connection,
            transport,
            capabilities,
            session: None,
            greeting: Value::Null,
            tools: Vec::new(),
            listener: None,
            was_given_session: false,
        };
        match client.greet(dialect).await {
            Ok(()) => Ok(client),
            Err(error) => Err(ClientError { log: client.close().await, ..error }),
        }
    }

    async fn greet(&mut self, dialect: Dialect) -> Result<(), ClientError> {
        if dialect == Dialect::Fallback {
            self.connection.never_nudge();
        }
        if dialect != Dialect::Legacy {
            let discover = self.request(&Call::bare(method::DISCOVER)).await;
            if dialect == Dialect::Modern {
                let offers = |result: &&Value| elements(&result["supportedVersions"]).iter().any(|v| v == REVISION);
                self.greeting = discover.result().filter(offers).ok_or(&discover)?.clone();
                return Ok(());
            }
        }
        let initialize = self.connection.send(Sent::initialize(&self.capabilities), Until::Response).await;
        let session = Session::opened_by(&initialize).ok_or(&initialize)?;
        self.connection.send(session.initialized(), Until::Response).await;
        self.greeting = initialize.result().cloned().unwrap_or_default();
        self.session = Some(session);
        Ok(())
    }

    /// The result of `server/discover` or `initialize`: capabilities, instructions and so on.
    pub(crate) fn greeting(&self) -> &Value {
        &self.greeting
    }

    /// Sends `call`, retries it while the server asks for input, and returns the last exchange.
    pub(crate) async fn request(&mut self, call: &Call) -> Exchange {
        let first = self.connection.send(self.dress(call), Until::Response).await;
        self.finish(call, first).await
    }

    /// Like [`Self::request`] for each call, with all in flight at once over HTTP.
    pub(crate) async fn request_together(&mut self, calls: &[Call]) -> Vec<Exchange> {
        let requests = calls.iter().map(|call| self.dress(call)).collect();
        let mut exchanges = Vec::new();
        for (call, first) in calls.iter().zip(self.connection.send_together(requests).await) {
            exchanges.push(self.finish(call, first).await);
        }
        exchanges
    }

    async fn finish(&mut self, call: &Call, mut latest: Exchange) -> Exchange {
        self.note(&latest);
        for _ in 0..MAX_ROUNDS {
            let Some(asked) = latest.input_required() else { break };
            let retry = self.dress(&call.retry(asked, self.connection.answerer().input_responses(asked)));
            latest = self.connection.send(retry, Until::Response).await;
            self.note(&latest);
        }
        latest
    }

    fn note(&mut self, exchange: &Exchange) {
        self.was_given_session |= self.session.is_none() && exchange.reply.headers.get(header::SESSION_ID).is_some();
        let Some(listener) = &mut self.listener else { return };
        listener.heard.extend(exchange.reply.messages.iter().filter(|sent| !message::method(sent).is_empty()).cloned());
        if let Some(asked) = exchange.input_required() {
            listener.heard.extend(members(&asked["inputRequests"]).map(|(_, request)| request.clone()));
        }
    }

    /// Whether a new client got the header of a session, which it has no use for.
    pub(crate) fn was_given_session(&self) -> bool {
        self.was_given_session
    }

    /// Asks, in the way of its era, for logs and for news of changes to the lists and to these resources.
    pub(crate) async fn listen(&mut self, uris: &[&str]) {
        let (declared, mut listener) = (self.greeting["capabilities"].clone(), Listener::default());
        let uris = if declared["resources"]["subscribe"] == true { uris } else { &[] };
        if let Some(session) = self.session.clone() {
            if let Some(get) = session.bodiless(Verb::Get) {
                listener.stream = self.connection.open_stream(get).await;
            }
            if declared["logging"].is_object() {
                self.request(&Call::new("logging/setLevel", json!({"level": "debug"}))).await;
            }
            for uri in uris {
                self.request(&Call::new("resources/subscribe", json!({"uri": uri}))).await;
            }
        } else if !uris.is_empty() || members(&declared).any(|(_, capability)| capability["listChanged"] == true) {
            let wanted = json!({"notifications": {
                "toolsListChanged": true,
                "promptsListChanged": true,
                "resourcesListChanged": true,
                "resourceSubscriptions": uris,
            }});
            let request = self.dress(&Call::new(method::LISTEN, wanted));
            listener.subscription = Some(self.connection.send(request, Until::FirstMessage).await);
        }
        self.listener = Some(listener);
    }

    /// The requests and notifications that came since this was last called. Waits `patience` for late ones.
    pub(crate) async fn overheard(&mut self, patience: Duration) -> Vec<Value> {
        if !patience.is_zero() {
            tokio::time::sleep(patience).await;
            // On a channel that all messages share, they are read only while an answer is awaited.
            if self.session.is_some() && self.listener.as_ref().is_some_and(|listener| listener.stream.is_none()) {
                self.request(&Call::bare(method::PING)).await;
            }
        }
        let Some(listener) = &mut self.listener else { return Vec::new() };
        if let Some(stream) = &mut listener.stream {
            listener.heard.extend(stream.take(Duration::ZERO).await);
        }
        if let Some(subscription) = &mut listener.subscription {
            self.connection.catch_up(subscription, patience / 10).await;
            listener.heard.append(&mut subscription.reply.messages);
        }
        std::mem::take(&mut listener.heard)
    }

    /// From now on, whatever the server asks of the user is declined.
    pub(crate) fn decline_from_now_on(&mut self) {
        self.connection.answerer().decline_from_now_on();
    }

    /// Every page of `list`; empty if the server does not have the method.
    pub(crate) async fn list(&mut self, list: List) -> Result<Vec<Value>, ClientError> {
        let (mut pager, mut items) = (Pager::new(list, MAX_PAGES), Vec::new());
        let mut next = Some(pager.first());
        while let Some(call) = next {
            let page = self.request(&call).await;
            if items.is_empty() && page.error_code() == Some(code::METHOD_NOT_FOUND) {
                break;
            }
            items.extend_from_slice(list.items(page.result().ok_or(&page)?));
            next = pager.after(&page)?;
        }
        if list == List::Tools && self.transport == Transport::Http {
            self.tools.clone_from(&items);
        }
        Ok(items)
    }

    /// Ends the session, stops a stdio server, and returns the end of its stderr, unredacted.
    pub(crate) async fn close(mut self) -> String {
        self.listener = None;
        self.connection.hang_up();
        if let Some(delete) = self.session.and_then(|session| session.bodiless(Verb::Delete)) {
            self.connection.send(delete, Until::Head).await;
        }
        self.connection.close(EXIT_PATIENCE).await.stderr
    }

    fn dress(&self, call: &Call) -> Sent {
        match &self.session {
            Some(session) => session.request(call),
            None => Sent::modern(call).declaring(self.capabilities.clone()).mirroring(&self.tools),
        }
    }
}
