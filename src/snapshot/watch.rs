//! Makes the calls of a visit, and notes what the server sends beside their answers.

use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::Instant;

use super::{Observer, Replay, Script, View};
use crate::finding::shorten;
use crate::protocol::json::members;
use crate::protocol::{Call, List, message, meta, method};
use crate::transport::{Client, Dialect};

const MOST_SUBSCRIPTIONS: usize = 20;
const MOST_NOTIFICATIONS: usize = 200;
/// A notification may follow the answer that caused it. One that an earlier visit heard is waited for longer.
const PATIENCE: Duration = Duration::from_millis(100);
const PATIENCE_FOR_EXPECTED: Duration = Duration::from_secs(3);

/// How a log message begins among a view's notifications.
pub(super) const LOG: &str = "log ";

impl Observer<'_> {
    pub(super) async fn make_calls(&self, client: &mut Client, dialect: Dialect, script: &mut Script, view: &mut View) {
        if script.calls.is_empty() {
            return;
        }
        let uris = members(view.list(List::Resources)).filter_map(|(_, resource)| resource["uri"].as_str());
        client.listen(&uris.take(MOST_SUBSCRIPTIONS).collect::<Vec<_>>()).await;
        // What it sends as it starts is no effect of a call, and depends on who was quicker.
        client.overheard(Duration::ZERO).await;

        let mut heard = Vec::new();
        for (number, call) in script.calls.iter().enumerate() {
            let token = json!(format!("call-{number}"));
            let exchange = client.request(&attentive(self.scrubber.expand(call), dialect, &token)).await;
            let messages = client.overheard(Duration::ZERO).await;
            let is_its_progress = |sent: &&Value| sent["params"][meta::PROGRESS_TOKEN] == token;
            view.calls.push(Replay {
                questions: messages.iter().filter_map(question).map(|asked| self.scrubber.clean(asked)).collect(),
                reports_progress: messages.iter().any(|sent| is_its_progress(&sent)),
                ..Replay::new(self.scrubber.recorded(call), self.answer(&exchange))
            });
            heard.extend(messages);
        }
        self.hear_out(client, &script.expected, &mut heard).await;
        for (number, replay) in view.calls.iter_mut().enumerate() {
            replay.reports_progress |=
                heard.iter().any(|sent| sent["params"][meta::PROGRESS_TOKEN] == format!("call-{number}"));
        }
        let notifications = self.notifications(&heard);
        if script.expected.is_none() {
            script.expected = Some(notifications.clone());
        }
        view.notifications = Some(notifications);
    }

    /// Makes each call that asked the user something again, and declines.
    pub(super) async fn decline(&self, client: &mut Client, script: &Script, view: &mut View) {
        client.decline_from_now_on();
        for (call, replay) in script.calls.iter().zip(&mut view.calls) {
            if replay.questions.iter().any(|question| question["method"] == method::ELICIT) {
                replay.declined = Some(self.answer(&client.request(&self.scrubber.expand(call)).await));
            }
        }
    }

    async fn hear_out(&self, client: &mut Client, expected: &Option<BTreeSet<String>>, heard: &mut Vec<Value>) {
        let deadline = Instant::now() + PATIENCE_FOR_EXPECTED;
        loop {
            heard.extend(client.overheard(PATIENCE).await);
            let has_all = expected.as_ref().is_none_or(|expected| expected.is_subset(&self.notifications(heard)));
            if has_all || Instant::now() > deadline {
                return;
            }
        }
    }

    fn notifications(&self, heard: &[Value]) -> BTreeSet<String> {
        let names = heard.iter().filter_map(|sent| notification(&self.scrubber.clean(sent.clone())));
        names.take(MOST_NOTIFICATIONS).collect()
    }
}

/// `call`, asking for its progress and, where that is asked for with each request, for its logs.
fn attentive(mut call: Call, dialect: Dialect, token: &Value) -> Call {
    let Some(params) = call.params.as_object_mut() else { return call };
    if let Some(fields) = params.entry("_meta").or_insert(json!({})).as_object_mut() {
        fields.entry(meta::PROGRESS_TOKEN).or_insert(token.clone());
        if dialect == Dialect::Modern {
            fields.entry(meta::LOG_LEVEL).or_insert(json!("debug"));
        }
    }
    call
}

/// What a user or a model would see of a request. Roots are left out, since a server may keep those between calls.
fn question(request: &Value) -> Option<Value> {
    let params = &request["params"];
    match message::method(request) {
        method::ELICIT => {
            let fields: BTreeSet<_> = members(&params["requestedSchema"]["properties"]).map(|(name, _)| name).collect();
            Some(json!({"method": method::ELICIT, "message": params["message"], "fields": fields}))
        }
        method::SAMPLE => {
            let texts =
                crate::protocol::json::descendants(&params["messages"]).filter_map(|part| part["text"].as_str());
            Some(json!({"method": method::SAMPLE, "message": texts.collect::<Vec<_>>().join("\n")}))
        }
        _ => None,
    }
}

/// A log message or an announced change, in words that are the same on every run.
fn notification(sent: &Value) -> Option<String> {
    let params = &sent["params"];
    if message::announces_change(sent) {
        let uri = params["uri"].as_str().map(|uri| format!(" for {}", uri.trim_end_matches('/')));
        return Some(format!("`{}`{}", message::method(sent), uri.unwrap_or_default()));
    }
    if message::method(sent) != method::LOG {
        return None;
    }
    // `fastmcp` wraps the text in an object.
    let data = params["data"].get("msg").unwrap_or(&params["data"]);
    let text = data.as_str().map_or_else(|| data.to_string(), str::to_owned);
    // Times and counts can agree in two runs by chance.
    let without_numbers: Vec<_> = text.split(|c: char| c.is_ascii_digit()).filter(|part| !part.is_empty()).collect();
    Some(format!("{LOG}{}: {}", params["level"].as_str()?, shorten(&without_numbers.join("#"), 200)))
}
