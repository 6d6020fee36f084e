//! Output that contradicts the tool's own schema.

use crate::analyze::rules::prelude::*;
use crate::protocol::schema::{Unusable, misfit};

static RULE: Rule = Rule {
    id: "structured-content-valid",
    title: "Structured output fits `outputSchema`",
    severity: Severity::Breaking,
    sep: Some(2106),
    spec: "server/tools#output-schema",
    expected: "A tool with an `outputSchema` returns `structuredContent` that fits it, and should add a text copy.",
    remediation: "Return the declared shape, or correct the schema.",
    details: "Clients validate the output and fail the call if it does not fit. Results with `isError` are exempt.",
    ..Rule::BASE
};

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge);

fn judge(seen: &Evidence) -> Judgement {
    seen.given()?;
    let outputs = seen.results().filter_map(|(exchange, result)| {
        let is_given = [step::GIVEN_CALL, step::RETRY].contains(&exchange.label.as_str());
        let is_output =
            exchange.method() == method::CALL_TOOL && exchange.succeeded() && result["resultType"] == "complete";
        let tool = seen.tool(exchange.sent.params()["name"].as_str()?)?;
        (is_given && is_output && tool["outputSchema"].is_object()).then_some((tool, result))
    });
    let outputs = some(outputs, Unjudged::Skipped("needs a call of a tool with an `outputSchema` in --calls FILE"))?;
    let verdicts: Vec<_> = outputs.into_iter().map(|(tool, result)| fault(tool, result)).collect();
    let faults: Vec<_> = verdicts.iter().flatten().flatten().cloned().collect();
    match verdicts.into_iter().find_map(Result::err) {
        Some(unjudged) if faults.is_empty() => Err(unjudged),
        _ => Ok(faults),
    }
}

fn fault(tool: &Value, result: &Value) -> Result<Option<Fault>, Unjudged> {
    let name = tool_name(tool);
    let Some(output) = result.get("structuredContent") else {
        return Ok(Some(Fault::new(format!("{name} has an `outputSchema`, and returned no `structuredContent`"))));
    };
    let unusable = |why: Unusable| Unjudged::Indeterminate(format!("the `outputSchema` of {name} {why}"));
    if let Some(place) = misfit(&tool["outputSchema"], output).map_err(unusable)? {
        return Ok(Some(Fault::new(format!(
            "the output of {name} does not fit its `outputSchema` at {}",
            quoted(&place)
        ))));
    }
    let fault = Fault::new(format!("{name} returned structured output with no text copy"))
        .weighing(Severity::Warning, Level::Should)
        .remediation("Also return the JSON in a text block, for clients that do not read structured output.");
    Ok(elements(&result["content"]).is_empty().then_some(fault))
}
