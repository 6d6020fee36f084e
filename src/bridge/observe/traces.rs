//! One span for each request, sent to an OpenTelemetry collector as OTLP over HTTP, in JSON.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::rc::Rc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use reqwest::header::CONTENT_TYPE;
use serde_json::{Value, json};
use tokio::sync::Notify;
use tokio::time::timeout;

use super::Ending;
use crate::bridge::Log;
use crate::bridge::link::{http_client, root_cause};
use crate::bridge::seal::random_hex;
use crate::bridge::translate::set_meta;
use crate::finding::shorten;
use crate::protocol::{Call, header, method};
use crate::transport::Endpoint;

const BETWEEN_EXPORTS: Duration = Duration::from_secs(1);
const PATIENCE: Duration = Duration::from_secs(3);
const BATCH: usize = 512;
/// Spans past this many are dropped, so that a slow collector costs no memory.
const MAX_QUEUED: usize = 4096;
const KIND_SERVER: u8 = 2;
const STATUS_ERROR: u8 = 2;

pub(crate) struct Collector {
    /// Its URL is the whole path for traces.
    pub(crate) endpoint: Endpoint,
    pub(crate) service: String,
}

/// A W3C `traceparent`.
pub(super) struct TraceParent {
    trace: String,
    span: String,
    flags: u8,
}

impl TraceParent {
    pub(super) fn of(call: &Call) -> Option<Self> {
        let parts: Vec<_> = call.params["_meta"]["traceparent"].as_str()?.split('-').collect();
        let is_id = |id: &str, length| {
            id.len() == length
                && id.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
                && id.contains(|digit| digit != '0')
        };
        match parts[..] {
            ["00", trace, span, flags] if is_id(trace, 32) && is_id(span, 16) && flags.len() == 2 => Some(Self {
                trace: trace.to_owned(),
                span: span.to_owned(),
                flags: u8::from_str_radix(flags, 16).ok()?,
            }),
            _ => None,
        }
    }

    fn is_sampled(&self) -> bool {
        self.flags & 1 == 1
    }
}

impl fmt::Display for TraceParent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "00-{}-{}-{:02x}", self.trace, self.span, self.flags)
    }
}

pub(in crate::bridge) struct Tracer {
    collector: Collector,
    client: reqwest::Client,
    queue: RefCell<Vec<Value>>,
    has_batch: Notify,
    is_failing: Cell<bool>,
    log: Log,
}

pub(super) struct Span {
    tracer: Rc<Tracer>,
    is_sampled: bool,
    fields: Value,
    attributes: Vec<Value>,
}

impl Tracer {
    pub(in crate::bridge) fn new(collector: Collector, log: Log) -> anyhow::Result<Self> {
        let client = http_client(&collector.endpoint).map_err(anyhow::Error::msg)?;
        Ok(Self {
            collector,
            client,
            queue: RefCell::default(),
            has_batch: Notify::new(),
            is_failing: Cell::new(false),
            log,
        })
    }

    /// Starts a span under the client's, and makes it the parent of whatever the server traces.
    pub(super) fn begin(self: &Rc<Self>, call: &mut Call) -> Span {
        let parent = TraceParent::of(call);
        let own = TraceParent {
            trace: parent.as_ref().map_or_else(random_hex::<16>, |parent| parent.trace.clone()),
            span: random_hex::<8>(),
            flags: parent.as_ref().map_or(1, |parent| parent.flags),
        };
        set_meta(&mut call.params, "traceparent", json!(own.to_string()));
        let text = |text: &str| shorten(&self.log.redactor.mask(text), 200);
        let mut name = text(&call.method);
        let mut attributes = vec![attribute("mcp.method.name", &name)];
        // A resource's URI would give every span another name, and may hold a secret.
        let key = match call.method.as_str() {
            method::CALL_TOOL => Some("gen_ai.tool.name"),
            method::GET_PROMPT => Some("gen_ai.prompt.name"),
            _ => None,
        };
        if let Some((key, target)) = key.zip(call.name().map(text)) {
            attributes.push(attribute(key, &target));
            name = format!("{name} {target}");
        }
        let mut fields = json!({
            "traceId": own.trace,
            "spanId": own.span,
            "name": name,
            "kind": KIND_SERVER,
            "startTimeUnixNano": nanoseconds(),
        });
        if let Some(parent) = parent {
            fields["parentSpanId"] = json!(parent.span);
        }
        Span { tracer: Rc::clone(self), is_sampled: own.is_sampled(), fields, attributes }
    }

    /// It never returns.
    pub(in crate::bridge) async fn keep_exporting(&self) {
        loop {
            let _ = timeout(BETWEEN_EXPORTS, self.has_batch.notified()).await;
            self.export().await;
        }
    }

    pub(in crate::bridge) async fn export(&self) {
        let spans = self.queue.take();
        if spans.is_empty() {
            return;
        }
        let scope = json!({"name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION")});
        let resource = json!({"attributes": [attribute("service.name", &self.collector.service)]});
        let body = json!({"resourceSpans": [{"resource": resource, "scopeSpans": [{"scope": scope, "spans": spans}]}]});
        let request = self.client.post(self.collector.endpoint.url.clone()).header(CONTENT_TYPE, header::JSON);
        let failure = match request.body(body.to_string()).timeout(PATIENCE).send().await {
            Ok(response) if response.status().is_success() => None,
            Ok(response) => Some(format!("it answered HTTP {}", response.status().as_u16())),
            Err(error) => Some(root_cause(&error)),
        };
        let was_failing = self.is_failing.replace(failure.is_some());
        if !was_failing && let Some(cause) = failure {
            self.log.say(&format!("traces are dropped until the collector takes them: {cause}"));
        }
    }
}

impl Span {
    pub(super) fn end(mut self, ending: &Ending) {
        let mut queue = self.tracer.queue.borrow_mut();
        if !self.is_sampled || queue.len() >= MAX_QUEUED {
            return;
        }
        if !["complete", "input_required"].contains(&ending.kind) {
            let kind = ending.code.map_or_else(|| ending.kind.to_owned(), |code| code.to_string());
            self.attributes.push(attribute("error.type", &kind));
            self.fields["status"] = json!({"code": STATUS_ERROR});
        }
        self.fields["endTimeUnixNano"] = json!(nanoseconds());
        self.fields["attributes"] = self.attributes.into();
        queue.push(self.fields);
        if queue.len() == BATCH {
            self.tracer.has_batch.notify_one();
        }
    }
}

fn attribute(key: &str, value: &str) -> Value {
    json!({"key": key, "value": {"stringValue": value}})
}

/// OTLP's JSON form writes 64-bit numbers as strings.
fn nanoseconds() -> String {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos().to_string()
}
