//! A running bridge, the mock behind it, and a small site for the bridge to fetch from.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{fs, thread};

use rustix::process::{Pid, Signal, kill_process};

use super::wire::Client;
use crate::support::project::Project;
use crate::support::run::binary;
use crate::support::testdata;

/// Only stops a hang from stalling the suite.
pub(super) const DEADLINE: Duration = Duration::from_secs(180);

#[track_caller]
pub(super) fn wait_until(what: &str, mut has_happened: impl FnMut() -> bool) {
    let started = Instant::now();
    while !has_happened() {
        assert!(started.elapsed() < DEADLINE, "waited in vain for {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

/// A bridge that listens on a free port. Dropping it kills it.
pub(super) struct Bridge {
    pub(super) url: String,
    process: Child,
    log: tempfile::NamedTempFile,
}

impl Bridge {
    pub(super) fn command() -> Command {
        let mut command = binary();
        command.arg("bridge").env_remove("MCP_MIGRATE_STORE").env_remove("OTEL_EXPORTER_OTLP_ENDPOINT");
        command
    }

    pub(super) fn start(args: &[&str]) -> Self {
        let log = tempfile::NamedTempFile::new().unwrap();
        let mut command = Self::command();
        command.args(["--listen", "0"]).args(args).stdin(Stdio::null()).stderr(log.as_file().try_clone().unwrap());
        let mut bridge = Self { url: String::new(), process: command.spawn().unwrap(), log };
        wait_until("the bridge to listen", || {
            assert!(bridge.process.try_wait().unwrap().is_none(), "the bridge exited:\n{}", bridge.log());
            let log = bridge.log();
            let url = log.split_once("listening on ").and_then(|(_, rest)| rest.split_once('\n'));
            bridge.url = url.unwrap_or_default().0.to_owned();
            url.is_some()
        });
        bridge
    }

    pub(super) fn client(&self) -> Client {
        Client::new(&self.url)
    }

    pub(super) fn log(&self) -> String {
        fs::read_to_string(self.log.path()).unwrap()
    }

    pub(super) fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.process), signal).unwrap();
    }

    pub(super) fn exit_code(&mut self) -> Option<i32> {
        wait_until("the bridge to exit", || self.process.try_wait().unwrap().is_some());
        self.process.wait().unwrap().code()
    }

    /// Returns its log.
    pub(super) fn stop(mut self) -> String {
        self.signal(Signal::TERM);
        assert_eq!(self.exit_code(), Some(0), "{}", self.log());
        self.log()
    }
}

impl Drop for Bridge {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
        if thread::panicking() {
            let _ = writeln!(std::io::stderr(), "--- the bridge's log\n{}", self.log());
        }
    }
}

/// The folder of `testdata/bridge/mock.py`'s journal, which all its processes share.
pub(super) struct Mock {
    pub(super) folder: Project,
    quirk: &'static str,
}

impl Mock {
    pub(super) fn new() -> Self {
        Self::with_quirk("")
    }

    pub(super) fn with_quirk(quirk: &'static str) -> Self {
        Self { folder: Project::new(&[("journal", "")]), quirk }
    }

    pub(super) fn path(&self, name: &str) -> String {
        self.folder.path(name).display().to_string()
    }

    /// `--` and the command.
    pub(super) fn words(&self) -> [String; 5] {
        let script = testdata("bridge/mock.py").display().to_string();
        ["--".into(), "python3".into(), script, self.path("journal"), self.quirk.into()]
    }

    pub(super) fn bridge(&self, flags: &[&str]) -> Bridge {
        Bridge::start(&[flags, &self.words().each_ref().map(String::as_str)].concat())
    }

    /// How often the journal has this line.
    pub(super) fn noted(&self, line: &str) -> usize {
        self.folder.read("journal").lines().filter(|noted| *noted == line).count()
    }

    #[track_caller]
    pub(super) fn wait_for(&self, line: &str) {
        wait_until(line, || self.noted(line) > 0);
    }

    /// Lets a tool go on that waits for the file of this name.
    pub(super) fn release(&self, name: &str) {
        self.folder.write(name, "");
    }

    /// How many of its processes are alive.
    pub(super) fn running(&self) -> usize {
        let journal = self.folder.read("journal");
        let is_alive = |pid: &&str| {
            let listed = Command::new("ps").args(["-ww", "-o", "args=", "-p", pid]).output().unwrap();
            String::from_utf8_lossy(&listed.stdout).contains(&self.path("journal"))
        };
        journal.lines().filter_map(|line| line.strip_prefix("start ")).filter(is_alive).count()
    }
}

/// Answers every HTTP request with one document, and keeps what it was sent.
#[derive(Clone)]
pub(super) struct Site {
    pub(super) origin: String,
    pub(super) document: Arc<Mutex<String>>,
    /// The first line and the body of each request.
    pub(super) requests: Arc<Mutex<Vec<(String, String)>>>,
}

impl Site {
    pub(super) fn start(document: String) -> Self {
        let socket = TcpListener::bind("127.0.0.1:0").unwrap();
        let origin = format!("http://{}", socket.local_addr().unwrap());
        let site = Self { origin, document: Arc::new(Mutex::new(document)), requests: Arc::default() };
        let served = site.clone();
        thread::spawn(move || socket.incoming().flatten().for_each(|stream| served.answer(stream)));
        site
    }

    fn answer(&self, stream: std::net::TcpStream) {
        let mut stream = BufReader::new(stream);
        let head: Vec<_> = (&mut stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        let mut body = String::new();
        let _ = (&mut stream).take(length.unwrap_or(0)).read_to_string(&mut body);
        self.requests.lock().unwrap().push((head.first().cloned().unwrap_or_default(), body));
        let document = self.document.lock().unwrap();
        let head = format!("HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}", document.len());
        let _ = write!(stream.get_mut(), "{head}\r\n\r\n{document}");
    }
}
