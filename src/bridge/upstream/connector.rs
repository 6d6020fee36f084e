//! Finds out which era and transport the server speaks, and opens connections to it.

use std::cell::{Cell, RefCell};
use std::pin::pin;
use std::rc::{Rc, Weak};
use std::time::Duration;

use futures_util::future::join_all;
use serde_json::{Value, json};
use tokio::sync::{Mutex, mpsc};
use tokio::time::{sleep, timeout};

use super::{Connection, Owner};
use crate::bridge::Log;
use crate::bridge::link::{Http, Link, Stdio, http_client};
use crate::bridge::translate::questions::{self, Input};
use crate::bridge::translate::{Era, Outcome, internal_error, requests};
use crate::protocol::json::elements;
use crate::protocol::{Call, REVISION, method};
use crate::transport::Target;

/// How long a process may be silent before it is asked whether it has started at all.
const BEFORE_NUDGE: Duration = Duration::from_secs(2);
/// How much later than that a 2026-07-28 server may still answer the probe.
const AFTER_NUDGE: Duration = Duration::from_secs(1);

pub(crate) struct ServerOptions {
    pub(crate) target: Target,
    /// `None` to find out.
    pub(crate) era: Option<Era>,
    /// The limit on a start, which may have to wait for `npx` or `uvx` to install the server.
    pub(crate) patience: Duration,
    pub(crate) inputs: Vec<Input>,
    /// `file:` URLs with which the bridge itself answers `roots/list`.
    pub(crate) roots: Vec<String>,
}

/// What the probe showed.
#[derive(Clone, Copy)]
pub(super) struct Nature {
    pub(super) era: Era,
    /// False if a method that it does not know ends it, or gets no answer.
    pub(super) takes_unknown_methods: bool,
}

pub(in crate::bridge) struct Connector {
    pub(super) options: ServerOptions,
    /// The client capabilities that a legacy server is told of.
    pub(super) offered: Value,
    pub(super) log: Log,
    /// For a server at a URL.
    client: Option<reqwest::Client>,
    nature: Mutex<Option<Nature>>,
    uses_sse: Cell<bool>,
    /// Every connection that may still have a process. `None` once the bridge is shutting down.
    connections: RefCell<Option<Vec<Weak<Connection>>>>,
}

impl Connector {
    pub(in crate::bridge) fn new(options: ServerOptions, log: Log) -> anyhow::Result<Rc<Self>> {
        let client = match &options.target {
            Target::Http(endpoint) => Some(http_client(endpoint).map_err(anyhow::Error::msg)?),
            Target::Stdio(_) => None,
        };
        let mut offered = questions::capabilities(&options.inputs);
        if !options.roots.is_empty() {
            offered["roots"] = json!({});
        }
        Ok(Rc::new(Self {
            options,
            offered,
            log,
            client,
            nature: Mutex::default(),
            uses_sse: Cell::new(false),
            connections: RefCell::new(Some(Vec::new())),
        }))
    }

    /// Probes ahead of the first request. Fails only if the server's command cannot be run at all.
    pub(in crate::bridge) async fn warm_up(self: &Rc<Self>) -> Result<(), String> {
        if self.client.is_none() {
            self.nature().await?;
        }
        Ok(())
    }

    /// A connection on which the server has introduced itself.
    pub(super) async fn open(self: &Rc<Self>, owner: Option<&Owner>) -> Result<Rc<Connection>, Value> {
        let unreachable = |cause: String| internal_error(&format!("The server could not be started: {cause}."));
        let nature = self.nature().await.map_err(unreachable)?;
        let attempt = async |over_sse| {
            let connection = self.connect(nature, owner, over_sse).await.map_err(unreachable)?;
            self.greet(connection, owner).await
        };
        let mut opened = attempt(self.uses_sse.get()).await;
        let may_use_sse = self.client.is_some() && nature.era == Era::Legacy && !self.uses_sse.get();
        if opened.is_err()
            && may_use_sse
            && let Ok(connection) = attempt(true).await
        {
            self.uses_sse.set(true);
            opened = Ok(connection);
        }
        let is_shutting_down = self.connections.borrow().is_none();
        if !is_shutting_down && let Err(error) = &opened {
            self.log.say(&format!("the server did not start: {}", error["message"].as_str().unwrap_or_default()));
            // The probe may have met a server that was down, or another one.
            self.nature.lock().await.take();
            self.uses_sse.set(false);
        }
        opened
    }

    async fn nature(self: &Rc<Self>) -> Result<Nature, String> {
        if let Some(era) = self.options.era {
            return Ok(Nature { era, takes_unknown_methods: true });
        }
        let mut known = self.nature.lock().await;
        match *known {
            Some(nature) => Ok(nature),
            None => Ok(*known.insert(self.probe().await?)),
        }
    }

    /// The probe gets a connection of its own: it ends some servers, and locks others to one era.
    async fn probe(self: &Rc<Self>) -> Result<Nature, String> {
        let connection = self.connect(Nature { era: Era::Modern, takes_unknown_methods: true }, None, false).await?;
        let answer = timeout(self.options.patience, discover(&connection)).await.ok().flatten();
        let is_modern = |result: &Value| elements(&result["supportedVersions"]).iter().any(|known| known == REVISION);
        let era = if matches!(&answer, Some(Ok(result)) if is_modern(result)) { Era::Modern } else { Era::Legacy };
        let takes_unknown_methods = answer.is_some() && !connection.closed.is_set();
        connection.close().await;
        Ok(Nature { era, takes_unknown_methods })
    }

    async fn greet(&self, connection: Rc<Connection>, owner: Option<&Owner>) -> Result<Rc<Connection>, Value> {
        let call = match (connection.era(), owner) {
            (Era::Modern, _) => requests::own_modern(method::DISCOVER, json!({})),
            (Era::Legacy, Some(owner)) => Call::new(method::INITIALIZE, owner.hello.clone()),
            (Era::Legacy, None) => Call::new(method::INITIALIZE, requests::hello(&self.offered)),
        };
        let answer = timeout(self.options.patience, connection.request(&call)).await.unwrap_or_else(|_| {
            let waited = humantime::format_duration(self.options.patience);
            Err(internal_error(&format!("The server did not answer `{}` within {waited}.", call.method)))
        });
        match answer {
            Ok(greeting) => {
                connection.set_greeting(greeting);
                Ok(connection)
            }
            Err(error) => {
                connection.close().await;
                Err(error)
            }
        }
    }

    async fn connect(
        self: &Rc<Self>,
        nature: Nature,
        owner: Option<&Owner>,
        over_sse: bool,
    ) -> Result<Rc<Connection>, String> {
        if self.connections.borrow().is_none() {
            return Err("the bridge is shutting down".to_owned());
        }
        let (inbox, inbound) = mpsc::channel(64);
        let link = match (&self.options.target, self.client.clone()) {
            (Target::Http(endpoint), Some(client)) if over_sse => {
                let opening = timeout(self.options.patience, Http::sse(client, endpoint.url.clone(), inbox));
                Link::Http(Rc::new(opening.await.map_err(|_| "its stream stayed silent")??))
            }
            (Target::Http(endpoint), Some(client)) => {
                Link::Http(Rc::new(Http::streamable(client, endpoint.url.clone(), inbox)))
            }
            (target, _) => {
                let launch = target.launch().ok_or("it has no command")?;
                Link::Stdio(Stdio::spawn(launch, inbox, self.log.clone()).map_err(|error| error.to_string())?)
            }
        };
        let outlet = owner.map(|owner| owner.outlet.clone());
        let connection = Connection::new(Rc::clone(self), nature, link, inbound, outlet);
        if let Some(connections) = self.connections.borrow_mut().as_mut() {
            connections.retain(|known| known.strong_count() > 0);
            connections.push(Rc::downgrade(&connection));
        }
        Ok(connection)
    }

    /// Stops every process, and starts no more.
    pub(in crate::bridge) async fn close_all(&self) {
        let connections: Vec<_> = self.connections.take().iter().flatten().filter_map(Weak::upgrade).collect();
        join_all(connections.iter().map(|connection| connection.close())).await;
    }
}

/// The answer to `server/discover`, or `None` from a server that is up and ignores it.
async fn discover(connection: &Rc<Connection>) -> Option<Outcome> {
    let probe = requests::own_modern(method::DISCOVER, json!({}));
    let mut answer = pin!(connection.request(&probe));
    if connection.is_http() {
        return Some(answer.await);
    }
    // Silence alone cannot tell a slow start from a server that ignores what it does not know.
    let nudge = async {
        sleep(BEFORE_NUDGE).await;
        let _ = connection.request(&Call::bare(method::PING)).await;
        sleep(AFTER_NUDGE).await;
    };
    tokio::select! {
        answer = &mut answer => Some(answer),
        () = nudge => None,
    }
}
