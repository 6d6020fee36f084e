//! The form of advertised extensions.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "extensions-capabilities",
    title: "Extensions have prefixed ids and object settings",
    sep: Some(2133),
    spec: "basic/versioning#extension-negotiation",
    expected: "Each key of `capabilities.extensions` has a prefix, as in `com.example/name`, and an object as its value.",
    remediation: "Prefix the id with a domain of yours, reversed, and use `{}` for an extension without settings.",
    details: "The map itself is optional.",
    ..Rule::BASE
};

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge);

fn judge(seen: &Evidence) -> Judgement {
    let extensions =
        seen.capabilities().get("extensions").ok_or(Unjudged::NotApplicable("no extension is declared"))?;
    if !extensions.is_object() {
        return Ok(vec![Fault::new("`capabilities.extensions` is not an object")]);
    }
    let faults = members(extensions).filter_map(|(id, settings)| {
        let problem = match (id.contains('/') && meta::is_valid_key(id), settings.is_object()) {
            (false, _) => "has no valid prefix and name",
            (true, false) => "has settings that are not an object",
            (true, true) => return None,
        };
        Some(Fault::new(format!("extension {} {problem}", quoted(id))))
    });
    Ok(faults.collect())
}
