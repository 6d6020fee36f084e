//! The document that tells a client where to get a token.

use url::Url;

use super::check;
use crate::analyze::authorization::{Authorization, Lookup};
use crate::analyze::rules::prelude::*;
use crate::protocol::address::web_url;
use crate::protocol::oauth::Challenge;

static RULE: Rule = Rule {
    id: "auth-resource-metadata",
    title: "Protected resource metadata names an authorization server",
    severity: Severity::Breaking,
    spec: "basic/authorization/authorization-server-discovery#authorization-server-location",
    expected: "The URL in the 401's `resource_metadata`, or else `/.well-known/oauth-protected-resource`, serves a \
        document whose `resource` is this server and whose `authorization_servers` is not empty.",
    remediation: "Serve RFC 9728 metadata without asking for a token, and name its URL in `WWW-Authenticate`.",
    details: "Without it a client cannot sign in. A server may use fixed tokens instead of OAuth, so when there is no \
        metadata of any kind this is only reported. So is a local server whose `resource` is at another origin, \
        which may be its public one.",
    ..Rule::BASE
};

pub(super) static CHECK: Check = check(&RULE, judge);

fn judge(seen: &Evidence) -> Judgement {
    let found = seen.authorization()?;
    if let Lookup::Missing(tried) = &found.resource {
        return missing(seen, found, tried).map(|fault| vec![fault]);
    }
    let document = found.resource.document()?;
    let issuers = elements(&document["authorization_servers"]);
    let is_url = |issuer: &Value| issuer.as_str().and_then(web_url).is_some();
    let mut faults = Vec::from_iter(misfit(seen, &found.url, &document["resource"]));
    if !issuers.iter().any(is_url) {
        faults.push(Fault::new("the resource metadata has no URL in `authorization_servers`"));
    }
    Ok(faults)
}

fn missing(seen: &Evidence, found: &Authorization, tried: &str) -> Result<Fault, Unjudged> {
    let fault = Fault::new(format!("there is no resource metadata: {tried}"));
    if found.uses_oauth() {
        let may_be_a_gateway = found.credentials.has_other_headers && !tried.contains("HTTP 404");
        return Ok(if may_be_a_gateway { doubtful(fault) } else { fault });
    }
    let takes_a_token = found.challenges.iter().any(Challenge::is_bearer)
        || (found.challenges.is_empty() && (found.credentials.has_token || !seen.was_answered()));
    if !takes_a_token || !(found.checks_tokens() || seen.halted) {
        return Err(Unjudged::NotApplicable("the server shows no sign of OAuth"));
    }
    Ok(doubtful(fault).remediation(
        "If clients are meant to sign in with OAuth, serve RFC 9728 metadata and name it in `WWW-Authenticate`. \
         If they are given a fixed token, there is nothing to do.",
    ))
}

/// Clients take a `resource` that is the server's URL or a parent of it.
fn misfit(seen: &Evidence, url: &Url, resource: &Value) -> Option<Fault> {
    let Some((text, resource)) = resource.as_str().and_then(|text| Some((text, web_url(text)?))) else {
        return Some(Fault::new("the resource metadata has no URL in `resource`"));
    };
    let folder = |url: &Url| format!("{}/", url.path().trim_end_matches('/'));
    let fault = Fault::new(format!("the metadata's `resource` is {}, which is not this server", quoted(text)))
        .remediation("Set `resource` to the URL that clients use. They refuse metadata that is for another resource.");
    if resource.origin() != url.origin() {
        return Some(if seen.site.loopback { doubtful(fault) } else { fault });
    }
    (!folder(url).starts_with(&folder(&resource)) || resource.fragment().is_some()).then_some(fault)
}

fn doubtful(fault: Fault) -> Fault {
    fault.weighing(Severity::Warning, Level::Must).inferred()
}
