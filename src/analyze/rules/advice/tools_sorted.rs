//! An order that survives refactoring.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "tools-sorted",
    title: "Tools are sorted by name",
    spec: "server/tools#capabilities",
    expected: "`tools/list` is sorted by name.",
    remediation: "Sort the tools by name, unless their order is meant to guide the model.",
    details: "The specification asks only for a stable order. A sorted one also stays put when the code is rearranged.",
    ..ADVICE
};

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge).in_any_era();

fn judge(seen: &Evidence) -> Judgement {
    let names: Vec<_> = seen.tools()?.into_iter().map(|tool| List::Tools.identity(tool)).collect();
    let is_sorted = names.is_sorted() || names.iter().map(|name| name.to_lowercase()).is_sorted();
    Ok((!is_sorted).then(|| Fault::new("the tools are not sorted by name")).into_iter().collect())
}
