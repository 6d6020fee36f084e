//! What a server asks of its client: a request in the old era, and part of an `input_required` result in the new.

use serde_json::{Map, Value, json};

use super::{error, invalid_params, remove};
use crate::protocol::json::{elements, members};
use crate::protocol::{code, message, method};

/// Questions or answers, by the key that pairs them.
pub(in crate::bridge) type Keyed = Map<String, Value>;

/// A kind of question that a legacy server may be told that its client answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Input {
    Elicitation,
    Sampling,
    Roots,
    /// Tell it of none, so that all calls run side by side
    None,
}

/// The client capabilities that invite these kinds of question.
pub(in crate::bridge) fn capabilities(inputs: &[Input]) -> Value {
    let mut capabilities = json!({});
    for input in inputs {
        match input {
            Input::Elicitation => capabilities["elicitation"] = json!({"form": {}, "url": {}}),
            Input::Sampling => capabilities["sampling"] = json!({"tools": {}}),
            Input::Roots => capabilities["roots"] = json!({}),
            Input::None => {}
        }
    }
    capabilities
}

pub(in crate::bridge) fn is_question(request: &Value) -> bool {
    [method::ELICIT, method::SAMPLE, method::LIST_ROOTS].contains(&message::method(request))
}

/// The capability that `question` needs and that the client did not declare.
pub(in crate::bridge) fn lacking(declared: &Value, question: &Value) -> Option<Value> {
    let params = &question["params"];
    let (elicitation, sampling) = (&declared["elicitation"], &declared["sampling"]);
    let (is_declared, needed) = match message::method(question) {
        method::ELICIT if params["mode"] == "url" => {
            (elicitation["url"].is_object(), json!({"elicitation": {"url": {}}}))
        }
        method::ELICIT => {
            // An object that names no mode stands for forms.
            let has_forms =
                elicitation["form"].is_object() || (elicitation.is_object() && elicitation["url"].is_null());
            (has_forms, json!({"elicitation": {"form": {}}}))
        }
        method::SAMPLE if !params["tools"].is_null() || !params["toolChoice"].is_null() => {
            (sampling["tools"].is_object(), json!({"sampling": {"tools": {}}}))
        }
        method::SAMPLE => (sampling.is_object(), json!({"sampling": {}})),
        _ => (declared["roots"].is_object(), json!({"roots": {}})),
    };
    (!is_declared).then_some(needed)
}

/// Fails unless the client declared what each of the questions needs.
pub(in crate::bridge) fn check_capabilities(declared: &Value, questions: &Keyed) -> Result<(), Value> {
    questions.values().find_map(|question| lacking(declared, question)).map_or(Ok(()), |needed| Err(missing(&needed)))
}

pub(in crate::bridge) fn missing(needed: &Value) -> Value {
    let text =
        "The server asked for input that this request did not declare. It may already have done part of its work.";
    let mut refusal = error(code::MISSING_CAPABILITY, text);
    refusal["data"] = json!({"requiredCapabilities": needed});
    refusal
}

/// A legacy server's request, as a value of `inputRequests`.
pub(in crate::bridge) fn for_modern(request: &Value) -> Value {
    let mut params = if request["params"].is_object() { request["params"].clone() } else { json!({}) };
    remove(&mut params, "elicitationId");
    remove(&mut params, "task");
    json!({"method": request["method"], "params": params})
}

/// A value of `inputRequests`, as a request to an old client.
pub(in crate::bridge) fn for_legacy(id: u64, question: &Value) -> Value {
    let mut request = json!({"jsonrpc": "2.0", "id": id, "method": question["method"]});
    if question["params"].is_object() {
        request["params"] = question["params"].clone();
    }
    if question["params"]["mode"] == "url" {
        request["params"]["elicitationId"] = json!(id.to_string());
    }
    request
}

/// The pages that a legacy error asks the user to visit before the call is made again.
pub(in crate::bridge) fn in_url_error(error: &Value) -> Keyed {
    if error["code"] != code::OLD_URL_ELICITATION {
        return Keyed::new();
    }
    let pages = elements(&error["data"]["elicitations"]).iter().enumerate();
    pages.map(|(n, page)| (format!("url{n}"), for_modern(&json!({"method": method::ELICIT, "params": page})))).collect()
}

pub(in crate::bridge) fn is_input_required(result: &Value) -> bool {
    result["resultType"] == "input_required"
}

pub(in crate::bridge) fn in_result(result: &Value) -> Keyed {
    result["inputRequests"].as_object().cloned().unwrap_or_default()
}

/// An `input_required` result that still lacks its `requestState`.
pub(in crate::bridge) fn input_required(questions: Keyed) -> Value {
    json!({"resultType": "input_required", "inputRequests": questions})
}

/// The `responses` that answer one of the `questions`. Others are ignored, and a malformed one is refused.
pub(in crate::bridge) fn answers(questions: &Keyed, responses: &Value) -> Result<Keyed, Value> {
    if !responses.is_object() && !responses.is_null() {
        return Err(invalid_params("`inputResponses` must be an object."));
    }
    let mut answers = Keyed::new();
    for (key, answer) in members(responses) {
        let Some(question) = questions.get(key) else { continue };
        let is_well_formed = match message::method(question) {
            method::ELICIT => ["accept", "decline", "cancel"].iter().any(|action| answer["action"] == *action),
            method::SAMPLE => answer["content"].is_object() || answer["content"].is_array(),
            _ => answer["roots"].is_array(),
        };
        if !is_well_formed {
            let text = format!("`inputResponses.{key}` is not a result of `{}`.", message::method(question));
            return Err(invalid_params(&text));
        }
        answers.insert(key.to_owned(), answer.clone());
    }
    Ok(answers)
}
