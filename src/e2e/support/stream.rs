//! Reads an HTTP response as it arrives.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::Value;

use super::server::Server;

/// A response that stays open. HTTP/1.0 keeps its body free of chunk markers.
pub(crate) struct Stream(BufReader<TcpStream>);

impl Stream {
    pub(crate) fn open(server: &Server, request: &str, headers: &[(&str, &str)], body: &str) -> Self {
        let address = server.url("").replace("http://", "");
        let mut socket = TcpStream::connect(&address).unwrap();
        socket.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        let headers: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let standard = "content-type: application/json\r\naccept: application/json, text/event-stream";
        let length = body.len();
        write!(
            socket,
            "{request} HTTP/1.0\r\nhost: {address}\r\n{standard}\r\ncontent-length: {length}\r\n{headers}\r\n{body}"
        )
        .unwrap();
        Self(BufReader::new(socket))
    }

    pub(crate) fn headers(&mut self) -> Vec<String> {
        self.0.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect()
    }

    pub(crate) fn data(&mut self) -> String {
        let mut lines = self.0.by_ref().lines().map(Result::unwrap);
        lines.find_map(|line| Some(line.strip_prefix("data: ")?.to_owned())).expect("another event")
    }

    pub(crate) fn message(&mut self) -> Value {
        serde_json::from_str(&self.data()).unwrap()
    }
}
