//! Codes that belong to the specification.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "error-code-reserved-range",
    title: "Reserved error codes keep their meaning",
    spec: "basic/index#error-codes",
    expected: "Of -32020 to -32099, only -32020, -32021 and -32022 are sent, each with its defined meaning. \
        -32002 and -32042 never are.",
    remediation: "Send -32602 for a missing resource, return `input_required` for a URL elicitation, and number your own \
        errors outside -32768 to -32000.",
    details: "Every error in reply to a 2026-07-28 request is read. Old clients may still be sent the old codes.",
    ..Rule::BASE
};

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge).watching();

fn judge(seen: &Evidence) -> Judgement {
    let faults = seen.modern_traffic().filter_map(|exchange| {
        let code = exchange.error_code()?;
        let why = match code {
            code::OLD_RESOURCE_NOT_FOUND | code::OLD_URL_ELICITATION => "which the revision withdrew",
            -32099..code::UNSUPPORTED_VERSION => "which is reserved and undefined",
            code::UNSUPPORTED_VERSION if refuses_a_supported_version(exchange) => {
                "though the version is one that it supports"
            }
            code::HEADER_MISMATCH if !seen.is_http() => "though stdio has no headers",
            code::MISSING_CAPABILITY if exchange.label == step::GIVEN_CALL && !names_a_capability(exchange) => {
                "and named no missing capability"
            }
            _ => return None,
        };
        Some(Fault::new(format!("`{}` gave error {code}, {why}", exchange.method())))
    });
    Ok(faults.collect())
}

/// A connection that has settled on an older revision may refuse this one, and then lists only the older ones.
fn refuses_a_supported_version(exchange: &Exchange) -> bool {
    let supported = exchange.error().and_then(|error| error["data"]["supported"].as_array());
    exchange.sent.meta()[meta::PROTOCOL_VERSION] == REVISION
        && exchange.sent.headers.get(header::PROTOCOL_VERSION) == Some(REVISION)
        && supported.is_none_or(|versions| versions.contains(&json!(REVISION)))
}

fn names_a_capability(exchange: &Exchange) -> bool {
    exchange.error().is_some_and(|error| members(&error["data"]["requiredCapabilities"]).next().is_some())
}
