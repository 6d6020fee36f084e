//! Hears of a server's changes in either era, and goes on hearing of them after the server restarts.

use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::broadcast;
use tokio::time::{sleep, timeout};

use super::{Connection, Event, Flight, Upstream};
use crate::bridge::translate::changes::Filter;
use crate::bridge::translate::{Era, internal_error, old_method, requests};
use crate::protocol::{Call, message, method};

const BETWEEN_ATTEMPTS: Duration = Duration::from_millis(500);
const PATIENCE: Duration = Duration::from_secs(30);

pub(in crate::bridge) struct Subscription {
    upstream: Rc<Upstream>,
    /// The part of the wish that the server agreed to.
    pub(in crate::bridge) granted: Filter,
    source: Source,
    /// What to announce after a gap.
    missed: VecDeque<Value>,
}

enum Source {
    /// Nothing was granted.
    Silence,
    Legacy(Subscriber),
    /// A `subscriptions/listen` of the bridge's own.
    Modern(Box<Flight>),
}

impl Subscription {
    pub(in crate::bridge) async fn open(upstream: &Rc<Upstream>, wish: &Filter) -> Result<Self, Value> {
        let (granted, source) = subscribe(upstream, wish).await?;
        Ok(Self { upstream: Rc::clone(upstream), granted, source, missed: VecDeque::new() })
    }

    /// The next change that was granted.
    pub(in crate::bridge) async fn next(&mut self) -> Value {
        loop {
            if let Some(change) = self.missed.pop_front() {
                return change;
            }
            match self.source.next().await {
                Some(change) if self.granted.admits(&change) => return change,
                Some(_) => {}
                None => self.mend_gap().await,
            }
        }
    }

    async fn mend_gap(&mut self) {
        loop {
            sleep(BETWEEN_ATTEMPTS).await;
            if let Ok((_, source)) = subscribe(&self.upstream, &self.granted).await {
                self.source = source;
                self.missed = self.granted.everything_changed().into();
                return;
            }
        }
    }
}

async fn subscribe(upstream: &Rc<Upstream>, wish: &Filter) -> Result<(Filter, Source), Value> {
    let connection = upstream.connect().await?;
    let possible = wish.within(connection.capabilities());
    if possible == Filter::default() {
        return Ok((possible, Source::Silence));
    }
    let subscribing = async {
        match connection.era() {
            Era::Legacy => Ok(subscribe_to_legacy(connection, possible).await),
            Era::Modern => listen_to_modern(connection, &possible).await,
        }
    };
    timeout(PATIENCE, subscribing).await.map_err(|_| internal_error("The server did not confirm the subscription."))?
}

async fn listen_to_modern(connection: Rc<Connection>, wish: &Filter) -> Result<(Filter, Source), Value> {
    let listen = requests::own_modern(method::LISTEN, json!({"notifications": wish.to_json()}));
    let mut flight = Flight::aside(connection, &listen);
    loop {
        match flight.next().await {
            Event::Notice(notice) if message::method(&notice) == method::ACKNOWLEDGED => {
                return Ok((Filter::read(&notice["params"]["notifications"]), Source::Modern(Box::new(flight))));
            }
            Event::Done(outcome) => {
                return Err(outcome.err().unwrap_or_else(|| internal_error("The server ended the subscription.")));
            }
            _ => {}
        }
    }
}

async fn subscribe_to_legacy(connection: Rc<Connection>, wish: Filter) -> (Filter, Source) {
    let changes = connection.changes.subscribe();
    let mut subscriber = Subscriber { connection: Rc::clone(&connection), changes, uris: BTreeSet::new() };
    let _subscribing = connection.subscribing.lock().await;
    for uri in wish.uris {
        let is_subscribed = connection.subscribers.borrow().contains_key(&uri);
        if is_subscribed || connection.request(&Call::new(old_method::SUBSCRIBE, json!({"uri": uri}))).await.is_ok() {
            *connection.subscribers.borrow_mut().entry(uri.clone()).or_default() += 1;
            subscriber.uris.insert(uri);
        }
    }
    (Filter { lists: wish.lists, uris: subscriber.uris.clone() }, Source::Legacy(subscriber))
}

impl Source {
    /// `None` at a gap, after which the source is of no more use.
    async fn next(&mut self) -> Option<Value> {
        match self {
            Self::Silence => std::future::pending().await,
            Self::Legacy(Subscriber { connection, changes, .. }) => tokio::select! {
                biased;
                change = changes.recv() => change.ok(),
                () = connection.closed.wait() => None,
            },
            Self::Modern(flight) => match flight.next().await {
                Event::Notice(change) | Event::Question(change) => Some(change),
                Event::Done(_) => None,
            },
        }
    }
}

/// One listener's share in a legacy server's subscriptions. The last to leave unsubscribes.
struct Subscriber {
    connection: Rc<Connection>,
    changes: broadcast::Receiver<Value>,
    uris: BTreeSet<String>,
}

impl Drop for Subscriber {
    fn drop(&mut self) {
        let mut subscribers = self.connection.subscribers.borrow_mut();
        for uri in &self.uris {
            let Some(count) = subscribers.get_mut(uri) else { continue };
            *count -= 1;
            if *count == 0 {
                subscribers.remove(uri);
                self.connection.request_and_forget(old_method::UNSUBSCRIBE, json!({"uri": uri}));
            }
        }
    }
}
