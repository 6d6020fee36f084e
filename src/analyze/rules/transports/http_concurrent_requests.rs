//! One server object shared between requests.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "http-concurrent-requests",
    title: "Parallel requests each get their own reply",
    severity: Severity::Breaking,
    level: Level::Should,
    sep: None,
    spec: "basic/transports/streamable-http#sending-messages",
    expected: "Requests that are in flight together are each served, on their own reply.",
    remediation: "Build a server for each request. A factory that returns one shared instance fails in this way.",
    details: "Three lists are sent at once, as clients do when they connect. The specification has no clause on this, and \
        takes it for granted.",
    ..SDK_RULE
};

static PARALLEL: Probe =
    Probe::new("one of three parallel requests", |seen| vec![seen.ordinary(); 3]).delivered(Delivery::Together);

pub(super) static CHECK: Check = Check::new(&RULE, &[&PARALLEL], judge).on(Transport::Http);

fn judge(seen: &Evidence) -> Judgement {
    let answers = seen.answers(&PARALLEL)?;
    let is_crossed = |answer: &&Exchange| {
        let id = answer.reply.response().and_then(|response| response.get("id"));
        id != answer.sent.id() && answers.iter().any(|other| other.sent.id() == id)
    };
    if answers.iter().any(is_crossed) {
        return Ok(vec![Fault::new("one of three parallel requests was sent another's response")]);
    }
    Ok(unless_served(answers))
}
