//! The Streamable HTTP transport: each message is its own request, answered by JSON or by a stream.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use reqwest::{Method, Response, redirect};
use serde_json::Value;
use tokio::time::timeout;
use url::Url;

use super::answerer::Answerer;
use super::connection::Until;
use super::inbox::Inbox;
use super::stream::{BodyReader, classify};
use super::{Endpoint, tls};
use crate::protocol::message::opens_subscription;
use crate::protocol::{header, method};
use crate::transcript::{Body, End, Exchange, Headers, Loss, Reply, Sent};

const MAX_REDIRECTS: usize = 3;
/// How long a stream may stay open after its response before it counts as left open.
const STREAM_END: Duration = Duration::from_secs(2);

pub(super) struct HttpLink {
    pub(super) endpoint: Endpoint,
    client: reqwest::Client,
    /// Where a redirect has shown the endpoint to be.
    moved_to: OnceLock<Url>,
    /// Streams that are still open, by the id of their request.
    open: Vec<(Option<Value>, BodyReader)>,
    /// Set once a stream has outlived its response, so that the wait is paid only once.
    leaves_streams_open: bool,
    pub(super) answerer: Answerer,
}

impl HttpLink {
    pub(super) fn new(endpoint: &Endpoint) -> Result<Self, Loss> {
        let client = builder(endpoint)?.http1_title_case_headers().build().map_err(|error| classify(&error))?;
        Ok(Self {
            endpoint: endpoint.clone(),
            client,
            moved_to: OnceLock::new(),
            open: Vec::new(),
            leaves_streams_open: false,
            answerer: Answerer::default(),
        })
    }

    pub(super) fn lower_header_names(&mut self) -> Result<(), Loss> {
        self.client = builder(&self.endpoint)?.build().map_err(|error| classify(&error))?;
        Ok(())
    }

    pub(super) async fn send(&mut self, sent: &Sent, until: Until, limit: Duration) -> Reply {
        let (reply, rest) = self.exchange(sent, until, limit).await;
        let Some(mut rest) = rest else { return reply };
        let mut inbox = Inbox::resuming(reply);
        if until == Until::StreamEnd && !self.leaves_streams_open {
            let drain = async { while matches!(rest.read_events(&mut inbox).await, Ok(Some(_))) {} };
            self.leaves_streams_open = timeout(STREAM_END, drain).await.is_err();
            if !self.leaves_streams_open {
                inbox.reply.end = End::Complete;
            }
        } else if matches!(until, Until::FirstMessage | Until::Head) {
            self.open.push((sent.id().cloned(), rest));
        }
        inbox.reply
    }

    /// The reply so far, and the rest of its stream if that has not ended.
    pub(super) async fn exchange(&self, sent: &Sent, until: Until, limit: Duration) -> (Reply, Option<BodyReader>) {
        let mut inbox = Inbox::default();
        let outcome = timeout(limit, self.converse(sent, until, &mut inbox)).await.unwrap_or(Err(Loss::Timeout(limit)));
        inbox.reply.end = match &outcome {
            Ok(None) => End::Complete,
            Ok(Some(_)) => End::StillOpen,
            Err(loss) => End::Lost(loss.clone()),
        };
        (inbox.reply, outcome.ok().flatten())
    }

    async fn converse(&self, sent: &Sent, until: Until, inbox: &mut Inbox) -> Result<Option<BodyReader>, Loss> {
        let response = self.follow_redirects(sent).await?;
        let headers = response.headers().iter();
        let headers =
            headers.map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned()));
        inbox.reply.headers = Headers(headers.collect());
        inbox.reply.status = Some(response.status().as_u16());
        let mut reader = BodyReader::new(response);
        if !inbox.reply.is_stream() {
            return reader.read_document(inbox).await.map(|()| None);
        }
        let arrived = |reply: &Reply| match until {
            Until::Head => true,
            Until::FirstMessage if reply.messages.iter().any(opens_subscription) => true,
            _ => reply.response().is_some() || reply.is_old_sse_transport(),
        };
        while !arrived(&inbox.reply) {
            if !self.read_events(&mut reader, sent, inbox).await? {
                let was_cut = sent.is_request() && until != Until::FirstMessage && inbox.reply.status == Some(200);
                return if was_cut {
                    Err(Loss::Broken("the stream ended without a response".into()))
                } else {
                    Ok(None)
                };
            }
        }
        Ok(Some(reader))
    }

    /// Reads a chunk and answers the server's requests in it. False at the end of the stream.
    async fn read_events(&self, reader: &mut BodyReader, opener: &Sent, inbox: &mut Inbox) -> Result<bool, Loss> {
        let Some(requests) = reader.read_events(inbox).await? else { return Ok(false) };
        for request in requests {
            let mut response = Sent::post(Body::Json(self.answerer.respond(&request)));
            for name in [header::SESSION_ID, header::PROTOCOL_VERSION] {
                if let Some(value) = opener.headers.get(name) {
                    response.headers.set(name, value);
                }
            }
            // Whether the server takes the answer shows in what it sends next.
            let _ = self.follow_redirects(&response).await;
        }
        Ok(true)
    }

    /// Any other redirect would change the method, or carry credentials to someone else.
    pub(super) async fn follow_redirects(&self, sent: &Sent) -> Result<Response, Loss> {
        let mut url = self.moved_to.get().unwrap_or(&self.endpoint.url).clone();
        for hops in 0..=MAX_REDIRECTS {
            let response = self.transmit(&url, sent).await?;
            let location = response.headers().get("Location").and_then(|value| url.join(value.to_str().ok()?).ok());
            let Some(mut next) = location.filter(|_| response.status().is_redirection()) else {
                if hops > 0 {
                    let _ = self.moved_to.set(url);
                }
                return Ok(response);
            };
            if !matches!(response.status().as_u16(), 307 | 308) || next.origin() != url.origin() {
                return Err(Loss::Redirected(format!("{}{}", next.origin().ascii_serialization(), next.path())));
            }
            let _ = (next.set_username(url.username()), next.set_password(url.password()));
            url = next;
        }
        Err(Loss::OverLimit(format!("more than {MAX_REDIRECTS} redirects in a row")))
    }

    async fn transmit(&self, url: &Url, sent: &Sent) -> Result<Response, Loss> {
        let verb = Method::from_bytes(sent.verb.name().as_bytes()).unwrap_or(Method::POST);
        let users = self.endpoint.headers.iter().filter(|(name, _)| sent.headers.get(name).is_none());
        let mut request = self.client.request(verb, url.clone());
        for (name, value) in users.chain(sent.headers.iter()) {
            request = request.header(name, value);
        }
        if sent.body != Body::Empty {
            request = request.body(sent.text());
        }
        let again = request.try_clone();
        let mut outcome = request.send().await;
        // A server may close a kept-alive connection just as it is reused. Only what cannot act twice is resent.
        let harmless = sent.method() != method::CALL_TOOL;
        if let Some(again) = again.filter(|_| harmless && outcome.as_ref().is_err_and(|error| !error.is_connect())) {
            outcome = again.send().await;
        }
        outcome.map_err(|error| classify(&error))
    }

    pub(super) async fn catch_up(&mut self, open: &mut Exchange, patience: Duration) {
        let Some(slot) = self.open.iter().position(|(id, _)| id.as_ref() == open.sent.id()) else { return };
        let (id, mut reader) = self.open.swap_remove(slot);
        let (known, started) = (open.reply.messages.len(), Instant::now());
        let mut inbox = Inbox::resuming(std::mem::take(&mut open.reply));
        let still_open = loop {
            let nothing_new = inbox.reply.messages.len() == known && !inbox.reply.is_old_sse_transport();
            let wait = if nothing_new { patience.saturating_sub(started.elapsed()) } else { Duration::ZERO };
            match timeout(wait, self.read_events(&mut reader, &open.sent, &mut inbox)).await {
                Ok(Ok(true)) => {}
                Ok(_) => break false,
                Err(_) => break true,
            }
        };
        if still_open {
            self.open.push((id, reader));
        } else {
            inbox.reply.end = End::Complete;
        }
        open.reply = inbox.reply;
    }

    pub(super) fn hang_up(&mut self) {
        self.open.clear();
    }
}

fn builder(endpoint: &Endpoint) -> Result<reqwest::ClientBuilder, Loss> {
    let mut builder = reqwest::Client::builder()
        .user_agent(concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION")))
        .redirect(redirect::Policy::none())
        .retry(reqwest::retry::never());
    if endpoint.is_loopback() {
        builder = builder.no_proxy();
    }
    Ok(match &endpoint.authorities {
        Some(pem) => {
            builder.tls_backend_preconfigured(tls::trusting(pem).map_err(|error| Loss::Tls(error.to_string()))?)
        }
        // Loading the system's certificates costs more than a whole run, and fails where there are none.
        None if endpoint.url.scheme() == "http" => builder.tls_certs_only([]),
        None => builder,
    })
}
