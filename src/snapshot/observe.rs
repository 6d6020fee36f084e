//! Visits a server as one kind of client, and records what it shows.

use std::collections::{BTreeMap, BTreeSet};

use futures_util::future::LocalBoxFuture;
use serde_json::{Map, Value, json};

use super::{HttpView, Scrubber, Snapshot, Stranger, View, Visit, Wire, invent};
use crate::protocol::{Call, List, answers, method};
use crate::transcript::{Exchange, Headers, Loss, Sent, Verb};
use crate::transport::{Client, ClientError, Connection, Dialect, Endpoint, Hosted, Session, Target, Timeouts, Until};

/// Identical calls can be answered in any order and still give the same set of answers.
const COPIES_OF_A_CALL: usize = 4;
const OVERLAPPING_LISTS: usize = 16;
/// More than the usual limits on new sessions, which a client without one must not count against.
const REQUESTS_IN_A_ROW: usize = 120;
const FOREIGN_HOST: &str = "mcp-migrate.invalid";

/// What an SDK adds to every result of its own accord.
const ENVELOPE: [&str; 3] = ["resultType", "ttlMs", "cacheScope"];
const SDK_META: [&str; 2] = ["io.modelcontextprotocol/", "fastmcp"];

/// The calls that every visit makes.
#[derive(Clone, Default)]
pub(crate) struct Script {
    pub(crate) calls: Vec<Call>,
    /// Whether the next visit adds calls of its own for the read-only tools that it finds.
    pub(crate) invent: bool,
    /// The notifications that the first visit heard, which later ones wait for.
    pub(crate) expected: Option<BTreeSet<String>>,
}

/// Undoes what an earlier visit's calls did, as far as that is possible.
pub(crate) type Reset<'a> = Box<dyn Fn() -> LocalBoxFuture<'a, anyhow::Result<()>> + 'a>;

pub(crate) struct Observer<'a> {
    pub(crate) target: Target,
    pub(crate) timeouts: Timeouts,
    pub(crate) scrubber: Scrubber,
    pub(crate) reset: Option<Reset<'a>>,
}

impl Observer<'_> {
    /// One look at the old server, by those of `clients` that it serves. It must serve one.
    pub(crate) async fn record(&self, clients: &[Dialect], script: &mut Script) -> Result<Snapshot, ClientError> {
        let (mut snapshot, mut refusal) = (Snapshot::default(), None);
        for &client in clients {
            match self.visit(client, script).await {
                Ok(view) if client == Dialect::Modern => snapshot.new_client = Some(view),
                Ok(view) => snapshot.old_client = Some(view),
                // What does not start for one client will not for the next.
                Err(error) if error.loss.is_some() && client == Dialect::Legacy => return Err(error),
                Err(error) => drop(refusal.get_or_insert(error)),
            }
        }
        refusal.filter(|_| snapshot.clients().is_empty()).map_or(Ok(snapshot), Err)
    }

    /// Visits the migrated server as each kind of client. It must serve old or new ones.
    pub(crate) async fn visit_as_all(
        &self,
        script: &mut Script,
        announce: impl Fn(Dialect),
    ) -> Result<Vec<Visit>, ClientError> {
        if Wire::of(&self.target) == Wire::Sse {
            announce(Dialect::Legacy);
            return Ok(vec![Visit {
                client: Dialect::Legacy,
                outcome: Ok(self.visit(Dialect::Legacy, script).await?),
            }]);
        }
        let mut visits = Vec::<Visit>::new();
        for client in [Dialect::Legacy, Dialect::Modern, Dialect::Fallback] {
            // There is nothing to fall back from, or nothing to fall back to.
            if client == Dialect::Fallback && visits.iter().any(|visit| visit.outcome.is_err()) {
                break;
            }
            announce(client);
            match (self.visit(client, script).await, visits.as_slice()) {
                (Err(error), [Visit { outcome: Err(_), .. }]) => return Err(error),
                (outcome, _) => visits.push(Visit { client, outcome }),
            }
        }
        Ok(visits)
    }

    /// Starts the server if it is ours to start, visits it, and stops it.
    async fn visit(&self, dialect: Dialect, script: &mut Script) -> Result<View, ClientError> {
        if let Some(reset) = &self.reset {
            reset().await.map_err(|error| Loss::NotStarted(format!("{error:#}")))?;
        }
        let hosted = Hosted::start(&self.target, self.timeouts.first).await?;
        let view = self.look(dialect, script).await;
        let log = hosted.stop().await;
        view.map_err(|error| ClientError { log: error.log + &log, ..error })
    }

    async fn look(&self, dialect: Dialect, script: &mut Script) -> Result<View, ClientError> {
        let mut client = Client::connect(&self.target, dialect, answers::all_capabilities(), self.timeouts).await?;
        if dialect != Dialect::Modern {
            // A round trip lets a server finish what it does on `initialized`, such as adding tools.
            client.request(&Call::bare(method::PING)).await;
        }
        let mut view = self.definitions(&mut client, script).await;
        self.make_calls(&mut client, dialect, script, &mut view).await;
        if Wire::of(&self.target) == Wire::Http {
            for (call, replay) in script.calls.iter().zip(&mut view.calls) {
                let exchanges = client.request_together(&vec![self.scrubber.expand(call); COPIES_OF_A_CALL]).await;
                replay.concurrent = exchanges.iter().map(|exchange| self.answer(exchange)).collect();
            }
        }
        self.decline(&mut client, script, &mut view).await;
        let Target::Http(endpoint) = &self.target else {
            client.close().await;
            return Ok(view);
        };
        if endpoint.is_sse {
            // Many of these servers have room for one stream at a time.
            client.close().await;
            view.http = Some(HttpView { refuses: self.refusals(endpoint, dialect).await, ..HttpView::default() });
            return Ok(view);
        }
        let serves_concurrently = serves_concurrently(&mut client).await;
        let refuses = self.refusals(endpoint, dialect).await;
        let mut http =
            HttpView { serves_concurrently, refuses, served_in_a_row: None, gives_session: client.was_given_session() };
        // Last, since it may use up a limit. A server that others use is spared it.
        if endpoint.launch.is_some() && dialect != Dialect::Fallback {
            http.served_in_a_row = Some(served_in_a_row(&mut client).await);
        }
        view.http = Some(http);
        client.close().await;
        Ok(view)
    }

    async fn definitions(&self, client: &mut Client, script: &mut Script) -> View {
        let greeting = client.greeting().clone();
        let declared = &greeting["capabilities"];
        let unlisted = [
            ("logging", declared["logging"].is_object()),
            ("resources.subscribe", declared["resources"]["subscribe"] == true),
        ];
        let mut view = View {
            instructions: self.scrubber.clean(json!(greeting["instructions"].as_str().filter(|text| !text.is_empty()))),
            capabilities: unlisted.into_iter().filter(|(_, has)| *has).map(|(name, _)| name.to_owned()).collect(),
            ..View::default()
        };
        for list in List::ALL {
            // Clients ask only for what is declared, except that many ask for tools regardless.
            let is_asked = list == List::Tools || !declared[list.capability()].is_null();
            let items = if is_asked { client.list(list).await } else { Ok(Vec::new()) };
            if let (List::Tools, Ok(tools)) = (list, &items)
                && std::mem::take(&mut script.invent)
            {
                script.calls.extend(invent::calls(tools));
            }
            let items = items.map_or_else(|error| error.cause.into(), |items| by_identity(list, items));
            view.lists.insert(list.field().to_owned(), self.scrubber.clean(items));
        }
        view
    }

    pub(super) fn answer(&self, exchange: &Exchange) -> Value {
        self.scrubber.clean(match (exchange.result(), exchange.error()) {
            (Some(result), _) => json!({"result": without_envelope(result)}),
            (None, Some(error)) => json!({"error": error}),
            (None, None) => json!({"lost": exchange.summary()}),
        })
    }

    /// Opens as `dialect` does, once as each kind of stranger.
    async fn refusals(&self, endpoint: &Endpoint, dialect: Dialect) -> BTreeMap<Stranger, bool> {
        let with_header = |name: &str, value: &str| {
            let mut endpoint = endpoint.clone();
            endpoint.headers.set(name, value);
            endpoint
        };
        let mut strangers = vec![(Stranger::ForeignOrigin, with_header("Origin", &format!("http://{FOREIGN_HOST}")))];
        // Elsewhere a proxy picks the site by this header, and the answer would be the proxy's.
        if endpoint.is_loopback() {
            strangers.push((Stranger::ForeignHost, with_header("Host", FOREIGN_HOST)));
        }
        if endpoint.headers.iter().next().is_some() {
            strangers.push((Stranger::NoCredentials, Endpoint { headers: Headers::default(), ..endpoint.clone() }));
        }
        let mut refuses = BTreeMap::new();
        for (stranger, endpoint) in strangers {
            refuses.extend(self.is_refused(endpoint, dialect).await.map(|refused| (stranger, refused)));
        }
        refuses
    }

    async fn is_refused(&self, endpoint: Endpoint, dialect: Dialect) -> Option<bool> {
        let mut connection = Connection::open(&Target::Http(endpoint), self.timeouts).ok()?;
        let opening = match dialect {
            Dialect::Modern => Sent::modern(&Call::bare(method::DISCOVER)),
            Dialect::Legacy | Dialect::Fallback => Sent::initialize(&json!({})),
        };
        let exchange = connection.send(opening, Until::Response).await;
        let ending = Session::opened_by(&exchange).and_then(|session| session.bodiless(Verb::Delete));
        if let Some(delete) = ending {
            connection.send(delete, Until::Head).await;
        }
        match exchange.reply.status? {
            200 => Some(exchange.result().is_none()),
            429 => None,
            400..500 => Some(true),
            _ => None,
        }
    }
}

async fn serves_concurrently(client: &mut Client) -> bool {
    let list = Call::bare(List::Tools.method());
    let alone = client.request(&list).await;
    let together = client.request_together(&vec![list; OVERLAPPING_LISTS]).await;
    let is_like_alone =
        |exchange: &Exchange| exchange.summary() == alone.summary() || exchange.reply.status == Some(429);
    together.iter().all(is_like_alone)
}

async fn served_in_a_row(client: &mut Client) -> usize {
    let list = Call::bare(List::Tools.method());
    for served in 0..REQUESTS_IN_A_ROW {
        if client.request(&list).await.result().is_none() {
            return served;
        }
    }
    REQUESTS_IN_A_ROW
}

fn by_identity(list: List, items: Vec<Value>) -> Value {
    let (mut named, mut counts) = (Map::new(), BTreeMap::<String, usize>::new());
    for item in items {
        // One SDK's URL type adds a slash after a bare host, and its successor does not.
        let name = list.identity(&item).trim_end_matches('/').to_owned();
        let count = counts.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
        named.insert(if *count == 1 { name } else { format!("{name} ({count})") }, item);
    }
    named.into()
}

fn without_envelope(result: &Value) -> Value {
    let Some(mut fields) = result.as_object().cloned() else { return result.clone() };
    if let Some(meta) = fields.get_mut("_meta").and_then(Value::as_object_mut) {
        meta.retain(|key, _| !SDK_META.iter().any(|prefix| key.starts_with(prefix)));
    }
    fields.retain(|key, value| match key.as_str() {
        "_meta" => *value != json!({}) && !value.is_null(),
        "isError" => *value == true,
        key => !ENVELOPE.contains(&key) && !value.is_null(),
    });
    fields.into()
}
