//! The stdio transport: one JSON-RPC message a line, with all requests sharing one channel.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::time::{Instant, timeout, timeout_at};

use super::answerer::Answerer;
use super::connection::{Closed, Until};
use super::inbox::Inbox;
use crate::process::{Launch, Process, describe_exit};
use crate::protocol::message::{self, Kind, opens_subscription};
use crate::protocol::{Call, REVISION, meta, method};
use crate::transcript::{Body, End, Exchange, Loss, Reply, Sent};

/// Some old servers never answer `server/discover`, which looks like a slow start until a later
/// request is answered or kills them. So silence for this long is followed by a ping.
const NUDGE_AFTER: Duration = Duration::from_secs(3);
const NUDGE_ID: &str = "mcp-migrate-nudge";
/// How far apart a process's exit and the end of its output may be noticed.
const EXIT_SKEW: Duration = Duration::from_millis(300);

struct Subscription {
    id: Value,
    /// Until it is, a late acknowledgment belongs here. A second one was meant for another subscription.
    is_acknowledged: bool,
    /// What arrived for it during other waits.
    messages: Vec<Value>,
}

pub(super) struct StdioLink {
    process: Process,
    stdin: Option<ChildStdin>,
    stdout: BufReader<ChildStdout>,
    /// Kept here so that a read may be cancelled in the middle of a line.
    line: Vec<u8>,
    ids_sent: Vec<Value>,
    subscriptions: Vec<Subscription>,
    /// Set once we have written something that a server might answer without an id.
    expects_strays: bool,
    has_exited: bool,
    pub(super) may_nudge: bool,
    pub(super) answerer: Answerer,
}

impl StdioLink {
    pub(super) fn start(launch: &Launch) -> Result<Self, Loss> {
        let (process, stdin, stdout) = Process::spawn_piped(launch).map_err(|e| Loss::NotStarted(e.to_string()))?;
        Ok(Self {
            process,
            stdin: Some(stdin),
            stdout: BufReader::new(stdout),
            line: Vec::new(),
            ids_sent: Vec::new(),
            subscriptions: Vec::new(),
            expects_strays: false,
            has_exited: false,
            may_nudge: true,
            answerer: Answerer::default(),
        })
    }

    pub(super) fn was_nudged(&self) -> bool {
        self.ids_sent.contains(&json!(NUDGE_ID))
    }

    /// `once_awake` replaces what is left of `limit` when the server answers a nudge.
    pub(super) async fn send(&mut self, sent: &Sent, until: Until, limit: Duration, once_awake: Duration) -> Reply {
        let mut inbox = Inbox::default();
        let outcome = timeout(limit, self.converse(sent, until, once_awake, &mut inbox)).await;
        if let Err(loss) = outcome.unwrap_or(Err(Loss::Timeout(limit))) {
            inbox.reply.end = End::Lost(loss);
        } else if let Some(id) = sent.id().filter(|_| until == Until::FirstMessage) {
            if inbox.reply.response().is_none() {
                inbox.reply.end = End::StillOpen;
            }
            let is_acknowledged = inbox.reply.messages.iter().any(|m| message::method(m) == method::ACKNOWLEDGED);
            self.subscriptions.push(Subscription { id: id.clone(), is_acknowledged, messages: Vec::new() });
        }
        inbox.reply
    }

    async fn converse(
        &mut self,
        sent: &Sent,
        until: Until,
        once_awake: Duration,
        inbox: &mut Inbox,
    ) -> Result<(), Loss> {
        let may_be_ignored = self.may_nudge
            && self.ids_sent.is_empty()
            && sent.method() == method::DISCOVER
            && sent.meta()[meta::PROTOCOL_VERSION] == REVISION;
        self.write(sent).await;
        let Some(id) = sent.id().filter(|_| sent.is_request()) else { return Ok(()) };
        if may_be_ignored {
            if let Ok(outcome) = timeout(NUDGE_AFTER, self.wait_for(id, until, inbox)).await {
                return outcome;
            }
            self.write(&Sent::modern(&Call::bare(method::PING)).with(&[], "id", json!(NUDGE_ID))).await;
            while inbox.reply.response().is_none() && !inbox.reply.messages.iter().any(|m| m["id"] == NUDGE_ID) {
                self.receive(Some(id), inbox).await?;
            }
            return timeout(once_awake, self.wait_for(id, until, inbox))
                .await
                .unwrap_or(Err(Loss::Timeout(once_awake)));
        }
        self.wait_for(id, until, inbox).await
    }

    async fn wait_for(&mut self, id: &Value, until: Until, inbox: &mut Inbox) -> Result<(), Loss> {
        let opened =
            |reply: &Reply| until == Until::FirstMessage && reply.messages.last().is_some_and(opens_subscription);
        while inbox.reply.response().is_none() && !opened(&inbox.reply) {
            self.receive(Some(id), inbox).await?;
        }
        Ok(())
    }

    /// A failed write is not reported: the read that follows finds out what became of the server.
    async fn write(&mut self, sent: &Sent) {
        self.expects_strays |= !sent.is_request();
        let is_answer = sent.json().get("result").or(sent.json().get("error")).is_some();
        self.ids_sent.extend(sent.id().filter(|_| !is_answer).cloned());
        if let Some(stdin) = &mut self.stdin {
            let _ = stdin.write_all((sent.text() + "\n").as_bytes()).await;
        }
    }

    /// Reads one line and files it under the wait for `awaited`, or under its subscription.
    async fn receive(&mut self, awaited: Option<&Value>, inbox: &mut Inbox) -> Result<(), Loss> {
        let line = self.read_line(inbox).await?;
        if line.trim_ascii().is_empty() {
            return Ok(());
        }
        let Some(message) = inbox.decode(&line)? else { return Ok(()) };
        let kind = message::kind(&message);
        let owner = if kind == Some(Kind::Response) { message.get("id") } else { message::subscription_id(&message) };
        let acknowledges = message::method(&message) == method::ACKNOWLEDGED;
        let mut owners = self.subscriptions.iter_mut().filter(|subscription| Some(&subscription.id) == owner);
        if let Some(subscription) = owners.find(|subscription| !(acknowledges && subscription.is_acknowledged)) {
            subscription.is_acknowledged |= acknowledges;
            subscription.messages.push(message);
            return Ok(());
        }
        // A response with a wrong id, or none, still answers the only request in flight.
        let id = &message["id"];
        let could_be_ours = !(self.ids_sent.contains(id) || (id.is_null() && self.expects_strays));
        let answers = kind == Some(Kind::Response) && awaited.is_some_and(|ours| ours == id || could_be_ours);
        let response = (kind == Some(Kind::Request)).then(|| self.answerer.respond(&message));
        inbox.push(message, answers);
        if let Some(response) = response {
            self.write(&Sent::post(Body::Json(response))).await;
        }
        Ok(())
    }

    async fn read_line(&mut self, inbox: &mut Inbox) -> Result<Vec<u8>, Loss> {
        loop {
            // Something that the server started may hold the pipe open after the server has gone.
            let process = &mut self.process;
            let gone = async {
                process.wait().await;
                tokio::time::sleep(EXIT_SKEW).await;
            };
            let available = tokio::select! {
                biased;
                read = self.stdout.fill_buf() => read.unwrap_or_default(),
                () = gone => &[],
            };
            if available.is_empty() {
                return if self.line.is_empty() {
                    Err(self.departure().await)
                } else {
                    Ok(std::mem::take(&mut self.line))
                };
            }
            let newline = memchr::memchr(b'\n', available);
            let length = newline.map_or(available.len(), |at| at + 1);
            inbox.admit(length)?;
            self.line.extend_from_slice(&available[..newline.unwrap_or(length)]);
            self.stdout.consume(length);
            if newline.is_some() {
                return Ok(std::mem::take(&mut self.line));
            }
        }
    }

    async fn departure(&mut self) -> Loss {
        self.has_exited = true;
        Loss::Exited(match timeout(EXIT_SKEW, self.process.wait()).await {
            Ok(status) => describe_exit(status),
            Err(_) => "closed its stdout".to_owned(),
        })
    }

    pub(super) async fn catch_up(&mut self, open: &mut Exchange, patience: Duration) {
        let Some(slot) = self.subscriptions.iter().position(|known| Some(&known.id) == open.sent.id()) else { return };
        let deadline = Instant::now() + patience;
        let mut inbox = Inbox::resuming(std::mem::take(&mut open.reply));
        while self.subscriptions[slot].messages.is_empty()
            && Instant::now() < deadline
            && matches!(timeout_at(deadline, self.receive(None, &mut inbox)).await, Ok(Ok(())))
        {}
        for message in self.subscriptions[slot].messages.drain(..) {
            let is_response = message::kind(&message) == Some(Kind::Response);
            inbox.push(message, is_response);
        }
        open.reply = inbox.reply;
    }

    pub(super) async fn close(mut self, patience: Duration) -> Closed {
        let was_running = !self.has_exited;
        self.process.note_descendants();
        self.stdin = None;
        self.subscriptions.clear();
        let mut inbox = Inbox::default();
        let exit = async {
            while self.receive(None, &mut inbox).await.is_ok() {}
            self.process.wait().await
        };
        let exited = timeout(patience, exit).await.is_ok();
        Closed {
            exited_on_eof: (was_running && !patience.is_zero()).then_some(exited),
            last_words: inbox.reply,
            stderr: self.process.stop().await,
        }
    }
}
