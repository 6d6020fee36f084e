//! Replies to messages that ask for none.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "notification-not-answered",
    title: "A notification gets no response",
    sep: None,
    spec: "basic/transports/streamable-http#sending-messages",
    expected: "A notification gets no reply on stdio, and an empty 202 or an error status over HTTP.",
    details: "A response without a request to match makes clients log errors or disconnect.",
    ..SDK_RULE
};

static NOTIFICATION: Probe = Probe::new("an invented notification", |_| {
    vec![Sent::modern(&Call::bare("notifications/mcp-migrate/probe")).into_notification()]
})
.during(Phase::Last)
.delivered(Delivery::Unanswerable);

pub(super) static CHECK: Check = Check::new(&RULE, &[&NOTIFICATION], judge);

fn judge(seen: &Evidence) -> Judgement {
    if !seen.is_http() && seen.messages(Kind::Request).next().is_some() {
        return Err(Unjudged::Indeterminate("a stray reply might be to our answer to the server's own request".into()));
    }
    let answered = seen.answers(&NOTIFICATION)?.into_iter().filter(|answer| match answer.reply.status {
        None => answer.reply.response().is_some(),
        Some(202) => answer.reply.bytes > 0,
        Some(status) => status < 400,
    });
    Ok(answered.map(Fault::gave).collect())
}
