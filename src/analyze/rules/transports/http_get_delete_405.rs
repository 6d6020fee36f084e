//! The two verbs that only sessions used.

use crate::analyze::rules::prelude::*;
use crate::transcript::Verb;

static RULE: Rule = Rule {
    id: "http-get-delete-405",
    title: "GET and DELETE get 405",
    level: Level::Should,
    spec: "basic/transports/streamable-http#earlier-streamable-http-revisions",
    aliases: &["MCP010"],
    expected: "A server without old clients answers GET and DELETE on its endpoint with HTTP 405.",
    remediation: "Answer both with 405. Change notifications now travel on `subscriptions/listen`.",
    details: "A server that has old clients still needs both verbs, and is exempt.",
    ..SDK_RULE
};

/// Also shows the HTTP+SSE transport. Guards often treat GET apart, and an idle stream may hold back its head.
pub(in crate::analyze::rules) static GET: Probe =
    Probe::new("GET", |seen| match seen.is_http() && !seen.serves_old_clients() {
        true => vec![Sent::bodiless(Verb::Get)],
        false => Vec::new(),
    })
    .during(Phase::AnyEra)
    .delivered(Delivery::Peek)
    .expecting(|loss| matches!(loss, Loss::Timeout(_) | Loss::Redirected(_) | Loss::Unauthorized(_)));

static DELETE: Probe = Probe::new("DELETE", |seen| match seen.speaks_modern() && !seen.serves_old_clients() {
    true => vec![Sent::bodiless(Verb::Delete)],
    false => Vec::new(),
})
.during(Phase::AnyEra)
.expecting(|loss| matches!(loss, Loss::Unauthorized(_)));

pub(super) static CHECK: Check = Check::new(&RULE, &[&GET, &DELETE], judge).on(Transport::Http);

fn judge(seen: &Evidence) -> Judgement {
    if seen.is_dual()? {
        return Err(Unjudged::NotApplicable("the server serves old clients"));
    }
    let others = seen.all_answers(CHECK.probes)?.into_iter().filter(|answer| answer.reply.status != Some(405));
    let faults = others.map(|answer| match answer.reply.status {
        Some(200) if answer.reply.is_stream() => Fault::new(format!("{} opened a stream", answer.label)),
        Some(status) => Fault::new(format!("{} gave HTTP {status}", answer.label)),
        None => Fault::gave(answer),
    });
    Ok(faults.collect())
}
