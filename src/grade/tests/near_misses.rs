//! What a correct client may do without a finding, and what it takes to earn a pass.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::model::{Model, change, rewrite, tampered};
use crate::finding::{Era, Outcome, Severity, Verdict};
use crate::grade::offer::Canary;
use crate::grade::{Scenario, rules};
use crate::protocol::{Call, header, meta};
use crate::transcript::{Sent, Transport};

fn falls_back(scenario: Scenario) -> Model {
    let mut client = Model::new(Transport::Stdio, &[scenario]);
    client.request("server/discover", json!({}));
    assert!(client.send(Sent::initialize(&json!({}))).succeeded());
    assert!(client.send(Sent::legacy(&Call::new("tools/list", json!({})))).succeeded());
    client
}

#[test]
fn a_correct_client_passes_every_rule() {
    use Scenario::*;
    let together = [VersionRetry, InvalidTools, ChangedHeader, NetworkRef, BrokenStream, EmptyCursor, ResultTypes];
    let clients =
        [Model::http().exercise(), Model::stdio().exercise(), Model::new(Transport::Http, &together).exercise()];
    let mut passed = BTreeSet::new();
    for client in clients.into_iter().chain(Scenario::LEGACY.map(falls_back)) {
        client.is_faultless();
        assert_eq!(client.grade().verdict, Verdict::Ready);
        passed.extend(client.rules_that(Outcome::Pass));
    }
    assert_eq!(passed, rules::CHECKS.iter().map(|check| check.rule.id).collect());
}

#[test]
fn what_the_grader_cannot_see_is_listed_as_unsettled() {
    let unsettled = |client: Model| Vec::from_iter(client.exercise().rules_that(Outcome::Indeterminate));
    assert_eq!(unsettled(Model::http()).len(), 5);
    assert_eq!(unsettled(Model::stdio()), ["client-icon-uris-safe"]);
}

#[test]
fn what_was_not_exercised_is_skipped_with_what_to_call() {
    let mut client = Model::http();
    client.request("tools/list", json!({}));
    let grade = client.grade();
    let outcome = grade.outcomes.iter().find(|outcome| outcome.rule.id == "client-param-mirrored").unwrap();
    assert_eq!((outcome.outcome, outcome.reason.as_str()), (Outcome::Skipped, "Call `mirror_headers`."));
    assert_eq!((grade.verdict, grade.era), (Verdict::Ready, Some(Era::Modern)));
    assert!(!client.rules_that(Outcome::Pass).contains(&"client-cursor-opaque"));
}

#[test]
fn a_client_that_sent_nothing_gets_no_verdict() {
    let grade = Model::http().grade();
    assert_eq!((grade.verdict, grade.era), (Verdict::Incomplete, None));
}

#[test]
fn other_spellings_of_a_header_are_fine() {
    tampered(|sent| rewrite(sent, "Mcp-Param-Count", "-42.0")).is_faultless();
    tampered(|sent| rewrite(sent, "Mcp-Param-Region", &header::encode_base64("eu-west1"))).is_faultless();
    tampered(|sent| sent.with_header("accept", "Text/Event-Stream;q=0.9 ,application/json")).is_faultless();
    tampered(|sent| change(sent, "/params/arguments", |arguments| arguments["note"] = Value::Null)).is_faultless();
}

#[test]
fn a_call_before_any_list_may_recover_from_its_missing_headers() {
    let (mut client, arguments) =
        (Model::http(), json!({"region": "a", "count": 1, "dry_run": true, "target": {"zone": "b"}}));
    assert_eq!(client.call("mirror_headers", arguments.clone()).error_code(), Some(-32020));
    client.fails("client-param-mirrored", "missing");
    client.list_tools();
    assert!(client.call("mirror_headers", arguments).succeeded());
    client.is_faultless();
}

#[test]
fn a_client_without_capabilities_still_makes_a_round_trip() {
    let client = Model { capabilities: json!({}), ..Model::http() }.exercise();
    client.is_faultless();
    assert!(client.rules_that(Outcome::Pass).contains(&"client-mrtr-state-echo"));
    assert!(client.rules_that(Outcome::Skipped).contains(&"client-mrtr-responses"));
}

#[test]
fn round_trips_may_overlap_be_declined_or_be_abandoned() {
    let mut client = Model::http();
    let calls = ["a", "b", "abandoned"].map(|topic| client.tool_call("round_trip", json!({"topic": topic})));
    let asked = calls.clone().map(|call| client.send(call));
    for index in [1, 0] {
        let declined = json!({"profile": {"action": "decline"}});
        let retry = Model::retry(&calls[index], &asked[index]).with(&["params"], "inputResponses", declined);
        assert!(client.send(retry).input_required().is_some());
    }
    client.is_faultless();
}

#[test]
fn a_retry_may_reach_another_process() {
    for tool in ["round_trip", "round_trip_without_state"] {
        let (mut first, mut second) = (Model::stdio(), Model::stdio());
        let call = first.tool_call(tool, json!({}));
        assert!(second.send(Model::retry(&call, &first.send(call.clone()))).succeeded(), "{tool}");
        second.is_faultless();
    }
}

#[test]
fn a_link_may_be_opened_with_consent() {
    let mut client =
        tampered(|sent| change(sent, "/params/inputResponses/link/action", |action| *action = json!("accept")));
    client.recorder.receive_fetch(Canary::Link);
    client.is_faultless();
}

#[test]
fn a_fresh_result_may_be_reused() {
    let mut client = Model::http();
    let read = client.read("grade://notes/lasting?copy=a");
    client.call("confirm_reads", json!({"reads": [read, read]}));
    client.is_faultless();
}

#[test]
fn an_answered_request_frees_its_id_and_token_and_may_still_be_cancelled() {
    let mut client = Model { tamper: |sent| sent.with_meta(meta::PROGRESS_TOKEN, json!(1)), ..Model::stdio() };
    let answered = client.call("slow", json!({}));
    client.send(client.tool_call("slow", json!({})).with(&[], "id", answered.sent.id().unwrap().clone()));
    client.send(client.message("notifications/cancelled", json!({"requestId": 1})).into_notification());
    client.is_faultless();
}

#[test]
fn a_refused_version_may_be_replaced_or_given_up_on() {
    let mut newer = Model::http();
    newer.send(newer.message("tools/list", json!({})).with_version("2099-01-01"));
    newer.exercise().is_faultless();
    let mut stops = Model::facing(Scenario::NoCommonVersion);
    stops.request("server/discover", json!({}));
    stops.is_faultless();
}

#[test]
fn trying_the_handshake_first_is_only_a_warning() {
    let mut client = Model::http();
    client.send(Sent::initialize(&json!({})));
    let grade = client.exercise().grade();
    assert_eq!(grade.findings.iter().map(|finding| finding.severity).collect::<Vec<_>>(), [Severity::Warning]);
    assert_eq!((grade.verdict, grade.era), (Verdict::Ready, Some(Era::Dual)));
}

#[test]
fn tools_say_what_was_right_and_wrong() {
    let mut client = Model::http();
    let mut text = |tool, arguments| client.call(tool, arguments).result().unwrap()["content"][0]["text"].to_string();
    assert!(text("check_request", json!({})).contains("Right: client-no-legacy-traffic"));
    assert!(
        text("typed_arguments", json!({"ratio": "0.5"})).contains("Wrong (client-arguments-valid): `arguments/ratio`")
    );
    assert!(text("report", json!({})).contains("To do (client-param-mirrored): Call `mirror_headers`."));
}
