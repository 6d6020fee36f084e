//! Capabilities are declared on each request, not once.

use serde_json::Value;

use super::turn::{Fault, Mark, RIGHT, Turn, wrong};
use super::{Check, MUST};
use crate::finding::{Rule, Severity};
use crate::protocol::{header, meta};
use crate::transcript::Sent;

pub(in crate::grade) static CHECK: Check = Check {
    rule: Rule {
        id: "client-declares-capabilities",
        title: "Capabilities are declared on each request",
        severity: Severity::Warning,
        sep: Some(2575),
        spec: "client/elicitation#capabilities",
        expected: "A client that supports elicitation, sampling or roots declares each as an object on every request.",
        remediation: "Send the same `clientCapabilities` with every request, not only with `server/discover`.",
        details: "A server may ask only for what the request in hand declares. A client may withdraw a capability on purpose, so one that goes missing is only an inference.",
        ..MUST
    },
    http_only: false,
    exercise: "Declare elicitation, sampling or roots, and call a tool.",
    mark,
};

const INPUTS: [&str; 3] = ["elicitation", "sampling", "roots"];

fn mark(turn: &Turn) -> Option<Mark> {
    let sent = turn.request().filter(|sent| sent.meta()[meta::CLIENT_CAPABILITIES].is_object())?;
    if let Some(name) = INPUTS.into_iter().find(|name| declared(sent, name).is_some_and(|value| !value.is_object())) {
        return wrong(format!("The `{name}` capability is not an object."));
    }
    // Only a request that names a tool, prompt or resource can be asked for input.
    header::name_field(sent.method())?;
    let earlier = || turn.before.iter().map(|exchange| &exchange.sent);
    let same_client = |other: &Sent| other.meta()[meta::CLIENT_INFO] == sent.meta()[meta::CLIENT_INFO];
    let withdrawn = |name: &&str| {
        declared(sent, name).is_none() && earlier().any(|other| declared(other, name).is_some() && same_client(other))
    };
    match INPUTS.into_iter().find(withdrawn) {
        Some(name) => {
            Some(Err(Fault::new(format!("`{name}` was declared earlier, but not on this request.")).inferred()))
        }
        None => INPUTS.into_iter().find_map(|name| declared(sent, name)).and(RIGHT),
    }
}

fn declared<'a>(sent: &'a Sent, capability: &str) -> Option<&'a Value> {
    sent.meta()[meta::CLIENT_CAPABILITIES].get(capability)
}
