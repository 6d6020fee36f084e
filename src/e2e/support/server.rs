//! HTTP servers on free loopback ports, stopped when dropped.

use std::collections::BTreeSet;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::run::{Capture, Process};

const START_DEADLINE: Duration = Duration::from_secs(180);

/// A loopback port that nothing listens on, and that no other test here was given.
pub(crate) fn free_port() -> u16 {
    static GIVEN: Mutex<BTreeSet<u16>> = Mutex::new(BTreeSet::new());
    loop {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("bind a loopback port");
        let port = listener.local_addr().expect("read the port").port();
        if GIVEN.lock().unwrap_or_else(PoisonError::into_inner).insert(port) {
            return port;
        }
    }
}

/// A running server process.
pub(crate) struct Server {
    port: u16,
    log: Capture,
    process: Process,
}

impl Server {
    /// Starts the command made for a free port, also given as `$PORT`, and waits until it listens.
    pub(crate) fn start(command: impl FnOnce(&str) -> Command) -> Self {
        let (port, log) = (free_port(), Capture::new());
        let mut command = command(&port.to_string());
        command.env("PORT", port.to_string());
        command.stdin(Stdio::null()).stdout(log.sink()).stderr(log.sink());
        let mut server = Self { port, log, process: Process::spawn(&mut command) };

        let started = Instant::now();
        while TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_err() {
            let running = matches!(server.process.0.try_wait(), Ok(None));
            let in_time = started.elapsed() < START_DEADLINE;
            assert!(running && in_time, "{command:?} never listened:\n{}", server.log.text());
            std::thread::sleep(Duration::from_millis(20));
        }
        server
    }

    /// The URL of a path such as `/mcp`.
    pub(crate) fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }
}
