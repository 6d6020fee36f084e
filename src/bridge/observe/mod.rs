//! What is kept of each request: the audit log, a trace, and the calls file. Each is optional.

mod audit;
mod recording;
mod traces;

use std::rc::Rc;

use serde_json::Value;

pub(super) use audit::Audit;
pub(super) use recording::Recording;
pub(crate) use traces::Collector;
pub(super) use traces::Tracer;

use super::access::Caller;
use super::translate::{Era, Outcome, questions};
use crate::protocol::{Call, method};

pub(super) struct Observer {
    pub(super) audit: Option<Rc<Audit>>,
    pub(super) tracer: Option<Rc<Tracer>>,
    pub(super) recording: Option<Recording>,
}

/// A request under way. If it is dropped before its end, the request was cancelled.
#[derive(Default)]
pub(super) struct Observation {
    entry: Option<audit::OpenEntry>,
    span: Option<traces::Span>,
}

impl Observer {
    /// Fails if the audit log cannot be written, and then the request must not run.
    pub(super) async fn begin(
        &self,
        call: &mut Call,
        caller: &Caller,
        era: Era,
        is_allowed: bool,
    ) -> Result<Observation, Value> {
        let mut observation = Observation::default();
        if call.method == method::PING {
            return Ok(observation);
        }
        observation.span = self.tracer.as_ref().map(|tracer| tracer.begin(call));
        if let Some(audit) = &self.audit {
            let entry = observation.entry.insert(audit.entry(call, caller, era));
            entry.write_start(is_allowed).await?;
        }
        if is_allowed && let Some(recording) = &self.recording {
            recording.add(call);
        }
        Ok(observation)
    }
}

impl Observation {
    /// Returns `outcome`, unless the audit log cannot be written.
    pub(super) async fn end(mut self, outcome: Outcome) -> Outcome {
        if let Some(span) = self.span.take() {
            span.end(&Ending::of(&outcome));
        }
        if let Some(entry) = self.entry.take() {
            entry.write_end(&Ending::of(&outcome)).await?;
        }
        outcome
    }
}

impl Drop for Observation {
    fn drop(&mut self) {
        let cancelled = Ending { kind: "cancelled", code: None };
        if let Some(span) = self.span.take() {
            span.end(&cancelled);
        }
        if let Some(entry) = self.entry.take() {
            // The write has started by the time that this returns, and nobody is left to be told of a failure.
            drop(entry.write_end(&cancelled));
        }
    }
}

/// How a request ended, without anything that the client or the server wrote.
struct Ending {
    kind: &'static str,
    code: Option<i64>,
}

impl Ending {
    fn of(outcome: &Outcome) -> Self {
        match outcome {
            Ok(result) if questions::is_input_required(result) => Self { kind: "input_required", code: None },
            Ok(result) if result["isError"] == true => Self { kind: "tool_error", code: None },
            Ok(_) => Self { kind: "complete", code: None },
            Err(error) => Self { kind: "error", code: error["code"].as_i64() },
        }
    }
}
