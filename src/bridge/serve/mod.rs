//! Answers one request of a client of either era: the rules, the audit log, then the server.

mod conversation;
mod modern;
mod old_client;
mod pool;
mod retry;
mod rounds;
mod session;
mod state;

use std::rc::Rc;

use serde_json::{Value, json};

pub(super) use pool::Pool;
pub(super) use rounds::Rounds;
pub(super) use session::Session;

use super::access::{Caller, Denial, Policy};
use super::observe::Observer;
use super::task::{Latch, Tally};
use super::translate::incoming::{self, Mirrors};
use super::translate::{Era, Outcome, error, own_code, response};
use super::{Limits, Sink};
use crate::protocol::{Call, List};

const MAX_OPEN_REQUESTS: usize = 4096;

/// Everything that requests share.
pub(super) struct Bridge {
    pub(super) limits: Limits,
    pub(super) policy: Policy,
    pub(super) pool: Pool,
    pub(super) rounds: Rounds,
    pub(super) observer: Observer,
    pub(super) open_requests: Tally,
    /// Set when the bridge takes no new work.
    pub(super) stopping: Latch,
}

pub(super) struct Request {
    pub(super) id: Value,
    pub(super) call: Call,
    pub(super) caller: Caller,
    pub(super) client: Client,
}

pub(super) enum Client {
    /// It has passed [`incoming::check_modern`]. Only HTTP has headers.
    Modern(Option<Mirrors>),
    Old(Rc<Session>),
}

impl Client {
    pub(super) fn era(&self) -> Era {
        match self {
            Self::Modern(_) => Era::Modern,
            Self::Old(_) => Era::Legacy,
        }
    }
}

impl Bridge {
    /// Sends the request's messages to `sink`, and its response last. Dropping the future cancels the request.
    pub(super) fn answer(self: &Rc<Self>, request: Request, sink: Sink) -> impl Future<Output = ()> + use<> {
        // It counts from now, so that a shutdown which comes before its first turn still waits for it.
        let (bridge, counted) = (Rc::clone(self), self.open_requests.add());
        async move {
            let id = request.id.clone();
            let outcome = bridge.observed(request, &sink).await;
            let _ = sink.send(response(&id, outcome)).await;
            drop(counted);
        }
    }

    async fn observed(self: &Rc<Self>, mut request: Request, sink: &Sink) -> Outcome {
        if self.open_requests.count() > MAX_OPEN_REQUESTS {
            return Err(error(own_code::BUSY, &format!("More than {MAX_OPEN_REQUESTS} requests are open.")));
        }
        incoming::check_target(&request.call)?;
        let verdict = self.policy.judge(&request.call, &request.caller.scopes).map_err(refusal);
        let era = request.client.era();
        let observation = self.observer.begin(&mut request.call, &request.caller, era, verdict.is_ok()).await?;
        let outcome = match verdict {
            Ok(()) => self.allowed(request, sink).await,
            Err(refusal) => Err(refusal),
        };
        observation.end(outcome).await
    }

    async fn allowed(self: &Rc<Self>, request: Request, sink: &Sink) -> Outcome {
        let Request { id, call, caller, client } = request;
        let call = Rc::new(call);
        let mut result = match client {
            Client::Old(session) => old_client::answer(&session, &call, sink).await?,
            Client::Modern(mirrors) => {
                let binding = state::Binding { principal: caller.principal.clone(), call: Rc::clone(&call) };
                modern::answer(self, binding, &id, mirrors.as_ref(), sink).await?
            }
        };
        if !self.policy.is_empty()
            && let Some(list) = List::from_method(&call.method)
        {
            self.policy.filter(list, &mut result, &caller.scopes);
        }
        // The server cannot know that the answer took a token, so a shared cache must not keep it.
        if caller.principal.name().is_some() && result["cacheScope"] == "public" {
            result["cacheScope"] = json!("private");
        }
        Ok(result)
    }
}

fn refusal(denial: Denial) -> Value {
    match denial {
        Denial::Forbidden => error(own_code::FORBIDDEN, "The bridge's rules do not allow this request."),
        Denial::Scopes(scopes) => {
            let mut refusal = error(own_code::FORBIDDEN, "The token lacks a scope that this request needs.");
            refusal["data"] = json!({"requiredScopes": scopes});
            refusal
        }
    }
}
