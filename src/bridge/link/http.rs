//! A server at a URL, on Streamable HTTP or on the older HTTP+SSE.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap};
use reqwest::{Client, Method, RequestBuilder, StatusCode};
use serde_json::Value;
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};
use url::Url;

use super::client::{CONNECT_PATIENCE, read_body, root_cause, set};
use super::events::Events;
use super::{Inbound, Inbox, MAX_MESSAGE_BYTES, Outbound, parse};
use crate::bridge::task::Task;
use crate::bridge::translate::results::says_unknown_method;
use crate::bridge::translate::{internal_error, lost, method_not_found};
use crate::protocol::header;
use crate::protocol::message::{self, Kind};

/// For what is polite but not needed, such as ending a session.
const SHORT_PATIENCE: Duration = Duration::from_secs(2);
const BETWEEN_STREAMS: Duration = Duration::from_secs(1);

pub(in crate::bridge) struct Http {
    client: Client,
    url: Url,
    inbox: Inbox,
    /// On HTTP+SSE, every response comes on the one stream.
    is_sse: bool,
    /// The session id and the protocol version, once they are known.
    headers: RefCell<HeaderMap>,
    /// Reads the stream that belongs to no request.
    stream: RefCell<Option<Task>>,
}

impl Http {
    pub(in crate::bridge) fn streamable(client: Client, url: Url, inbox: Inbox) -> Self {
        Self { client, url, inbox, is_sse: false, headers: RefCell::default(), stream: RefCell::default() }
    }

    /// Opens the stream of an HTTP+SSE server, whose first event says where to send messages.
    pub(in crate::bridge) async fn sse(client: Client, url: Url, inbox: Inbox) -> Result<Self, String> {
        let response = client.get(url.clone()).header(ACCEPT, header::EVENT_STREAM).send().await;
        let response = response.map_err(|error| root_cause(&error))?;
        if !Events::are_in(&response) {
            return Err(describe_status(response.status()));
        }
        let mut events = Events::new(response);
        let first = events.next().await?;
        let named = url.join(String::from_utf8_lossy(&first.data).trim()).ok();
        // The bridge's credentials are for this origin alone.
        let Some(url) = named.filter(|named| first.name == "endpoint" && named.origin() == url.origin()) else {
            return Err("its stream did not name an endpoint of the same origin".to_owned());
        };
        let http = Self { is_sse: true, ..Self::streamable(client, url, inbox.clone()) };
        http.stream.replace(Some(Task::spawn(async move {
            let cause = pass_on(events, &inbox).await;
            let _ = inbox.send(Inbound::Closed(format!("went away ({cause})"))).await;
        })));
        Ok(http)
    }

    pub(in crate::bridge) fn set_version(&self, version: &str) {
        set(&mut self.headers.borrow_mut(), header::PROTOCOL_VERSION, version);
    }

    /// Opens the GET stream of a legacy server. Some drop what they would send on it until it is open.
    pub(in crate::bridge) async fn listen(self: &Rc<Self>) {
        if self.is_sse {
            return;
        }
        let (opened, is_open) = oneshot::channel();
        self.stream.replace(Some(Task::spawn(Rc::clone(self).keep_listening(opened))));
        let _ = timeout(SHORT_PATIENCE, is_open).await;
    }

    async fn keep_listening(self: Rc<Self>, opened: oneshot::Sender<()>) {
        let mut first = Some(opened);
        loop {
            let sent = self.request(Method::GET).header(ACCEPT, header::EVENT_STREAM).send().await;
            let is_first = first.take().is_some();
            match sent {
                Ok(response) if Events::are_in(&response) => drop(pass_on(Events::new(response), &self.inbox).await),
                // A server need not offer this stream.
                Ok(_) if is_first => return,
                Ok(response) if [400, 404].contains(&response.status().as_u16()) => {
                    let _ = self.inbox.send(Inbound::SessionEnded { request: None }).await;
                    return;
                }
                _ => {}
            }
            sleep(BETWEEN_STREAMS).await;
        }
    }

    pub(super) async fn post(self: Rc<Self>, outbound: Outbound) {
        let Some(request) = outbound.request else {
            let _ = timeout(CONNECT_PATIENCE, self.exchange(outbound)).await;
            return;
        };
        if let Err(error) = self.exchange(outbound).await {
            let _ = self.inbox.send(Inbound::Unanswered { request, error }).await;
        }
    }

    async fn exchange(&self, Outbound { message, request, headers }: Outbound) -> Result<(), Value> {
        let mut own = HeaderMap::new();
        set(&mut own, CONTENT_TYPE.as_str(), header::JSON);
        set(&mut own, ACCEPT.as_str(), "application/json, text/event-stream");
        for (name, value) in &headers {
            set(&mut own, name, value);
        }
        let had_session = self.headers.borrow().contains_key(header::SESSION_ID);
        let sent = self.request(Method::POST).headers(own).body(message.to_string()).send().await;
        let response = sent.map_err(|error| {
            let cause = root_cause(&error);
            if error.is_connect() {
                internal_error(&format!("The server cannot be reached: {cause}."))
            } else {
                lost(&cause)
            }
        })?;
        if !had_session
            && let Some(session) = response.headers().get(header::SESSION_ID).and_then(|id| id.to_str().ok())
        {
            set(&mut self.headers.borrow_mut(), header::SESSION_ID, session);
        }
        if Events::are_in(&response) {
            return self.read_stream(Events::new(response), request).await;
        }
        let status = response.status();
        let body = read_body(response, MAX_MESSAGE_BYTES).await.map_err(|cause| lost(&cause))?;
        if had_session && is_about_the_session(status, &body) {
            let _ = self.inbox.send(Inbound::SessionEnded { request }).await;
            return Ok(());
        }
        match parse(&body) {
            Ok(message) if message::kind(&message) == Some(Kind::Response) && status != StatusCode::UNAUTHORIZED => {
                let _ = self.inbox.send(Inbound::Message { message, stream: request }).await;
                Ok(())
            }
            _ if self.is_sse && status.is_success() => Ok(()),
            _ if says_unknown_method(&String::from_utf8_lossy(&body)) => Err(method_not_found()),
            _ if status.is_client_error() => {
                Err(internal_error(&format!("The server refused: {}.", describe_status(status))))
            }
            _ => Err(lost(&describe_status(status))),
        }
    }

    async fn read_stream(&self, mut events: Events, request: Option<u64>) -> Result<(), Value> {
        loop {
            let message =
                events.next_message().await.map_err(|cause| lost(&format!("the server broke off ({cause})")))?;
            let is_last = message::kind(&message) == Some(Kind::Response);
            let _ = self.inbox.send(Inbound::Message { message, stream: request }).await;
            if is_last {
                // A connection is used again only if its reply was read to the end.
                let _ = timeout(SHORT_PATIENCE, events.next()).await;
                return Ok(());
            }
        }
    }

    fn request(&self, method: Method) -> RequestBuilder {
        self.client.request(method, self.url.clone()).headers(self.headers.borrow().clone())
    }

    pub(super) async fn close(&self) {
        self.stream.take();
        let delete = self.request(Method::DELETE).timeout(SHORT_PATIENCE);
        let had_session = self.headers.borrow_mut().remove(header::SESSION_ID).is_some();
        if had_session {
            let _ = delete.send().await;
        }
    }
}

/// Hands on the messages of a stream that belongs to no request, and returns why it ended.
async fn pass_on(mut events: Events, inbox: &Inbox) -> String {
    loop {
        match events.next_message().await {
            Ok(message) => drop(inbox.send(Inbound::Message { message, stream: None }).await),
            Err(cause) => return cause,
        }
    }
}

/// The specification says 404 for an unknown session, but the SDKs' own examples say 400.
/// A response that has the request's id comes from further in, and the request may have run.
fn is_about_the_session(status: StatusCode, body: &[u8]) -> bool {
    let names_session = || String::from_utf8_lossy(body).to_lowercase().contains("session");
    let has_own_id = || parse(body).is_ok_and(|response| response["id"].is_number());
    match status {
        StatusCode::NOT_FOUND => !has_own_id(),
        StatusCode::BAD_REQUEST => names_session() && !has_own_id(),
        _ => false,
    }
}

fn describe_status(status: StatusCode) -> String {
    let advice = match status.as_u16() {
        401 | 403 => "; give the bridge its own credential with --token or --header",
        300..=399 => "; the bridge follows no redirect, so give it the final URL",
        _ => "",
    };
    format!("it answered HTTP {}{advice}", status.as_u16())
}
