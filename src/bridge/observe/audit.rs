//! Writes one record before a request is sent on, and one before its response goes out.

use std::rc::Rc;
use std::time::SystemTime;

use serde_json::{Map, Value, json};
use tokio::sync::Mutex;

use super::Ending;
use super::traces::TraceParent;
use crate::bridge::Log;
use crate::bridge::access::Caller;
use crate::bridge::seal::random_hex;
use crate::bridge::store::Store;
use crate::bridge::store::audit::Record;
use crate::bridge::task::Tally;
use crate::bridge::translate::{Era, internal_error};
use crate::finding::{MASK, shorten};
use crate::protocol::Call;
use crate::protocol::json::members;

/// A client chooses names, so it must not be able to choose the size of a record.
const MAX_TEXT: usize = 1000;
const MAX_ARGUMENTS: usize = 64;

pub(in crate::bridge) struct Audit {
    store: Rc<Store>,
    /// The last record that this replica knows of. Appends take turns on it.
    head: Mutex<Record>,
    writes: Tally,
    log: Log,
}

/// The two records of one request share its fields.
pub(super) struct OpenEntry {
    audit: Rc<Audit>,
    fields: Value,
}

impl Audit {
    pub(in crate::bridge) async fn open(store: Rc<Store>, log: Log) -> anyhow::Result<Self> {
        Ok(Self { head: Mutex::new(store.head().await?), store, writes: Tally::default(), log })
    }

    pub(super) fn entry(self: &Rc<Self>, call: &Call, caller: &Caller, era: Era) -> OpenEntry {
        let text = |text: &str| shorten(&self.log.redactor.mask(text), MAX_TEXT);
        // No pattern can tell every secret, so only the names of the arguments are kept.
        let names = members(&call.params["arguments"]).take(MAX_ARGUMENTS).map(|(name, _)| name);
        let arguments: Map<_, _> = names.map(|name| (text(name), json!(MASK))).collect();
        let fields = json!({
            "request": random_hex::<8>(),
            "principal": caller.principal.name(),
            "client": if era == Era::Modern { "modern" } else { "legacy" },
            "method": text(&call.method),
            "name": call.name().map(text),
            "arguments": arguments,
            "retry": call.params["requestState"].is_string(),
            "traceparent": TraceParent::of(call).map(|parent| parent.to_string()),
        });
        OpenEntry { audit: Rc::clone(self), fields }
    }

    /// The write begins at once, and goes on if the future is dropped.
    fn write(self: &Rc<Self>, event: &str, fields: &Value) -> impl Future<Output = bool> + use<> {
        let mut entry =
            json!({"time": humantime::format_rfc3339_millis(SystemTime::now()).to_string(), "event": event});
        for (name, value) in members(fields) {
            entry[name] = value.clone();
        }
        let (audit, counted) = (Rc::clone(self), self.writes.add());
        let writing = tokio::task::spawn_local(async move {
            let written = audit.store.append(&mut *audit.head.lock().await, &entry.to_string()).await;
            drop(counted);
            written.inspect_err(|error| audit.log.say(&format!("the audit log cannot be written: {error:#}"))).is_ok()
        });
        async { writing.await.unwrap_or(false) }
    }

    /// Waits for the last writes, and names the head: a chain cannot show that its end was cut off.
    pub(in crate::bridge) async fn close(&self) {
        self.writes.emptied().await;
        let head = self.head.lock().await;
        if head.seq > 0 {
            self.log.say(&format!("the audit log reaches record {}, with hash {}", head.seq, head.hash));
        }
    }
}

impl OpenEntry {
    pub(super) async fn write_start(&self, is_allowed: bool) -> Result<(), Value> {
        if self.audit.write(if is_allowed { "start" } else { "denied" }, &self.fields).await {
            return Ok(());
        }
        Err(internal_error("The audit log cannot be written, so the request was not sent."))
    }

    pub(super) fn write_end(mut self, ending: &Ending) -> impl Future<Output = Result<(), Value>> + use<> {
        self.fields["outcome"] = json!(ending.kind);
        if let Some(code) = ending.code {
            self.fields["code"] = json!(code);
        }
        let writing = self.audit.write("end", &self.fields);
        async {
            if writing.await {
                return Ok(());
            }
            Err(internal_error("The request has run, but its result is withheld, as the audit log cannot be written."))
        }
    }
}
