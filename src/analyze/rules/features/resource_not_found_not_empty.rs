//! An empty result where an error belongs.

use super::resource_not_found_code::{MISSING, NO_RESOURCES};
use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "resource-not-found-not-empty",
    title: "A missing resource is not an empty result",
    sep: Some(2164),
    spec: "server/resources#error-handling",
    expected: "Reading a resource that does not exist gives an error, never an empty `contents`.",
    remediation: "Raise error -32602 for an unknown URI.",
    details: "A client cannot tell an empty `contents` from a resource that is empty.",
    ..Rule::BASE
};

pub(super) static CHECK: Check = Check::new(&RULE, &[&MISSING], judge);

fn judge(seen: &Evidence) -> Judgement {
    if !seen.declares("resources") {
        return Err(NO_RESOURCES);
    }
    match seen.answers(&MISSING)?.first().and_then(|answer| answer.result()) {
        None => Ok(Vec::new()),
        Some(result) if result["contents"].as_array().is_some_and(Vec::is_empty) => {
            Ok(vec![Fault::new("the read of an invented URI gave a result with empty `contents`")])
        }
        Some(_) => Err(Unjudged::Indeterminate("the server has content for an invented URI".into())),
    }
}
