//! Whatever a client sends, the grader answers, stays within its bounds and keeps its secrets.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::model::{Model, change};
use crate::finding::{Selection, Verdict};
use crate::grade::Ending;
use crate::protocol::header;
use crate::transcript::{Headers, Verb};

const PLACES: [&str; 12] = [
    "",
    "/id",
    "/method",
    "/params",
    "/params/_meta",
    "/params/_meta/io.modelcontextprotocol~1clientCapabilities",
    "/params/name",
    "/params/arguments",
    "/params/cursor",
    "/params/requestState",
    "/params/inputResponses",
    "/params/inputResponses/profile",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(9), ..ProptestConfig::default() })]

    #[test]
    fn any_value_in_any_place_is_answered_and_judged(
        place in prop::sample::select(&PLACES[..]),
        value in prop::sample::select(vec![Value::Null, json!(true), json!(1.5), json!(""), json!("é\n"), json!([[]]), json!({"a": {}})]),
    ) {
        let mut client = Model::http();
        for exchange in Model::http().exercise().recorder.transcript.exchanges {
            let answered = client.send(change(exchange.sent, place, |old| *old = value.clone()));
            prop_assert!(answered.reply.response().is_some() || !answered.sent.is_request());
        }
        prop_assert_eq!(client.grade().outcomes.len(), crate::grade::rules::all().count());
    }
}

#[test]
fn a_client_that_never_stops_fills_the_transcript_and_gets_no_verdict() {
    let mut client = Model::stdio();
    let line = client.message("prompts/list", json!({})).text();
    let taken = std::iter::from_fn(|| client.recorder.receive(Verb::Post, Headers::default(), line.as_bytes())).count();
    let grade = client.grade();
    assert_eq!((taken, grade.verdict), (2_000, Verdict::Incomplete));
    assert!(grade.problem.unwrap().contains("more than fits the transcript"));
}

#[test]
fn a_credential_that_turns_up_in_a_finding_is_masked() {
    let mut client = Model::http();
    client.recorder.keep_credential("authorization", "Bearer opensesame");
    client.send(client.message("tools/list", json!({})).with_header(header::METHOD, "opensesame\u{1b}[2J"));
    client.fails("client-method-header", "`[redacted]\\u{1b}[2J`");
}

#[test]
fn a_client_that_fails_for_no_reason_that_was_seen_gets_no_verdict() {
    let mut client = Model::http();
    client.call("no_such_tool", json!({}));
    let grade = client.recorder.grade(None, Ending::Exited(None), &Selection::default());
    assert_eq!(grade.verdict, Verdict::Incomplete);
    assert!(grade.problem.unwrap().contains("Its last request, `tools/call`, gave HTTP 200 with error -32602"));
}
