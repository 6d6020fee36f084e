//! The Streamable HTTP endpoint: its connections, its guard, and who is calling.

use std::net::SocketAddr;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Context;
use hyper::Method;
use hyper::header::{AUTHORIZATION, HeaderMap, HeaderName, HeaderValue, WWW_AUTHENTICATE};
use serde_json::Value;
use tokio::net::TcpListener;
use tokio::time::sleep;
use url::Url;

use super::{streams, too_large};
use crate::bridge::Log;
use crate::bridge::access::{Authorization, Authorizer, Caller, Rejection};
use crate::bridge::serve::{Bridge, Session};
use crate::bridge::task::Tally;
use crate::bridge::translate::{error, own_code, response};
use crate::listener::reply::{self, Reply};
use crate::listener::{self, BodyError, ENDPOINT, Guard};
use crate::protocol::{REVISION, code, header};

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

pub(super) struct Site {
    pub(super) bridge: Rc<Bridge>,
    guard: Guard,
    pub(super) authorizer: Option<Authorizer>,
    connections: Tally,
}

/// A reply that ends a request early is an error, so that `?` can send it.
pub(super) type Handled = Result<Reply, Reply>;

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
            (Method::GET, Some(session)) => Ok(streams::of_session(Rc::clone(&self.bridge), session, &caller)),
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
    pub(super) fn session(&self, headers: &HeaderMap, caller: &Caller) -> Result<Option<Rc<Session>>, Reply> {
        let Some(id) = text(headers, header::SESSION_ID) else { return Ok(None) };
        if text(headers, header::PROTOCOL_VERSION) == Some(REVISION) {
            return Ok(None);
        }
        match self.bridge.pool.session(id, &caller.principal) {
            Some(session) => Ok(Some(session)),
            None => Err(refusal(404, code::INVALID_REQUEST, "Session not found. Send `initialize` again.")),
        }
    }
}

pub(super) fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

fn refusal(status: u16, code: i64, text: &str) -> Reply {
    reply::json(status, response(&Value::Null, Err(error(code, text))).to_string())
}

pub(super) fn with_header(mut reply: Reply, name: &str, value: &str) -> Reply {
    if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::try_from(value)) {
        reply.headers_mut().insert(name, value);
    }
    reply
}
