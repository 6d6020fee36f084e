//! Names that a header cannot carry as they are.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "http-name-header-base64",
    title: "An encoded `Mcp-Name` is decoded",
    severity: Severity::Breaking,
    sep: Some(2243),
    spec: "basic/transports/streamable-http#value-encoding",
    expected: "An `Mcp-Name` of the form `=?base64?…?=` is decoded before it is compared with the body.",
    details: "Clients must send any name or URI that is not plain ASCII in this form.",
    ..SDK_RULE
};

static ENCODED: Probe = Probe::new("`prompts/get` with a correct `Mcp-Name` in base64", |_| {
    vec![Sent::modern(&Call::new(method::GET_PROMPT, json!({"name": format!("{INVENTED}-é")})))]
});

pub(super) static CHECK: Check = Check::new(&RULE, &[&ENCODED], judge).on(Transport::Http);

fn judge(seen: &Evidence) -> Judgement {
    let answers = seen.answers(&ENCODED)?;
    let mismatched: Vec<_> = answers.iter().filter(|a| a.error_code() == Some(code::HEADER_MISMATCH)).collect();
    // A server of tools alone may never meet a name that needs the form, so no client fails yet.
    let mut names = List::ALL.into_iter().flat_map(|list| seen.items_so_far(list).map(move |item| list.identity(item)));
    let matters =
        seen.declares("resources") || seen.declares("prompts") || names.any(|name| header::encode(name) != name);
    let severity = if matters { Severity::Breaking } else { Severity::Warning };
    let faults = mismatched.into_iter().map(|answer| {
        // Only the wording tells that SDK from a server whose author can fix this.
        let wording = answer.error().and_then(|error| error["message"].as_str()).unwrap_or_default();
        let is_go = wording.starts_with("header mismatch: Mcp-Name header value '=?base64?");
        Fault::gave(answer).weighing(severity, Level::Must).known_of(sdk::EARLY_GO, is_go)
    });
    Ok(faults.collect())
}
