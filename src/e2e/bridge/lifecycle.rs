//! Starts, crashes and shutdowns.

use std::io::Write;
use std::process::Stdio;

use rustix::process::Signal;
use serde_json::{Value, json};

use super::harness::{Bridge, Mock, wait_until};
use super::wire::{KEY, tool};
use crate::support::project::Project;
use crate::support::server::free_port;
use crate::support::toolchain::require;

#[test]
fn a_server_that_dies_of_the_probe_or_ignores_it_is_served() {
    require!("python3");
    for quirk in ["dies", "ignores"] {
        let mock = Mock::with_quirk(quirk);
        assert_eq!(mock.bridge(&[]).client().call("echo", json!({"text": quirk})).text(), quirk);
    }
}

#[test]
fn a_crash_fails_the_open_calls_and_resends_nothing() {
    require!("python3");
    let mock = Mock::new();
    let bridge = mock.bridge(&[]);
    let (client, order) = (bridge.client(), tool("order", json!({"text": "tea"})));
    let retry = client.request("tools/call", order.clone()).retry(&order);
    client.call("crash", json!({})).fails_with("lost, effects unknown: the server exited with status 1");
    client.request("tools/call", retry).fails_with("lost, effects unknown");
    assert_eq!(client.call("count", json!({})).text(), "1");
    assert_eq!((mock.noted("crash"), mock.noted("effect tea")), (1, 1));
}

#[test]
fn sigterm_lets_open_calls_finish_and_ends_subscriptions() {
    require!("python3", "ps");
    let mock = Mock::new();
    let mut bridge = mock.bridge(&["--drain", "3m"]);
    let client = bridge.client();
    client.call("linger", json!({}));
    let listener = client.start("subscriptions/listen", json!({"notifications": {"toolsListChanged": true}}));
    listener.next();
    let slow = client.start("tools/call", tool("slow", json!({"after": mock.path("go")})));
    mock.wait_for("slow");

    bridge.signal(Signal::TERM);
    assert_eq!(listener.next()["result"]["_meta"][format!("{KEY}subscriptionId")], 0);
    mock.release("go");
    assert_eq!(slow.finish().text(), "finished");
    assert_eq!((bridge.exit_code(), mock.running()), (Some(0), 0));
    assert!(bridge.log().contains("A banner") && !bridge.log().contains("swordfish"));
}

#[test]
fn no_server_outlives_a_bridge_that_is_killed() {
    require!("python3", "ps");
    let mock = Mock::new();
    let bridge = mock.bridge(&[]);
    bridge.client().call("linger", json!({}));
    assert_eq!(mock.running(), 1);
    bridge.signal(Signal::KILL);
    wait_until("the server to be stopped", || mock.running() == 0);
}

#[test]
fn on_stdio_every_line_is_answered_before_the_end() {
    require!("python3", "ps");
    let mock = Mock::new();
    let mut command = Bridge::command();
    command.args(["--max-message-mb", "1", "--drain", "3m"]).args(mock.words());
    let mut bridge = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let meta = json!({format!("{KEY}protocolVersion"): "2026-07-28", format!("{KEY}clientCapabilities"): {}});
    let call =
        |id, name| json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": name, "_meta": meta}});
    let cancel = json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}});
    let (wait, linger, long) = (call(1, "wait"), call(2, "linger"), "x".repeat(2 << 20));
    write!(bridge.stdin.take().unwrap(), "\u{FEFF}{wait}\r\n\nnonsense\n{long}\n{cancel}\n{linger}").unwrap();

    let output = bridge.wait_with_output().unwrap();
    let lines = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>().map(Result::unwrap);
    let replies: Value = lines.map(|reply| json!([reply["id"], reply["error"]["code"]])).collect();
    assert_eq!(replies, json!([[null, -32700], [null, -32600], [2, null]]));
    assert_eq!((output.status.code(), mock.running()), (Some(0), 0));
}

#[test]
fn a_server_that_is_down_is_named_without_its_secrets() {
    let bridge = Bridge::start(&["--url", &format!("http://127.0.0.1:{}/mcp?key=swordfish", free_port())]);
    let reply = bridge.client().request("tools/list", json!({}));
    reply.fails_with("cannot be reached");
    assert!(!format!("{reply:?} {}", bridge.stop()).contains("swordfish"));
}

#[test]
fn flags_that_cannot_work_are_refused_with_the_cause() {
    let folder = Project::new(&[("notes.txt", "These notes are not a database.")]);
    for (args, cause) in [
        (&["--", "no-such-program"][..], "`no-such-program` was not found"),
        (&[], "no server was named"),
        (&["--store", "mysql://ann:swordfish@127.0.0.1/a", "--", "x"], "a file's path or a postgres:// URL"),
        (&["--store", "notes.txt", "--", "x"], "not a database"),
        (&["--allow", "tools/call * admin", "--", "x"], "add --issuer"),
        (&["--deny", "delete_all", "--", "x"], "a rule is a method"),
        (&["--issuer", "https://login.test", "--", "x"], "--audience"),
    ] {
        let output = folder.mcp_migrate(&[&["bridge", "--listen", "0"], args].concat()).exits(2);
        assert!(output.stderr.contains(cause) && !output.stderr.contains("swordfish"), "{output:?}");
    }
}
