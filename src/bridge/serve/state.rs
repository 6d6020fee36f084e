//! What the bridge gives a client to bring back: request state and task handles. Each is sealed for one user, and expires.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::bridge::access::Principal;
use crate::bridge::now;
use crate::bridge::seal::{Sealer, random_hex};
use crate::bridge::translate::invalid_params;
use crate::protocol::Call;

/// How long a recorded outcome is replayed, and a task's handle holds, in seconds.
pub(super) const LIFETIME: u64 = 24 * 3600;

/// Who made which request. State opens only for the same user, method, name and arguments.
#[derive(Clone)]
pub(super) struct Binding {
    pub(super) principal: Principal,
    pub(super) call: Rc<Call>,
}

impl Binding {
    fn context(&self) -> String {
        let arguments = self.call.params.get("arguments").filter(|arguments| !arguments.is_null());
        let mut arguments = arguments.cloned().unwrap_or_else(|| json!({}));
        arguments.sort_all_objects();
        json!(["state", self.principal.name(), self.call.method, self.call.name(), arguments]).to_string()
    }

    fn task_context(&self) -> String {
        json!(["task", self.principal.name()]).to_string()
    }
}

/// What `requestState` holds.
#[derive(Serialize, Deserialize)]
pub(super) struct Ticket {
    /// Names the round and seals its row, so the store alone gives away no answer or result.
    pub(super) secret: String,
    pub(super) answer_by: u64,
    pub(super) next: Next,
}

/// What the answers lead to.
#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Next {
    /// They go to the parked call.
    Resume,
    /// A 2026-07-28 server gets the call again, with them and with its own state.
    Repeat(Option<Value>),
    /// A legacy server ended the call until the user has visited a page, and now gets it again.
    AfterVisit,
}

pub(super) fn expired() -> Value {
    invalid_params("The `requestState` has expired. The call may have done part of its work.")
}

pub(super) struct Seals(pub(super) Sealer);

impl Seals {
    pub(super) fn state(&self, ticket: &Ticket, binding: &Binding) -> String {
        self.0.seal(ticket, &binding.context())
    }

    /// The ticket in a retry's `requestState`. Whatever is wrong with it, the error is the same.
    pub(super) fn ticket(&self, binding: &Binding) -> Result<Ticket, Value> {
        let state = binding.call.params["requestState"].as_str().unwrap_or_default();
        let Some(ticket) = self.0.open::<Ticket>(state, &binding.context()) else {
            let text = "The `requestState` is not valid for this user and request. If the bridge has restarted \
                without a store, the call is lost, effects unknown.";
            return Err(invalid_params(text));
        };
        if now() > ticket.answer_by + LIFETIME { Err(expired()) } else { Ok(ticket) }
    }

    /// Replaces the id of a 2026-07-28 server's task by a handle that works for this user alone.
    pub(super) fn seal_task_handle(&self, binding: &Binding, mut result: Value) -> Value {
        if result["resultType"] == "task" {
            result["taskId"] = json!(self.0.seal(&(&result["taskId"], now() + LIFETIME), &binding.task_context()));
        } else if binding.call.method.starts_with("tasks/") && result.get("taskId").is_some() {
            result["taskId"] = binding.call.params["taskId"].clone();
        }
        result
    }

    /// The request with the server's own task id. A handle that does not open stands for a task that does not exist,
    /// so that the server refuses it in its own way.
    pub(super) fn open_task_handle(&self, binding: &Binding) -> Call {
        let mut call = Call::clone(&binding.call);
        let handle = call.params["taskId"].as_str().unwrap_or_default();
        call.params["taskId"] = match self.0.open::<(Value, u64)>(handle, &binding.task_context()) {
            Some((id, expires)) if now() <= expires => id,
            _ => json!(random_hex::<16>()),
        };
        call
    }
}
