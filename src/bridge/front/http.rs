//! Serves Streamable HTTP: without sessions for new clients, and with them for old ones.

use std::net::SocketAddr;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Context;
use hyper::Method;
use hyper::header::{AUTHORIZATION, HeaderMap, HeaderName, HeaderValue, WWW_AUTHENTICATE};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::mpsc;
use tokio::time::sleep;
use url::Url;

use super::BACKLOG;
use super::stdio::too_large;
use super::streams::Messages;
use crate::bridge::access::{Authorization, Authorizer, Caller, Rejection};
use crate::bridge::serve::{Bridge, Client, Request, Session};
use crate::bridge::task::{Tally, Task};
use crate::bridge::translate::incoming::{self, Incoming, Mirrors};
use crate::bridge::translate::{Era, error, own_code, response, set_meta};
use crate::bridge::upstream::Owner;
use crate::bridge::{Log, now};
use crate::listener::reply::{self, Reply};
use crate::listener::{self, BodyError, ENDPOINT, Guard};
use crate::protocol::json::elements;
use crate::protocol::{Call, REVISION, code, header, method};

pub(crate) struct Listen {
    pub(crate) address: SocketAddr,
    /// Web pages of these origins may call, beside those on this machine.
    pub(crate) origins: Vec<Url>,
    pub(crate) authorization: Option<Authorization>,
}

pub(in crate::bridge) struct HttpFront {
    socket: TcpListener,
    site: Rc<Site>,
}

struct Site {
    bridge: Rc<Bridge>,
    guard: Guard,
    authorizer: Option<Authorizer>,
    connections: Tally,
}

/// A reply that ends a request early is an error, so that `?` can send it.
type Handled = Result<Reply, Reply>;

impl HttpFront {
    pub(in crate::bridge) async fn bind(listen: Listen, bridge: Rc<Bridge>, log: &Log) -> anyhow::Result<Self> {
        let Listen { address, mut origins, authorization } = listen;
        let (socket, origin) = listener::bind(address).await.with_context(|| format!("cannot listen on {address}"))?;
        let url = format!("{origin}{ENDPOINT}");
        let authorizer = match authorization {
            Some(settings) => Some(Authorizer::new(settings, url.parse()?, log.clone()).await?),
            None => None,
        };
        // A proxy in front of the bridge passes on the name by which clients know it.
        origins.extend(authorizer.as_ref().map(|authorizer| authorizer.resource().clone()));
        if authorizer.is_none() && !address.ip().is_loopback() {
            log.say("warning: anyone who can reach this address can use the server; see --issuer");
        }
        log.say(&format!("listening on {url}"));
        let guard = Guard { address: address.ip(), origins };
        Ok(Self { socket, site: Rc::new(Site { bridge, guard, authorizer, connections: Tally::default() }) })
    }

    /// It never returns. Dropping the future leaves the open connections to finish.
    pub(in crate::bridge) async fn serve(&self) {
        loop {
            let Ok((stream, _)) = self.socket.accept().await else {
                // The process may be out of files, which passes.
                sleep(Duration::from_millis(50)).await;
                continue;
            };
            if self.site.connections.count() >= self.site.bridge.limits.connections {
                continue;
            }
            let (site, counted) = (Rc::clone(&self.site), self.site.connections.add());
            tokio::task::spawn_local(async move {
                let _ = listener::converse(stream, |request| site.admit(request), site.bridge.stopping.wait()).await;
                drop(counted);
            });
        }
    }

    /// Stops listening at once. The future waits until the last replies are written.
    pub(in crate::bridge) fn close(self) -> impl Future<Output = ()> {
        let site = self.site;
        drop(self.socket);
        async move { site.connections.emptied().await }
    }
}

impl Site {
    async fn admit(&self, request: listener::Request) -> Reply {
        if !self.guard.admits(request.headers()) {
            return refusal(403, own_code::FORBIDDEN, "The `Origin` or `Host` is foreign; see --allow-origin.");
        }
        let grants = listener::cross_origin_grants(request.headers());
        let (Ok(mut reply) | Err(mut reply)) = self.route(request).await;
        reply.headers_mut().extend(grants);
        reply
    }

    async fn route(&self, request: listener::Request) -> Handled {
        let (head, body) = request.into_parts();
        if head.method == Method::OPTIONS {
            return Ok(reply::empty(204));
        }
        if let Some(metadata) = self.authorizer.as_ref().and_then(|authorizer| authorizer.metadata_at(head.uri.path()))
        {
            return Ok(reply::json(200, metadata.to_string()));
        }
        if head.uri.path().trim_end_matches('/') != ENDPOINT {
            return Err(reply::empty(404));
        }
        let caller = self.identify(&head.headers).await?;
        if head.method == Method::POST {
            let limit = self.bridge.limits.message_bytes;
            return match listener::read_body(body, limit).await {
                Ok(bytes) => self.post(&bytes, &head.headers, caller).await,
                Err(BodyError::TooLarge) => Err(reply::json(413, too_large(limit).to_string())),
                Err(BodyError::Unfinished) => Err(reply::empty(400)),
            };
        }
        match (head.method, self.session(&head.headers, &caller)?) {
            (Method::GET, Some(session)) => Ok(self.session_stream(session, &caller)),
            (Method::DELETE, Some(session)) => {
                self.bridge.pool.end_session(&session);
                Ok(reply::empty(200))
            }
            _ => Err(reply::empty(405)),
        }
    }

    async fn identify(&self, headers: &HeaderMap) -> Result<Caller, Reply> {
        let Some(authorizer) = &self.authorizer else { return Ok(Caller::default()) };
        authorizer.identify(text(headers, AUTHORIZATION.as_str())).await.map_err(|rejection| {
            let reply = match rejection {
                Rejection::NoToken => refusal(401, own_code::FORBIDDEN, "A bearer token is needed."),
                Rejection::Invalid(reason) => refusal(401, own_code::FORBIDDEN, reason),
                Rejection::Scopes(_) => refusal(403, own_code::FORBIDDEN, "The token lacks a scope."),
            };
            with_header(reply, WWW_AUTHENTICATE.as_str(), &authorizer.challenge(&rejection))
        })
    }

    /// The session that an old client's request names. A new client's session id is ignored.
    fn session(&self, headers: &HeaderMap, caller: &Caller) -> Result<Option<Rc<Session>>, Reply> {
        let Some(id) = text(headers, header::SESSION_ID) else { return Ok(None) };
        if text(headers, header::PROTOCOL_VERSION) == Some(REVISION) {
            return Ok(None);
        }
        match self.bridge.pool.session(id, &caller.principal) {
            Some(session) => Ok(Some(session)),
            None => Err(refusal(404, code::INVALID_REQUEST, "Session not found. Send `initialize` again.")),
        }
    }

    async fn post(&self, bytes: &[u8], headers: &HeaderMap, caller: Caller) -> Handled {
        let (id, mut call) = match incoming::read(bytes).map_err(|refusal| reply::json(400, refusal.to_string()))? {
            Incoming::Request(id, call) => (id, call),
            Incoming::Notification(call) => {
                self.session(headers, &caller)?.inspect(|session| session.take_notification(call));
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
        let reply = reply::json(status, response.to_string());
        let scopes = elements(&response["error"]["data"]["requiredScopes"]);
        match &self.authorizer {
            Some(authorizer) if status == 403 && !scopes.is_empty() => {
                let needed = Rejection::Scopes(scopes.iter().filter_map(Value::as_str).map(str::to_owned).collect());
                with_header(reply, WWW_AUTHENTICATE.as_str(), &authorizer.challenge(&needed))
            }
            _ => reply,
        }
    }

    /// The GET stream of an old client, for what belongs to none of its requests.
    fn session_stream(&self, session: Rc<Session>, caller: &Caller) -> Reply {
        let (bridge, (sink, receiver)) = (Rc::clone(&self.bridge), mpsc::channel(1));
        let work = until_expiry(caller.expires, async move {
            let passing_on = async {
                let mut backlog = session.backlog.lock().await;
                let Some(backlog) = backlog.as_mut() else { return };
                while let Some(message) = backlog.recv().await {
                    let _ = sink.send(message).await;
                }
            };
            tokio::select! {
                () = passing_on => {}
                () = session.ended.wait() => {}
                () = bridge.stopping.wait() => {}
            }
        });
        Messages { receiver, _work: Some(work) }.stream()
    }
}

/// A stream with no end of its own must not outlast the token that opened it.
fn until_expiry(expires: Option<u64>, work: impl Future<Output = ()> + 'static) -> Task {
    let left = expires.map_or(Duration::MAX, |expires| Duration::from_secs(expires.saturating_sub(now())));
    Task::spawn(async move { drop(tokio::time::timeout(left, work).await) })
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

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

fn refusal(status: u16, code: i64, text: &str) -> Reply {
    reply::json(status, response(&Value::Null, Err(error(code, text))).to_string())
}

fn with_header(mut reply: Reply, name: &str, value: &str) -> Reply {
    if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::try_from(value)) {
        reply.headers_mut().insert(name, value);
    }
    reply
}
