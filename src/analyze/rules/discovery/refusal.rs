//! Why a declared list was refused. Four rules share the answer, so that one cause is one finding.

use crate::analyze::rules::prelude::*;

pub(in crate::analyze::rules) static WITH_SESSION: Probe = Probe::new("a refused list, with a session id", |seen| {
    let session = seen.discover().and_then(|discover| discover.reply.headers.get(header::SESSION_ID));
    let sent = refused(seen).filter(|_| seen.is_http());
    sent.map(|sent| sent.with_header(header::SESSION_ID, session.unwrap_or(INVENTED))).into_iter().collect()
});

pub(super) static WITHOUT_ENVELOPE: Probe = Probe::new("a refused list, without `_meta`", |seen| {
    refused(seen).map(|sent| sent.without(&["params"], "_meta")).into_iter().collect()
});

fn refused(seen: &Evidence) -> Option<Sent> {
    seen.refused_list().map(|page| Sent::modern(&Call::bare(page.method())))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::analyze::rules) enum Cause {
    NeedsSession,
    RejectsEnvelope,
    NeedsHandshake,
    Unknown,
}

/// The refused list, if there is one and this is why.
pub(in crate::analyze::rules) fn because(seen: &Evidence, cause: Cause) -> Result<Option<&Exchange>, Unjudged> {
    let Some(refused) = seen.refused_list() else { return Ok(None) };
    let helped = |label| seen.step(label).map(|tries| tries.iter().any(|again| again.result().is_some()));
    let actual = if helped(WITH_SESSION.label)? {
        Cause::NeedsSession
    } else if helped(WITHOUT_ENVELOPE.label)? {
        Cause::RejectsEnvelope
    } else if helped(step::AFTER_INITIALIZE)? {
        Cause::NeedsHandshake
    } else {
        Cause::Unknown
    };
    Ok((actual == cause).then_some(refused))
}
