//! Dynamic Client Registration, as a rule and as an entry in the survey of deprecated features.

use super::{check, cimd_supported, each_issuer};
use crate::analyze::rules::prelude::*;
use crate::analyze::{FeatureUse, Usage};

static RULE: Rule = Rule {
    id: "auth-dcr-deprecated",
    title: "Dynamic Client Registration is deprecated",
    severity: Severity::Deprecated,
    level: Level::Deprecated,
    spec: "basic/authorization/client-registration#dynamic-client-registration",
    aliases: &["MCP020"],
    expected: "An authorization server with a `registration_endpoint` also supports Client ID Metadata Documents.",
    remediation: "Turn on Client ID Metadata Documents, and keep the endpoint while older clients need it.",
    details: "It still works, and may be removed from 2027-07-28. Offering it beside its replacement is no finding.",
    ..Rule::BASE
};

pub(super) static CHECK: Check = check(&RULE, |seen| {
    each_issuer(seen, |metadata| {
        let relies_on_it = registers(metadata) && metadata[cimd_supported::FIELD] != true;
        relies_on_it.then(|| "offers dynamic registration, and not its replacement".to_owned()).into_iter().collect()
    })
});

fn registers(metadata: &Value) -> bool {
    metadata["registration_endpoint"].is_string()
}

pub(in crate::analyze) fn usage(seen: &Evidence) -> FeatureUse {
    let offers = each_issuer(seen, |metadata| registers(metadata).then(String::new).into_iter().collect());
    let (usage, detail) = match offers {
        Ok(offers) if offers.is_empty() => (Usage::Absent, "the authorization server has no `registration_endpoint`"),
        Ok(_) => (Usage::Advertised, "the authorization server's metadata has a `registration_endpoint`"),
        Err(_) if !seen.is_http() => (Usage::Absent, "the server was reached over stdio"),
        Err(Unjudged::NotApplicable(reason)) if !seen.halted => (Usage::Absent, reason),
        Err(Unjudged::Withheld(_)) => (Usage::Unknown, "the metadata is on another host; needs --allow-auth-host"),
        Err(_) => (Usage::Unknown, "the authorization server's metadata was not read"),
    };
    FeatureUse { rule: &RULE, usage, detail }
}
