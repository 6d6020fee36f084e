//! Serves the client that started this process, one message a line.

use std::cell::RefCell;
use std::rc::Rc;

use serde_json::Value;
use tokio::io::{AsyncWriteExt, BufReader, BufWriter};
use tokio::sync::{mpsc, oneshot};

use super::{BACKLOG, too_large};
use crate::bridge::Sink;
use crate::bridge::access::Caller;
use crate::bridge::link::read_line;
use crate::bridge::serve::{Bridge, Client, Request, Session};
use crate::bridge::task::{Running, Task};
use crate::bridge::translate::incoming::{self, Incoming};
use crate::bridge::translate::response;
use crate::bridge::upstream::Owner;
use crate::protocol::{Call, method};

pub(in crate::bridge) struct StdioFront {
    bridge: Rc<Bridge>,
    stdout: Sink,
    writer: Task,
    no_more_output: oneshot::Sender<()>,
    running: Running,
    /// Set once the client has sent `initialize`.
    session: RefCell<Option<Rc<Session>>>,
}

impl StdioFront {
    pub(in crate::bridge) fn new(bridge: Rc<Bridge>) -> Self {
        let (stdout, messages) = mpsc::channel(BACKLOG);
        let (no_more_output, finished) = oneshot::channel();
        let writer = Task::spawn(write_messages(messages, finished));
        Self { bridge, stdout, writer, no_more_output, running: Running::default(), session: RefCell::default() }
    }

    /// Returns when the client closes either pipe.
    pub(in crate::bridge) async fn serve(&self) {
        let reading = async {
            let (mut stdin, limit) = (BufReader::new(tokio::io::stdin()), self.bridge.limits.message_bytes);
            while let Ok(Some(line)) = read_line(&mut stdin, limit).await {
                let taken = if line.len() > limit { Err(too_large(limit)) } else { self.take(&line) };
                if let Err(refusal) = taken {
                    let _ = self.stdout.send(refusal).await;
                }
            }
        };
        tokio::select! {
            () = reading => {}
            () = self.stdout.closed() => {}
        }
    }

    /// Writes out what is left.
    pub(in crate::bridge) async fn close(self) {
        drop(self.no_more_output);
        self.writer.join().await;
    }

    /// Fails with the response that refuses the message.
    fn take(&self, line: &[u8]) -> Result<(), Value> {
        let line = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(line);
        if line.trim_ascii().is_empty() {
            return Ok(());
        }
        let session = self.session.borrow().clone();
        match (incoming::read(line)?, session) {
            (Incoming::Request(id, call), _) => {
                let client = self.client_of(&call).map_err(|error| response(&id, Err(error)))?;
                let request = Request { id: id.clone(), call, caller: Caller::default(), client };
                self.running.spawn(&id, self.bridge.answer(request, self.stdout.clone()));
            }
            (Incoming::Notification(call), _) if call.method == method::CANCELLED => {
                self.running.cancel(&call.params["requestId"]);
            }
            (Incoming::Notification(call), Some(session)) => session.take_notification(call),
            (Incoming::Response(answer), Some(session)) => session.take_answer(answer),
            (_, None) => {}
        }
        Ok(())
    }

    fn client_of(&self, call: &Call) -> Result<Client, Value> {
        if !incoming::has_envelope(call) {
            if call.method == method::INITIALIZE {
                self.open_session(call)?;
            }
            if let Some(session) = self.session.borrow().clone() {
                return Ok(Client::Old(session));
            }
        }
        incoming::check_modern(call, None)?;
        Ok(Client::Modern(None))
    }

    fn open_session(&self, initialize: &Call) -> Result<(), Value> {
        if let Some(earlier) = self.session.take() {
            self.bridge.pool.end_session(&earlier);
        }
        let owner = Owner { hello: initialize.params.clone(), outlet: self.stdout.clone() };
        self.session.replace(Some(self.bridge.pool.open_session(&Caller::default().principal, owner)?));
        Ok(())
    }
}

async fn write_messages(mut messages: mpsc::Receiver<Value>, mut finished: oneshot::Receiver<()>) {
    let mut stdout = BufWriter::new(tokio::io::stdout());
    loop {
        let message = tokio::select! {
            biased;
            Some(message) = messages.recv() => message,
            _ = &mut finished => return,
        };
        let written = stdout.write_all(format!("{message}\n").as_bytes()).await;
        if written.is_err() || (messages.is_empty() && stdout.flush().await.is_err()) {
            return;
        }
    }
}
