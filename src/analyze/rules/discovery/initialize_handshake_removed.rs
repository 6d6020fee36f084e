//! Requests that work only after some earlier request.

use super::refusal::{self, Cause};
use crate::analyze::rules::prelude::*;

pub(super) static CHECK: Check = Check::new(
    &shared_rules::INITIALIZE_HANDSHAKE_REMOVED,
    &[&refusal::WITH_SESSION, &refusal::WITHOUT_ENVELOPE],
    judge,
);

fn judge(seen: &Evidence) -> Judgement {
    if let Some(list) = refusal::because(seen, Cause::NeedsHandshake)? {
        let observed = format!("`{}` gave {}, and was served only after `initialize`", list.method(), list.summary());
        return Ok(vec![Fault::new(observed)]);
    }
    let fresh = seen.step(step::SECOND_CONNECTION)?;
    let first = fresh.first().ok_or(Unjudged::NotApplicable("the server serves no list"))?;
    let refused = first.result().is_none().then(|| {
        Fault::new(format!("`{}` gave {} as the first request of a new connection", first.method(), first.summary()))
    });
    Ok(refused.into_iter().collect())
}
