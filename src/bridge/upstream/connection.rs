//! One process of the server, or one HTTP session with it, from its handshake to its end.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::{Mutex, RwLock, broadcast, mpsc};
use tokio::task::spawn_local;
use tokio::time::timeout;

use super::catalog::Catalog;
use super::connector::{Connector, Nature};
use super::flight::{Event, Flight};
use super::routing::OpenCall;
use crate::bridge::Sink;
use crate::bridge::link::{Inbound, Link};
use crate::bridge::seal::random_hex;
use crate::bridge::task::Latch;
use crate::bridge::translate::{Era, Outcome, error, internal_error, lost, response};
use crate::protocol::{Call, REVISION, code, method};

/// A server may put off every request until it has the answer to a question of its own.
pub(super) const BLOCKED: Duration = Duration::from_secs(1);

pub(in crate::bridge) struct Connection {
    pub(super) connector: Rc<Connector>,
    nature: Nature,
    pub(super) link: Link,
    /// Tells its questions from those of the process before it.
    pub(super) serial: String,
    greeting: OnceCell<Value>,
    pub(super) is_ready: Cell<bool>,
    pub(in crate::bridge) closed: Latch,
    /// Set if an old client has the server to itself.
    pub(super) outlet: Option<Sink>,
    last_id: Cell<u64>,
    /// By the id under which the server knows them.
    pub(super) calls: RefCell<BTreeMap<u64, OpenCall>>,
    /// A call that may be asked something takes it for writing, and so runs alone.
    pub(super) gate: Arc<RwLock<()>>,
    /// The call that gave the gate up last.
    pub(super) last_parked: Cell<u64>,
    /// Questions that came outside any call. They go with the next call.
    pub(super) held: RefCell<Vec<Value>>,
    pub(super) changes: broadcast::Sender<Value>,
    /// How many listeners want each resource.
    pub(super) subscribers: RefCell<HashMap<String, usize>>,
    pub(super) subscribing: Mutex<()>,
    pub(super) catalog: Catalog,
}

impl Connection {
    pub(super) fn new(
        connector: Rc<Connector>,
        nature: Nature,
        link: Link,
        inbound: mpsc::Receiver<Inbound>,
        outlet: Option<Sink>,
    ) -> Rc<Self> {
        if let (Link::Http(http), Era::Modern) = (&link, nature.era) {
            http.set_version(REVISION);
        }
        let connection = Rc::new(Self {
            connector,
            nature,
            link,
            serial: random_hex::<4>(),
            greeting: OnceCell::new(),
            is_ready: Cell::new(nature.era == Era::Modern),
            closed: Latch::default(),
            outlet,
            last_id: Cell::new(0),
            calls: RefCell::default(),
            gate: Arc::default(),
            last_parked: Cell::new(0),
            held: RefCell::default(),
            changes: broadcast::Sender::new(256),
            subscribers: RefCell::default(),
            subscribing: Mutex::default(),
            catalog: Catalog::default(),
        });
        spawn_local(Rc::clone(&connection).receive(inbound));
        connection
    }

    pub(in crate::bridge) fn era(&self) -> Era {
        self.nature.era
    }

    pub(in crate::bridge) fn takes_unknown_methods(&self) -> bool {
        self.nature.takes_unknown_methods
    }

    pub(in crate::bridge) fn is_http(&self) -> bool {
        matches!(self.link, Link::Http(_))
    }

    /// The result of `initialize` or of `server/discover`.
    pub(in crate::bridge) fn greeting(&self) -> &Value {
        self.greeting.get().unwrap_or(&Value::Null)
    }

    pub(super) fn capabilities(&self) -> &Value {
        &self.greeting()["capabilities"]
    }

    pub(super) fn set_greeting(&self, greeting: Value) {
        if let (Link::Http(http), Era::Legacy, Some(version)) =
            (&self.link, self.era(), greeting["protocolVersion"].as_str())
        {
            http.set_version(version);
        }
        let _ = self.greeting.set(greeting);
    }

    /// Ends a legacy handshake. What the server asks right away has come by the time that `setup` is answered.
    pub(super) async fn finish_handshake(self: &Rc<Self>, setup: Vec<Call>) {
        if let Some(sending) = self.link.send(json!({"jsonrpc": "2.0", "method": method::INITIALIZED}).into()) {
            let _ = sending.await;
        }
        if let Link::Http(http) = &self.link {
            http.listen().await;
        }
        let connection = Rc::clone(self);
        let setting_up = spawn_local(async move {
            for call in setup {
                let _ = connection.request(&call).await;
            }
        });
        let _ = timeout(BLOCKED, setting_up).await;
        self.is_ready.set(true);
    }

    /// A request of the bridge's own.
    pub(super) async fn request(self: &Rc<Self>, call: &Call) -> Outcome {
        let mut flight = Flight::aside(Rc::clone(self), call);
        loop {
            match flight.next().await {
                Event::Done(outcome) => return outcome,
                Event::Question(question) => flight.refuse(&question),
                Event::Notice(notice) => self.pass_on_unowned(notice),
            }
        }
    }

    /// A request whose answer nobody waits for.
    pub(super) fn request_and_forget(&self, method: &str, params: Value) {
        self.send(json!({"jsonrpc": "2.0", "id": self.next_id(), "method": method, "params": params}));
    }

    pub(in crate::bridge) fn send(&self, message: Value) {
        if !self.closed.is_set() {
            self.link.send(message.into());
        }
    }

    pub(super) fn refuse(&self, question_id: &Value) {
        let refusal = error(code::METHOD_NOT_FOUND, "No client can answer this request.");
        self.send(response(question_id, Err(refusal)));
    }

    pub(super) fn refuse_held(&self) {
        for question in self.held.take() {
            self.refuse(&question["id"]);
        }
    }

    pub(super) fn next_id(&self) -> u64 {
        self.last_id.update(|id| id + 1);
        self.last_id.get()
    }

    async fn receive(self: Rc<Self>, mut inbound: mpsc::Receiver<Inbound>) {
        let receiving = async {
            loop {
                match inbound.recv().await {
                    Some(Inbound::Message { message, stream }) => self.route(message, stream),
                    Some(Inbound::Unanswered { request, error }) => self.finish(request, Err(error)),
                    Some(Inbound::SessionEnded { request }) => {
                        if let Some(request) = request {
                            self.turn_away(request, internal_error("The server does not keep its sessions."));
                        }
                        return "ended its session".to_owned();
                    }
                    Some(Inbound::Closed(ending)) => return ending,
                    None => return "went away".to_owned(),
                }
            }
        };
        let ending = tokio::select! {
            ending = receiving => ending,
            () = self.closed.wait() => return,
        };
        drop(inbound);
        if self.greeting.get().is_some() {
            self.connector.log.say(&format!("the server {ending}; it will be started again when it is needed"));
        }
        self.fail_calls(&ending);
        self.link.close().await;
    }

    fn fail_calls(&self, ending: &str) {
        self.closed.set();
        let error = match self.greeting.get() {
            Some(_) => lost(&format!("the server {ending}")),
            None => internal_error(&format!("The server {ending} as it started.")),
        };
        let open: Vec<_> = self.calls.borrow().keys().copied().collect();
        for id in open {
            self.finish(id, Err(error.clone()));
        }
    }

    /// Fails the open calls, and returns once the server is gone.
    pub(super) async fn close(&self) {
        self.fail_calls("was stopped");
        self.link.close().await;
    }
}
