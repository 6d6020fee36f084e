//! Messages for a request that the client has given up on.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "cancellation-honoured",
    title: "A cancelled request goes quiet",
    spec: "basic/transports/stdio#cancellation",
    expected: "Nothing more is sent for a cancelled request, and the cancellation of an unknown id is ignored.",
    details: "A subscription is cancelled, and two round trips are allowed for messages that were already on their way.",
    ..SDK_RULE
};

static UNKNOWN_ID: Probe = Probe::new("the cancellation of an unknown request", |_| {
    vec![Sent::modern(&Call::new(method::CANCELLED, json!({"requestId": INVENTED}))).into_notification()]
})
.during(Phase::Last)
.delivered(Delivery::Unanswerable);

pub(super) static CHECK: Check = Check::new(&RULE, &[&UNKNOWN_ID], judge).on(Transport::Stdio);

fn judge(seen: &Evidence) -> Judgement {
    seen.step(step::CANCELLATION)?;
    let may_be_stray = seen.messages(Kind::Request).next().is_some();
    let answered =
        seen.answers(&UNKNOWN_ID)?.into_iter().filter(|answer| answer.reply.response().is_some() && !may_be_stray);
    let mut faults: Vec<_> = answered.map(Fault::gave).collect();
    let later = seen.transcript.labelled(step::AFTER_CANCELLATION).flat_map(|exchange| &exchange.reply.messages);
    faults.extend(later.filter(|later| message::kind(later) == Some(Kind::Notification)).map(|later| {
        Fault::new(format!("{} was sent on a subscription after its cancellation", quoted(message::method(later))))
    }));
    Ok(faults)
}
