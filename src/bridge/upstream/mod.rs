//! The server behind the bridge, as one user or one old session has it: started on first use, and again after a crash.

mod catalog;
mod connection;
mod connector;
mod flight;
mod gate;
mod routing;
mod subscription;

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep_until};

pub(super) use connection::Connection;
pub(super) use connector::Connector;
pub(crate) use connector::ServerOptions;
pub(super) use flight::{Event, Flight};
pub(super) use subscription::Subscription;

use super::Sink;
use super::task::{Latch, uninterrupted};
use super::translate::{Profile, internal_error, old_method};
use crate::protocol::{Call, method};

const FIRST_BACKOFF: Duration = Duration::from_millis(50);
const MAX_BACKOFF: Duration = Duration::from_secs(3);
/// A server that has run for this long is not crashing in a loop.
const STEADY: Duration = Duration::from_secs(10);

/// An old client that has a server to itself.
#[derive(Clone)]
pub(super) struct Owner {
    /// The parameters of its `initialize`.
    pub(super) hello: Value,
    /// For what the server says outside any call.
    pub(super) outlet: Sink,
}

/// What an old client has set up, and a restarted server must be told again.
#[derive(Default)]
pub(super) struct Settings {
    pub(super) log_level: Option<Value>,
    pub(super) uris: BTreeSet<String>,
}

pub(super) struct Upstream {
    connector: Rc<Connector>,
    /// `None` if it serves a user's 2026-07-28 requests.
    owner: Option<Owner>,
    pub(super) settings: RefCell<Settings>,
    current: RefCell<Option<Rc<Connection>>>,
    /// Held while a connection is being set up.
    starts: Mutex<Starts>,
    closed: Latch,
    pub(super) last_used: Cell<Instant>,
}

#[derive(Default)]
struct Starts {
    last: Option<Instant>,
    backoff: Duration,
    failure: Option<(Instant, Value)>,
}

impl Upstream {
    pub(super) fn new(connector: Rc<Connector>, owner: Option<Owner>) -> Rc<Self> {
        Rc::new(Self {
            connector,
            owner,
            settings: RefCell::default(),
            current: RefCell::default(),
            starts: Mutex::default(),
            closed: Latch::default(),
            last_used: Cell::new(Instant::now()),
        })
    }

    /// Sends `call`. It is sent again only if the server turned it away unread.
    pub(super) async fn call(self: &Rc<Self>, call: &Call, profile: &Profile) -> Result<Flight, Value> {
        let mut flight = Flight::start(self.connect().await?, call, profile).await;
        if flight.was_turned_away().await {
            drop(flight);
            flight = Flight::start(self.connect().await?, call, profile).await;
        }
        Ok(flight)
    }

    /// A connection that is ready for calls.
    pub(super) async fn connect(self: &Rc<Self>) -> Result<Rc<Connection>, Value> {
        if let Some(connection) = self.live().filter(|connection| connection.is_ready.get()) {
            return Ok(connection);
        }
        let upstream = Rc::clone(self);
        uninterrupted(async move {
            let asked = Instant::now();
            let mut starts = upstream.starts.lock().await;
            let connection = upstream.start(&mut starts, asked).await?;
            if !connection.is_ready.get() {
                connection.finish_handshake(upstream.setup(&connection)).await;
            }
            Ok(connection)
        })
        .await
    }

    /// A connection whose server has introduced itself. An old client finishes the handshake when it is ready.
    pub(super) async fn greet(self: &Rc<Self>) -> Result<Rc<Connection>, Value> {
        let upstream = Rc::clone(self);
        uninterrupted(async move { upstream.start(&mut *upstream.starts.lock().await, Instant::now()).await }).await
    }

    pub(super) fn live(&self) -> Option<Rc<Connection>> {
        self.current.borrow().clone().filter(|connection| !connection.closed.is_set())
    }

    async fn start(&self, starts: &mut Starts, asked: Instant) -> Result<Rc<Connection>, Value> {
        if let Some(connection) = self.live() {
            return Ok(connection);
        }
        // Those who waited for an attempt share its failure, and do not queue up to repeat it.
        if let Some((_, error)) = starts.failure.as_ref().filter(|(failed, _)| *failed > asked) {
            return Err(error.clone());
        }
        if let Some(last) = starts.last {
            let is_steady = last.elapsed() > STEADY;
            starts.backoff =
                if is_steady { Duration::ZERO } else { (starts.backoff * 2).clamp(FIRST_BACKOFF, MAX_BACKOFF) };
            sleep_until(last + starts.backoff).await;
        }
        if self.closed.is_set() {
            return Err(internal_error("The session has ended."));
        }
        starts.last = Some(Instant::now());
        let opened = self.connector.open(self.owner.as_ref()).await;
        starts.failure = opened.as_ref().err().map(|error| (Instant::now(), error.clone()));
        self.current.replace(opened.as_ref().ok().cloned());
        opened
    }

    /// The requests that follow a legacy handshake.
    fn setup(&self, connection: &Connection) -> Vec<Call> {
        let set_level = |level: &Value| Call::new(old_method::SET_LEVEL, json!({"level": level}));
        if self.owner.is_none() {
            // Each request names its own level, so the bridge asks for everything and does the filtering.
            let logs = connection.capabilities()["logging"].is_object();
            return vec![if logs { set_level(&json!("debug")) } else { Call::bare(method::PING) }];
        }
        let settings = self.settings.borrow();
        let subscriptions = settings.uris.iter().map(|uri| Call::new(old_method::SUBSCRIBE, json!({"uri": uri})));
        settings.log_level.iter().map(set_level).chain(subscriptions).collect()
    }

    /// Stops the server for good, without waiting for it.
    pub(super) fn close(self: &Rc<Self>) {
        self.closed.set();
        let upstream = Rc::clone(self);
        tokio::task::spawn_local(async move {
            let _starts = upstream.starts.lock().await;
            if let Some(connection) = upstream.current.take() {
                connection.close().await;
            }
        });
    }
}
