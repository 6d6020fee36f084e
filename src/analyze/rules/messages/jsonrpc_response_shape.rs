//! Responses that are not JSON-RPC 2.0.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "jsonrpc-response-shape",
    title: "Responses are well-formed JSON-RPC",
    severity: Severity::Breaking,
    sep: None,
    spec: "basic/index#responses",
    expected: "One UTF-8 JSON-RPC 2.0 response a request, with the request's id, and either a result object or an error \
        with an integer code and a message.",
    details: "Both string and integer ids are tried. A request that is refused with an HTTP error status may be answered \
        without its id, since it may not have been read.",
    ..SDK_RULE
};

static STRING_ID: Probe =
    Probe::new("a request with a string id", |seen| vec![seen.ordinary().with(&[], "id", json!("mcp-migrate-1"))]);

pub(super) static CHECK: Check = Check::new(&RULE, &[&STRING_ID], judge).watching();

fn judge(seen: &Evidence) -> Judgement {
    let mut faults = unless_served(seen.answers(&STRING_ID)?);
    for exchange in seen.modern_traffic().filter(|exchange| exchange.reply.loss().is_none()) {
        faults.extend(problem(exchange).map(|p| Fault::new(format!("the reply to `{}` {p}", exchange.method()))));
    }
    Ok(faults)
}

fn problem(exchange: &Exchange) -> Option<&'static str> {
    let was_accepted = exchange.reply.status.is_none_or(|status| status < 300);
    let Some(response) = exchange.reply.response() else {
        let owes_one = was_accepted && exchange.reply.status.is_some() && exchange.method() != method::LISTEN;
        return owes_one.then_some("holds no JSON-RPC response");
    };
    let (id, sent_id) = (&response["id"], exchange.sent.id()?);
    let is_same = |id: &Value| id == sent_id || id.as_f64().is_some_and(|id| Some(id) == sent_id.as_f64());
    // A refusal of the envelope itself comes from a layer that may not have read the id.
    let may_lack_id = !was_accepted || (id.is_null() && exchange.error_code() == Some(code::INVALID_REQUEST));
    let responses =
        exchange.reply.messages.iter().filter(|m| message::kind(m) == Some(Kind::Response) && is_same(&m["id"]));
    Some(match (response.get("result"), response.get("error")) {
        _ if response["jsonrpc"] != "2.0" => "lacks `\"jsonrpc\": \"2.0\"`",
        _ if !is_same(id) && !may_lack_id => "does not carry the request's id",
        _ if responses.count() > 1 => "came twice",
        (Some(_), Some(_)) => "has both `result` and `error`",
        (None, None) => "has neither `result` nor `error`",
        (Some(result), None) if !result.is_object() => "has a result that is not an object",
        (None, Some(error)) if !error["code"].is_i64() || !error["message"].is_string() => {
            "has an error without an integer code and a message"
        }
        _ => return None,
    })
}
