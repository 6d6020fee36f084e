//! A small blocking MCP client, independent of the product's own, to compare servers with.

mod http;
mod stdio;

use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};

const LEGACY_VERSION: &str = "2025-06-18";
const MODERN_VERSION: &str = "2026-07-28";
const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const REPLY_DEADLINE: Duration = Duration::from_secs(180);

/// How a client opens its connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Era {
    /// Sends `initialize`, and answers the server's `roots/list` requests.
    Legacy,
    /// The same, and declares elicitation. It declines a question that has the word "decline", and accepts any other.
    Answering,
    /// Sends `server/discover`, then the 2026-07-28 envelope with every request.
    Modern,
    /// Sends `server/discover`, then `initialize` on the same connection whatever the answer.
    FallingBack,
}

trait Connection: Send {
    /// Sends a message and, if it is a request, returns its response.
    fn exchange(&mut self, message: &Value) -> Option<Value>;

    /// The notifications that arrived while requests were waiting, where the connection keeps them.
    fn notifications(&self) -> &[Value] {
        &[]
    }
}

/// An open connection to a server.
pub(crate) struct Client {
    connection: Box<dyn Connection>,
    era: Era,
    last_id: u64,
    /// The result of `initialize`, or of `server/discover` for a modern client.
    pub(crate) greeting: Value,
}

impl Client {
    /// Starts a stdio server, which is stopped when the client is dropped.
    #[track_caller]
    pub(crate) fn stdio(mut command: Command, era: Era) -> Self {
        Self::open(Box::new(stdio::Pipes::spawn(&mut command)), era)
    }

    /// Connects over Streamable HTTP, sending `headers` with every request.
    #[track_caller]
    pub(crate) fn http(url: &str, headers: &[(&str, &str)], era: Era) -> Self {
        Self::open(Box::new(http::Endpoint::new(url, headers)), era)
    }

    /// The HTTP status with which a server turns away an era's first request, if it does.
    pub(crate) fn refusal(url: &str, headers: &[(&str, &str)], era: Era) -> Option<u64> {
        let connection = Box::new(http::Endpoint::new(url, headers));
        let (method, params) = opening(era);
        Self { connection, era, last_id: 0, greeting: Value::Null }.request(method, params)["status"].as_u64()
    }

    /// A modern client that has sent nothing yet, for requests that the server should refuse.
    pub(crate) fn http_without_greeting(url: &str, headers: &[(&str, &str)]) -> Self {
        let connection = Box::new(http::Endpoint::new(url, headers));
        Self { connection, era: Era::Modern, last_id: 0, greeting: Value::Null }
    }

    #[track_caller]
    fn open(connection: Box<dyn Connection>, era: Era) -> Self {
        let mut client = Self { connection, era: Era::Modern, last_id: 0, greeting: Value::Null };
        if era == Era::FallingBack {
            client.request("server/discover", json!({}));
        }
        client.era = era;
        let (method, params) = opening(era);
        client.greeting = client.result(method, params);
        if era != Era::Modern {
            client.connection.exchange(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        }
        client
    }

    /// The whole response. An HTTP refusal that is not JSON-RPC is `{"status": …, "body": …}`.
    pub(crate) fn request(&mut self, method: &str, mut params: Value) -> Value {
        if self.era == Era::Modern {
            let meta = &mut params["_meta"];
            meta[VERSION_KEY] = MODERN_VERSION.into();
            meta["io.modelcontextprotocol/clientInfo"] = client_info();
            let capabilities = &mut meta["io.modelcontextprotocol/clientCapabilities"];
            if capabilities.is_null() {
                *capabilities = json!({});
            }
        }
        self.last_id += 1;
        let request = json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params });
        self.connection.exchange(&request).expect("a request has a response")
    }

    pub(crate) fn notify(&mut self, method: &str, params: Value) {
        self.connection.exchange(&json!({ "jsonrpc": "2.0", "method": method, "params": params }));
    }

    pub(crate) fn notifications(&self) -> &[Value] {
        self.connection.notifications()
    }

    /// The result of a request that must succeed, in the shape of the client's era.
    #[track_caller]
    pub(crate) fn result(&mut self, method: &str, params: Value) -> Value {
        let response = self.request(method, params);
        let result = &response["result"];
        assert!(result.is_object(), "{method} failed for a {:?} client: {response}", self.era);
        let old_shape = self.era == Era::Modern && result.get("resultType").is_none();
        assert!(!old_shape, "{method} gave a modern client a legacy result: {response}");
        result.clone()
    }

    /// The result, or `{"error": …}`, without the fields that differ between eras by design.
    pub(crate) fn answer(&mut self, method: &str, params: Value) -> Value {
        let mut response = self.request(method, params);
        let mut answer = response.get_mut("result").map(Value::take).unwrap_or(response);
        if let Some(fields) = answer.as_object_mut() {
            let envelope = ["jsonrpc", "id", "_meta", "resultType", "ttlMs", "cacheScope"];
            fields.retain(|name, _| !envelope.contains(&name.as_str()));
        }
        answer
    }

    /// The [`answer`](Self::answer) to a tool call.
    pub(crate) fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.answer("tools/call", json!({ "name": tool, "arguments": arguments }))
    }
}

fn opening(era: Era) -> (&'static str, Value) {
    let capabilities =
        if era == Era::Answering { json!({ "roots": {}, "elicitation": {} }) } else { json!({ "roots": {} }) };
    let hello = json!({ "protocolVersion": LEGACY_VERSION, "capabilities": capabilities, "clientInfo": client_info() });
    if era == Era::Modern { ("server/discover", json!({})) } else { ("initialize", hello) }
}

fn client_info() -> Value {
    json!({ "name": "test-client", "version": "1.0.0" })
}

/// What to do with a message that arrives while a request is waiting.
enum Incoming {
    Response(Value),
    /// The server asked something; this is the reply to send.
    Reply(Value),
    Notification(Value),
}

impl Incoming {
    fn classify(message: Value) -> Self {
        let (method, id) = (&message["method"], &message["id"]);
        match method.as_str() {
            None => Self::Response(message),
            // A listener's request stays open, and this is all the answer that it gets.
            Some("notifications/subscriptions/acknowledged") => Self::Response(message),
            Some(_) if id.is_null() => Self::Notification(message),
            Some("roots/list") => {
                let roots = json!({ "roots": [{ "uri": "file:///project" }] });
                Self::Reply(json!({ "jsonrpc": "2.0", "id": id, "result": roots }))
            }
            Some("elicitation/create") => {
                let declines = message["params"]["message"].to_string().contains("decline");
                let accepted = json!({ "action": "accept", "content": { "stage": "test" } });
                let answer = if declines { json!({ "action": "decline" }) } else { accepted };
                Self::Reply(json!({ "jsonrpc": "2.0", "id": id, "result": answer }))
            }
            Some(_) => {
                let error = json!({ "code": -32601, "message": "Method not found" });
                Self::Reply(json!({ "jsonrpc": "2.0", "id": id, "error": error }))
            }
        }
    }
}
