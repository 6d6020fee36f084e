//! Hidden state, inferred from a call that works only after others on its connection.

use crate::analyze::rules::prelude::*;
use crate::protocol::json::descendants;

pub(super) static CHECK: Check = Check::new(&shared_rules::EXPLICIT_STATE_HANDLES, &[], judge);

fn judge(seen: &Evidence) -> Judgement {
    let given = seen.given()?;
    let split = some(seen.step(step::SPLIT_CALL)?, Unjudged::Skipped("needs two or more calls in --calls FILE"))?;
    let joined = seen.step(step::JOINED_CALL)?;
    let broken = split
        .iter()
        .zip(&joined)
        .enumerate()
        .filter(|(_, (apart, together))| !apart.succeeded() && together.succeeded());
    // A new stdio process has an empty memory, so there a call that names its state has done all it can.
    let unnamed = broken.filter(|(index, (apart, _))| seen.is_http() || !refers_to(apart, given.iter().take(*index)));
    let faults = unnamed.map(|(_, (apart, _))| {
        let call = request_name(apart);
        Fault::new(format!(
            "{call} works after the calls before it, and gave {} on its own connection",
            apart.summary()
        ))
    });
    Ok(faults.map(Fault::inferred).collect())
}

/// Whether `later` passes a value that an earlier call passed or was given.
fn refers_to<'a>(later: &Exchange, earlier: impl Iterator<Item = &'a (&'a Call, &'a Exchange)>) -> bool {
    let known: String = earlier
        .flat_map(|(call, answer)| [&call.params["arguments"], answer.result().unwrap_or(&Value::Null)])
        .map(Value::to_string)
        .collect();
    let params = later.sent.params();
    let passed = descendants(&params["arguments"]).filter_map(|value| match value {
        Value::String(text) if !text.is_empty() => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    });
    params["uri"].is_string() || passed.into_iter().any(|value| known.contains(&value))
}
