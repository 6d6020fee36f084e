//! Authorization, for a server that asks for a token. All of it can be judged without one.

mod challenge_scope;
mod cimd_supported;
pub(in crate::analyze) mod dcr_deprecated;
mod invalid_token;
mod iss_advertised;
mod metadata_complete;
mod pkce_https;
mod refresh_token_guidance;
mod resource_metadata;
mod well_known_suffix;
mod wildcard_scopes;

use super::prelude::*;
use crate::analyze::authorization::Authorization;

pub(super) static CHECKS: &[&Check] = &[
    &invalid_token::CHECK,
    &resource_metadata::CHECK,
    &well_known_suffix::CHECK,
    &metadata_complete::CHECK,
    &pkce_https::CHECK,
    &iss_advertised::CHECK,
    &cimd_supported::CHECK,
    &challenge_scope::CHECK,
    &refresh_token_guidance::CHECK,
    &dcr_deprecated::CHECK,
    &wildcard_scopes::CHECK,
];

const fn check(rule: &'static Rule, judge: fn(&Evidence) -> Judgement) -> Check {
    Check::new(rule, &[], judge).on(Transport::Http).in_any_era()
}

/// Judges each authorization server's metadata. A fault in one is a fault, but a pass needs them all.
fn each_issuer(seen: &Evidence, flaws: impl Fn(&Value) -> Vec<String>) -> Judgement {
    let (mut faults, mut unjudged) = (Vec::new(), None);
    for issuer in seen.issuers()? {
        match issuer.metadata.document() {
            Ok(metadata) => faults.extend(
                flaws(metadata).iter().map(|flaw| Fault::new(format!("the metadata of {} {flaw}", quoted(&issuer.id)))),
            ),
            Err(reason) => unjudged = Some(reason),
        }
    }
    unjudged.filter(|_| faults.is_empty()).map_or(Ok(faults), Err)
}

/// An authorization server with no browser flow, such as one for machines alone, needs none of its safeguards.
fn has_browser_flow(metadata: &Value) -> bool {
    let grants = metadata["grant_types_supported"].as_array();
    grants.is_none_or(|grants| grants.iter().any(|grant| grant == "authorization_code"))
}

fn unless_true(metadata: &Value, field: &str) -> Vec<String> {
    let is_lacking = has_browser_flow(metadata) && metadata[field] != true;
    is_lacking.then(|| format!("does not set `{field}` to true")).into_iter().collect()
}

/// A fault for each scope that the server asks for and `is_unwanted` picks out.
fn unwanted_scopes(found: &Authorization, is_unwanted: fn(&str) -> bool) -> Judgement {
    let challenged = found.bearer_parameter("scope").unwrap_or_default().split(' ').map(|scope| ("challenge", scope));
    let document = found.resource.document();
    let listed = document.iter().flat_map(|document| elements(&document["scopes_supported"]));
    let scopes = challenged.chain(listed.filter_map(|scope| Some(("resource metadata", scope.as_str()?))));
    let unwanted = scopes.filter(|(_, scope)| is_unwanted(scope));
    let faults: Vec<_> =
        unwanted.map(|(place, scope)| Fault::new(format!("the {place} asks for {}", quoted(scope)))).collect();
    if faults.is_empty() { document.map(|_| faults) } else { Ok(faults) }
}
