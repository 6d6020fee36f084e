//! What each HTTP endpoint of this program has in common: a guard against web pages, and bounds on bodies and waits.

mod guard;
pub(crate) mod reply;

use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::pin::pin;
use std::time::Duration;

use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};

pub(crate) use guard::{Guard, cross_origin_grants};
use reply::Reply;

/// The path at which MCP is served.
pub(crate) const ENDPOINT: &str = "/mcp";
const MAX_HEADER_BYTES: usize = 64 << 10;
/// For a request's body, and for the next request on an idle connection.
const PATIENCE: Duration = Duration::from_secs(120);

pub(crate) type Request = hyper::Request<Incoming>;

/// The socket, and the origin at which this machine reaches it.
pub(crate) async fn bind(address: SocketAddr) -> io::Result<(TcpListener, String)> {
    let socket = TcpListener::bind(address).await?;
    let mut reachable = socket.local_addr()?;
    if reachable.ip().is_unspecified() {
        reachable.set_ip(if reachable.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    Ok((socket, format!("http://{reachable}")))
}

/// Answers the requests of one connection. Once `closing` resolves, the reply under way is the last.
pub(crate) async fn converse<F: Future<Output = Reply>>(
    stream: TcpStream,
    answer: impl Fn(Request) -> F,
    closing: impl Future<Output = ()>,
) -> hyper::Result<()> {
    let _ = stream.set_nodelay(true);
    let service = service_fn(|request| {
        let reply = answer(request);
        async { Ok::<_, Infallible>(reply.await) }
    });
    let mut server = http1::Builder::new();
    server.timer(TokioTimer::new()).header_read_timeout(PATIENCE).max_buf_size(MAX_HEADER_BYTES);
    let mut connection = pin!(server.serve_connection(TokioIo::new(stream), service));
    tokio::select! {
        ended = &mut connection => return ended,
        () = closing => connection.as_mut().graceful_shutdown(),
    }
    connection.await
}

pub(crate) enum BodyError {
    TooLarge,
    /// A client may cancel a request at any point, even before it has sent it all.
    Unfinished,
}

pub(crate) async fn read_body(body: Incoming, limit: usize) -> Result<Bytes, BodyError> {
    match tokio::time::timeout(PATIENCE, Limited::new(body, limit).collect()).await {
        Ok(Ok(body)) => Ok(body.to_bytes()),
        Ok(Err(error)) if error.is::<LengthLimitError>() => Err(BodyError::TooLarge),
        _ => Err(BodyError::Unfinished),
    }
}
