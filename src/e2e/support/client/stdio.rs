//! The test client's stdio connection.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};

use serde_json::Value;

use super::{Connection, Incoming, REPLY_DEADLINE};
use crate::support::run::{Capture, Process};

pub(super) struct Pipes {
    stdin: ChildStdin,
    lines: Receiver<String>,
    stderr: Capture,
    notifications: Vec<Value>,
    _process: Process,
}

impl Pipes {
    pub(super) fn spawn(command: &mut Command) -> Self {
        let stderr = Capture::new();
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr.sink());
        let mut process = Process::spawn(command);
        let stdin = process.0.stdin.take().expect("a piped stdin");
        let stdout = BufReader::new(process.0.stdout.take().expect("a piped stdout"));
        let (sender, lines) = channel();
        std::thread::spawn(move || stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { stdin, lines, stderr, notifications: Vec::new(), _process: process }
    }

    fn send(&mut self, message: &Value) {
        let sent = self.stdin.write_all(format!("{message}\n").as_bytes());
        assert!(sent.is_ok(), "the server exited before {message}:\n{}", self.stderr.text());
    }
}

impl Connection for Pipes {
    fn exchange(&mut self, message: &Value) -> Option<Value> {
        self.send(message);
        message.get("id")?;
        loop {
            let Ok(line) = self.lines.recv_timeout(REPLY_DEADLINE) else {
                panic!("no answer to {message}:\n{}", self.stderr.text());
            };
            let Ok(incoming) = serde_json::from_str(&line) else {
                panic!("the server wrote something other than JSON to stdout: {line}");
            };
            match Incoming::classify(incoming) {
                Incoming::Response(response) => return Some(response),
                Incoming::Reply(reply) => self.send(&reply),
                Incoming::Notification(notification) => self.notifications.push(notification),
            }
        }
    }

    fn notifications(&self) -> &[Value] {
        &self.notifications
    }
}
