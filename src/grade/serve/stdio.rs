//! Serves the client that started this process, one message a line.

use std::io;

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, Stdout};
use tokio::time::{Instant, sleep_until};

use super::Session;
use crate::grade::recorder::MAX_MESSAGE_BYTES;
use crate::grade::server::Delivery;
use crate::protocol::method;
use crate::transcript::{Headers, Verb};

/// A response that is still to be sent.
struct Pending {
    index: usize,
    /// `None` for a subscription, which ends at shutdown.
    due: Option<Instant>,
    response: Value,
}

struct Conversation<'a> {
    session: &'a Session,
    stdout: Stdout,
    pending: Vec<Pending>,
}

/// Returns when the client closes either pipe, or passes a limit.
pub(crate) async fn serve_stdio(session: &Session) {
    // A client that has gone away is the ordinary end, whichever pipe shows it first.
    let _ = Conversation { session, stdout: tokio::io::stdout(), pending: Vec::new() }.run().await;
}

impl Conversation<'_> {
    async fn run(mut self) -> io::Result<()> {
        let (mut stdin, mut line) = (BufReader::new(tokio::io::stdin()), Vec::new());
        loop {
            let due = self.pending.iter().filter_map(|pending| pending.due).min();
            let mut bounded = (&mut stdin).take((MAX_MESSAGE_BYTES + 1).saturating_sub(line.len()) as u64);
            tokio::select! {
                // What it has read stays in `line` if the timer wins.
                read = bounded.read_until(b'\n', &mut line) => {
                    read?;
                    if line.is_empty() || !self.receive(&std::mem::take(&mut line)).await? {
                        return self.flush(|pending| pending.due.is_none()).await;
                    }
                }
                () = sleep_until(due.unwrap_or_else(Instant::now)), if due.is_some() => {
                    self.flush(|pending| pending.due == due).await?;
                }
            }
        }
    }

    /// Whether the conversation can go on.
    async fn receive(&mut self, line: &[u8]) -> io::Result<bool> {
        if line.len() > MAX_MESSAGE_BYTES {
            self.session.lose_oversized();
            return Ok(false);
        }
        if line.trim_ascii().is_empty() {
            return Ok(true);
        }
        let Some((index, answer)) = self.session.receive(Verb::Post, Headers::default(), line) else {
            return Ok(false);
        };
        self.cancel_for(index);
        for notification in &answer.notifications {
            self.write(notification).await?;
        }
        match (answer.response, answer.delivery) {
            (None, _) | (_, Delivery::Cut) => {}
            (Some(response), Delivery::AtOnce) => self.write(&response).await?,
            (Some(response), Delivery::After(delay)) => {
                self.pending.push(Pending { index, due: Some(Instant::now() + delay), response });
            }
            (Some(response), Delivery::AtShutdown) => self.pending.push(Pending { index, due: None, response }),
        }
        Ok(true)
    }

    /// Drops the response that the message at `index` cancels, if it is a cancellation.
    fn cancel_for(&mut self, index: usize) {
        let mut recorder = self.session.recorder();
        let sent = &recorder.transcript.exchanges[index].sent;
        if sent.method() == method::CANCELLED {
            let id = sent.params()["requestId"].clone();
            self.pending.extract_if(.., |pending| pending.response["id"] == id).for_each(|it| recorder.close(it.index));
        }
    }

    async fn flush(&mut self, is_ready: impl Fn(&Pending) -> bool) -> io::Result<()> {
        let ready: Vec<_> = self.pending.extract_if(.., |pending| is_ready(pending)).collect();
        for pending in ready {
            self.session.recorder().close(pending.index);
            self.write(&pending.response).await?;
        }
        Ok(())
    }

    async fn write(&mut self, message: &Value) -> io::Result<()> {
        self.stdout.write_all(format!("{message}\n").as_bytes()).await?;
        self.stdout.flush().await
    }
}
