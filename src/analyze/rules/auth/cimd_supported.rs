//! The way for a client that the identity provider has never met to identify itself.

use super::{check, each_issuer, unless_true};
use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "auth-cimd-supported",
    title: "Client ID Metadata Documents are supported",
    level: Level::Should,
    spec: "basic/authorization/client-registration#advertising-cimd-support",
    aliases: &["MCP020"],
    expected: "`client_id_metadata_document_supported` is true in the authorization server's metadata.",
    remediation: "Turn on Client ID Metadata Documents in the identity provider.",
    details: "Without them each client must be registered by hand, or through dynamic registration, which is deprecated.",
    ..Rule::BASE
};

pub(super) const FIELD: &str = "client_id_metadata_document_supported";

pub(super) static CHECK: Check = check(&RULE, |seen| each_issuer(seen, |metadata| unless_true(metadata, FIELD)));
