//! The authorization server's own metadata, and the issuer in it.

use super::check;
use crate::analyze::authorization::{Issuer, Lookup};
use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "auth-well-known-suffix",
    title: "Each authorization server publishes its metadata",
    severity: Severity::Breaking,
    sep: Some(2351),
    spec: "basic/authorization/authorization-server-discovery#authorization-server-metadata-discovery",
    expected: "`oauth-authorization-server` or `openid-configuration` is served under `/.well-known/`, with an `issuer` \
        identical to the one in `authorization_servers`.",
    remediation: "Copy the identity provider's `issuer` into `authorization_servers`, character for character.",
    details: "The paths are tried in the order that clients use, for the first three servers named. A client must \
        discard metadata with another issuer. Some forgive a final slash that only `authorization_servers` has, \
        so that one difference is a warning.",
    ..Rule::BASE
};

pub(super) static CHECK: Check = check(&RULE, judge);

fn judge(seen: &Evidence) -> Judgement {
    let issuers = seen.issuers()?;
    // With no resource metadata nothing named an issuer, and its absence is the one finding.
    seen.oauth()?.resource.document()?;
    let faults: Vec<_> = issuers.iter().filter_map(flaw).collect();
    if faults.is_empty() {
        issuers.iter().try_for_each(|issuer| issuer.metadata.document().map(drop))?;
    }
    Ok(faults)
}

fn flaw(Issuer { id, metadata }: &Issuer) -> Option<Fault> {
    let claimed = match metadata {
        Lookup::Missing(tried) => return Some(Fault::new(format!("{} has no metadata: {tried}", quoted(id)))),
        Lookup::Found(document) => document["issuer"].as_str(),
        _ => return None,
    };
    let Some(claimed) = claimed else {
        return Some(Fault::new(format!("the metadata of {} has no `issuer`", quoted(id))));
    };
    let fault = Fault::new(format!("the metadata of {} has the issuer {}", quoted(id), quoted(claimed)));
    if id.strip_suffix('/') == Some(claimed) {
        return Some(fault.weighing(Severity::Warning, Level::Must));
    }
    (claimed != id).then_some(fault)
}
