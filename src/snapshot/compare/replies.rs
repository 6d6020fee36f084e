//! Compares the answers to one call.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use super::change::{Change, changes};
use super::{Notes, definitions};
use crate::finding::{Rule, shorten};
use crate::protocol::code;
use crate::protocol::json::elements;
use crate::snapshot::rules::{CONCURRENCY_REGRESSED, ERROR_TEXT_LOST, REPLY_CHANGED, VALIDATION_LOST};
use crate::snapshot::{Replay, varying};

pub(super) const STRUCTURE_ADDED: &str = "a tool gained structured output";

/// What the SDKs put in front of an application's own message.
static PREFIXES: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"MCP error -?[0-9]+: |Error (executing|calling|reading|rendering|creating) (tool|resource|prompt)( from template| [^ ]+)?(: |$)").ok()
});
/// The SDKs' own refusals, which every release words differently.
static INVALID_ARGUMENTS: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r#"(?i-u)validation error|invalid (arguments|params|request parameters)|missing required arg|validating "arguments"|"code": "invalid_"#).ok()
});
static UNKNOWN_NAME: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"(?i)unknown (tool|resource|prompt)|(tool|resource|prompt|method)( [^ ]+)? not found").ok()
});
/// A handler that was already broken: the text names the old SDK's internals.
static CRASH: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new("has no attribute|Invalid tools/call result").ok());

fn says(pattern: &LazyLock<Option<Regex>>, text: &str) -> bool {
    pattern.as_ref().is_some_and(|pattern| pattern.is_match(text))
}

/// How two answers differ.
struct Mismatch {
    rule: &'static Rule,
    summary: String,
    changes: Vec<Change>,
}

/// A call that was answered, and did not succeed.
struct Failure {
    text: String,
    /// `None` for a tool's result with `isError`, which a model gets to read.
    code: Option<i64>,
}

impl Failure {
    fn of(answer: &Value) -> Option<Self> {
        if let Some(error) = answer.get("error") {
            let text = error["message"].as_str().unwrap_or_default().to_owned();
            return Some(Self { text, code: Some(error["code"].as_i64().unwrap_or_default()) });
        }
        let texts = elements(&answer["result"]["content"]).iter().filter_map(|block| block["text"].as_str());
        (answer["result"]["isError"] == true).then(|| Self { text: texts.collect::<Vec<_>>().join("\n"), code: None })
    }

    fn own_words(&self) -> String {
        let text = PREFIXES.as_ref().map_or(self.text.as_str().into(), |prefixes| prefixes.replace_all(&self.text, ""));
        varying::embedded(&text).map_or_else(|| text.trim().to_owned(), |value| value.to_string())
    }
}

pub(super) fn succeeded(answer: &Value) -> bool {
    answer.get("result").is_some() && Failure::of(answer).is_none()
}

/// Returns whether the two could be compared.
pub(super) fn compare(subject: &str, before: &Replay, after: &Replay, notes: &mut Notes) -> bool {
    if let Some(why) = before.answer["lost"].as_str() {
        notes.failed_before(format!("{subject}: {why}"));
        return false;
    }
    notes.set_aside(subject, before.answer.get("result").unwrap_or(&before.answer));
    if varying::is_marker(&before.answer) {
        return false;
    }
    if let Some(found) = mismatch(subject, &before.answer, &after.answer, notes) {
        notes.differ(found.rule, subject.to_owned(), found.summary, &found.changes);
    } else if let Some(found) = concurrent_mismatch(subject, before, after, notes) {
        let summary = format!("when {} are sent at once, {}", after.concurrent.len(), found.summary);
        notes.differ(&CONCURRENCY_REGRESSED, subject.to_owned(), summary, &found.changes);
    }
    true
}

/// Each old answer needs a new one that matches it, whichever request got it.
fn concurrent_mismatch(subject: &str, before: &Replay, after: &Replay, notes: &mut Notes) -> Option<Mismatch> {
    let mut unmatched = varying::in_order(&before.answer, &after.concurrent);
    let mut missing = Vec::new();
    for was in before.concurrent.iter().filter(|was| was.get("lost").is_none() && !varying::is_marker(was)) {
        match unmatched.iter().position(|now| mismatch(subject, was, now, notes).is_none()) {
            Some(index) => drop(unmatched.remove(index)),
            None => missing.push(was),
        }
    }
    mismatch(subject, missing.first()?, unmatched.first()?, notes)
}

fn mismatch(subject: &str, before: &Value, after: &Value, notes: &mut Notes) -> Option<Mismatch> {
    let masked = varying::mask(before, after);
    let whole = |rule, summary: String| {
        let change = Change { path: Vec::new(), before: Some(gist(before)), after: Some(gist(after)) };
        Some(Mismatch { rule, summary, changes: vec![change] })
    };
    if let Some(why) = after["lost"].as_str() {
        return whole(&REPLY_CHANGED, format!("now gets {why}"));
    }
    match (Failure::of(before), Failure::of(after).map(|now| Failure::of(&masked).unwrap_or(now))) {
        (None, None) => {
            let changes = notes.unexcused(subject, changes(&before["result"], &masked["result"]), excuse);
            (!changes.is_empty()).then(|| Mismatch {
                rule: &REPLY_CHANGED,
                summary: super::summarise(&changes),
                changes,
            })
        }
        (None, Some(now)) => whole(&REPLY_CHANGED, format!("now fails: {}", first_line(&now.text))),
        (Some(was), None) if says(&INVALID_ARGUMENTS, &was.text) => {
            whole(&VALIDATION_LOST, "was refused as invalid, and now succeeds".to_owned())
        }
        (Some(_), None) => whole(&REPLY_CHANGED, "failed before, and now succeeds".to_owned()),
        (Some(was), Some(now)) => match compare_failures(&was, &now) {
            Ok(reason) => {
                reason.into_iter().for_each(|reason| notes.harmless(reason, subject));
                let details = |answer: &Value| json!({"data": answer["error"]["data"], "structuredContent": answer["result"]["structuredContent"]});
                let mut changes = changes(&details(before), &details(&masked));
                changes.retain(|change| {
                    reason != Some(REWORDED) && change.before.as_ref().is_some_and(|was| !definitions::is_empty(was))
                });
                (!changes.is_empty()).then(|| Mismatch {
                    rule: &REPLY_CHANGED,
                    summary: super::summarise(&changes),
                    changes,
                })
            }
            Err((rule, summary)) => whole(rule, summary),
        },
    }
}

const REWORDED: &str = "the SDK words its own refusal differently";

/// `Ok` holds the reason why a difference is harmless, if there is a difference.
fn compare_failures(was: &Failure, now: &Failure) -> Result<Option<&'static str>, (&'static Rule, String)> {
    if (&was.text, was.code) == (&now.text, now.code) {
        return Ok(None);
    }
    if [&INVALID_ARGUMENTS, &UNKNOWN_NAME].iter().any(|kind| says(kind, &was.text) && says(kind, &now.text)) {
        return Ok(Some(REWORDED));
    }
    if says(&CRASH, &was.text) {
        return Ok(Some("a call that crashed before still fails, in other words"));
    }
    let words = was.own_words();
    if !words.split('\n').all(|line| line == varying::MARKER || now.own_words().contains(line)) {
        let is_generic = now.own_words().is_empty() || now.text.to_lowercase().starts_with("internal");
        return Err(match (says(&INVALID_ARGUMENTS, &was.text), is_generic) {
            (true, _) => {
                (&VALIDATION_LOST, format!("was refused as invalid, and now fails with: {}", first_line(&now.text)))
            }
            (false, true) => (&ERROR_TEXT_LOST, format!("no longer says: {}", first_line(&words))),
            (false, false) => (&REPLY_CHANGED, format!("fails with another text: {}", first_line(&now.text))),
        });
    }
    match (was.code, now.code) {
        (was, now) if was == now => Ok(Some("the SDK puts another prefix before an error's text")),
        (Some(0), Some(_)) | (Some(code::OLD_RESOURCE_NOT_FOUND), Some(code::INVALID_PARAMS)) => {
            Ok(Some("an error has the code that 2026-07-28 gives it"))
        }
        (Some(_), None) => Ok(Some("a protocol error became a tool's error result, with the same text")),
        (None, Some(code)) => {
            Err((&REPLY_CHANGED, format!("is now protocol error {code}, which a model does not get to read")))
        }
        (was, now) => Err((&REPLY_CHANGED, format!("has error code {}, not {}", now.unwrap_or(0), was.unwrap_or(0)))),
    }
}

fn excuse(change: &Change) -> Option<&'static str> {
    let is_same_json = |(before, after)| {
        varying::embedded(before).zip(varying::embedded(after)).is_some_and(|(a, b)| changes(&a, &b).is_empty())
    };
    let is_in_payload =
        change.path.iter().rev().skip(1).any(|step| ["text", "structuredContent"].contains(&step.as_str()));
    Some(match (change.steps().as_slice(), change.lone_value()) {
        (["structuredContent"], _) if change.before.is_none() => STRUCTURE_ADDED,
        (_, None) if change.texts().is_some_and(is_same_json) => "JSON in a text is laid out another way",
        (["content"], None)
            if change.before == Some(json!([])) && change.after == Some(json!([{"type": "text", "text": "[]"}])) =>
        {
            "an empty list gives the text `[]` instead of no content"
        }
        _ if is_in_payload => return None,
        (["contents", _, "uri"], None) if definitions::differs_by_slash(change) => definitions::SLASH,
        (["description"], None) if definitions::is_reflowed(change) => definitions::REFLOWED,
        (["contents", _, "_meta", ..], _) if change.before.is_none() => definitions::SDK_METADATA,
        (["structuredContent"], _) => return None,
        (_, Some(value)) if definitions::is_empty(value) => definitions::EMPTY,
        _ => return None,
    })
}

/// An answer as a person would quote it.
fn gist(answer: &Value) -> Value {
    match (Failure::of(answer), elements(&answer["result"]["content"])) {
        (Some(Failure { text, code: Some(code) }), _) => format!("error {code}: {text}").into(),
        (Some(Failure { text, code: None }), _) => format!("isError: {text}").into(),
        (None, [block]) if block["text"].is_string() => block["text"].clone(),
        (None, _) => answer.get("result").unwrap_or(&answer["lost"]).clone(),
    }
}

fn first_line(text: &str) -> String {
    shorten(text.lines().next().unwrap_or_default(), 160)
}
