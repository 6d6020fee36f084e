//! The grammar of `_meta` keys.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "meta-key-format",
    title: "`_meta` keys are well-formed",
    spec: "basic/index#meta",
    expected: "A `_meta` key is an optional prefix, such as `com.example/`, and a name that begins and ends with a letter or digit.",
    remediation: "Rename the key, preferably under a domain of yours, reversed.",
    details: "The `_meta` of results, notifications, listed items and content blocks is read. A tool's own data is not.",
    ..Rule::BASE
};

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge).watching();

fn judge(seen: &Evidence) -> Judgement {
    let invalid = emitted_meta(seen).filter(|(key, _)| !meta::is_valid_key(key));
    Ok(invalid.map(|(key, _)| Fault::new(format!("the `_meta` key {} is not well-formed", quoted(key)))).collect())
}

/// Each `_meta` entry that the server sent in a place that the protocol defines.
pub(super) fn emitted_meta(seen: &Evidence) -> impl Iterator<Item = (&str, &Value)> {
    let holders = seen.results().flat_map(|(_, result)| {
        let fields = List::ALL.map(List::field).into_iter().chain(["content", "contents"]);
        fields.flat_map(|field| elements(&result[field])).chain([result])
    });
    let notifications = seen.messages(Kind::Notification).map(|(_, notification)| &notification["params"]);
    holders.chain(notifications).flat_map(|holder| members(&holder["_meta"]))
}
