//! Capabilities that are declared and not backed.

use super::refusal::{self, Cause};
use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "declared-capability-served",
    title: "Each declared capability answers its list",
    severity: Severity::Breaking,
    spec: "server/tools#capabilities",
    expected: "A server that declares tools, resources or prompts answers the matching list, on every page.",
    remediation: "Serve the list, even if it is empty, or stop declaring the capability. --verbose shows the error.",
    details: "Clients list what discovery declares as soon as they connect. `resources/templates/list` may be absent.",
    ..Rule::BASE
};

pub(super) static CHECK: Check = Check::new(&RULE, &[&refusal::WITH_SESSION, &refusal::WITHOUT_ENVELOPE], judge);

fn judge(seen: &Evidence) -> Judgement {
    let pages = seen.step(step::FIRST_LISTING)?;
    let declared = |page: &&Exchange| List::from_method(page.method()).is_some_and(|l| seen.declares(l.capability()));
    let pages = some(pages.into_iter().filter(declared), Unjudged::NotApplicable("no list is declared"))?;
    let has_other_cause = seen.refused_list().is_some() && refusal::because(seen, Cause::Unknown)?.is_none();
    let failed = pages.into_iter().filter(|page| match page.error_code() {
        Some(code::METHOD_NOT_FOUND) => page.method() != List::Templates.method(),
        _ => page.result().is_none() && !has_other_cause,
    });
    Ok(failed.map(|page| Fault::new(format!("`{}` is declared, and gave {}", page.method(), page.summary()))).collect())
}
