//! Roots, sampling and protocol logging are on their way out.

use super::turn::{Mark, RIGHT, Turn, wrong};
use super::{Check, MUST};
use crate::finding::{Level, Owner, Rule, Severity};
use crate::protocol::meta;

pub(in crate::grade) static CHECK: Check = Check {
    rule: Rule {
        id: "client-deprecated-features",
        title: "The client uses no deprecated feature",
        severity: Severity::Deprecated,
        level: Level::Deprecated,
        owner: Owner::Application,
        sep: Some(2577),
        spec: "deprecated#deprecated",
        expected: "The client declares neither roots nor sampling, and asks for no log level.",
        remediation: "Keep them while your servers need them, and build nothing new on them.",
        details: "They still work, and may be removed from 2027-07-28. Some SDKs declare roots unless told not to.",
        ..MUST
    },
    http_only: false,
    exercise: "Send any request with `_meta`.",
    mark,
};

fn mark(turn: &Turn) -> Option<Mark> {
    let envelope = turn.request()?.meta();
    let capabilities = envelope[meta::CLIENT_CAPABILITIES].as_object()?;
    let mut used: Vec<_> = ["roots", "sampling"].into_iter().filter(|name| capabilities.contains_key(*name)).collect();
    used.extend(envelope.get(meta::LOG_LEVEL).and(Some("logging")));
    if used.is_empty() { RIGHT } else { wrong(format!("The client uses deprecated features: {}.", used.join(", "))) }
}
