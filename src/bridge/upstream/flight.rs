//! One call that the server is working on. Dropping it cancels the call.

use std::rc::Rc;

use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::connection::{BLOCKED, Connection};
use super::gate::{self, Standing, Turn};
use super::routing::{Delivery, MAX_WAITING, OpenCall};
use crate::bridge::link::Outbound;
use crate::bridge::translate::{
    Era, Outcome, Profile, internal_error, notification, old_method, questions, requests, response, set_meta, tools,
};
use crate::protocol::{Call, List, meta, method};

pub(in crate::bridge) enum Event {
    /// A message to hand on to the client.
    Notice(Value),
    /// A legacy server's request, which waits for [`Flight::answer`].
    Question(Value),
    Done(Outcome),
}

/// A legacy server may run a tool only as a task, which takes a second request for the result.
enum AsTask {
    No,
    Requested,
    Running(Value),
}

pub(in crate::bridge) struct Flight {
    pub(in crate::bridge) connection: Rc<Connection>,
    id: u64,
    method: String,
    deliveries: mpsc::Receiver<Delivery>,
    peeked: Option<Delivery>,
    standing: Standing,
    turn: Turn,
    /// The request, while it waits for the answers to questions that came before it.
    unsent: Option<Outbound>,
    /// Reads the HTTP reply.
    stream: Option<JoinHandle<()>>,
    /// The ids of the questions that the server waits on.
    unanswered: Vec<Value>,
    task: AsTask,
}

impl Flight {
    /// Sends a client's call once it is its turn.
    pub(super) async fn start(connection: Rc<Connection>, call: &Call, profile: &Profile) -> Self {
        let is_for_tasks = connection.era() == Era::Legacy && connection.outlet.is_none();
        let needs_tool = match connection.era() {
            Era::Modern => connection.is_http(),
            Era::Legacy => is_for_tasks && connection.capabilities()["tasks"].is_object(),
        };
        let tool = if needs_tool { connection.tool(call).await } else { None };
        let standing = gate::standing(&connection, call, profile);
        let turn = gate::take_turn(&connection, standing).await;
        let mut flight = Self::open(connection, call, standing);
        flight.turn = turn;
        let mut outbound = flight.outbound(call);
        match tool {
            Some(tool) if !is_for_tasks => {
                outbound.headers.extend(tools::param_headers(&tool, &call.params["arguments"]))
            }
            Some(tool) if tools::needs_task(&tool) => {
                outbound.message["params"]["task"] = json!({});
                flight.task = AsTask::Requested;
            }
            _ => {}
        }
        flight.unsent = Some(outbound);
        flight.adopt_held_questions(profile);
        flight.send_when_answered();
        flight
    }

    /// Sends a request that needs no turn.
    pub(super) fn aside(connection: Rc<Connection>, call: &Call) -> Self {
        let standing = if call.method == method::LISTEN { Standing::Listening } else { Standing::Aside };
        let mut flight = Self::open(connection, call, standing);
        flight.unsent = Some(flight.outbound(call));
        flight.send_when_answered();
        flight
    }

    fn open(connection: Rc<Connection>, call: &Call, standing: Standing) -> Self {
        let id = connection.next_id();
        Self {
            deliveries: register(&connection, id, standing),
            connection,
            id,
            method: call.method.clone(),
            peeked: None,
            standing,
            turn: Turn::default(),
            unsent: None,
            stream: None,
            unanswered: Vec::new(),
            task: AsTask::No,
        }
    }

    /// Clients reuse ids and progress tokens, so the server sees only the bridge's own.
    fn outbound(&self, call: &Call) -> Outbound {
        let mut message = json!({"jsonrpc": "2.0", "id": self.id, "method": call.method});
        message["params"] = call.params.clone();
        if call.params["_meta"].get(meta::PROGRESS_TOKEN).is_some() {
            set_meta(&mut message["params"], meta::PROGRESS_TOKEN, json!(self.id));
        }
        let mut headers = if self.is_modern_http() { requests::standard_headers(call) } else { Vec::new() };
        for name in ["traceparent", "tracestate"] {
            headers.extend(call.params["_meta"][name].as_str().map(|value| (name.to_owned(), value.to_owned())));
        }
        Outbound { message, request: Some(self.id), headers }
    }

    fn is_modern_http(&self) -> bool {
        self.connection.era() == Era::Modern && self.connection.is_http()
    }

    /// A server that asks for roots as it starts means to use them in this call, so they are answered first.
    fn adopt_held_questions(&mut self, profile: &Profile) {
        if self.standing == Standing::Aside {
            return;
        }
        for question in self.connection.held.take() {
            match self.connection.calls.borrow().get(&self.id) {
                Some(call) if questions::lacking(&profile.capabilities, &question).is_none() => {
                    self.unanswered.push(question["id"].clone());
                    let _ = call.deliveries.try_send(Delivery::Event(Event::Question(question)));
                }
                _ => self.connection.refuse(&question["id"]),
            }
        }
    }

    fn send_when_answered(&mut self) {
        if self.unanswered.is_empty()
            && !self.connection.closed.is_set()
            && let Some(outbound) = self.unsent.take()
        {
            self.stream = self.connection.link.send(outbound);
        }
    }

    pub(super) async fn was_turned_away(&mut self) -> bool {
        let first = self.receive().await;
        matches!(self.peeked.insert(first), Delivery::TurnedAway(_))
    }

    /// Safe to cancel. It must not be called again after [`Event::Done`].
    pub(in crate::bridge) async fn next(&mut self) -> Event {
        loop {
            let event = match self.receive().await {
                Delivery::Event(event) => event,
                Delivery::TurnedAway(error) => Event::Done(Err(error)),
            };
            match &event {
                Event::Question(question) if !self.unanswered.contains(&question["id"]) => {
                    self.unanswered.push(question["id"].clone());
                }
                Event::Done(Ok(result)) if matches!(self.task, AsTask::Requested) && result["task"].is_object() => {
                    self.await_task(result["task"]["taskId"].clone());
                    continue;
                }
                Event::Done(Ok(result)) if self.method == List::Tools.method() => self.connection.catalog.learn(result),
                _ => {}
            }
            return event;
        }
    }

    async fn receive(&mut self) -> Delivery {
        if let Some(delivery) = self.peeked.take() {
            return delivery;
        }
        let may_be_blocked = self.standing == Standing::Aside && !self.connection.held.borrow().is_empty();
        if may_be_blocked {
            match timeout(BLOCKED, self.deliveries.recv()).await {
                Ok(Some(delivery)) => return delivery,
                _ => self.connection.refuse_held(),
            }
        }
        // A call that was registered on a closed connection has no sender, and was never sent.
        let unsent = || Delivery::TurnedAway(internal_error("The server stopped before the call was sent."));
        self.deliveries.recv().await.unwrap_or_else(unsent)
    }

    fn await_task(&mut self, task_id: Value) {
        self.deliveries = register(&self.connection, self.id, self.standing);
        let id = format!("{}-result", self.id);
        let message =
            json!({"jsonrpc": "2.0", "id": id, "method": old_method::TASK_RESULT, "params": {"taskId": task_id}});
        self.stream = self.connection.link.send(Outbound { request: Some(self.id), ..message.into() });
        self.task = AsTask::Running(task_id);
    }

    pub(in crate::bridge) fn answer(&mut self, question: &Value, result: Value) {
        self.connection.send(response(&question["id"], Ok(result)));
        self.unanswered.retain(|id| *id != question["id"]);
        self.send_when_answered();
    }

    pub(in crate::bridge) fn refuse(&mut self, question: &Value) {
        self.connection.refuse(&question["id"]);
        self.unanswered.retain(|id| *id != question["id"]);
        self.send_when_answered();
    }

    /// How many calls to the same process wait for a client's answer.
    pub(in crate::bridge) fn parked_calls(&self) -> usize {
        self.connection.calls.borrow().values().filter(|call| call.standing == Standing::Parked).count()
    }

    /// Lets other calls run while this one waits for its client.
    pub(in crate::bridge) fn park(&mut self) {
        self.set_standing(Standing::Parked);
        self.connection.last_parked.set(self.id);
        self.turn = Turn::default();
    }

    pub(in crate::bridge) async fn unpark(&mut self) {
        self.turn = gate::take_turn_back(&self.connection).await;
        self.set_standing(Standing::Alone);
    }

    fn set_standing(&mut self, standing: Standing) {
        self.standing = standing;
        if let Some(call) = self.connection.calls.borrow_mut().get_mut(&self.id) {
            call.standing = standing;
        }
    }

    fn cancel(&self) {
        if let Some(stream) = &self.stream {
            stream.abort();
        }
        match &self.task {
            AsTask::Running(id) => self.connection.request_and_forget(method::CANCEL_TASK, json!({"taskId": id})),
            // There, closing the stream has said it. A handshake may not be cancelled.
            _ if self.is_modern_http() || self.method == method::INITIALIZE || self.unsent.is_some() => {}
            _ => self.connection.send(notification(method::CANCELLED, json!({"requestId": self.id}))),
        }
    }
}

impl Drop for Flight {
    fn drop(&mut self) {
        let was_open = self.connection.calls.borrow_mut().remove(&self.id).is_some();
        if was_open || self.connection.closed.is_set() {
            self.cancel();
        }
        // A handler that waits for an answer might never notice the cancellation.
        while let Some(delivery) = self.peeked.take().or_else(|| self.deliveries.try_recv().ok()) {
            if let Delivery::Event(Event::Question(question)) = delivery
                && !self.unanswered.contains(&question["id"])
            {
                self.unanswered.push(question["id"].clone());
            }
        }
        for id in &self.unanswered {
            self.connection.refuse(id);
        }
    }
}

fn register(connection: &Connection, id: u64, standing: Standing) -> mpsc::Receiver<Delivery> {
    let (deliveries, receiver) = mpsc::channel(MAX_WAITING);
    if !connection.closed.is_set() {
        connection.calls.borrow_mut().insert(id, OpenCall { standing, deliveries });
    }
    receiver
}
