//! Scopes that grant everything.

use super::{check, unwanted_scopes};
use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "wildcard-scopes",
    title: "Scopes are narrow",
    spec: "basic/authorization/index#scope-selection-strategy",
    expected: "No scope is a wildcard, or is named like `all` or `full-access`.",
    remediation: "Advertise the few scopes that basic use needs, and ask for more with a 403 when a call needs them.",
    details: "A stolen token can do whatever its scopes allow. This goes by a scope's name alone.",
    ..ADVICE
};

pub(super) static CHECK: Check = check(&RULE, |seen| unwanted_scopes(seen.oauth()?, is_wildcard));

fn is_wildcard(scope: &str) -> bool {
    scope.contains('*') || ["all", "full", "full-access", "full_access"].contains(&scope.to_ascii_lowercase().as_str())
}
