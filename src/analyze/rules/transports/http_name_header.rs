//! `Mcp-Name`, on which gateways allow one tool and deny another.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "http-name-header",
    title: "`Mcp-Name` must match the body",
    sep: Some(2243),
    spec: "basic/transports/streamable-http#server-validation",
    expected: "A call, read or get whose `Mcp-Name` is absent or differs from its body gets HTTP 400 with error -32020.",
    details: "It is tried with invented names: on `prompts/get` always, and on `resources/read` and `tools/call` when \
        their flags allow.",
    ..SDK_RULE
};

static PROMPT: Probe = Probe::new("a get with a wrong or absent `Mcp-Name`", |_| misnamed(invented_prompt()));
static RESOURCE: Probe = Probe::reading("a read with a wrong or absent `Mcp-Name`", |_| misnamed(read(INVENTED_URI)));
static TOOL: Probe = Probe::calling("a call with a wrong or absent `Mcp-Name`", |_| {
    misnamed(Sent::modern(&Call::tool(INVENTED, json!({}))))
});

pub(super) static CHECK: Check = Check::new(&RULE, &[&PROMPT, &RESOURCE, &TOOL], judge).on(Transport::Http);

const NO_NAMED_METHOD: Unjudged =
    Unjudged::Skipped("the server has no prompts; needs --allow-resource-read or --allow-mutating-probes");

fn misnamed(sent: Sent) -> Vec<Sent> {
    vec![sent.clone().without_header(header::NAME), sent.with_header(header::NAME, "mcp-migrate-other-name")]
}

fn judge(seen: &Evidence) -> Judgement {
    let answers =
        seen.all_answers(CHECK.probes)?.into_iter().filter(|a| a.error_code() != Some(code::METHOD_NOT_FOUND));
    let accepted =
        some(answers, NO_NAMED_METHOD)?.into_iter().filter(|a| !is_refusal(a, 400, &[code::HEADER_MISMATCH]));
    let faults = accepted.map(|answer| {
        let flaw = if answer.sent.headers.get(header::NAME).is_some() { "with a different" } else { "without" };
        Fault::new(format!("`{}` {flaw} `Mcp-Name` gave {}", answer.method(), answer.summary()))
    });
    Ok(faults.collect())
}
