//! A request that brings `requestState` back. A retry that is refused leaves the state as good as it was.

use std::rc::Rc;

use serde_json::Value;

use super::Bridge;
use super::conversation::{Audience, Conversation};
use super::rounds::{Answers, Round};
use super::state::{Binding, Next, expired};
use crate::bridge::now;
use crate::bridge::task::uninterrupted;
use crate::bridge::translate::questions::{self, Keyed};
use crate::bridge::translate::{Outcome, invalid_params, requests};
use crate::protocol::Call;

pub(super) async fn answer(bridge: &Rc<Bridge>, binding: Binding, audience: Rc<Audience>) -> Outcome {
    let ticket = bridge.rounds.seals.ticket(&binding)?;
    let round = bridge.rounds.round(&ticket);
    if round.audience.borrow().strong_count() == 0 {
        round.audience.replace(Rc::downgrade(&audience));
    }
    let Some(mut asking) = bridge.rounds.still_asking(&round).await? else {
        return bridge.rounds.outcome(&round).await;
    };
    if now() > ticket.answer_by {
        return Err(expired());
    }
    let (params, asked) = (&binding.call.params, questions::in_result(&asking));
    let given = questions::answers(&asked, &params["inputResponses"])?;
    let is_too_few = match ticket.next {
        Next::AfterVisit => given.len() < asked.len(),
        _ => given.is_empty() && !asked.is_empty(),
    };
    if is_too_few {
        questions::check_capabilities(&audience.profile.capabilities, &asked)?;
        asking["requestState"] = params["requestState"].clone();
        return Ok(asking);
    }
    let repeated = repeated_call(&binding.call, &ticket.next, &given)?;
    let answers = Answers { profile: audience.profile.clone(), responses: given.into() };
    // A claim that nobody acted on would lose the call.
    uninterrupted(claim(Rc::clone(bridge), Rc::clone(&round), binding, answers, repeated)).await?;
    bridge.rounds.outcome(&round).await
}

/// What to send to a server that has already ended the call. `None` for a parked call.
fn repeated_call(retry: &Call, next: &Next, given: &Keyed) -> Result<Option<Call>, Value> {
    match next {
        Next::Resume => Ok(None),
        Next::AfterVisit if given.values().any(|answer| answer["action"] != "accept") => {
            Err(invalid_params("The server cannot go on unless the user visits the page that it named."))
        }
        Next::AfterVisit => Ok(Some(requests::for_legacy(retry))),
        Next::Repeat(state) => {
            let mut call = requests::first_attempt(retry);
            if let Some(responses) = retry.params.get("inputResponses") {
                call.params["inputResponses"] = responses.clone();
            }
            if let Some(state) = state {
                call.params["requestState"] = state.clone();
            }
            Ok(Some(call))
        }
    }
}

/// Sets the round's work going, unless another retry has.
async fn claim(
    bridge: Rc<Bridge>,
    round: Rc<Round>,
    binding: Binding,
    answers: Answers,
    repeated: Option<Call>,
) -> Result<(), Value> {
    let Some(call) = repeated else {
        bridge.rounds.claim(&round, &answers).await?;
        round.answered.notify_one();
        return Ok(());
    };
    // If the server is down, the state stays unused.
    let upstream = bridge.pool.upstream_of(&binding.principal)?;
    upstream.connect().await?;
    if !bridge.rounds.claim(&round, &answers).await? {
        return Ok(());
    }
    round.is_here.set(true);
    let counted = bridge.open_requests.add();
    tokio::task::spawn_local(async move {
        let work = async {
            let conversation = Conversation::start(&bridge, binding, upstream, &call, &answers.profile).await?;
            conversation.proceed(&round.audience).await
        };
        bridge.rounds.work_on(&round, work).await;
        drop(counted);
    });
    Ok(())
}
