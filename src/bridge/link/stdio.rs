//! A server that the bridge starts, and talks to one message a line.

use std::cell::Cell;
use std::io;
use std::pin::pin;
use std::rc::Rc;
use std::time::Duration;

use serde_json::Value;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::sync::{Notify, mpsc, watch};
use tokio::time::timeout;

use super::{Inbound, Inbox, MAX_MESSAGE_BYTES, parse};
use crate::bridge::Log;
use crate::bridge::task::Task;
use crate::process::{Launch, Pipes, Server, SpawnError, describe_exit};
use crate::protocol::json::Unreadable;
use crate::protocol::message;

/// How long a pipe may take to empty. A process that the server started may hold it open for ever.
const DRAIN: Duration = Duration::from_millis(200);
const MAX_LOG_LINE_BYTES: usize = 64 << 10;
/// A server that has left this much of its input unread is taken to be stuck.
const MAX_UNREAD_BYTES: usize = 256 << 20;

pub(in crate::bridge) struct Stdio {
    /// `None` closes the server's input.
    queue: mpsc::UnboundedSender<Option<Vec<u8>>>,
    unread_bytes: Rc<Cell<usize>>,
    stop: Rc<Notify>,
    /// Its sender is dropped once the process is gone.
    stopped: watch::Receiver<()>,
}

impl Stdio {
    pub(in crate::bridge) fn spawn(launch: &Launch, inbox: Inbox, log: Log) -> Result<Self, SpawnError> {
        let (server, Pipes { stdin, stdout, stderr }) = Server::spawn(launch)?;
        let (queue, lines) = mpsc::unbounded_channel();
        let (running, stopped) = watch::channel(());
        let link = Self { queue, unread_bytes: Rc::default(), stop: Rc::default(), stopped };
        let writer = Task::spawn(write_lines(stdin, lines, Rc::clone(&link.unread_bytes)));
        let logger = Task::spawn(pass_on_log(stderr, log.clone()));
        let stop = Rc::clone(&link.stop);
        tokio::task::spawn_local(async move {
            let ending = supervise(server, read_messages(stdout, &inbox, &log), writer, &stop).await;
            let _ = timeout(DRAIN, logger.join()).await;
            drop(running);
            let _ = inbox.send(Inbound::Closed(ending)).await;
        });
        Ok(link)
    }

    pub(super) fn send(&self, message: &Value) {
        let mut line = serde_json::to_vec(message).unwrap_or_default();
        line.push(b'\n');
        self.unread_bytes.update(|bytes| bytes + line.len());
        if self.unread_bytes.get() > MAX_UNREAD_BYTES {
            self.stop.notify_one();
        }
        let _ = self.queue.send(Some(line));
    }

    pub(super) async fn close(&self) {
        let _ = self.queue.send(None);
        self.stop.notify_one();
        let _ = self.stopped.clone().changed().await;
    }
}

/// Returns once the server is gone, with words that complete "the server …".
async fn supervise(
    mut server: Server,
    reading: impl Future<Output = Option<String>>,
    writer: Task,
    stop: &Notify,
) -> String {
    let mut reading = pin!(reading);
    let flaw = tokio::select! {
        flaw = &mut reading => {
            drop(writer);
            flaw
        }
        _ = server.wait() => timeout(DRAIN, reading).await.ok().flatten(),
        () = stop.notified() => {
            let _ = timeout(DRAIN, writer.join()).await;
            Some("was stopped".to_owned())
        }
    };
    let status = server.stop().await;
    flaw.unwrap_or_else(|| describe_exit(status))
}

async fn write_lines(
    mut stdin: ChildStdin,
    mut lines: mpsc::UnboundedReceiver<Option<Vec<u8>>>,
    unread: Rc<Cell<usize>>,
) {
    while let Some(Some(line)) = lines.recv().await {
        if stdin.write_all(&line).await.is_err() {
            return;
        }
        unread.update(|bytes| bytes - line.len());
    }
}

/// Reads to the end, or to a message that cannot be read: its call would otherwise wait for ever.
async fn read_messages(stdout: ChildStdout, inbox: &Inbox, log: &Log) -> Option<String> {
    let mut stdout = BufReader::with_capacity(64 << 10, stdout);
    while let Ok(Some(line)) = read_line(&mut stdout, MAX_MESSAGE_BYTES).await {
        if line.len() > MAX_MESSAGE_BYTES {
            return Some(format!("sent a message of more than {} MB", MAX_MESSAGE_BYTES >> 20));
        }
        match parse(&line) {
            Ok(message) if message::kind(&message).is_some() => {
                inbox.send(Inbound::Message { message, stream: None }).await.ok()?;
            }
            Err(Unreadable::TooComplex) => return Some("sent a message that is nested too deeply".to_owned()),
            // Many servers print a banner or a log here, which would break a client.
            _ => log.pass_on(&line),
        }
    }
    None
}

async fn pass_on_log(stderr: ChildStderr, log: Log) {
    let mut stderr = BufReader::new(stderr);
    while let Ok(Some(line)) = read_line(&mut stderr, MAX_LOG_LINE_BYTES).await {
        if line.len() > MAX_LOG_LINE_BYTES {
            // Half a line could hold half a secret, which masking would not recognise.
            log.say("left out a very long line of the server's log");
        } else {
            log.pass_on(&line);
        }
    }
}

/// The next line without its ending, or `None` at the end of the input.
/// A line that is longer than `limit` comes back one byte longer than that, and its rest is skipped.
pub(in crate::bridge) async fn read_line(
    input: &mut (impl AsyncBufRead + Unpin),
    limit: usize,
) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    if (&mut *input).take(limit as u64 + 1).read_until(b'\n', &mut line).await? == 0 {
        return Ok(None);
    }
    if line.pop_if(|last| *last == b'\n').is_none() && line.len() > limit {
        let mut skipped = Vec::new();
        while (&mut *input).take(1 << 16).read_until(b'\n', &mut skipped).await? > 0 && !skipped.ends_with(b"\n") {
            skipped.clear();
        }
    }
    Ok(Some(line))
}
