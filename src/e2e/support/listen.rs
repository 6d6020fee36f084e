//! A new client's `subscriptions/listen` stream over HTTP.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::json;

/// Listens at `url` for changes to the tools, runs `change`, and fails unless the notification comes.
pub(crate) fn assert_hears_of_new_tools(url: &str, change: impl FnOnce()) {
    let (host, path) = url.trim_start_matches("http://").split_once('/').unwrap();
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let params = json!({ "notifications": { "toolsListChanged": true }, "_meta": meta });
    let body = json!({ "jsonrpc": "2.0", "id": 1, "method": "subscriptions/listen", "params": params }).to_string();
    let mut stream = TcpStream::connect(host).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    let headers = "Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\n\
        Mcp-Protocol-Version: 2026-07-28\r\nMcp-Method: subscriptions/listen";
    write!(
        stream,
        "POST /{path} HTTP/1.1\r\nHost: {host}\r\n{headers}\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    )
    .unwrap();
    // The server's keep-alive comments would otherwise go on for ever.
    let mut lines = BufReader::new(stream).lines().map_while(Result::ok).take(50);
    let mut wait_for = |method: &str| assert!(lines.any(|line| line.contains(method)), "no {method} came");
    wait_for("notifications/subscriptions/acknowledged");
    change();
    wait_for("notifications/tools/list_changed");
}
