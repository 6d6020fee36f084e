//! The W3C formats of the three tracing keys.

use super::meta_key_format::emitted_meta;
use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "trace-context-meta",
    title: "Trace context follows the W3C formats",
    sep: Some(414),
    spec: "basic/index#meta",
    expected: "`traceparent`, `tracestate` and `baggage` in `_meta` are accepted, and any that the server sends are valid.",
    remediation: "Write these keys with an OpenTelemetry propagator, or leave them out.",
    details: "Passing the context on is optional.",
    ..Rule::BASE
};

static TRACED: Probe = Probe::new("a request with a `traceparent`", |seen| {
    vec![seen.ordinary().with_meta("traceparent", json!("00-5d0c1a7e9b3f4c2d8e6a1b7c3d9f0e24-7a1c9e3b5d2f4086-00"))]
});

pub(super) static CHECK: Check = Check::new(&RULE, &[&TRACED], judge).watching();

fn judge(seen: &Evidence) -> Judgement {
    let mut faults = unless_served(seen.answers(&TRACED)?);
    let invalid = emitted_meta(seen).filter(|&(key, value)| match key {
        "traceparent" => !value.as_str().is_some_and(is_traceparent),
        "tracestate" | "baggage" => !value.as_str().is_some_and(is_pair_list),
        _ => false,
    });
    faults
        .extend(invalid.map(|(key, _)| Fault::new(format!("the server sent a `{key}` that is not in the W3C format"))));
    Ok(faults)
}

fn is_traceparent(text: &str) -> bool {
    let is_hex =
        |part: &str, length| part.len() == length && part.bytes().all(|b| matches!(b, b'0'..=b'9' | b'a'..=b'f'));
    let is_id = |part: &str, length| is_hex(part, length) && part.bytes().any(|digit| digit != b'0');
    let [version, trace, parent, flags, ref rest @ ..] = text.split('-').collect::<Vec<_>>()[..] else { return false };
    is_hex(version, 2)
        && version != "ff"
        && is_id(trace, 32)
        && is_id(parent, 16)
        && is_hex(flags, 2)
        && (rest.is_empty() || version != "00")
}

fn is_pair_list(text: &str) -> bool {
    let is_pair =
        |pair: &str| pair.split_once('=').is_some_and(|(key, _)| !key.is_empty() && !key.trim_end().contains(' '));
    text.is_ascii() && text.split(',').map(str::trim).all(|pair| pair.is_empty() || is_pair(pair))
}
