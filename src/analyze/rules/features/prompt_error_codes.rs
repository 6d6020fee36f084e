//! The code for a prompt that cannot be given.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "prompt-error-codes",
    title: "A bad prompt request gets error -32602",
    level: Level::Should,
    sep: None,
    spec: "server/prompts#error-handling",
    expected: "An unknown prompt, or a missing required argument, gives error -32602.",
    remediation: "Raise -32602 for an unknown prompt or a missing argument.",
    details: "The missing argument is tried with `--allow-resource-read`, since a server that does not check renders a \
        real prompt. Completing an unknown prompt may give no values instead of the error.",
    ..SDK_RULE
};

static UNKNOWN: Probe = Probe::new("`prompts/get` of an invented name", |seen| {
    seen.declares("prompts").then(invented_prompt).into_iter().collect()
});

static NO_ARGUMENT: Probe = Probe::reading("`prompts/get` without a required argument", |seen| {
    let demands = |prompt: &&Value| elements(&prompt["arguments"]).iter().any(|argument| argument["required"] == true);
    let params =
        seen.items_so_far(List::Prompts).find(demands).map(|prompt| json!({"name": prompt["name"], "arguments": {}}));
    params.map(|params| Sent::modern(&Call::new(method::GET_PROMPT, params))).into_iter().collect()
});

static COMPLETION: Probe = Probe::new("the completion of an invented prompt", |seen| {
    seen.declares("completions").then(invented_completion).into_iter().collect()
});

pub(super) static CHECK: Check = Check::new(&RULE, &[&UNKNOWN, &NO_ARGUMENT, &COMPLETION], judge);

fn judge(seen: &Evidence) -> Judgement {
    let gets =
        some(seen.all_answers(&[&UNKNOWN, &NO_ARGUMENT])?, Unjudged::NotApplicable("the server declares no prompts"))?;
    let answers =
        gets.into_iter().chain(seen.answers(&COMPLETION)?.into_iter().filter(|answer| answer.result().is_none()));
    let wrong = answers.filter(|a| a.error_code() != Some(code::INVALID_PARAMS) && a.input_required().is_none());
    Ok(wrong.map(Fault::gave).collect())
}
