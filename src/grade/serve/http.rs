//! The Streamable HTTP endpoint, with bounds on connections, bodies and waits.

use std::future::pending;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use hyper::Method;
use hyper::header::ACCEPT;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use url::Url;

use super::{Session, credentials, delivery};
use crate::grade::offer::Canary;
use crate::grade::recorder::MAX_MESSAGE_BYTES;
use crate::listener::reply::{self, Reply};
use crate::listener::{self, BodyError, ENDPOINT, Guard, Request};
use crate::protocol::header;
use crate::transcript::Verb;

const MAX_CONNECTIONS: usize = 128;

pub(crate) struct Listener {
    socket: TcpListener,
    origin: String,
    site: Arc<Site>,
}

struct Site {
    session: Arc<Session>,
    guard: Guard,
}

impl Listener {
    /// Pages on this machine may call it, and those from `origins`.
    pub(crate) async fn bind(address: SocketAddr, origins: Vec<Url>, session: Arc<Session>) -> io::Result<Self> {
        let (socket, origin) = listener::bind(address).await?;
        session.recorder().server.origin = Some(origin.clone());
        Ok(Self { socket, origin, site: Arc::new(Site { session, guard: Guard { address: address.ip(), origins } }) })
    }

    pub(crate) fn url(&self) -> String {
        format!("{}{ENDPOINT}", self.origin)
    }

    /// Returns only if the transcript overflows or the socket fails. Dropping it closes every connection.
    pub(crate) async fn serve(self) {
        let session = &self.site.session;
        let mut connections = JoinSet::new();
        loop {
            let accepted = tokio::select! {
                accepted = self.socket.accept() => accepted,
                () = session.overflowed.notified() => return,
            };
            while connections.try_join_next().is_some() {}
            match accepted {
                Ok(_) if connections.len() >= MAX_CONNECTIONS => {
                    session
                        .recorder()
                        .lose(format!("the client opened more than {MAX_CONNECTIONS} connections at once"));
                }
                Ok((stream, _)) => drop(connections.spawn(converse(stream, Arc::clone(&self.site)))),
                Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
                Err(error) => {
                    return session.recorder().lose(format!("no more connections could be accepted: {error}"));
                }
            }
        }
    }
}

async fn converse(stream: TcpStream, site: Arc<Site>) {
    if let Err(error) = listener::converse(stream, |request| site.admit(request), pending()).await
        && error.is_parse()
    {
        site.session.recorder().lose(format!("a request was not valid HTTP/1.1 ({error})"));
    }
}

impl Site {
    async fn admit(&self, request: Request) -> Reply {
        if !self.guard.admits(request.headers()) {
            return self.turn_away(
                403,
                "A request with a foreign `Origin` or `Host` was refused; see --allow-origin and --host.",
            );
        }
        let grants = listener::cross_origin_grants(request.headers());
        let mut reply = self.route(request).await;
        reply.headers_mut().extend(grants);
        reply
    }

    async fn route(&self, request: Request) -> Reply {
        let path = request.uri().path();
        if let Some(canary) = Canary::at(path) {
            self.session.recorder().receive_fetch(canary);
            return reply::json(200, "{}".to_owned());
        }
        if path.trim_end_matches('/') != ENDPOINT {
            return self.turn_away(404, "A request went to a path other than /mcp.");
        }
        let accept = request.headers().get(ACCEPT).and_then(|value| value.to_str().ok()).unwrap_or_default();
        let verb = match *request.method() {
            Method::POST => Verb::Post,
            Method::DELETE => Verb::Delete,
            Method::GET if accept.contains(header::EVENT_STREAM) => Verb::Get,
            Method::OPTIONS => return reply::empty(204),
            // A browser or a health check.
            _ => return self.turn_away(405, "A request to /mcp was not a POST."),
        };
        self.answer(verb, request).await
    }

    async fn answer(&self, verb: Verb, request: Request) -> Reply {
        let headers = credentials::sift(request.headers(), request.uri().query(), &mut self.session.recorder());
        let bytes = match listener::read_body(request.into_body(), MAX_MESSAGE_BYTES).await {
            Ok(bytes) => bytes,
            Err(BodyError::TooLarge) => {
                self.session.lose_oversized();
                return reply::empty(413);
            }
            Err(BodyError::Unfinished) => return self.turn_away(400, "A request's body never arrived in full."),
        };
        match self.session.receive(verb, headers, &bytes) {
            Some((index, answer)) => delivery::deliver(answer, index, Arc::clone(&self.session)),
            None => reply::empty(413),
        }
    }

    fn turn_away(&self, status: u16, note: &'static str) -> Reply {
        self.session.recorder().strays.insert(note);
        reply::empty(status)
    }
}
