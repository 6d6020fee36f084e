//! A literal HTTP client of either era. Each request runs on its own thread, so that a test can interleave them.

use std::sync::mpsc::{Receiver, Sender, channel};

use reqwest::Method;
use reqwest::header::HeaderMap;
use serde_json::{Map, Value, json};
use tokio::sync::oneshot;

use super::harness::DEADLINE;

pub(super) const KEY: &str = "io.modelcontextprotocol/";

#[derive(Clone)]
pub(super) struct Client {
    url: String,
    headers: Vec<(String, String)>,
    capabilities: Value,
    is_old: bool,
}

/// A request that has been sent. Dropping it hangs up.
pub(super) struct Exchange {
    head: Receiver<(u16, HeaderMap)>,
    messages: Receiver<Value>,
    _hang_up: oneshot::Sender<()>,
}

#[derive(Debug)]
pub(super) struct Reply {
    pub(super) status: u16,
    pub(super) headers: HeaderMap,
    /// What came before the response.
    pub(super) notices: Vec<Value>,
    pub(super) response: Value,
}

impl Client {
    /// A new client that can answer every kind of question.
    pub(super) fn new(url: &str) -> Self {
        let capabilities = json!({"elicitation": {"form": {}, "url": {}}, "sampling": {}, "roots": {}});
        Self { url: url.to_owned(), headers: Vec::new(), capabilities, is_old: false }
    }

    pub(super) fn declaring(&self, capabilities: Value) -> Self {
        Self { capabilities, ..self.clone() }
    }

    pub(super) fn with_header(&self, name: &str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.retain(|(known, _)| known != name);
        client.headers.push((name.to_owned(), value.to_owned()));
        client
    }

    pub(super) fn with_token(&self, token: &str) -> Self {
        self.with_header("authorization", &format!("Bearer {token}"))
    }

    pub(super) fn hello(&self) -> Reply {
        let info = json!({"name": "old", "version": "1"});
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": self.capabilities, "clientInfo": info});
        Self { is_old: true, ..self.clone() }.request("initialize", hello)
    }

    /// The same client as an old one, after its handshake.
    #[track_caller]
    pub(super) fn in_session(&self) -> Self {
        let reply = self.hello();
        assert_eq!(reply.response["result"]["protocolVersion"], "2025-06-18", "{reply:?}");
        let client = Self { is_old: true, ..self.with_header("mcp-session-id", reply.header("mcp-session-id")) };
        assert_eq!(client.post(json!({"method": "notifications/initialized"})).status, 202);
        client
    }

    pub(super) fn start(&self, method: &str, mut params: Value) -> Exchange {
        let mut mirrors = Vec::new();
        if !self.is_old {
            params["_meta"][format!("{KEY}protocolVersion")] = json!("2026-07-28");
            params["_meta"][format!("{KEY}clientCapabilities")] = self.capabilities.clone();
            mirrors.extend([("mcp-protocol-version", "2026-07-28"), ("mcp-method", method)]);
            mirrors.extend(params["name"].as_str().or(params["uri"].as_str()).map(|name| ("mcp-name", name)));
        }
        // Every request has the same id, as those of separate clients may.
        let message = json!({"jsonrpc": "2.0", "id": 0, "method": method, "params": params});
        self.send(Method::POST, &mirrors, message.to_string())
    }

    pub(super) fn request(&self, method: &str, params: Value) -> Reply {
        self.start(method, params).finish()
    }

    pub(super) fn call(&self, name: &str, arguments: Value) -> Reply {
        self.request("tools/call", tool(name, arguments))
    }

    /// Makes a call, and retries it with answers until it ends.
    pub(super) fn complete(&self, call: &Value) -> Reply {
        let mut reply = self.request("tools/call", call.clone());
        while reply.response["result"]["resultType"] == "input_required" {
            reply = self.request("tools/call", reply.retry(call));
        }
        reply
    }

    /// Sends a notification or an answer.
    pub(super) fn post(&self, mut message: Value) -> Reply {
        message["jsonrpc"] = json!("2.0");
        self.send(Method::POST, &[], message.to_string()).finish()
    }

    pub(super) fn send(&self, verb: Method, mirrors: &[(&str, &str)], body: String) -> Exchange {
        let standard = [("content-type", "application/json"), ("accept", "application/json, text/event-stream")];
        let own = self.headers.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let mut headers = HeaderMap::new();
        for (name, value) in standard.into_iter().chain(mirrors.iter().copied()).chain(own) {
            headers.insert(name.parse::<reqwest::header::HeaderName>().unwrap(), value.parse().unwrap());
        }
        let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        let request = client.request(verb, &self.url).headers(headers).body(body);
        let ((head, heads), (message, messages), (hang_up, hung_up)) = (channel(), channel(), oneshot::channel());
        std::thread::spawn(move || {
            tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
                tokio::select! {
                    _ = read(request, head, message) => {}
                    _ = hung_up => {}
                }
            });
        });
        Exchange { head: heads, messages, _hang_up: hang_up }
    }
}

async fn read(request: reqwest::RequestBuilder, head: Sender<(u16, HeaderMap)>, messages: Sender<Value>) -> Option<()> {
    let mut response = request.send().await.ok()?;
    let _ = head.send((response.status().as_u16(), response.headers().clone()));
    let mut pending = Vec::new();
    while let Some(chunk) = response.chunk().await.ok()? {
        pending.extend_from_slice(&chunk);
        while let Some(end) = pending.iter().position(|&byte| byte == b'\n') {
            let line: Vec<u8> = pending.drain(..=end).collect();
            if let Some(data) = line.strip_prefix(b"data:") {
                messages.send(serde_json::from_slice(data).unwrap()).ok()?;
            }
        }
    }
    messages.send(serde_json::from_slice(&pending).ok()?).ok()
}

impl Exchange {
    #[track_caller]
    pub(super) fn next(&self) -> Value {
        self.messages.recv_timeout(DEADLINE).expect("a message")
    }

    /// Reads to the end. The status is 0 if the connection broke first.
    pub(super) fn finish(self) -> Reply {
        let (status, headers) = self.head.recv_timeout(DEADLINE).unwrap_or_default();
        let mut notices: Vec<_> = std::iter::from_fn(|| self.messages.recv_timeout(DEADLINE).ok()).collect();
        let response = notices.pop_if(|last| last.get("method").is_none()).unwrap_or_default();
        Reply { status, headers, notices, response }
    }
}

impl Reply {
    /// The text of a tool call that succeeded.
    #[track_caller]
    pub(super) fn text(&self) -> &str {
        let result = &self.response["result"];
        assert!(result["content"][0]["text"].is_string() && result["isError"] != true, "{self:?}");
        result["content"][0]["text"].as_str().unwrap()
    }

    /// The HTTP status and the error code.
    pub(super) fn refusal(&self) -> (u16, i64) {
        (self.status, self.response["error"]["code"].as_i64().unwrap_or_default())
    }

    #[track_caller]
    pub(super) fn fails_with(&self, words: &str) {
        assert!(self.response["error"]["message"].as_str().is_some_and(|text| text.contains(words)), "{self:?}");
    }

    pub(super) fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    /// `call` with the state and the answers that this `input_required` result asks for.
    #[track_caller]
    pub(super) fn retry(&self, call: &Value) -> Value {
        let result = &self.response["result"];
        assert_eq!(result["resultType"], "input_required", "{self:?}");
        let questions = result["inputRequests"].as_object().unwrap();
        let answers: Map<_, _> = questions.iter().map(|(key, question)| (key.clone(), answer(question))).collect();
        let mut retry = call.clone();
        (retry["requestState"], retry["inputResponses"]) = (result["requestState"].clone(), answers.into());
        retry
    }
}

pub(super) fn tool(name: &str, arguments: Value) -> Value {
    json!({"name": name, "arguments": arguments})
}

/// An answer that is made from its question, so that a mix-up shows.
pub(super) fn answer(question: &Value) -> Value {
    let params = &question["params"];
    match question["method"].as_str().unwrap() {
        "roots/list" => json!({"roots": [{"uri": "file:///project"}]}),
        "elicitation/create" => {
            let name = params["message"].as_str().unwrap().split(' ').next_back().unwrap().to_uppercase();
            json!({"action": "accept", "content": {"name": name}})
        }
        _ => {
            let text = format!("{}!", params["messages"][0]["content"]["text"].as_str().unwrap());
            json!({"role": "assistant", "model": "none", "content": {"type": "text", "text": text}})
        }
    }
}
