//! Servers that demand to know who is calling.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "client-info-optional",
    title: "`clientInfo` is optional",
    severity: Severity::Breaking,
    spec: "basic/index#meta",
    expected: "A request without `io.modelcontextprotocol/clientInfo` is served.",
    remediation: "Treat `clientInfo` as optional. An SDK written against a draft of the revision needs an upgrade.",
    details: "Drafts required it. The final text lets a client leave it out.",
    ..SDK_RULE
};

static ANONYMOUS: Probe =
    Probe::new("a request without `clientInfo`", |seen| vec![seen.ordinary().without_meta(meta::CLIENT_INFO)]);

pub(super) static CHECK: Check = Check::new(&RULE, &[&ANONYMOUS], |seen| Ok(unless_served(seen.answers(&ANONYMOUS)?)));
