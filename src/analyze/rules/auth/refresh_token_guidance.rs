//! Refresh tokens are a matter between the client and the authorization server.

use super::{check, unwanted_scopes};
use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "auth-refresh-token-guidance",
    title: "The server does not ask for `offline_access`",
    level: Level::Should,
    sep: Some(2207),
    spec: "basic/authorization/index#refresh-tokens",
    expected: "Neither the challenge nor the resource's `scopes_supported` has `offline_access`.",
    remediation: "Remove it from both. It belongs in the authorization server's own `scopes_supported`.",
    details: "A resource never needs a refresh token; a client that wants one asks for it.",
    ..Rule::BASE
};

pub(super) static CHECK: Check = check(&RULE, |seen| unwanted_scopes(seen.oauth()?, |scope| scope == "offline_access"));
