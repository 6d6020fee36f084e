//! The two media types that clients read.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "http-response-content-type",
    title: "Replies are JSON or an event stream",
    severity: Severity::Breaking,
    sep: None,
    spec: "basic/transports/streamable-http#sending-messages",
    expected: "A request's reply has `Content-Type: application/json` or `text/event-stream`.",
    remediation: "Set the header, and check that no proxy replaces it.",
    details: "Clients choose their parser by it, and fail on anything else. Error statuses are not judged.",
    ..SDK_RULE
};

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge).on(Transport::Http).watching();

fn judge(seen: &Evidence) -> Judgement {
    let served = seen.modern_traffic().filter(|exchange| exchange.reply.status == Some(200));
    let faults = served.filter_map(|exchange| {
        let problem = match exchange.reply.headers.media_type().as_deref() {
            Some(header::JSON | header::EVENT_STREAM) => return None,
            Some(other) => format!("has the type {}", quoted(other)),
            None => "has no `Content-Type`".to_owned(),
        };
        Some(Fault::new(format!("the reply to `{}` {problem}", exchange.method())))
    });
    Ok(faults.collect())
}
