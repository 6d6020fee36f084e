//! Puts the same requests to a second user or a second copy of the server, and hands work across.

use serde_json::json;

use super::Runner;
use super::aside::authorized_by;
use crate::analyze::comparison::{Carrier, Comparison, Handoff, Reception, carried_on, content};
use crate::analyze::probe::INVENTED;
use crate::analyze::rules::unsettled::{
    CACHE_SCOPE_TRUTHFUL, HANDLE_NOT_AUTHENTICATION, NO_HIDDEN_STATE, STATE_BOUND_TO_USER,
};
use crate::protocol::{Call, List};
use crate::transcript::{Exchange, Loss, Sent};
use crate::transport::{Endpoint, Target, Until};

const MAX_COMPARED: usize = 16;

/// Who the other side is.
struct Other {
    label: &'static str,
    /// `None` for a second stdio process.
    endpoint: Option<Endpoint>,
}

impl Runner<'_> {
    pub(super) async fn compare_with_others(&mut self) {
        if !self.seen.halted && self.seen.speaks_modern() {
            self.seen.second_user = self.compare_with_second_user().await;
            self.seen.replica = self.compare_with_replica().await;
        }
    }

    async fn compare_with_second_user(&mut self) -> Option<Comparison> {
        let Target::Http(endpoint) = self.target else { return None };
        let endpoint = Some(authorized_by(endpoint, Some(self.options.others.second_user.as_ref()?)));
        let selection = &self.options.selection;
        let calls = self
            .seen
            .cacheable_calls(|_, result| result["cacheScope"] == "public" && selection.includes(&CACHE_SCOPE_TRUTHFUL));
        let mut handoffs = self.seen.handoffs();
        handoffs.retain(|handoff| match handoff.carrier {
            Carrier::RequestState => selection.includes(&STATE_BOUND_TO_USER),
            _ => selection.includes(&HANDLE_NOT_AUTHENTICATION),
        });
        Some(self.compare(&Other { label: "a request with --second-token", endpoint }, calls, handoffs).await)
    }

    async fn compare_with_replica(&mut self) -> Option<Comparison> {
        let others = self.options.selection.includes(&NO_HIDDEN_STATE).then_some(&self.options.others)?;
        let other = match self.target {
            Target::Http(endpoint) => {
                let endpoint = Endpoint { url: others.replica.clone()?, ..endpoint.clone() };
                Other { label: "a request to --replica", endpoint: Some(endpoint) }
            }
            Target::Stdio(_) if others.second_process => {
                Other { label: "a request to a second process", endpoint: None }
            }
            Target::Stdio(_) => return None,
        };
        let calls = self.seen.cacheable_calls(|exchange, _| List::from_method(exchange.method()).is_some());
        Some(self.compare(&other, calls, self.seen.handoffs()).await)
    }

    async fn compare(&mut self, other: &Other, mut calls: Vec<Call>, handoffs: Vec<Handoff>) -> Comparison {
        calls.truncate(MAX_COMPARED);
        let mut comparison = Comparison::default();
        let outcome = async {
            comparison.answers = self.compare_answers(other, calls).await?;
            for handoff in handoffs {
                let reception = self.hand_over(other, &handoff).await?;
                comparison.handoffs.push((handoff, reception));
            }
            Ok::<_, Loss>(())
        };
        if let Err(loss) = outcome.await {
            self.lose_aside(other.label, loss.clone());
            comparison.loss = Some(loss);
        }
        self.disconnect().await;
        comparison
    }

    /// Home, away, and home again for those that differ, since a result may also change with time.
    async fn compare_answers(&mut self, other: &Other, calls: Vec<Call>) -> Result<Vec<(Call, Option<bool>)>, Loss> {
        let mut at_home = Vec::new();
        self.leave().await;
        for call in &calls {
            at_home.push(content(&self.ask(None, call).await?));
        }
        self.leave().await;
        self.require_service(other).await?;
        let mut differs = Vec::new();
        for (call, own) in calls.iter().zip(&at_home) {
            differs.push(content(&self.ask(Some(other), call).await?) != *own);
        }
        self.leave().await;
        let mut answers = Vec::new();
        for ((call, own), differs) in calls.into_iter().zip(at_home).zip(differs) {
            let is_steady = own.is_some() && (!differs || content(&self.ask(None, &call).await?) == own);
            answers.push((call, is_steady.then_some(differs)));
        }
        Ok(answers)
    }

    /// A side that refuses everything would pass for one that keeps users apart.
    async fn require_service(&mut self, other: &Other) -> Result<(), Loss> {
        let control = self.send_to(Some(other), self.seen.ordinary()).await;
        match control.reply.loss() {
            Some(loss) => Err(loss),
            None if control.result().is_none() => Err(Loss::Refused(control.summary())),
            None => Ok(()),
        }
    }

    async fn hand_over(&mut self, other: &Other, handoff: &Handoff) -> Result<Reception, Loss> {
        match self.start_and_finish(handoff, Some(other)).await? {
            None => Ok(Reception::Inconclusive),
            // A tool that takes any handle at all has not shown that it knew this one.
            Some(true) => match handoff.with_handle(json!(INVENTED)) {
                Some(invented) if self.ask(Some(other), &invented).await?.succeeded() => Ok(Reception::Inconclusive),
                _ => Ok(Reception::Accepted),
            },
            Some(false) => match self.start_and_finish(handoff, None).await? {
                Some(true) => Ok(Reception::Refused),
                _ => Ok(Reception::Inconclusive),
            },
        }
    }

    /// Starts the work at home, and says whether `finisher` carried on with it.
    async fn start_and_finish(&mut self, handoff: &Handoff, finisher: Option<&Other>) -> Result<Option<bool>, Loss> {
        let started = self.ask(None, &handoff.start).await?;
        let Some(sequel) = handoff.sequel(&started) else { return Ok(None) };
        if finisher.is_some() {
            self.leave().await;
        }
        Ok(Some(carried_on(&started, &self.ask(finisher, &sequel).await?)))
    }

    /// Stops a stdio process, so that the next request goes to another. Only one runs at a time.
    async fn leave(&mut self) {
        self.set_aside().await;
    }

    /// The other side may well answer 401 or 403: that is a refusal, not a loss.
    async fn ask(&mut self, other: Option<&Other>, call: &Call) -> Result<Exchange, Loss> {
        let exchange = self.send_to(other, self.seen.capable(call)).await;
        match exchange.reply.loss() {
            Some(loss) if other.is_none() || !matches!(loss, Loss::Unauthorized(_)) => Err(loss),
            _ => Ok(exchange),
        }
    }

    async fn send_to(&mut self, other: Option<&Other>, sent: Sent) -> Exchange {
        let label = other.map_or("the same request, for comparison", |other| other.label);
        match other.and_then(|other| other.endpoint.as_ref()) {
            Some(endpoint) => self.send_aside(label, endpoint, sent).await,
            None => {
                let exchange = self.exchange(sent, Until::Response).await;
                self.keep_aside(label, exchange)
            }
        }
    }
}
