//! The store in a file: its audit log, and what a restart keeps.

use std::fs;

use rusqlite::Connection;
use serde_json::{Value, json};

use super::harness::Mock;
use super::tokens::Issuer;
use super::wire::tool;
use crate::support::run::{Output, mcp_migrate};
use crate::support::testdata;
use crate::support::toolchain::require;

pub(super) fn verify(store: &str) -> Output {
    mcp_migrate(&["audit", "verify", "--store", store])
}

pub(super) fn entries(store: &str) -> Vec<Value> {
    let shown = mcp_migrate(&["audit", "show", "--store", store]).exits(0).stdout;
    shown.lines().map(|line| line.parse::<Value>().unwrap()["entry"].clone()).collect()
}

#[test]
fn each_call_is_logged_before_and_after_without_its_arguments() {
    require!("python3");
    let (mock, issuer) = (Mock::new(), Issuer::new());
    let store = mock.path("bridge.db");
    let bridge = mock.bridge(&[&issuer.flags()[..], &["--store", &store, "--deny", "tools/call crash"]].concat());
    let client = bridge.client().with_token(&issuer.token("ann", json!({})));
    client.complete(&tool("order", json!({"text": "swordfish"})));
    client.call("crash", json!({}));
    let waiting = client.start("tools/call", tool("wait", json!({})));
    mock.wait_for("waiting");
    assert_eq!(entries(&store).last().unwrap()["event"], "start");
    drop(waiting);
    mock.wait_for("cancelled");
    let log = bridge.stop();

    let entries = entries(&store);
    let story: Value = entries.iter().map(|entry| json!([entry["event"], entry["name"], entry["outcome"]])).collect();
    let expected = json!([
        ["start", "order", null],
        ["end", "order", "input_required"],
        ["start", "order", null],
        ["end", "order", "complete"],
        ["denied", "crash", null],
        ["end", "crash", "error"],
        ["start", "wait", null],
        ["end", "wait", "cancelled"],
    ]);
    assert_eq!(story, expected);
    assert_eq!(entries[0]["principal"], "https://login.test ann");
    assert_eq!(entries[0]["arguments"], json!({"text": "[redacted]"}));
    let files = mock.folder.tree().into_iter().filter(|(name, _)| name.starts_with("bridge.db"));
    assert!(!files.into_iter().any(|(_, bytes)| String::from_utf8_lossy(&bytes).contains("swordfish")));
    let head = verify(&store).exits(0).stdout;
    assert!(log.contains(head.split_whitespace().last().unwrap()), "{log}{head}");
}

#[test]
fn the_first_break_in_the_chain_is_named() {
    require!("python3");
    let mock = Mock::new();
    let store = mock.path("bridge.db");
    let bridge = mock.bridge(&["--store", &store]);
    for _ in 0..4 {
        bridge.client().call("count", json!({}));
    }
    bridge.stop();
    let head = verify(&store).exits(0).stdout.split_whitespace().last().unwrap().to_owned();
    let database = Connection::open(&store).unwrap();
    let run = |sql: &str| database.execute_batch(sql);
    assert!(run("DELETE FROM mcp_bridge_audit").is_err() && run("UPDATE mcp_bridge_audit SET hash = ''").is_err());

    run("DROP TRIGGER mcp_bridge_audit_no_update; DROP TRIGGER mcp_bridge_audit_no_delete").unwrap();
    run("DELETE FROM mcp_bridge_audit WHERE seq = 8").unwrap();
    verify(&store).exits(0);
    assert!(mcp_migrate(&["audit", "verify", "--store", &store, "--head", &head]).exits(1).stdout.contains("record 7"));
    run("DELETE FROM mcp_bridge_audit WHERE seq = 5").unwrap();
    assert!(verify(&store).exits(1).stdout.contains("record 5 is missing"));
    run("UPDATE mcp_bridge_audit SET entry = replace(entry, 'count', 'echo') WHERE seq = 3").unwrap();
    assert!(verify(&store).exits(1).stdout.contains("record 3 does not match"));

    run("UPDATE mcp_bridge_settings SET value = '2' WHERE name = 'version'").unwrap();
    assert!(verify(&store).exits(2).stderr.contains("upgrade mcp-migrate"));
    assert!(verify(&mock.path("none.db")).exits(2).stderr.contains("no such file"));
}

#[test]
fn a_call_that_cannot_be_logged_does_not_run() {
    require!("python3");
    let mock = Mock::new();
    let bridge = mock.bridge(&["--store", &mock.path("bridge.db")]);
    Connection::open(mock.path("bridge.db")).unwrap().execute_batch("DROP TABLE mcp_bridge_audit").unwrap();
    bridge.client().call("order", json!({"text": "tea"})).fails_with("audit log cannot be written");
    assert_eq!(mock.noted("effect tea"), 0);
}

#[test]
fn after_a_restart_a_finished_call_replays_and_a_parked_one_is_lost() {
    require!("python3");
    let mock = Mock::new();
    let flags = ["--store", &mock.path("bridge.db")];
    let killed = mock.bridge(&flags);
    let [finished, parked] = ["tea", "gin"].map(|text| {
        let order = tool("order", json!({"text": text}));
        killed.client().request("tools/call", order.clone()).retry(&order)
    });
    let result = killed.client().request("tools/call", finished.clone());
    drop(killed);

    let bridge = mock.bridge(&flags);
    assert_eq!(bridge.client().request("tools/call", finished).text(), result.text());
    bridge.client().request("tools/call", parked).fails_with("lost, effects unknown");
    assert_eq!((mock.noted("effect tea"), mock.noted("effect gin")), (1, 1));
}

/// The sample is never regenerated.
#[test]
fn a_version_1_store_is_verified_and_continued() {
    require!("python3");
    let mock = Mock::new();
    let store = mock.path("bridge.db");
    let sample = fs::read_to_string(testdata("formats/bridge-store-v1.sql")).unwrap();
    Connection::open(&store).unwrap().execute_batch(&sample).unwrap();
    assert!(verify(&store).exits(0).stdout.contains("record 4,"));
    let bridge = mock.bridge(&["--store", &store]);
    assert!(bridge.client().complete(&tool("order", json!({"text": "tea"}))).text().starts_with("tea for TEA"));
    assert!(verify(&store).exits(0).stdout.contains("record 8,"));
}
