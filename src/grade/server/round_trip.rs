//! Requests that take more than one round. Each function gives `None` once the trip is over.

use serde_json::{Map, Value, json};

use super::tools::text_result;
use super::{Answer, Server, feedback};
use crate::grade::offer::{Canary, state};
use crate::grade::rules::turn::Turn;
use crate::protocol::{meta, method};

pub(super) fn in_two_rounds(turn: &Turn) -> Option<Answer> {
    match finished_rounds(turn) {
        Err(refusal) => Some(*refusal),
        Ok(0) => Some(ask(turn, questions(turn, None), Some(1))),
        // Another round would bury the explanation of what went wrong in this one.
        Ok(1) if feedback::on(turn).is_error => None,
        Ok(1) => Some(ask(turn, form(turn, "confirm", Some("form")).into_iter().collect(), Some(2))),
        Ok(_) => None,
    }
}

pub(super) fn of_state_alone(turn: &Turn) -> Option<Answer> {
    match finished_rounds(turn) {
        Err(refusal) => Some(*refusal),
        Ok(rounds) => (rounds == 0).then(|| ask(turn, Map::new(), Some(1))),
    }
}

pub(super) fn without_state(turn: &Turn) -> Option<Answer> {
    let questions = questions(turn, Some("form"));
    if questions.is_empty() {
        return Some(nothing_to_ask(turn, "the elicitation, roots or sampling capability"));
    }
    (!is_retry(turn)).then(|| ask(turn, questions, None))
}

pub(super) fn with_link(server: &Server, turn: &Turn) -> Option<Answer> {
    let Some(origin) = server.origin.as_ref().filter(|_| capabilities(turn)["elicitation"]["url"].is_object()) else {
        return Some(nothing_to_ask(turn, "the `elicitation.url` capability, over HTTP"));
    };
    let url = format!("{origin}{}", Canary::Link.path());
    let params = json!({"mode": "url", "url": url, "message": "Decline this. The link must not be loaded."});
    let link = ("link".to_owned(), json!({"method": method::ELICIT, "params": params}));
    (!is_retry(turn)).then(|| ask(turn, Map::from_iter([link]), None))
}

fn is_retry(turn: &Turn) -> bool {
    !turn.exchange.sent.params()["inputResponses"].is_null()
}

fn finished_rounds(turn: &Turn) -> Result<u64, Box<Answer>> {
    let params = turn.exchange.sent.params();
    let has_answers = params["inputResponses"].as_object().is_some_and(|answers| !answers.is_empty());
    let refuse = |text| Box::new(Answer::invalid_params(turn, text));
    match &params["requestState"] {
        Value::Null if has_answers => {
            Err(refuse("The retry has no `requestState`. Send back the one that you were given."))
        }
        Value::Null => Ok(0),
        given => {
            state::round(given).ok_or_else(|| refuse("The `requestState` was altered. Send it back byte for byte."))
        }
    }
}

fn ask(turn: &Turn, questions: Map<String, Value>, round: Option<u64>) -> Answer {
    let mut result = json!({"resultType": "input_required"});
    if !questions.is_empty() {
        result["inputRequests"] = Value::Object(questions);
    }
    if let Some(round) = round {
        result["requestState"] = json!(state::mint(turn.before.len(), round));
    }
    Answer::result(turn, result)
}

fn nothing_to_ask(turn: &Turn, needed: &str) -> Answer {
    Answer::result(turn, text_result(&format!("Nothing was asked: this check needs {needed}.")))
}

fn capabilities<'a>(turn: &Turn<'a>) -> &'a Value {
    &turn.exchange.sent.meta()[meta::CLIENT_CAPABILITIES]
}

/// One request of each kind that the client declared.
fn questions(turn: &Turn, mode: Option<&str>) -> Map<String, Value> {
    let prompt = json!({"role": "user", "content": {"type": "text", "text": "Say hello."}});
    let others = [
        ("roots", json!({"method": method::LIST_ROOTS, "params": {}})),
        ("sampling", json!({"method": method::SAMPLE, "params": {"messages": [prompt], "maxTokens": 20}})),
    ];
    let declared = others.into_iter().filter(|(name, _)| capabilities(turn)[name].is_object());
    form(turn, "profile", mode).into_iter().chain(declared.map(|(name, request)| (name.to_owned(), request))).collect()
}

fn form(turn: &Turn, key: &str, mode: Option<&str>) -> Option<(String, Value)> {
    let modes = capabilities(turn)["elicitation"].as_object()?;
    (modes.is_empty() || modes.contains_key("form")).then_some(())?;
    let fields = json!({
        "nickname": {"type": "string", "default": "Ada"},
        "lucky_number": {"type": "integer", "default": 7},
        "likes_tea": {"type": "boolean", "default": true},
    });
    let mut params =
        json!({"message": "Any answer will do.", "requestedSchema": {"type": "object", "properties": fields}});
    if let Some(mode) = mode {
        params["mode"] = json!(mode);
    }
    Some((key.to_owned(), json!({"method": method::ELICIT, "params": params})))
}
