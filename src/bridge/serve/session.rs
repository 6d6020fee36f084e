//! What the bridge remembers for an old client, from its `initialize` on.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use serde_json::{Value, json};
use tokio::sync::{Mutex, mpsc, oneshot};

use super::old_client;
use crate::bridge::Sink;
use crate::bridge::access::Principal;
use crate::bridge::seal::random_hex;
use crate::bridge::task::{Latch, Running, Task};
use crate::bridge::translate::{Era, Outcome, internal_error, notification, outcome_of, questions};
use crate::bridge::upstream::{Connector, Owner, Upstream};
use crate::protocol::{Call, method};

pub(in crate::bridge) struct Session {
    pub(in crate::bridge) id: String,
    pub(super) principal: Principal,
    pub(super) owner: Owner,
    pub(super) upstream: Rc<Upstream>,
    pub(in crate::bridge) running: Running,
    pub(in crate::bridge) ended: Latch,
    /// Over HTTP, the other end of the owner's outlet. The client's GET stream reads it.
    pub(in crate::bridge) backlog: Mutex<Option<mpsc::Receiver<Value>>>,
    /// Keeps the client's subscriptions alive.
    pub(super) follower: Mutex<Option<Task>>,
    /// The questions of a 2026-07-28 server that the client has yet to answer.
    asked: RefCell<HashMap<u64, oneshot::Sender<Outcome>>>,
    last_id: Cell<u64>,
}

impl Session {
    pub(super) fn new(principal: Principal, connector: Rc<Connector>, owner: Owner) -> Self {
        Self {
            id: random_hex::<16>(),
            principal,
            upstream: Upstream::new(connector, Some(owner.clone())),
            owner,
            running: Running::default(),
            ended: Latch::default(),
            backlog: Mutex::default(),
            follower: Mutex::default(),
            asked: RefCell::default(),
            last_id: Cell::new(0),
        }
    }

    pub(super) fn end(&self) {
        self.ended.set();
        self.running.cancel_all();
        self.upstream.close();
    }

    pub(in crate::bridge) fn take_notification(self: &Rc<Self>, call: Call) {
        match call.method.as_str() {
            method::CANCELLED => self.running.cancel(&call.params["requestId"]),
            method::INITIALIZED => {
                let session = Rc::clone(self);
                tokio::task::spawn_local(async move { old_client::follow(&session).await });
            }
            // Anything else without an id could be a call that is trying to slip past the rules.
            other if other.starts_with("notifications/") => {
                if let Some(connection) = self.upstream.live().filter(|connection| connection.era() == Era::Legacy) {
                    connection.send(notification(other, call.params));
                }
            }
            _ => {}
        }
    }

    pub(in crate::bridge) fn take_answer(&self, answer: Value) {
        let waiting = answer["id"].as_u64().and_then(|id| self.asked.borrow_mut().remove(&id));
        if let Some(waiting) = waiting {
            let _ = waiting.send(outcome_of(answer));
        } else if let Some(connection) = self.upstream.live() {
            connection.relay_answer(answer);
        }
    }

    /// Sends on the call's own stream, or on the session's if the client has dropped that one.
    pub(super) async fn tell(&self, message: Value, sink: &Sink) {
        if let Err(unsent) = sink.send(message).await {
            let _ = self.owner.outlet.try_send(unsent.0);
        }
    }

    /// Puts one of a 2026-07-28 server's `inputRequests` to the client.
    pub(super) async fn ask(&self, question: &Value, sink: &Sink) -> Outcome {
        self.last_id.update(|id| id + 1);
        let (id, (reply, answer)) = (self.last_id.get(), oneshot::channel());
        self.asked.borrow_mut().insert(id, reply);
        let _withdrawal = Withdrawal { session: self, id, sink };
        self.tell(questions::for_legacy(id, question), sink).await;
        answer.await.unwrap_or_else(|_| Err(internal_error("The session has ended.")))
    }
}

/// Takes a question back if its call ends before the client has answered.
struct Withdrawal<'a> {
    session: &'a Session,
    id: u64,
    sink: &'a Sink,
}

impl Drop for Withdrawal<'_> {
    fn drop(&mut self) {
        if self.session.asked.borrow_mut().remove(&self.id).is_some() {
            let _ = self.sink.try_send(notification(method::CANCELLED, json!({"requestId": self.id})));
        }
    }
}
