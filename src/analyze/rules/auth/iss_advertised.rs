//! The defence against one authorization server posing as another.

use super::{check, each_issuer, unless_true};
use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "auth-iss-advertised",
    title: "Authorization responses name their issuer",
    level: Level::Should,
    sep: Some(2468),
    spec: "basic/authorization/index#authorization-response-validation",
    aliases: &["MCP019"],
    expected: "`authorization_response_iss_parameter_supported` is true in the authorization server's metadata.",
    remediation: "Turn on RFC 9207 in the identity provider. Do not set the field unless it really sends `iss`.",
    details: "Clients use `iss` to detect a mix-up between authorization servers. A later revision is expected to require it.",
    ..Rule::BASE
};

pub(super) static CHECK: Check = check(&RULE, |seen| {
    each_issuer(seen, |metadata| unless_true(metadata, "authorization_response_iss_parameter_supported"))
});
