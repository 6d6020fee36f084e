//! A result that any cache may share, although it depends on who asked.

use super::{check, finished, unsettled};
use crate::analyze::rules::prelude::*;

pub(in crate::analyze) static RULE: Rule = Rule {
    id: "cache-scope-truthful",
    title: "Results marked public are the same for every user",
    sep: Some(2549),
    spec: "server/utilities/caching#security-considerations",
    expected: "A result with `cacheScope: \"public\"` holds nothing that depends on the caller.",
    remediation: "Mark it `private`. A shared cache would give one user's result to another.",
    details: "With `--second-token`, each public result of the run (for a list, its first page) is fetched as the first \
        user, the second, and the first again. Resources are included with `--allow-resource-read` or `--calls`. \
        Choose users with different rights.",
    ..Rule::BASE
};

pub(super) static CHECK: Check = check(&RULE, judge);

fn judge(seen: &Evidence) -> Judgement {
    let answers =
        &finished(seen, seen.second_user.as_ref(), "--token and --second-token from two users, over HTTP")?.answers;
    let differing = answers.iter().filter(|(_, differs)| *differs == Some(true));
    let faults: Vec<_> = differing
        .map(|(call, _)| {
            let of = call.name().map(|uri| format!(" of {}", quoted(uri))).unwrap_or_default();
            Fault::new(format!("`{}`{of} is marked public, and differs for a second user", call.method))
        })
        .collect();
    if faults.is_empty() && answers.iter().any(|(_, differs)| differs.is_none()) {
        return unsettled("a public result changes from one request to the next, so two users' cannot be compared");
    }
    Ok(faults)
}
