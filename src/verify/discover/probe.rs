//! Starts a server once, and sees whether it answers on its stdin or opens a port.

use std::collections::BTreeSet;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::ChildStdout;
use tokio::time::{Instant, sleep};

use crate::process::{Launch, Process, describe_exit};
use crate::protocol::message::{self, Kind};
use crate::transcript::{Loss, Sent};
use crate::transport::{Client, ClientError, Dialect, Endpoint, Target, Timeouts};

const POLL: Duration = Duration::from_millis(200);
/// An HTTP+SSE stream names its endpoint at once.
const SSE_PATIENCE: Duration = Duration::from_secs(10);
const MAX_LINE_BYTES: u64 = 8 << 20;
const KEPT_BYTES: usize = 16 << 10;

/// Where the server that `launch` starts can be reached: no endpoint means stdio.
pub(super) async fn probe(launch: &Launch, paths: &[String], timeouts: Timeouts) -> Result<Vec<Endpoint>, ClientError> {
    let (mut process, mut stdin, stdout) =
        Process::spawn_piped(launch).map_err(|error| Loss::NotStarted(error.to_string()))?;
    let opening = Sent::initialize(&json!({})).numbered(1).text() + "\n";
    // A server that has closed its input is found out below.
    let _ = stdin.write_all(opening.as_bytes()).await;

    let mut printed = String::new();
    let outcome = tokio::select! {
        biased;
        () = answer(stdout, &mut printed) => Ok(Vec::new()),
        outcome = endpoints(&mut process, paths, timeouts) => outcome,
    };
    let log = printed + &process.stop().await;
    outcome.map_err(|loss| ClientError { log, ..loss.into() })
}

/// Ends when a JSON-RPC response comes, and never otherwise. `printed` keeps the latest of all else.
async fn answer(stdout: ChildStdout, printed: &mut String) {
    let (mut reader, mut line) = (BufReader::new(stdout), Vec::new());
    while (&mut reader).take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await.is_ok_and(|length| length > 0) {
        if serde_json::from_slice::<Value>(&line).is_ok_and(|value| message::kind(&value) == Some(Kind::Response)) {
            return;
        }
        if printed.len() > KEPT_BYTES {
            printed.clear();
        }
        printed.push_str(&String::from_utf8_lossy(&std::mem::take(&mut line)));
    }
    std::future::pending().await
}

/// Waits for a port of the process at which MCP is served. No other process's ports are tried.
async fn endpoints(process: &mut Process, paths: &[String], timeouts: Timeouts) -> Result<Vec<Endpoint>, Loss> {
    let (deadline, mut tried, mut refusal) = (Instant::now() + timeouts.first, BTreeSet::new(), None);
    while Instant::now() < deadline {
        if let Ok(status) = tokio::time::timeout(POLL, process.wait()).await {
            // Its last words may still be on their way.
            sleep(POLL).await;
            return Err(Loss::Exited(describe_exit(status)));
        }
        for address in process.listening() {
            if !tried.insert(address.port()) {
                continue;
            }
            match served_at(address, paths, timeouts).await {
                Ok(found) if found.is_empty() => refusal = refusal.or(Some(no_endpoint(address))),
                Ok(found) => return Ok(found),
                Err(loss) => return Err(loss),
            }
        }
    }
    Err(refusal.unwrap_or(Loss::Timeout(timeouts.first)))
}

fn no_endpoint(address: SocketAddr) -> Loss {
    Loss::NotConnected(format!("it listens on port {}, and none of the usual paths there serves MCP", address.port()))
}

/// At most one Streamable HTTP endpoint and one of HTTP+SSE.
async fn served_at(mut address: SocketAddr, paths: &[String], timeouts: Timeouts) -> Result<Vec<Endpoint>, Loss> {
    if address.ip().is_unspecified() {
        address.set_ip(IpAddr::V4(Ipv4Addr::LOCALHOST));
    }
    let (mut found, mut guard) = (Vec::new(), None);
    for is_sse in [false, true] {
        for url in paths.iter().filter_map(|path| format!("http://{address}{path}").parse().ok()) {
            let endpoint = Endpoint { is_sse, ..Endpoint::new(url) };
            // A Streamable HTTP endpoint may answer a GET with a stream that stays silent, and at any path.
            if !found.is_empty() && !endpoint.url.path().contains("sse") {
                continue;
            }
            match greet(
                &endpoint,
                Timeouts::uniform(if is_sse { timeouts.each.min(SSE_PATIENCE) } else { timeouts.each }),
            )
            .await
            {
                Ok(()) => {
                    found.push(endpoint);
                    break;
                }
                Err(Some(loss @ Loss::Unauthorized(_))) => guard = Some(loss),
                Err(_) => {}
            }
        }
    }
    match guard {
        Some(loss) if found.is_empty() => Err(loss),
        _ => Ok(found),
    }
}

pub(super) async fn greet(endpoint: &Endpoint, timeouts: Timeouts) -> Result<(), Option<Loss>> {
    let target = Target::Http(endpoint.clone());
    let mut connected = Client::connect(&target, Dialect::Legacy, json!({}), timeouts).await;
    // A server that was written for 2026-07-28 alone refuses the old handshake with an error of the protocol.
    if connected.as_ref().is_err_and(|error| error.refusal.is_some()) && !endpoint.is_sse {
        connected = Client::connect(&target, Dialect::Modern, json!({}), timeouts).await;
    }
    connected.map_err(|error| error.loss)?.close().await;
    Ok(())
}
