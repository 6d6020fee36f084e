//! Tools that run on arguments their own schema forbids.

use std::collections::BTreeSet;

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "tool-input-validated",
    title: "Bad arguments are refused",
    sep: Some(1303),
    spec: "server/tools#security-considerations",
    expected: "A call that lacks a required argument is refused, preferably by a result with `isError`.",
    remediation: "Validate arguments against `inputSchema`. Low-level SDK servers do not do it for you.",
    details: "Given calls are repeated without one required argument, for up to five tools. A tool that does not check runs.",
    ..Rule::BASE
};

const MAX_TOOLS: usize = 5;

static INCOMPLETE: Probe = Probe::calling("a call without a required argument", |seen| {
    let mut tools = BTreeSet::new();
    let served = seen.given_so_far().filter(|(call, answer)| call.method == method::CALL_TOOL && answer.succeeded());
    let calls = served.filter_map(|(call, _)| without_one_argument(seen, call));
    calls
        .filter(|call| tools.insert(call.name().map(str::to_owned)))
        .take(MAX_TOOLS)
        .map(|call| seen.capable(&call))
        .collect()
});

pub(super) static CHECK: Check = Check::new(&RULE, &[&INCOMPLETE], judge);

/// Some generators list an argument that has a default as required, so those are left in.
fn without_one_argument(seen: &Evidence, call: &Call) -> Option<Call> {
    let schema = &seen.tool(call.name()?)?["inputSchema"];
    let mut required = elements(&schema["required"]).iter().filter_map(Value::as_str);
    let name = required.find(|&name| schema["properties"][name].get("default").is_none())?;
    let mut call = call.clone();
    call.params.get_mut("arguments")?.as_object_mut()?.shift_remove(name)?;
    Some(call)
}

fn judge(seen: &Evidence) -> Judgement {
    seen.given()?;
    let answers =
        some(seen.answers(&INCOMPLETE)?, Unjudged::Skipped("needs a call with a required argument in --calls FILE"))?;
    let ran = answers.into_iter().filter(|answer| answer.succeeded() && answer.input_required().is_none());
    Ok(ran.map(call_gave).collect())
}
