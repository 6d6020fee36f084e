//! What nearly every rule file uses.

pub(super) use serde_json::{Value, json};

pub(super) use crate::analyze::check::{Check, Fault, Judgement, Unjudged};
pub(super) use crate::analyze::evidence::Evidence;
pub(super) use crate::analyze::probe::{Delivery, INVENTED, INVENTED_URI, INVENTED_VERSION, Phase, Probe, step};
pub(super) use crate::finding::{Enforcement, Level, Owner, Rule, Severity, shared_rules};
pub(super) use crate::protocol::json::{elements, members};
pub(super) use crate::protocol::message::{self, Kind};
pub(super) use crate::protocol::{Call, List, REVISION, code, header, meta, method};
pub(super) use crate::transcript::{Exchange, Loss, Sent, Transport};

/// A MUST of the stateless redesign that is the SDK's to meet.
pub(super) const SDK_RULE: Rule = Rule {
    owner: Owner::Sdk,
    sep: Some(2575),
    remediation: "Upgrade the SDK. In a hand-written server, answer as expected above.",
    ..Rule::BASE
};

pub(super) const ADVICE: Rule =
    Rule { severity: Severity::Info, level: Level::Advice, enforcement: Enforcement::ReportOnly, ..Rule::BASE };

/// The SDKs that a departure may be [`Fault::known_of`].
pub(super) mod sdk {
    pub(crate) const TYPESCRIPT: &str = "the official TypeScript SDK";
    pub(crate) const PYTHON: &str = "the official Python SDK";
    pub(crate) const GO: &str = "the official Go SDK";
    pub(crate) const EARLY_GO: &str = "the official Go SDK 1.7";
    pub(crate) const MCP_GO: &str = "mcp-go";
    pub(crate) const EARLY_MCP_GO: &str = "mcp-go 1.0";
    pub(crate) const RUST: &str = "the official Rust SDK";
    pub(crate) const GO_AND_RUST: &str = "the Go and Rust SDKs";
    pub(crate) const BOTH_GO: &str = "either Go SDK";
}

/// Whether the answer is an error with one of `codes` and, over HTTP, has `status`.
pub(super) fn is_refusal(exchange: &Exchange, status: u16, codes: &[i64]) -> bool {
    exchange.error_code().is_some_and(|code| codes.contains(&code))
        && exchange.reply.status.is_none_or(|actual| actual == status)
}

/// A fault for each answer that is not [`is_refusal`].
pub(super) fn unless_refused(answers: Vec<&Exchange>, status: u16, codes: &[i64]) -> Vec<Fault> {
    answers.into_iter().filter(|answer| !is_refusal(answer, status, codes)).map(Fault::gave).collect()
}

/// A fault for each answer that is not a result.
pub(super) fn unless_served(answers: Vec<&Exchange>) -> Vec<Fault> {
    answers.into_iter().filter(|answer| answer.result().is_none()).map(Fault::gave).collect()
}

/// `things`, or `otherwise` if there are none to judge.
pub(super) fn some<T>(things: impl IntoIterator<Item = T>, otherwise: Unjudged) -> Result<Vec<T>, Unjudged> {
    let things: Vec<_> = things.into_iter().collect();
    if things.is_empty() { Err(otherwise) } else { Ok(things) }
}

/// A name that the server chose, in backticks. One too long to be a name is left out, not cut:
/// half a secret would get past redaction.
pub(super) fn quoted(name: &str) -> String {
    match name.chars().count() {
        0..=200 => format!("`{}`", name.replace('`', "'").replace('\n', "\\n")),
        length => format!("(a name of {length} characters)"),
    }
}

pub(super) fn tool_name(tool: &Value) -> String {
    format!("tool {}", quoted(List::Tools.identity(tool)))
}

/// The request of an exchange, as in "`tools/call` of `add`".
pub(super) fn request_name(exchange: &Exchange) -> String {
    match exchange.sent.params()["name"].as_str() {
        Some(name) => format!("`{}` of {}", exchange.method(), quoted(name)),
        None => format!("`{}`", exchange.method()),
    }
}

/// Like [`Fault::gave`], for a probe that is sent for each of several calls.
pub(super) fn call_gave(exchange: &Exchange) -> Fault {
    Fault::new(format!("{} ({}) gave {}", exchange.label, request_name(exchange), exchange.summary()))
}

pub(super) fn invented_prompt() -> Sent {
    Sent::modern(&Call::new(method::GET_PROMPT, json!({"name": INVENTED})))
}

pub(super) fn invented_completion() -> Sent {
    let params = json!({"ref": {"type": "ref/prompt", "name": INVENTED}, "argument": {"name": INVENTED, "value": ""}});
    Sent::modern(&Call::new(method::COMPLETE, params))
}

pub(super) fn read(uri: &str) -> Sent {
    Sent::modern(&Call::new(method::READ_RESOURCE, json!({"uri": uri})))
}

/// Whether a name, in any of the usual spellings, ends by saying that it holds a credential.
pub(super) fn names_a_secret(name: &str) -> bool {
    const ENDINGS: &str = "password passwd passphrase secret apikey privatekey secretkey accesstoken authtoken apitoken refreshtoken cardnumber";
    let letters: String = name.chars().filter(char::is_ascii_alphabetic).map(|c| c.to_ascii_lowercase()).collect();
    ENDINGS.split(' ').any(|ending| letters.ends_with(ending)) || ["cvv", "cvc", "ssn"].contains(&letters.as_str())
}
