//! The Streamable HTTP endpoint, with bounds on connections, bodies and waits.

use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::Incoming;
use hyper::header::{
    ACCEPT, ACCESS_CONTROL_ALLOW_HEADERS, ACCESS_CONTROL_ALLOW_ORIGIN, ACCESS_CONTROL_REQUEST_HEADERS, ORIGIN,
};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use url::Url;

use super::Session;
use super::guard::{self, Guard};
use super::reply::{self, Reply};
use crate::grade::offer::Canary;
use crate::grade::recorder::MAX_MESSAGE_BYTES;
use crate::protocol::header;
use crate::transcript::Verb;

const ENDPOINT: &str = "/mcp";
const MAX_CONNECTIONS: usize = 128;
const MAX_HEADER_BYTES: usize = 64 << 10;
/// For a request's body, and for the next request on an idle connection.
const PATIENCE: Duration = Duration::from_secs(120);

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
        let socket = TcpListener::bind(address).await?;
        let mut reachable = socket.local_addr()?;
        if reachable.ip().is_unspecified() {
            reachable.set_ip(if reachable.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
        }
        let origin = format!("http://{reachable}");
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
    let _ = stream.set_nodelay(true);
    let service = service_fn(|request| async { Ok::<_, Infallible>(site.admit(request).await) });
    let mut server = http1::Builder::new();
    server.timer(TokioTimer::new()).header_read_timeout(PATIENCE).max_buf_size(MAX_HEADER_BYTES);
    if let Err(error) = server.serve_connection(TokioIo::new(stream), service).await
        && error.is_parse()
    {
        site.session.recorder().lose(format!("a request was not valid HTTP/1.1 ({error})"));
    }
}

impl Site {
    async fn admit(&self, request: Request<Incoming>) -> Reply {
        if !self.guard.admits(request.headers()) {
            return self.turn_away(
                403,
                "A request with a foreign `Origin` or `Host` was refused; see --allow-origin and --host.",
            );
        }
        let echoed =
            [(ORIGIN, ACCESS_CONTROL_ALLOW_ORIGIN), (ACCESS_CONTROL_REQUEST_HEADERS, ACCESS_CONTROL_ALLOW_HEADERS)]
                .map(|(asked, granted)| Some((granted, request.headers().get(asked)?.clone())));
        let mut reply = self.route(request).await;
        reply.headers_mut().extend(echoed.into_iter().flatten());
        reply
    }

    async fn route(&self, request: Request<Incoming>) -> Reply {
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

    async fn answer(&self, verb: Verb, request: Request<Incoming>) -> Reply {
        let headers = guard::sift(request.headers(), request.uri().query(), &mut self.session.recorder());
        let body = Limited::new(request.into_body(), MAX_MESSAGE_BYTES).collect();
        let bytes = match tokio::time::timeout(PATIENCE, body).await {
            Ok(Ok(body)) => body.to_bytes(),
            Ok(Err(error)) if error.is::<LengthLimitError>() => {
                self.session.lose_oversized();
                return reply::empty(413);
            }
            // A client may cancel a request at any point, even before it has sent it all.
            _ => return self.turn_away(400, "A request's body never arrived in full."),
        };
        match self.session.receive(verb, headers, &bytes) {
            Some((index, answer)) => reply::deliver(answer, index, Arc::clone(&self.session)),
            None => reply::empty(413),
        }
    }

    fn turn_away(&self, status: u16, note: &'static str) -> Reply {
        self.session.recorder().strays.insert(note);
        reply::empty(status)
    }
}
