//! A new client's call while the server works on it, over as many requests as the server's questions take.
//!
//! A legacy server asks in the middle of a call and waits. The call is then *parked*: the client gets `input_required`,
//! and its retry brings the answers. The call itself is never sent again.

use std::cell::RefCell;
use std::pin::pin;
use std::rc::{Rc, Weak};
use std::time::Duration;

use serde_json::Value;
use tokio::time::{Instant, sleep, timeout_at};

use super::Bridge;
use super::rounds::{Answers, Round};
use super::state::{Binding, Next, expired};
use crate::bridge::Sink;
use crate::bridge::translate::questions::{self, Keyed};
use crate::bridge::translate::{Era, Outcome, Profile, error, lost, own_code, remove, requests, results};
use crate::bridge::upstream::{Event, Flight, Upstream};
use crate::protocol::Call;

/// Questions that a handler asks together arrive one by one, and go to the client in one result.
const GATHERING: Duration = Duration::from_millis(10);

/// The request that is waiting for a call just now.
pub(super) struct Audience {
    pub(super) sink: Sink,
    pub(super) profile: Profile,
}

pub(super) struct Conversation {
    bridge: Rc<Bridge>,
    binding: Binding,
    /// Keeps the server from being stopped as idle.
    _upstream: Rc<Upstream>,
    flight: Flight,
    /// Those of the latest request.
    capabilities: Value,
    /// The server's requests that wait for an answer.
    questions: Keyed,
    questions_so_far: usize,
    /// The capability for lack of which a question was refused.
    lacking: Option<Value>,
}

impl Conversation {
    pub(super) async fn start(
        bridge: &Rc<Bridge>,
        binding: Binding,
        upstream: Rc<Upstream>,
        for_server: &Call,
        profile: &Profile,
    ) -> Result<Self, Value> {
        Ok(Self {
            bridge: Rc::clone(bridge),
            binding,
            flight: upstream.call(for_server, profile).await?,
            _upstream: upstream,
            capabilities: profile.capabilities.clone(),
            questions: Keyed::new(),
            questions_so_far: 0,
            lacking: None,
        })
    }

    /// Follows the call until it ends or needs input, and returns what to tell the client.
    pub(super) async fn proceed(mut self, audience: &RefCell<Weak<Audience>>) -> Outcome {
        let mut park_at = None;
        loop {
            let event = if self.questions.is_empty() {
                self.flight.next().await
            } else {
                let deadline = *park_at.get_or_insert_with(|| Instant::now() + GATHERING);
                match timeout_at(deadline, self.flight.next()).await {
                    Ok(event) => event,
                    Err(_) => return self.park().await,
                }
            };
            match event {
                Event::Done(outcome) => return self.conclude(outcome).await,
                Event::Question(question) => self.take_question(question),
                Event::Notice(notice) => {
                    let Some(audience) = audience.borrow().upgrade() else { continue };
                    if let Some(notice) = results::notice_for(&audience.profile, notice) {
                        let _ = audience.sink.send(notice).await;
                    }
                }
            }
        }
    }

    /// A question that the client cannot answer is refused, as an old client would. The server may do without.
    fn take_question(&mut self, question: Value) {
        if let Some(needed) = questions::lacking(&self.capabilities, &question) {
            self.lacking = Some(needed);
            return self.flight.refuse(&question);
        }
        self.questions_so_far += 1;
        self.questions.insert(format!("q{}", self.questions_so_far), question);
    }

    async fn conclude(self, outcome: Outcome) -> Outcome {
        let Self { bridge, binding, flight, capabilities, lacking, .. } = self;
        let connection = Rc::clone(&flight.connection);
        drop(flight);
        if connection.era() == Era::Modern {
            let mut result = outcome?;
            if !questions::is_input_required(&result) {
                return Ok(bridge.rounds.seals.seal_task_handle(&binding, result));
            }
            // The server may see all users as one, so its own state travels inside the bridge's.
            let next = Next::Repeat(remove(&mut result, "requestState"));
            return Ok(bridge.rounds.open(&binding, result, next).await?.1);
        }
        let has_failed = outcome.as_ref().map_or(true, |result| result["isError"] == true);
        if has_failed
            && !connection.closed.is_set()
            && let Some(needed) = lacking
        {
            return Err(questions::missing(&needed));
        }
        let error = match outcome {
            Ok(result) => return Ok(results::for_modern(&binding.call.method, result, connection.greeting())),
            Err(error) => error,
        };
        let pages = questions::in_url_error(&error);
        if pages.is_empty() || !requests::may_ask(&binding.call.method) {
            return Err(results::error_for_modern(&binding.call.method, error));
        }
        questions::check_capabilities(&capabilities, &pages)?;
        let asking = results::sign(questions::input_required(pages), connection.greeting());
        Ok(bridge.rounds.open(&binding, asking, Next::AfterVisit).await?.1)
    }

    async fn park(mut self) -> Outcome {
        if self.flight.parked_calls() >= self.bridge.limits.parked_calls {
            let text =
                "Too many calls wait for an answer, so this one was cancelled. It may have done part of its work.";
            return Err(error(own_code::BUSY, text));
        }
        let asked = self.questions.iter().map(|(key, question)| (key.clone(), questions::for_modern(question)));
        let asking = results::sign(questions::input_required(asked.collect()), self.flight.connection.greeting());
        let (round, result) = self.bridge.rounds.open(&self.binding, asking, Next::Resume).await?;
        self.flight.park();
        self.spawn_waiting(round);
        Ok(result)
    }

    fn spawn_waiting(self, round: Rc<Round>) {
        let counted = self.bridge.open_requests.add();
        tokio::task::spawn_local(async move {
            self.wait_for_answers(&round).await;
            drop(counted);
        });
    }

    async fn wait_for_answers(mut self, round: &Round) {
        let bridge = Rc::clone(&self.bridge);
        let mut deadline = pin!(sleep(bridge.limits.answer_within));
        let answers = loop {
            let ending = tokio::select! {
                () = round.answered.notified() => None,
                event = self.flight.next() => match event {
                    // The server has stopped waiting. The retry is told how the call ended.
                    Event::Done(outcome) => return bridge.rounds.record(round, self.conclude(outcome).await).await,
                    Event::Question(question) => {
                        self.take_question(question);
                        continue;
                    }
                    Event::Notice(_) => continue,
                },
                () = &mut deadline => Some(expired()),
                () = bridge.stopping.wait() => Some(lost("the bridge was shut down while the call waited for input")),
            };
            let has_given_up = ending.is_some();
            if let Some(error) = ending {
                bridge.rounds.give_up(round, error).await;
            }
            // A retry may have claimed the round just before it was given up.
            match bridge.rounds.answers(round).await {
                Some(answers) => break answers,
                None if has_given_up => return,
                None => {}
            }
        };
        bridge.rounds.work_on(round, self.resume(answers, round)).await;
    }

    async fn resume(mut self, Answers { profile, responses }: Answers, round: &Round) -> Outcome {
        self.capabilities = profile.capabilities;
        self.flight.unpark().await;
        for (key, question) in std::mem::take(&mut self.questions) {
            match responses.get(&key) {
                Some(answer) => self.flight.answer(&question, answer.clone()),
                None => self.take_question_again(key, question),
            }
        }
        self.proceed(&round.audience).await
    }

    fn take_question_again(&mut self, key: String, question: Value) {
        if questions::lacking(&self.capabilities, &question).is_some() {
            return self.take_question(question);
        }
        self.questions.insert(key, question);
    }
}
