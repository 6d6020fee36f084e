//! Decides which call each message of the server belongs to.

use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::Connection;
use super::flight::Event;
use super::gate::Standing;
use crate::bridge::translate::{Era, Outcome, old_method, outcome_of, questions, response};
use crate::protocol::message::{self, Kind};
use crate::protocol::{List, code, meta, method};

/// How many messages may wait for a slow client. Notifications past that are dropped.
pub(super) const MAX_WAITING: usize = 4096;
/// The part of that which notifications leave for questions and for the response.
const RESERVED: usize = 64;
const MAX_HELD: usize = 16;

pub(super) struct OpenCall {
    pub(super) standing: Standing,
    pub(super) deliveries: mpsc::Sender<Delivery>,
}

pub(super) enum Delivery {
    Event(Event),
    /// The server refused the request unread, and may take it if it is sent again.
    TurnedAway(Value),
}

impl Connection {
    /// `stream` is the call in whose HTTP reply the message came.
    pub(super) fn route(&self, message: Value, stream: Option<u64>) {
        match message::kind(&message) {
            Some(Kind::Response) => self.route_response(message, stream),
            Some(Kind::Request) if message::method(&message) == method::PING => {
                self.send(response(&message["id"], Ok(json!({}))));
            }
            Some(Kind::Request) => self.route_question(message, stream),
            Some(Kind::Notification) => self.route_notification(message, stream),
            None => {}
        }
    }

    fn route_response(&self, response: Value, stream: Option<u64>) {
        // An HTTP refusal may carry no id, or one that the server made up.
        let Some(id) = stream.or_else(|| call_number(&response["id"])) else { return };
        match outcome_of(response) {
            Err(error) if error["code"] == code::HEADER_MISMATCH && self.era() == Era::Modern && self.is_http() => {
                self.catalog.forget();
                self.turn_away(id, error);
            }
            outcome => self.finish(id, outcome),
        }
    }

    pub(super) fn finish(&self, id: u64, outcome: Outcome) {
        self.end_call(id, Delivery::Event(Event::Done(outcome)));
    }

    pub(super) fn turn_away(&self, id: u64, error: Value) {
        self.end_call(id, Delivery::TurnedAway(error));
    }

    fn end_call(&self, id: u64, last: Delivery) {
        if let Some(call) = self.calls.borrow_mut().remove(&id) {
            let _ = call.deliveries.try_send(last);
        }
    }

    fn route_question(&self, mut question: Value, stream: Option<u64>) {
        if self.outlet.is_some() {
            question["id"] = self.relayed_id(&question["id"]);
            return self.route_to_owner(question, stream);
        }
        let roots = &self.connector.options.roots;
        if message::method(&question) == method::LIST_ROOTS && !roots.is_empty() {
            let roots: Vec<_> = roots.iter().map(|uri| json!({"uri": uri})).collect();
            return self.send(response(&question["id"], Ok(json!({"roots": roots}))));
        }
        let id = question["id"].clone();
        let is_outside_any_call = !self.is_ready.get() || self.calls.borrow().is_empty();
        if !questions::is_question(&question) {
            self.refuse(&id);
        } else if is_outside_any_call && self.held.borrow().len() < MAX_HELD {
            self.held.borrow_mut().push(question);
        } else if !stream
            .or_else(|| self.sole_speaker())
            .is_some_and(|call| self.deliver(call, Event::Question(question)))
        {
            self.refuse(&id);
        }
    }

    fn route_notification(&self, mut notice: Value, stream: Option<u64>) {
        if message::method(&notice) == List::Tools.change_notification() {
            self.catalog.forget();
        }
        let progress_token = notice["params"].get(meta::PROGRESS_TOKEN);
        if let Some(named) = message::subscription_id(&notice).or(progress_token) {
            if let Some(call) = call_number(named) {
                self.deliver(call, Event::Notice(notice));
            }
        } else if message::method(&notice) == method::CANCELLED {
            let id = notice["params"]["requestId"].clone();
            match self.era() {
                // This is how a 2026-07-28 server may end a subscription.
                Era::Modern => call_number(&id).into_iter().for_each(|call| self.end_subscription(call)),
                Era::Legacy if self.outlet.is_some() && !id.is_null() => {
                    notice["params"]["requestId"] = self.relayed_id(&id);
                    self.route_to_owner(notice, stream);
                }
                Era::Legacy => self.held.borrow_mut().retain(|question| question["id"] != id),
            }
        } else if self.outlet.is_some() {
            self.route_to_owner(notice, stream);
        } else if message::announces_change(&notice) {
            let _ = self.changes.send(notice);
        } else if message::method(&notice) != old_method::ELICITATION_COMPLETE {
            match stream.or_else(|| self.sole_speaker()) {
                Some(call) => drop(self.deliver(call, Event::Notice(notice))),
                None => self.pass_on_unowned(notice),
            }
        }
    }

    fn end_subscription(&self, id: u64) {
        let is_listening = self.calls.borrow().get(&id).is_some_and(|call| call.standing == Standing::Listening);
        if is_listening {
            self.finish(id, Ok(json!({})));
        }
    }

    /// All calls are the same old client's, so any open one will do. Using one keeps the message ahead of its response.
    fn route_to_owner(&self, message: Value, stream: Option<u64>) {
        let calls = self.calls.borrow();
        let newest = calls.iter().rev().find(|(_, call)| call.standing != Standing::Listening).map(|(id, _)| *id);
        match stream.filter(|id| calls.contains_key(id)).or(newest) {
            Some(call) => drop(self.deliver(call, Event::Notice(message))),
            None => self.pass_on_unowned(message),
        }
    }

    pub(super) fn pass_on_unowned(&self, message: Value) {
        if let Some(outlet) = &self.outlet {
            let _ = outlet.try_send(message);
        } else if message::method(&message) == method::LOG {
            let params = &message["params"];
            let level = params["level"].as_str().unwrap_or_default();
            self.connector.log.pass_on(format!("{level}: {}", params["data"]).as_bytes());
        }
    }

    /// The one call that an unmarked message can be about. With more than one, nothing is guessed.
    fn sole_speaker(&self) -> Option<u64> {
        let calls = self.calls.borrow();
        let mut running = calls.iter().filter(|(_, call)| matches!(call.standing, Standing::Alone | Standing::Shared));
        match (running.next(), running.next()) {
            (Some((id, _)), None) => Some(*id),
            (Some(_), Some(_)) => None,
            (None, _) if calls.values().any(|call| call.standing == Standing::Aside) => None,
            (None, _) => Some(self.last_parked.get()).filter(|id| calls.contains_key(id)),
        }
    }

    fn deliver(&self, id: u64, event: Event) -> bool {
        let calls = self.calls.borrow();
        let Some(call) = calls.get(&id) else { return false };
        let is_question = matches!(&event, Event::Question(asked) | Event::Notice(asked) if asked.get("id").is_some());
        let room_to_leave = if is_question { 1 } else { RESERVED };
        call.deliveries.capacity() > room_to_leave && call.deliveries.try_send(Delivery::Event(event)).is_ok()
    }

    /// The id under which an old client sees a question. A late answer must not reach a restarted server.
    fn relayed_id(&self, id: &Value) -> Value {
        json!(format!("{}:{id}", self.serial))
    }

    /// Hands an old client's answer to the server, if this process asked the question.
    pub(in crate::bridge) fn relay_answer(&self, answer: Value) {
        let own_part = answer["id"].as_str().and_then(|id| id.strip_prefix(&self.serial)?.strip_prefix(':'));
        if let Some(id) = own_part.and_then(|id| serde_json::from_str(id).ok()) {
            self.send(response(&id, outcome_of(answer)));
        }
    }
}

/// The call that an id or a progress token stands for. A call's follow-up request has an id such as `7-result`.
fn call_number(id: &Value) -> Option<u64> {
    id.as_u64().or_else(|| id.as_str()?.split('-').next()?.parse().ok())
}
