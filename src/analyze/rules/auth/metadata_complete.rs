//! The fields without which a client cannot read an authorization server's metadata.

use super::{check, each_issuer, has_browser_flow};
use crate::analyze::rules::prelude::*;
use crate::protocol::address::web_url;

static RULE: Rule = Rule {
    id: "auth-metadata-complete",
    title: "The authorization server's metadata has its required fields",
    severity: Severity::Breaking,
    spec: "https://www.rfc-editor.org/rfc/rfc8414#section-2",
    expected: "The metadata has URLs in `authorization_endpoint` and `token_endpoint`, and a list in `response_types_supported`.",
    remediation: "Publish the identity provider's own metadata, whole, rather than a part of it.",
    details: "The official TypeScript client cannot parse metadata without them. An authorization server whose \
        `grant_types_supported` has no browser flow needs no `authorization_endpoint`.",
    ..Rule::BASE
};

pub(super) static CHECK: Check = check(&RULE, |seen| each_issuer(seen, flaws));

fn flaws(metadata: &Value) -> Vec<String> {
    let lacks_url = |field: &str| metadata[field].as_str().and_then(web_url).is_none();
    let mut flaws = Vec::new();
    if has_browser_flow(metadata) && lacks_url("authorization_endpoint") {
        flaws.push("has no URL in `authorization_endpoint`".to_owned());
    }
    if lacks_url("token_endpoint") {
        flaws.push("has no URL in `token_endpoint`".to_owned());
    }
    if !metadata["response_types_supported"].is_array() {
        flaws.push("has no list in `response_types_supported`".to_owned());
    }
    flaws
}
