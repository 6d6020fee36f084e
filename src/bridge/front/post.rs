//! A message that comes by POST: without a session from a new client, and with one from an old client.

use std::rc::Rc;

use hyper::header::{HeaderMap, WWW_AUTHENTICATE};
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::BACKLOG;
use super::http::{Handled, Site, text, with_header};
use super::streams::{Messages, until_expiry};
use crate::bridge::access::{Caller, Rejection};
use crate::bridge::serve::{Client, Request};
use crate::bridge::task::Task;
use crate::bridge::translate::incoming::{self, Incoming, Mirrors};
use crate::bridge::translate::{Era, own_code, response, set_meta};
use crate::bridge::upstream::Owner;
use crate::listener::reply::{self, Reply};
use crate::protocol::json::elements;
use crate::protocol::{Call, code, header, method};

impl Site {
    pub(super) async fn post(&self, bytes: &[u8], headers: &HeaderMap, caller: Caller) -> Handled {
        let (id, mut call) = match incoming::read(bytes).map_err(|refusal| reply::json(400, refusal.to_string()))? {
            Incoming::Request(id, call) => (id, call),
            Incoming::Notification(call) => {
                if let Some(session) = self.session(headers, &caller)? {
                    session.take_notification(call);
                }
                return Ok(reply::empty(202));
            }
            Incoming::Response(answer) => {
                self.session(headers, &caller)?.ok_or_else(|| reply::empty(400))?.take_answer(answer);
                return Ok(reply::empty(202));
            }
        };
        adopt_trace_headers(&mut call, headers);
        let is_old = !incoming::has_envelope(&call);
        if is_old && call.method == method::INITIALIZE {
            return self.initialize(id, call, caller).await;
        }
        if is_old && let Some(session) = self.session(headers, &caller)? {
            return self
                .answer(Request { id, call, caller, client: Client::Old(session) })
                .await
                .map(|response| self.reply(&response, Era::Legacy));
        }
        let mirrors = mirrors(headers);
        if let Err(error) = incoming::check_modern(&call, Some(&mirrors)) {
            let status = if error["code"] == code::METHOD_NOT_FOUND { 404 } else { 400 };
            return Err(reply::json(status, response(&id, Err(error)).to_string()));
        }
        let response = self.answer(Request { id, call, caller, client: Client::Modern(Some(mirrors)) }).await?;
        Ok(self.reply(&response, Era::Modern))
    }

    async fn initialize(&self, id: Value, call: Call, caller: Caller) -> Handled {
        let (outlet, backlog) = mpsc::channel(BACKLOG);
        let opened = self.bridge.pool.open_session(&caller.principal, Owner { hello: call.params.clone(), outlet });
        let session = opened.map_err(|error| self.reply(&response(&id, Err(error)), Era::Legacy))?;
        *session.backlog.lock().await = Some(backlog);
        let reply = match self.answer(Request { id, call, caller, client: Client::Old(Rc::clone(&session)) }).await {
            Ok(response) if response.get("error").is_some() => {
                self.bridge.pool.end_session(&session);
                return Err(self.reply(&response, Era::Legacy));
            }
            Ok(response) => self.reply(&response, Era::Legacy),
            Err(stream) => stream,
        };
        Ok(with_header(reply, header::SESSION_ID, &session.id))
    }

    /// The response, or a stream that will end with it.
    async fn answer(&self, request: Request) -> Result<Value, Reply> {
        let (sink, receiver) = mpsc::channel(BACKLOG);
        let work = match &request.client {
            // An old client cancels by notification. A dropped stream does not mean that it has.
            Client::Old(session) => {
                let (session, id) = (Rc::clone(session), request.id.clone());
                session.running.spawn(&id, self.bridge.answer(request, sink));
                None
            }
            Client::Modern(_) if request.call.method == method::LISTEN => {
                Some(until_expiry(request.caller.expires, self.bridge.answer(request, sink)))
            }
            Client::Modern(_) => Some(Task::spawn(self.bridge.answer(request, sink))),
        };
        Messages { receiver, _work: work }.response_or_stream().await
    }

    fn reply(&self, response: &Value, era: Era) -> Reply {
        let status = match (response["error"]["code"].as_i64(), era) {
            (Some(own_code::FORBIDDEN), _) => 403,
            (Some(own_code::BUSY), _) => 503,
            (Some(code::METHOD_NOT_FOUND), Era::Modern) => 404,
            (Some(code::HEADER_MISMATCH | code::MISSING_CAPABILITY | code::UNSUPPORTED_VERSION), Era::Modern) => 400,
            _ => 200,
        };
        let reply = reply::json(status, serde_json::to_string(response).unwrap_or_default());
        let scopes = elements(&response["error"]["data"]["requiredScopes"]);
        match &self.authorizer {
            Some(authorizer) if status == 403 && !scopes.is_empty() => {
                let needed = Rejection::Scopes(scopes.iter().filter_map(Value::as_str).map(str::to_owned).collect());
                with_header(reply, WWW_AUTHENTICATE.as_str(), &authorizer.challenge(&needed))
            }
            _ => reply,
        }
    }
}

fn mirrors(headers: &HeaderMap) -> Mirrors {
    let own = headers.iter().filter(|(name, _)| name.as_str().starts_with("mcp-"));
    Mirrors(
        own.map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned())).collect(),
    )
}

/// The trace context in a request's `_meta` comes first. That of its headers stands in for it.
fn adopt_trace_headers(call: &mut Call, headers: &HeaderMap) {
    if call.params["_meta"].get("traceparent").is_some() {
        return;
    }
    for name in ["traceparent", "tracestate"] {
        if let Some(value) = text(headers, name) {
            set_meta(&mut call.params, name, json!(value));
        }
    }
}
