//! State that one copy of the server has and another lacks.

use super::{carried, check, finished, unsettled};
use crate::analyze::comparison::Reception;
use crate::analyze::rules::prelude::*;

pub(in crate::analyze) static RULE: Rule = Rule {
    id: "no-hidden-state",
    title: "A second copy of the server gives the same answers",
    sep: Some(2567),
    spec: "basic/index#statelessness",
    expected: "Any copy of the server lists the same things, and can carry on with work that another started.",
    remediation: "Keep state in a store that all copies share, and give them the same key for sealing `requestState`.",
    details: "With `--replica URL`, or `--second-process` on stdio, the first page of each list is compared. With `--calls`, \
        round trips, tasks and handles are also started on one copy and finished on the other, which is a SHOULD. \
        A pass covers only what was tried: this can refute statelessness, but not prove it.",
    ..Rule::BASE
};

pub(super) static CHECK: Check = check(&RULE, judge);

fn judge(seen: &Evidence) -> Judgement {
    let needs = if seen.is_http() { "--replica URL" } else { "--second-process" };
    let comparison = finished(seen, seen.replica.as_ref(), &format!("{needs}, best with --calls FILE"))?;
    let differing = comparison.answers.iter().filter(|(_, differs)| *differs == Some(true));
    // Two copies may also run different releases or settings.
    let lists =
        differing.map(|(call, _)| Fault::new(format!("`{}` differs on the second copy", call.method)).inferred());
    let refused = comparison.handoffs.iter().filter(|(_, how)| *how == Reception::Refused).map(|(handoff, _)| {
        Fault::new(format!("{} works only on the copy that gave it", carried(handoff)))
            .weighing(Severity::Warning, Level::Should)
    });
    let faults: Vec<_> = lists.chain(refused).collect();
    let is_unclear = comparison.answers.iter().any(|(_, differs)| differs.is_none())
        || comparison.handoffs.iter().any(|(_, how)| *how == Reception::Inconclusive)
        || (comparison.answers.is_empty() && comparison.handoffs.is_empty());
    if faults.is_empty() && is_unclear {
        return unsettled(
            "a list or a given call did not give answers that can be compared; --verbose shows the traffic",
        );
    }
    Ok(faults)
}
