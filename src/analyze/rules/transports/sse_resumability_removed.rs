//! `Last-Event-ID`, which no longer resumes anything.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "sse-resumability-removed",
    title: "`Last-Event-ID` is ignored",
    level: Level::Should,
    spec: "basic/transports/streamable-http#earlier-streamable-http-revisions",
    expected: "A request with `Last-Event-ID` is served like any other, and nothing is replayed.",
    remediation: "Keep the event store for old clients only. A new client sends a broken request again, with a new id.",
    details: "Streams are not resumable in 2026-07-28.",
    ..SDK_RULE
};

static RESUMING: Probe =
    Probe::new("a request with `Last-Event-ID`", |seen| vec![seen.ordinary().with_header(header::LAST_EVENT_ID, "1")]);

pub(super) static CHECK: Check = Check::new(&RULE, &[&RESUMING], judge).on(Transport::Http);

fn judge(seen: &Evidence) -> Judgement {
    let answers = seen.answers(&RESUMING)?;
    let replays = |answer: &&Exchange| {
        let mut responses = answer.reply.messages.iter().filter(|m| message::kind(m) == Some(Kind::Response));
        responses.any(|response| response.get("result").is_some() && response.get("id") != answer.sent.id())
    };
    if answers.iter().any(replays) {
        return Ok(vec![Fault::new("a request with `Last-Event-ID` was sent the response to another request")]);
    }
    let refused = answers.into_iter().filter(|answer| answer.result().is_none());
    Ok(refused.map(|answer| Fault::gave(answer).known_of(sdk::BOTH_GO, answer.reply.status == Some(400))).collect())
}
