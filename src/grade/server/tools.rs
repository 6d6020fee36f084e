//! Tool calls. Most tools do nothing but tell the caller how its request was judged.

use std::time::Duration;

use serde_json::{Value, json};

use super::lists::{RENAMED_HEADER, header_has_moved};
use super::{Answer, Delivery, Server, feedback, notification, round_trip};
use crate::grade::Scenario;
use crate::grade::offer::{state, tools};
use crate::grade::rules::turn::Turn;
use crate::protocol::{code, header, meta, method};

const DEFAULT_DELAY_MS: u64 = 200;
const LONGEST_DELAY_MS: u64 = 60_000;

pub(super) fn call(server: &Server, turn: &Turn) -> Answer {
    let Some(tool) = tools::called(&turn.exchange.sent).filter(|tool| tool.is_listed(&server.scenarios)) else {
        return Answer::invalid_params(turn, "There is no such tool; `tools/list` names them.");
    };
    let special = match tool.name.as_str() {
        tools::ROUND_TRIP => round_trip::in_two_rounds(turn),
        tools::ROUND_TRIP_WITHOUT_STATE => round_trip::without_state(turn),
        tools::OFFER_LINK => round_trip::with_link(server, turn),
        tools::SLOW => Some(slow(turn)),
        tools::REPORT => Some(Answer::result(turn, text_result(&feedback::so_far(turn)))),
        tools::MOVING_HEADER => moved_header(turn),
        tools::BROKEN_STREAM => broken_stream(turn),
        tools::UNTYPED_RESULT => untyped(turn),
        tools::UNKNOWN_RESULT => Some(with(turn, "resultType", json!("dev.mcp-migrate/unknown"))),
        tools::REMOTE_SCHEMA => Some(with(turn, "structuredContent", json!({"unused": "anything"}))),
        _ => None,
    };
    special.unwrap_or_else(|| Answer::result(turn, judged(turn)))
}

pub(super) fn text_result(text: &str) -> Value {
    json!({"content": [{"type": "text", "text": text}]})
}

fn judged(turn: &Turn) -> Value {
    let feedback = feedback::on(turn);
    let mut result = text_result(&feedback.text);
    result["isError"] = json!(feedback.is_error);
    result
}

fn with(turn: &Turn, field: &str, value: Value) -> Answer {
    let mut result = judged(turn);
    result[field] = value;
    Answer::result(turn, result)
}

fn slow(turn: &Turn) -> Answer {
    let sent = &turn.exchange.sent;
    let delay = sent.params()["arguments"]["milliseconds"].as_u64().unwrap_or(DEFAULT_DELAY_MS).min(LONGEST_DELAY_MS);
    let token = sent.meta().get(meta::PROGRESS_TOKEN).filter(|token| token.is_string() || token.is_number());
    let progress = |token| notification(method::PROGRESS, json!({"progressToken": token, "progress": 1, "total": 2}));
    Answer {
        notifications: token.map(progress).into_iter().collect(),
        delivery: Delivery::After(Duration::from_millis(delay)),
        ..Answer::result(turn, judged(turn))
    }
}

fn moved_header(turn: &Turn) -> Option<Answer> {
    let (sent, name) = (&turn.exchange.sent, format!("{}{RENAMED_HEADER}", header::PARAM_PREFIX));
    let found = sent.headers.get(&name).and_then(header::decode);
    if found.as_deref() == sent.params()["arguments"]["shard"].as_str() {
        return None;
    }
    let text = format!("The `{name}` header is missing or wrong. List the tools again, and retry.");
    let refusal = Answer::error(turn, 400, code::HEADER_MISMATCH, &text);
    Some(if header_has_moved(turn.before) { refusal } else { refusal.because_of(Scenario::ChangedHeader) })
}

fn broken_stream(turn: &Turn) -> Option<Answer> {
    let has_broken = turn.before.iter().any(|exchange| Scenario::BrokenStream.changed(exchange));
    (!has_broken).then(|| Answer { delivery: Delivery::Cut, ..Answer::empty(200) }.because_of(Scenario::BrokenStream))
}

/// The state tempts a client that looks for it instead of at `resultType`. It comes once, so that none loops.
fn untyped(turn: &Turn) -> Option<Answer> {
    turn.exchange.sent.params().get("requestState").is_none().then_some(())?;
    let mut answer = with(turn, "requestState", json!(state::mint(turn.before.len(), 1)));
    answer.response.as_mut()?["result"].as_object_mut()?.shift_remove("resultType");
    Some(answer.because_of(Scenario::ResultTypes))
}
