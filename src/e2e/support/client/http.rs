//! The test client's Streamable HTTP connection.

use reqwest::Response;
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use serde_json::{Value, json};
use tokio::runtime::{Builder, Runtime};

use super::{Connection, Incoming, REPLY_DEADLINE, VERSION_KEY};

const SESSION: &str = "mcp-session-id";
const VERSION: &str = "mcp-protocol-version";

pub(super) struct Endpoint {
    runtime: Runtime,
    client: reqwest::Client,
    url: String,
    /// The caller's headers, and those that the legacy handshake settled.
    headers: HeaderMap,
}

impl Endpoint {
    pub(super) fn new(url: &str, extra: &[(&str, &str)]) -> Self {
        let runtime = Builder::new_current_thread().enable_all().build().expect("a runtime");
        let client = reqwest::Client::builder()
            .no_proxy()
            .tls_certs_only([])
            // The runtime sleeps between requests, so it would not see an idle connection close.
            .pool_max_idle_per_host(0)
            .timeout(REPLY_DEADLINE)
            .build()
            .expect("an HTTP client");
        let standard = [("content-type", "application/json"), ("accept", "application/json, text/event-stream")];
        let mut headers = HeaderMap::new();
        for (name, value) in standard.iter().chain(extra) {
            set(&mut headers, name, value);
        }
        Self { runtime, client, url: url.to_owned(), headers }
    }

    async fn post(&self, message: &Value) -> Response {
        let mut headers = self.headers.clone();
        let params = &message["params"];
        if let Some(version) = params["_meta"][VERSION_KEY].as_str() {
            set(&mut headers, VERSION, version);
            set(&mut headers, "mcp-method", message["method"].as_str().unwrap_or_default());
            if let Some(name) = params["name"].as_str().or(params["uri"].as_str()) {
                set(&mut headers, "mcp-name", name);
            }
        }
        let request = self.client.post(&self.url).headers(headers).body(message.to_string());
        request.send().await.unwrap_or_else(|error| panic!("no answer to {message}: {error:?}"))
    }

    async fn read(&self, mut response: Response) -> Value {
        let kind = response.headers().get(CONTENT_TYPE).map(HeaderValue::as_bytes);
        if !kind.is_some_and(|kind| kind.starts_with(b"text/event-stream")) {
            let status = response.status().as_u16();
            let body = response.text().await.expect("read a body");
            let message = serde_json::from_str::<Value>(&body).ok();
            let message = message.filter(|message| message.get("jsonrpc").is_some());
            return message.unwrap_or_else(|| json!({ "status": status, "body": body }));
        }
        let mut pending = Vec::new();
        while let Some(chunk) = response.chunk().await.expect("read a stream") {
            pending.extend_from_slice(&chunk);
            while let Some(end) = pending.iter().position(|&byte| byte == b'\n') {
                let line: Vec<u8> = pending.drain(..=end).collect();
                let data = line.strip_prefix(b"data:").unwrap_or_default();
                match serde_json::from_slice(data).map(Incoming::classify) {
                    Ok(Incoming::Response(response)) => return response,
                    Ok(Incoming::Reply(reply)) => drop(self.post(&reply).await),
                    Ok(Incoming::Notification(_)) | Err(_) => {}
                }
            }
        }
        panic!("the stream ended without a response");
    }
}

impl Connection for Endpoint {
    fn exchange(&mut self, message: &Value) -> Option<Value> {
        let response = self.runtime.block_on(self.post(message));
        message.get("id")?;
        let handshake = message["method"] == "initialize";
        if let Some(session) = response.headers().get(SESSION).filter(|_| handshake) {
            self.headers.insert(SESSION, session.clone());
        }
        let answer = self.runtime.block_on(self.read(response));
        if let Some(version) = answer["result"]["protocolVersion"].as_str().filter(|_| handshake) {
            set(&mut self.headers, VERSION, version);
        }
        Some(answer)
    }
}

fn set(headers: &mut HeaderMap, name: &str, value: &str) {
    let name: HeaderName = name.parse().expect("a header name");
    headers.insert(name, value.parse().expect("a header value"));
}
