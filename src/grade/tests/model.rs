//! A correct client that exercises every rule, talking straight to the recorder.

use serde_json::{Value, json};

use crate::finding::{Outcome, Selection};
use crate::grade::offer::resources::{PROMPTS, RESOURCES};
use crate::grade::offer::tools;
use crate::grade::{Ending, Grade, Recorder, Scenario};
use crate::protocol::{Call, List, answers, code, json, meta};
use crate::transcript::{Exchange, Headers, Sent, Transport};

pub(super) struct Model {
    pub(super) recorder: Recorder,
    pub(super) capabilities: Value,
    /// Applied to each finished message, just before it is sent.
    pub(super) tamper: fn(Sent) -> Sent,
    pub(super) tools: Vec<Value>,
    pub(super) last_id: u64,
}

impl Model {
    pub(super) fn new(transport: Transport, scenarios: &[Scenario]) -> Self {
        let mut recorder = Recorder::new(transport, scenarios);
        recorder.server.origin = (transport == Transport::Http).then(|| "http://127.0.0.1:1".to_owned());
        let capabilities = json!({"elicitation": {"form": {}, "url": {}}});
        Self { recorder, capabilities, tamper: |sent| sent, tools: Vec::new(), last_id: 0 }
    }

    pub(super) fn http() -> Self {
        Self::new(Transport::Http, &[])
    }

    pub(super) fn stdio() -> Self {
        Self::new(Transport::Stdio, &[])
    }

    pub(super) fn facing(scenario: Scenario) -> Self {
        Self::new(Transport::Http, &[scenario])
    }

    pub(super) fn message(&self, method: &str, params: Value) -> Sent {
        Sent::modern(&Call::new(method, params)).declaring(self.capabilities.clone()).mirroring(&self.tools)
    }

    pub(super) fn tool_call(&self, name: &str, arguments: Value) -> Sent {
        self.message("tools/call", json!({"name": name, "arguments": arguments}))
    }

    /// Sends one message, and leaves it in flight if its answer takes time.
    pub(super) fn send(&mut self, sent: Sent) -> Exchange {
        self.last_id += 1;
        let sent = (self.tamper)(sent.numbered(self.last_id));
        let is_http = self.recorder.transcript.transport == Transport::Http;
        let headers = if is_http { sent.headers.clone() } else { Headers::default() };
        let (index, _) = self.recorder.receive(sent.verb.clone(), headers, sent.text().as_bytes()).unwrap();
        self.recorder.transcript.exchanges[index].clone()
    }

    pub(super) fn request(&mut self, method: &str, params: Value) -> Exchange {
        self.complete(self.message(method, params))
    }

    pub(super) fn call(&mut self, name: &str, arguments: Value) -> Exchange {
        self.complete(self.tool_call(name, arguments))
    }

    /// The retry of `first` that answers `asked`.
    pub(super) fn retry(first: &Sent, asked: &Exchange) -> Sent {
        let result = asked.input_required().unwrap();
        let retry = first.clone().with(&["params"], "inputResponses", answers::input_responses(result).into());
        result
            .get("requestState")
            .into_iter()
            .fold(retry, |sent, state| sent.with(&["params"], "requestState", state.clone()))
    }

    fn complete(&mut self, first: Sent) -> Exchange {
        let mut exchange = self.send(first.clone());
        for _ in 0..4 {
            self.recorder.close(self.recorder.transcript.exchanges.len() - 1);
            exchange = match exchange.error_code() {
                _ if exchange.input_required().is_some() => self.send(Self::retry(&first, &exchange)),
                _ if Scenario::VersionRetry.changed(&exchange) || Scenario::BrokenStream.changed(&exchange) => {
                    self.send(first.clone())
                }
                Some(code::HEADER_MISMATCH) if Scenario::ChangedHeader.changed(&exchange) => {
                    self.list_tools();
                    self.send(first.clone().mirroring(&self.tools))
                }
                _ => break,
            };
        }
        exchange
    }

    pub(super) fn list_tools(&mut self) {
        self.tools.clear();
        let mut params = Some(json!({}));
        while let Some(page) = params.take().map(|params| self.request("tools/list", params)) {
            let listed = List::Tools.items(page.result().unwrap_or(&Value::Null));
            self.tools
                .extend(listed.iter().filter(|tool| !tool["name"].as_str().unwrap().starts_with("invalid_")).cloned());
            params = page.next_cursor().map(|cursor| json!({"cursor": cursor}));
        }
    }

    pub(super) fn read(&mut self, uri: &str) -> Value {
        let read = self.request("resources/read", json!({"uri": uri}));
        json!({"uri": uri, "text": read.result().map_or("", |result| result["contents"][0]["text"].as_str().unwrap_or(""))})
    }

    /// Does everything that the server's descriptions ask for.
    pub(super) fn exercise(mut self) -> Self {
        self.list_tools();
        let reads: Vec<_> = RESOURCES.iter().chain(&RESOURCES).map(|resource| self.read(resource.uri)).collect();
        for (name, _) in PROMPTS {
            self.request("prompts/get", json!({"name": name}));
        }
        let listed = self.tools.clone();
        for tool in &listed {
            let name = tool["name"].as_str().unwrap();
            let arguments = match name {
                tools::ECHO_SCHEMA => json!({"schema": tool["inputSchema"]}),
                tools::CONFIRM_READS => json!({"reads": reads}),
                tools::CONFIRM_TOOLS => json!({"names": listed.iter().map(|tool| &tool["name"]).collect::<Vec<_>>()}),
                tools::CONFIRM_RESULTS => json!({"untyped_result": true, "unknown_result": false}),
                _ => json::elements(&tool["inputSchema"]["examples"])[0].clone(),
            };
            self.complete(self.tool_call(name, arguments).with_meta(meta::PROGRESS_TOKEN, json!(name)));
        }
        self
    }

    pub(super) fn grade(&self) -> Grade {
        self.recorder.grade(None, Ending::Served, &Selection::default())
    }

    pub(super) fn rules_that(&self, outcome: Outcome) -> Vec<&'static str> {
        self.grade().outcomes.iter().filter(|rule| rule.outcome == outcome).map(|rule| rule.rule.id).collect()
    }

    /// Asserts that this rule fails and no other, with `words` in its first message.
    #[track_caller]
    pub(super) fn fails(&self, rule: &str, words: &str) {
        let findings = self.grade().findings;
        assert_eq!(
            self.rules_that(Outcome::Fail),
            [rule],
            "{:#?}",
            findings.iter().map(|it| &it.message).collect::<Vec<_>>()
        );
        assert!(findings[0].message.contains(words), "{}", findings[0].message);
    }

    #[track_caller]
    pub(super) fn is_faultless(&self) {
        assert_eq!(self.grade().findings.iter().map(|finding| &finding.message).collect::<Vec<_>>(), [""; 0]);
    }
}

/// A full run over HTTP in which every message passes through `tamper`.
pub(super) fn tampered(tamper: fn(Sent) -> Sent) -> Model {
    Model { tamper, ..Model::http() }.exercise()
}

/// Changes the part of the body at `pointer`, in a message that has one.
pub(super) fn change(mut sent: Sent, pointer: &str, edit: impl FnOnce(&mut Value)) -> Sent {
    if let crate::transcript::Body::Json(body) = &mut sent.body {
        body.pointer_mut(pointer).map(edit);
    }
    sent
}

/// Replaces a header, in a message that has it.
pub(super) fn rewrite(sent: Sent, name: &str, value: &str) -> Sent {
    if sent.headers.get(name).is_some() { sent.with_header(name, value) } else { sent }
}
