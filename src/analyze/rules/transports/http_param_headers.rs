//! The headers that mirror a tool's arguments.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "http-param-headers",
    title: "`Mcp-Param-*` headers must match the arguments",
    sep: Some(2243),
    spec: "basic/transports/streamable-http#server-behavior-for-custom-headers",
    expected: "A mirrored header that is absent, different or badly encoded gets HTTP 400 with error -32020. A correct \
        one passes, in base64 too, and none is needed for an argument that is absent or null.",
    details: "It varies the first given call that passes an `x-mcp-header` argument. A server that does not check runs the tool.",
    ..SDK_RULE
};

static ABSENT: Probe = Probe::calling("a call without its `Mcp-Param-*` header", |seen| {
    vary(seen, |sent, name, _| sent.without_header(name))
});

static DIFFERENT: Probe = Probe::calling("a call with a different `Mcp-Param-*` value", |seen| {
    vary(seen, |sent, name, value| sent.with_header(name, &header::encode(&format!("1{value}"))))
});

static BROKEN: Probe = Probe::calling("a call with broken base64 in `Mcp-Param-*`", |seen| {
    vary(seen, |sent, name, _| sent.with_header(name, "=?base64?!!!?="))
});

static ENCODED: Probe = Probe::calling("a call with a correct `Mcp-Param-*` in base64", |seen| {
    vary(seen, |sent, name, value| sent.with_header(name, &header::encode_base64(value)))
});

static UNSET: Probe = Probe::calling("a call without the mirrored argument or its header", |seen| {
    unset(seen, |sent, path, name| sent.without(path, name))
});

static NULL: Probe = Probe::calling("a call with null in the mirrored argument, and no header", |seen| {
    unset(seen, |sent, path, name| sent.with(path, name, Value::Null))
});

pub(super) static CHECK: Check =
    Check::new(&RULE, &[&ABSENT, &DIFFERENT, &BROKEN, &ENCODED, &UNSET, &NULL], judge).on(Transport::Http);

/// The first given call with a mirrored argument, that argument, and its value.
fn subject(seen: &Evidence) -> Option<(&Call, header::Mirrored<'_>, String)> {
    seen.calls.iter().filter(|call| call.method == method::CALL_TOOL).find_map(|call| {
        let mut mirrored = header::mirrored(&seen.tool(call.name()?)?["inputSchema"]).into_iter();
        mirrored.find_map(|mirrored| mirrored.value(&call.params["arguments"]).map(|value| (call, mirrored, value)))
    })
}

fn vary(seen: &Evidence, change: fn(Sent, &str, &str) -> Sent) -> Vec<Sent> {
    subject(seen)
        .map(|(call, mirrored, value)| change(seen.capable(call), &mirrored.header, &value))
        .into_iter()
        .collect()
}

/// The call without its header, and with `change` made to the argument, which is given by its parent's path and its name.
fn unset(seen: &Evidence, change: fn(Sent, &[&str], &str) -> Sent) -> Vec<Sent> {
    let Some((call, mirrored, _)) = subject(seen) else { return Vec::new() };
    let Some((name, parents)) = mirrored.path.split_last() else { return Vec::new() };
    let sent = seen.capable(call).without_header(&mirrored.header);
    vec![change(sent, &[&["params", "arguments"], parents].concat(), name)]
}

fn judge(seen: &Evidence) -> Judgement {
    if seen.tools()?.iter().all(|tool| header::mirrored(&tool["inputSchema"]).is_empty()) {
        return Err(Unjudged::NotApplicable("no tool uses `x-mcp-header`"));
    }
    let given = seen.given()?;
    subject(seen).ok_or(Unjudged::Skipped("needs a call that passes an `x-mcp-header` argument in --calls FILE"))?;
    let mut faults = unless_refused(seen.all_answers(&[&ABSENT, &DIFFERENT, &BROKEN])?, 400, &[code::HEADER_MISMATCH]);
    let correct =
        seen.all_answers(&[&ENCODED, &UNSET, &NULL])?.into_iter().chain(given.into_iter().map(|(_, answer)| answer));
    faults.extend(correct.filter(|answer| answer.error_code() == Some(code::HEADER_MISMATCH)).map(call_gave));
    Ok(faults)
}
