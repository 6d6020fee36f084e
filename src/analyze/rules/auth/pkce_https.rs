//! The two safeguards without which a client refuses to sign in.

use super::{check, each_issuer, has_browser_flow};
use crate::analyze::rules::prelude::*;
use crate::protocol::address::{is_loopback, web_url};

static RULE: Rule = Rule {
    id: "auth-pkce-https",
    title: "The authorization server has PKCE and HTTPS",
    severity: Severity::Breaking,
    spec: "basic/authorization/security-considerations#authorization-code-protection",
    expected: "`code_challenge_methods_supported` includes `S256`, and every endpoint is HTTPS.",
    remediation: "Turn on PKCE in the identity provider, have its metadata say so, and serve it over HTTPS.",
    details: "A client must stop when the field is absent. Plain HTTP is accepted when both the server and the endpoint \
        are on this machine, as in development.",
    ..Rule::BASE
};

pub(super) static CHECK: Check = check(&RULE, |seen| each_issuer(seen, |metadata| flaws(seen, metadata)));

fn flaws(seen: &Evidence, metadata: &Value) -> Vec<String> {
    let mut flaws = Vec::new();
    if has_browser_flow(metadata) && !elements(&metadata["code_challenge_methods_supported"]).contains(&json!("S256")) {
        flaws.push("does not list `S256` in `code_challenge_methods_supported`".to_owned());
    }
    let is_exposed = |url: url::Url| url.scheme() == "http" && !(seen.site.loopback && is_loopback(&url));
    for (field, value) in members(metadata) {
        let is_endpoint = field.ends_with("_endpoint") || ["issuer", "jwks_uri"].contains(&field);
        if is_endpoint && value.as_str().and_then(web_url).is_some_and(is_exposed) {
            flaws.push(format!("has a plain HTTP URL in {}", quoted(field)));
        }
    }
    flaws
}
