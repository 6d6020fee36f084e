//! A GET stream that stays open beside the requests: a session's own stream, or all that HTTP+SSE answers on.

use std::time::Duration;

use serde_json::Value;
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::Endpoint;
use super::answerer::Answerer;
use super::connection::Until;
use super::http::HttpLink;
use super::inbox::Inbox;
use super::stream::classify;
use crate::protocol::message::{self, Kind};
use crate::protocol::sse::{Decoder, Event};
use crate::protocol::{header, json};
use crate::transcript::{Body, End, Loss, Reply, Sent, Verb};

/// The stream is dropped once this much has come without a whole event.
const MAX_EVENT_BYTES: usize = 8 << 20;
const WAITING_MESSAGES: usize = 256;
const ANSWER_PATIENCE: Duration = Duration::from_secs(10);

/// It is read in the background, since a server may wait for the answer to a question that it sent there.
pub(super) struct EventStream {
    messages: mpsc::Receiver<Value>,
    /// Where messages are posted to.
    post_to: Endpoint,
    _reader: JoinSet<()>,
}

struct Events {
    response: reqwest::Response,
    decoder: Decoder,
    ready: std::collections::VecDeque<Event>,
}

impl Events {
    async fn next(&mut self) -> Result<Event, Loss> {
        let mut bytes = 0;
        loop {
            if let Some(event) = self.ready.pop_front() {
                return Ok(event);
            }
            let chunk = self.response.chunk().await.map_err(|error| classify(&error))?;
            let chunk = chunk.ok_or_else(|| Loss::Broken("the stream ended".into()))?;
            bytes += chunk.len();
            if bytes > MAX_EVENT_BYTES {
                return Err(Loss::OverLimit(format!("an event is larger than {} MB", MAX_EVENT_BYTES >> 20)));
            }
            self.ready.extend(self.decoder.feed(&chunk));
        }
    }
}

impl EventStream {
    /// The error is the reply that came in place of a stream.
    pub(super) async fn open(endpoint: &Endpoint, get: Sent, answerer: Answerer) -> Result<Self, Box<Reply>> {
        let lost = |loss| Box::new(Reply::lost(loss));
        let response = HttpLink::new(endpoint).map_err(lost)?.follow_redirects(&get).await.map_err(lost)?;
        let media_type = response.headers().get("Content-Type").and_then(|value| value.to_str().ok());
        if !response.status().is_success() || !media_type.is_some_and(|name| name.starts_with(header::EVENT_STREAM)) {
            return Err(Box::new(Reply { status: Some(response.status().as_u16()), ..Reply::default() }));
        }
        let mut events = Events { response, decoder: Decoder::default(), ready: Default::default() };
        let mut post_to = endpoint.clone();
        if endpoint.is_sse {
            let first = events.next().await.map_err(lost)?;
            let url = endpoint.url.join(String::from_utf8_lossy(&first.data).trim()).ok();
            // Any other address would get the user's credentials.
            let url = url.filter(|url| first.name == "endpoint" && url.origin() == endpoint.url.origin());
            post_to.url =
                url.ok_or_else(|| lost(Loss::Broken("the stream names no endpoint of its own origin".into())))?;
        }
        let (sender, messages) = mpsc::channel(WAITING_MESSAGES);
        let mut reader = JoinSet::new();
        reader.spawn(read(events, HttpLink::new(&post_to).map_err(lost)?, get, answerer, sender));
        Ok(Self { messages, post_to, _reader: reader })
    }

    /// What has come so far. If nothing has, waits up to `patience`.
    pub(super) async fn take(&mut self, patience: Duration) -> Vec<Value> {
        let mut messages = Vec::new();
        let _ = timeout(patience, self.messages.recv_many(&mut messages, WAITING_MESSAGES)).await;
        messages
    }
}

async fn read(mut events: Events, link: HttpLink, get: Sent, answerer: Answerer, sender: mpsc::Sender<Value>) {
    while let Ok(event) = events.next().await {
        let Ok(message) = json::parse(&event.data) else { continue };
        let response = (message::kind(&message) == Some(Kind::Request)).then(|| answerer.respond(&message));
        if sender.send(message).await.is_err() {
            return;
        }
        if let Some(response) = response {
            let of_session = get.headers.iter().filter(|(name, _)| *name != "Accept");
            let sent =
                of_session.fold(Sent::post(Body::Json(response)), |sent, (name, value)| sent.with_header(name, value));
            // Whether the server takes the answer shows in what it sends next.
            link.exchange(&sent, Until::Head, ANSWER_PATIENCE).await;
        }
    }
}

/// The HTTP+SSE transport of 2024-11-05: messages are posted, and every answer comes on one stream.
pub(super) struct SseLink {
    endpoint: Endpoint,
    /// Opened by the first message.
    stream: Option<EventStream>,
    pub(super) answerer: Answerer,
}

impl SseLink {
    pub(super) fn new(endpoint: &Endpoint) -> Self {
        Self { endpoint: endpoint.clone(), stream: None, answerer: Answerer::default() }
    }

    pub(super) async fn send(&mut self, sent: &Sent, limit: Duration) -> Reply {
        let mut inbox = Inbox::default();
        if let Err(loss) =
            timeout(limit, self.converse(sent, limit, &mut inbox)).await.unwrap_or(Err(Loss::Timeout(limit)))
        {
            inbox.reply.end = End::Lost(loss);
        }
        inbox.reply
    }

    async fn converse(&mut self, sent: &Sent, limit: Duration, inbox: &mut Inbox) -> Result<(), Loss> {
        let stream = match &mut self.stream {
            Some(stream) => stream,
            None => match EventStream::open(&self.endpoint, Sent::bodiless(Verb::Get), self.answerer.clone()).await {
                Ok(stream) => self.stream.insert(stream),
                Err(reply) => {
                    inbox.reply = *reply;
                    return Ok(());
                }
            },
        };
        (inbox.reply, _) = HttpLink::new(&stream.post_to)?.exchange(sent, Until::Head, limit).await;
        if !sent.is_request() || !matches!(inbox.reply.status, Some(200..300)) {
            return Ok(());
        }
        // The 202 only says that the answer follows.
        inbox.reply.status = Some(200);
        while inbox.reply.response().is_none() {
            let message = stream.messages.recv().await.ok_or_else(|| Loss::Broken("the stream ended".into()))?;
            inbox.admit(message.to_string().len())?;
            let is_the_response = message::kind(&message) == Some(Kind::Response) && message.get("id") == sent.id();
            inbox.push(message, is_the_response);
        }
        Ok(())
    }
}
