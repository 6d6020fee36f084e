//! `bridge`: serves clients of both eras in front of a server of either.
//!
//! A request passes `front` (sockets), `serve` (rules, rounds and sessions), `upstream` (whose message is whose) and
//! `link` (transports). `translate` holds what differs between the eras, and is pure. Everything runs on one thread.

mod access;
mod front;
mod link;
mod observe;
mod seal;
mod serve;
mod store;
mod task;
mod translate;
mod upstream;

use std::future::pending;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Context, anyhow};
use futures_util::FutureExt;
use serde_json::Value;
use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};

pub(crate) use access::{Authorization, KeySource, Keys, Policy, Rule};
pub(crate) use front::Listen;
use front::{HttpFront, StdioFront};
pub(crate) use observe::Collector;
use observe::{Audit, Observer, Recording, Tracer};
use serve::{Bridge, Pool, Rounds};
pub(crate) use store::audit::Record;
pub(crate) use store::{Location, Store};
use task::Task;
pub(crate) use translate::Era;
pub(crate) use translate::questions::Input;
use upstream::Connector;
pub(crate) use upstream::ServerOptions;

use crate::finding::Redactor;
use crate::process;

/// For the last responses, records and spans, once the servers are gone.
const LAST_WORDS: Duration = Duration::from_secs(2);

/// Signals this close together count as one, since wrappers such as `npx` pass on what the terminal also sends.
const ONE_SIGNAL: Duration = Duration::from_millis(300);

/// Where the messages for a client go.
type Sink = mpsc::Sender<Value>;

pub(crate) struct Options {
    pub(crate) server: ServerOptions,
    /// `None` to serve on stdio.
    pub(crate) listen: Option<Listen>,
    pub(crate) policy: Policy,
    pub(crate) limits: Limits,
    pub(crate) store: Location,
    pub(crate) record: Option<PathBuf>,
    pub(crate) collector: Option<Collector>,
    /// Shows a line to the operator.
    pub(crate) say: fn(&str),
}

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub(crate) message_bytes: usize,
    pub(crate) connections: usize,
    pub(crate) upstreams: usize,
    /// For each upstream.
    pub(crate) parked_calls: usize,
    pub(crate) answer_within: Duration,
    pub(crate) idle: Duration,
    pub(crate) drain: Duration,
}

/// Lines for the operator, with secrets masked.
#[derive(Clone)]
struct Log {
    say: fn(&str),
    redactor: Rc<Redactor>,
}

impl Log {
    fn say(&self, line: &str) {
        (self.say)(&format!("bridge: {}", self.redactor.mask(line)));
    }

    /// A line that the server wrote.
    fn pass_on(&self, line: &[u8]) {
        (self.say)(&self.redactor.mask(String::from_utf8_lossy(line).trim_end()));
    }
}

/// Serves until a signal comes or the stdio client leaves, then lets open calls finish and stops every server.
pub(crate) fn run(options: Options) -> anyhow::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build_local(Default::default())?;
    let outcome = runtime.block_on(serve(options));
    // A read of stdin may still be blocked, and must not hold up the exit.
    runtime.shutdown_background();
    outcome
}

async fn serve(mut options: Options) -> anyhow::Result<()> {
    let mut signal = Box::pin(process::signal());
    // The first poll installs the handlers, which must be in place before any process is started.
    let _ = (&mut signal).now_or_never();
    let log = Log { say: options.say, redactor: Rc::new(options.server.target.redactor()) };
    let listen = options.listen.take();
    let stops_idle = listen.is_some();
    let bridge = assemble(options, &log).await?;
    let front = match listen {
        Some(listen) => Front::Http(HttpFront::bind(listen, Rc::clone(&bridge), &log).await?),
        None => Front::Stdio(StdioFront::new(Rc::clone(&bridge))),
    };
    let _housekeeping = Task::spawn(keep_house(Rc::clone(&bridge), stops_idle));
    let connector = Rc::clone(&bridge.pool.connector);
    let cannot_start = async {
        match task::uninterrupted(async move { connector.warm_up().await }).await {
            Ok(()) => pending().await,
            Err(cause) => anyhow!("the server could not be started: {}", log.redactor.mask(&cause)),
        }
    };
    let outcome = tokio::select! {
        biased;
        error = cannot_start => Err(error),
        caught = signal => caught.context("cannot listen for signals"),
        () = front.serve() => Ok(()),
    };
    shut_down(&bridge, front).await;
    outcome
}

async fn assemble(options: Options, log: &Log) -> anyhow::Result<Rc<Bridge>> {
    let Options { server, policy, limits, store, record, collector, .. } = options;
    let store = Rc::new(Store::create(&store).await.context("cannot use the store")?);
    // A log in memory could never be read, and would only grow.
    let audit = if store.is_durable { Some(Audit::open(Rc::clone(&store), log.clone()).await?) } else { None };
    let recording = record.map(|path| {
        Recording::open(&path, log.clone()).with_context(|| format!("cannot record to {}", path.display()))
    });
    let tracer = collector.map(|collector| Tracer::new(collector, log.clone())).transpose()?;
    Ok(Rc::new(Bridge {
        limits,
        policy,
        pool: Pool::new(Connector::new(server, log.clone())?, limits.upstreams),
        rounds: Rounds::new(store, limits.answer_within, log.clone()).await?,
        observer: Observer {
            audit: audit.map(Rc::new),
            tracer: tracer.map(Rc::new),
            recording: recording.transpose()?,
        },
        open_requests: task::Tally::default(),
        stopping: task::Latch::default(),
    }))
}

enum Front {
    Stdio(StdioFront),
    Http(HttpFront),
}

impl Front {
    async fn serve(&self) {
        match self {
            Self::Stdio(stdio) => stdio.serve().await,
            Self::Http(http) => http.serve().await,
        }
    }
}

async fn keep_house(bridge: Rc<Bridge>, stops_idle: bool) {
    let stopping_idle = async {
        // A stdio client shows that it has left by closing its pipe.
        if !stops_idle {
            return;
        }
        loop {
            sleep(Duration::from_secs(1)).await;
            bridge.pool.stop_idle(bridge.limits.idle);
        }
    };
    let exporting = async {
        if let Some(tracer) = &bridge.observer.tracer {
            tracer.keep_exporting().await;
        }
    };
    tokio::join!(bridge.rounds.keep_house(), stopping_idle, exporting);
}

async fn shut_down(bridge: &Bridge, front: Front) {
    bridge.stopping.set();
    let last_replies = match front {
        Front::Stdio(stdio) => stdio.close().boxed_local(),
        Front::Http(http) => http.close().boxed_local(),
    };
    let asked_again = async {
        sleep(ONE_SIGNAL).await;
        process::signal().await
    };
    tokio::select! {
        _ = timeout(bridge.limits.drain, bridge.open_requests.emptied()) => {}
        _ = asked_again => {}
    }
    bridge.pool.connector.close_all().await;
    let _ = timeout(LAST_WORDS, bridge.open_requests.emptied()).await;
    let _ = timeout(LAST_WORDS, last_replies).await;
    if let Some(audit) = &bridge.observer.audit {
        let _ = timeout(LAST_WORDS, audit.close()).await;
    }
    if let Some(tracer) = &bridge.observer.tracer {
        tracer.export().await;
    }
}

/// Seconds since 1970.
fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}

/// Creates an empty file that only its owner can read, unless the path exists.
fn create_private_file(path: &Path) -> io::Result<()> {
    if path.exists() {
        return Ok(());
    }
    let path = std::path::absolute(path)?;
    let folder = path.parent().unwrap_or(&path);
    std::fs::create_dir_all(folder)?;
    // A temporary file is private on every system.
    match tempfile::NamedTempFile::new_in(folder)?.persist_noclobber(&path) {
        Err(failed) if failed.error.kind() != io::ErrorKind::AlreadyExists => Err(failed.error),
        _ => Ok(()),
    }
}
