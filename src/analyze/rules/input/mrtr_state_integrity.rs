//! State that a client can alter.

use super::rounds::asking_with;
use crate::analyze::rules::prelude::*;
use crate::protocol::answers;

static RULE: Rule = Rule {
    id: "mrtr-state-integrity",
    title: "Altered request state is refused",
    enforcement: Enforcement::ReportOnly,
    sep: Some(2322),
    spec: "basic/patterns/mrtr#server-requirements-basic-workflow",
    expected: "A retry whose `requestState` was altered is refused, unless altering it can do no harm.",
    remediation: "Sign or encrypt the state, with the SDK's helper if it has one, and refuse any that does not verify.",
    details: "One character in the middle is changed. Whether accepting it is harmless cannot be seen from outside, so \
        this never fails a run.",
    ..Rule::BASE
};

static ALTERED: Probe = Probe::calling("a retry with altered `requestState`", |seen| {
    asking_with(seen, "requestState").map(|call| seen.capable(call)).collect()
})
.delivered(Delivery::Retry(alter));

pub(super) static CHECK: Check = Check::new(&RULE, &[&ALTERED], judge);

fn alter(call: &Call, asked: &Value) -> Option<Call> {
    let mut state: Vec<char> = asked["requestState"].as_str()?.chars().collect();
    let middle = state.len() / 2;
    let character = state.iter_mut().skip(middle).find(|character| character.is_ascii_alphanumeric())?;
    *character = if *character == '0' { '1' } else { '0' };
    let altered = json!({"inputRequests": asked["inputRequests"], "requestState": String::from_iter(state)});
    Some(call.retry(&altered, answers::input_responses(asked)))
}

fn judge(seen: &Evidence) -> Judgement {
    seen.given()?;
    let retries =
        some(seen.answers(&ALTERED)?, Unjudged::Skipped("needs a call that returns `requestState` in --calls FILE"))?;
    Ok(retries
        .into_iter()
        .filter(|retry| retry.succeeded() && retry.input_required().is_none())
        .map(call_gave)
        .collect())
}
