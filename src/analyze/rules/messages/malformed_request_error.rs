//! The answer to what is not a request at all.

use crate::analyze::rules::prelude::*;
use crate::transcript::Body;

static RULE: Rule = Rule {
    id: "malformed-request-error",
    title: "A malformed message is refused",
    level: Level::Should,
    sep: None,
    spec: "basic/index#error-codes",
    expected: "Broken JSON gets error -32700. A batch or a missing method gets -32600.",
    details: "These are sent last. Any refusal is accepted for the last two, and so are a bare HTTP 4xx and, on stdio, silence. \
        Serving the message, failing with a 5xx or exiting is a finding. A null id is not tried: JSON-RPC allows one, and MCP \
        forbids only sending it.",
    ..SDK_RULE
};

const fn malformed(label: &'static str, build: fn(&Evidence) -> Vec<Sent>) -> Probe {
    let expects = |loss: &Loss| matches!(loss, Loss::Exited(_) | Loss::Unauthorized(403));
    Probe::new(label, build).during(Phase::Last).delivered(Delivery::Unanswerable).expecting(expects)
}

static NO_METHOD: Probe = malformed("a message without a method", |seen| vec![seen.ordinary().without(&[], "method")]);

static BROKEN: Probe =
    malformed("broken JSON", |seen| vec![Sent { body: Body::Raw(r#"{"jsonrpc":"2.0","#.into()), ..seen.ordinary() }]);

static BATCH: Probe = malformed("a batch", |seen| {
    let request = seen.ordinary().with(&[], "id", json!("mcp-migrate-batch"));
    vec![Sent { body: Body::Json(json!([request.json()])), ..request }]
});

pub(super) static CHECK: Check = Check::new(&RULE, &[&BROKEN, &NO_METHOD, &BATCH], judge);

fn judge(seen: &Evidence) -> Judgement {
    let faults = seen.all_answers(CHECK.probes)?.into_iter().filter_map(|answer| {
        let reply = &answer.reply;
        if let Some(Loss::Exited(_)) = reply.loss() {
            return Some(Fault::new(format!("the server exited on {}", answer.label)).known_of(sdk::GO, true));
        }
        let was_served = |response: &Value| response.get("result").is_some();
        if reply.response().is_some_and(was_served) || reply.document.iter().flat_map(elements).any(was_served) {
            return Some(Fault::new(format!("{} was served", answer.label)));
        }
        let is_miscoded =
            |code| answer.label == BROKEN.label && ![code::PARSE_ERROR, code::INVALID_REQUEST].contains(&code);
        let is_wrong = answer.error_code().is_some_and(is_miscoded) || reply.status.is_some_and(|status| status >= 500);
        is_wrong.then(|| Fault::gave(answer))
    });
    Ok(faults.collect())
}
