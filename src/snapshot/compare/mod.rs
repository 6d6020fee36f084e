//! Compares what clients get from a migrated server with what they got before. No I/O.

mod change;
mod comparison;
mod definitions;
mod messages;
mod replies;
mod schema;
#[cfg(test)]
mod tests;

use serde_json::Value;

use super::rules::{
    CONCURRENCY_REGRESSED, FALLBACK_REFUSED, GUARD_ADDED, GUARD_BYPASSED, INSTRUCTIONS_CHANGED,
    NEW_CLIENT_GIVEN_SESSION, NEW_CLIENT_LIMITED, OLD_CLIENTS_DROPPED,
};
use super::{HttpView, Snapshot, Stranger, View, Visit, Wire, client_name, varying};
use crate::finding::{Rule, shorten};
use crate::protocol::json::members;
use crate::protocol::{Call, List, code, method};
use crate::transcript::Loss;
use crate::transport::{ClientError, Dialect};
use change::{Change, changes, dotted};
pub(crate) use comparison::{Comparison, Difference, Likeness, name_clients, name_wires};

const MOST_LINES: usize = 24;
const LIMIT_MARGIN: usize = 15;

pub(crate) fn compare(before: &Snapshot, visits: &[Visit], wire: Wire) -> Comparison {
    let mut comparison = Comparison { wires: vec![wire], ..Comparison::default() };
    for Visit { client, outcome } in visits {
        let Some(owed) = before.owed_to(*client) else { continue };
        let mut notes = Notes { comparison: &mut comparison, client: *client };
        match outcome {
            Ok(view) => compare_views(owed, view, &mut notes),
            Err(error) => judge_refusal(error, wire, &mut notes),
        }
    }
    comparison
}

fn judge_refusal(error: &ClientError, wire: Wire, notes: &mut Notes) {
    // The first is how the Python SDK says it. The Go SDK has no code of its own for it.
    let is_by_design = |(code, message): &(i64, String)| {
        *code == code::UNSUPPORTED_VERSION || message.contains("duplicate \"initialize\"")
    };
    let holds_its_era = wire == Wire::Stdio && error.refusal.as_ref().is_some_and(is_by_design);
    let subject = format!("the {} client", client_name(notes.client));
    match notes.client {
        _ if matches!(error.loss, Some(Loss::RateLimited | Loss::NotStarted(_))) => {
            notes.not_compared(format!("{subject}: {error}"))
        }
        // Whether new clients are served is the readiness verdict, which is reported beside this.
        Dialect::Modern => notes.not_compared(format!("{subject}: {error}")),
        Dialect::Fallback if holds_its_era => {
            notes.harmless("the SDK holds a stdio connection to the era of its first request", &subject);
        }
        Dialect::Fallback => {
            notes.differ(
                &FALLBACK_REFUSED,
                "the handshake".to_owned(),
                format!("after `server/discover`, {error}"),
                &[],
            );
        }
        Dialect::Legacy => notes.differ(&OLD_CLIENTS_DROPPED, "the handshake".to_owned(), error.to_string(), &[]),
    }
}

fn compare_views(before: &View, after: &View, notes: &mut Notes) {
    notes.comparison.clients.push(client_name(notes.client));
    let tools = members(before.list(List::Tools)).map(|(name, _)| name).filter(|name| *name != varying::MARKER);
    notes.comparison.tools.extend(tools.map(str::to_owned));

    let subject = "the instructions";
    notes.set_aside(subject, &before.instructions);
    let found = changes(&before.instructions, &varying::mask(&before.instructions, &after.instructions));
    if !found.is_empty() {
        let summary = if after.instructions.is_null() { "they are gone" } else { "their text changed" };
        notes.differ(&INSTRUCTIONS_CHANGED, subject.to_owned(), summary, &found);
    }
    // These capabilities stand for methods that 2026-07-28 removed, so only old clients can miss them.
    if notes.client != Dialect::Modern {
        for name in before.capabilities.difference(&after.capabilities) {
            notes.differ(&OLD_CLIENTS_DROPPED, format!("capability `{name}`"), "is no longer declared", &[]);
        }
    }
    for list in List::ALL {
        definitions::compare(list, before.list(list), after.list(list), notes);
    }
    compare_calls(before, after, notes);
    messages::compare_notifications(before, after, notes);
    if let (Some(before), Some(after)) = (&before.http, &after.http) {
        compare_http(before, after, notes);
    }
}

fn compare_calls(before: &View, after: &View, notes: &mut Notes) {
    let mut unpaired: Vec<_> = after.calls.iter().collect();
    let (mut compared, mut left_out) = (0, 0);
    for (was, number) in before.calls.iter().zip(1..) {
        let Some(index) = unpaired.iter().position(|now| now.request == was.request) else {
            left_out += 1;
            continue;
        };
        let now = unpaired.remove(index);
        let subject = format!("call {number}, {}", describe(&was.request));
        if replies::compare(&subject, was, now, notes) {
            if before.notifications.is_some() {
                messages::compare_call(&subject, was, now, notes);
            }
            compared += 1;
            notes.comparison.has_failing_call |= !replies::succeeded(&was.answer);
            let tool = was.request.name().filter(|_| was.request.method == method::CALL_TOOL);
            if let Some(tool) = tool.filter(|tool| notes.comparison.tools.contains(*tool)) {
                *notes.comparison.called.entry(tool.to_owned()).or_default() |= replies::succeeded(&was.answer);
            }
        }
        // A stdio server that has died answers nothing further, and one cause is enough.
        if now.answer.get("lost").is_some() && unpaired.iter().all(|later| later.answer.get("lost").is_some()) {
            if !unpaired.is_empty() {
                notes.not_compared(format!("the calls after call {number}: the server had stopped answering"));
            }
            unpaired.clear();
            break;
        }
    }
    for now in unpaired {
        notes.not_compared(format!("{}: the snapshot does not hold this call", describe(&now.request)));
    }
    notes.comparison.calls = notes.comparison.calls.max(compared);
    notes.comparison.calls_left_out = notes.comparison.calls_left_out.max(left_out);
}

/// Such as `add {"a":1}` or `resources/read note://1`.
fn describe(call: &Call) -> String {
    let method = Some(call.method.clone()).filter(|method| method != method::CALL_TOOL);
    let arguments = call.params.get("arguments").map(|arguments| shorten(&arguments.to_string(), 60));
    [method, call.name().map(str::to_owned), arguments].into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn compare_http(before: &HttpView, after: &HttpView, notes: &mut Notes) {
    notes.comparison.over_http = true;
    if before.serves_concurrently && !after.serves_concurrently {
        notes.differ(&CONCURRENCY_REGRESSED, "the tool list".to_owned(), "fails when several requests overlap", &[]);
    }
    if after.gives_session && !before.gives_session {
        notes.differ(&NEW_CLIENT_GIVEN_SESSION, "the replies".to_owned(), "carry an `Mcp-Session-Id` header", &[]);
    }
    // Under a limit on all requests, the two eras stop a few apart, since they open differently.
    if let (Some(was), Some(now)) = (before.served_in_a_row, after.served_in_a_row)
        && was > now + LIMIT_MARGIN
    {
        let rule = if notes.client == Dialect::Modern { &NEW_CLIENT_LIMITED } else { &OLD_CLIENTS_DROPPED };
        let summary = format!("is refused after {now}, where {was} were answered before");
        notes.differ(rule, "a long run of requests".to_owned(), summary, &[]);
    }
    for (stranger, was_refused) in &before.refuses {
        let subject = match stranger {
            Stranger::ForeignOrigin => "a request with a foreign `Origin`",
            Stranger::ForeignHost => "a request with a foreign `Host`",
            Stranger::NoCredentials => "a request without credentials",
        };
        match (was_refused, after.refuses.get(stranger)) {
            (true, Some(false)) => {
                notes.differ(&GUARD_BYPASSED, subject.to_owned(), "was refused, and is now served", &[])
            }
            (false, Some(true)) => {
                notes.differ(&GUARD_ADDED, subject.to_owned(), "was served, and is now refused", &[])
            }
            (true, None) if *stranger != Stranger::NoCredentials => {
                notes.not_compared(format!("{subject}: it got no clear answer"));
            }
            _ => {}
        }
    }
}

/// The first changes in a few words.
fn summarise(changes: &[Change]) -> String {
    let named: Vec<_> = changes.iter().take(2).map(Change::phrase).collect();
    match changes.len() - named.len() {
        0 => named.join(", "),
        more => format!("{}, and {more} more", named.join(", ")),
    }
}

/// Adds what one client's visit shows to the comparison.
struct Notes<'a> {
    comparison: &'a mut Comparison,
    client: Dialect,
}

impl Notes<'_> {
    /// A difference that another client met too is recorded once.
    fn differ(&mut self, rule: &'static Rule, subject: String, summary: impl Into<String>, changes: &[Change]) {
        let mut lines: Vec<_> = changes.iter().flat_map(Change::lines).collect();
        if lines.len() > MOST_LINES {
            let more = lines.split_off(MOST_LINES).len();
            lines.push(format!("  … and {more} more lines"));
        }
        let (summary, client) = (summary.into(), client_name(self.client));
        let is_same =
            |known: &&mut Difference| known.rule == rule && known.subject == subject && known.summary == summary;
        match self.comparison.differences.iter_mut().find(is_same) {
            Some(known) => known.clients.push(client),
            None => {
                let (clients, wires) = (vec![client], self.comparison.wires.clone());
                self.comparison.differences.push(Difference { rule, subject, summary, lines, clients, wires });
            }
        }
    }

    fn harmless(&mut self, reason: &'static str, subject: &str) {
        self.comparison.harmless.entry(reason).or_default().insert(subject.to_owned());
    }

    /// Those of `changes` that `excuse` has no reason for. The others are recorded as harmless.
    fn unexcused(
        &mut self,
        subject: &str,
        mut changes: Vec<Change>,
        excuse: fn(&Change) -> Option<&'static str>,
    ) -> Vec<Change> {
        changes.retain(|change| excuse(change).map(|reason| self.harmless(reason, subject)).is_none());
        changes
    }

    /// Names what is marked as varying in `recorded`.
    fn set_aside(&mut self, subject: &str, recorded: &Value) {
        let name = |path: Vec<String>| {
            if path.is_empty() { subject.to_owned() } else { format!("{subject}: {}", dotted(&path)) }
        };
        self.comparison.set_aside.extend(varying::marked_paths(recorded).into_iter().map(name));
    }

    fn failed_before(&mut self, what: String) {
        self.comparison.failed_before.insert(what);
    }

    fn not_compared(&mut self, what: String) {
        self.comparison.not_compared.insert(what);
    }
}
