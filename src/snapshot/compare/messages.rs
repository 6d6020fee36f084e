//! Compares what a server sends beside its answers: questions, progress, logs and announced changes.

use serde_json::Value;

use super::change::changes;
use super::{Notes, replies};
use crate::finding::{count, shorten};
use crate::protocol::method;
use crate::snapshot::rules::{LOGS_LOST, NOTIFICATION_LOST, QUESTION_CHANGED};
use crate::snapshot::watch::LOG;
use crate::snapshot::{Replay, View, varying};
use crate::transport::Dialect;

/// For one call, of a recording that holds the questions.
pub(super) fn compare_call(subject: &str, before: &Replay, after: &Replay, notes: &mut Notes) {
    notes.comparison.has_question |= !before.questions.is_empty();
    if !before.questions.iter().any(varying::is_marker) {
        compare_questions(subject, &before.questions, &after.questions, notes);
    }
    if let (Some(was), Some(now)) = (&before.declined, &after.declined) {
        let [was, now] = [was, now].map(|answer| Replay::new(before.request.clone(), answer.clone()));
        replies::compare(&format!("{subject}, declined"), &was, &now, notes);
    }
    // A call that now fails has been reported, and has no progress to tell of.
    if before.reports_progress && !after.reports_progress && replies::succeeded(&after.answer) {
        notes.differ(&NOTIFICATION_LOST, subject.to_owned(), "no longer reports progress", &[]);
    }
}

fn compare_questions(subject: &str, before: &[Value], after: &[Value], notes: &mut Notes) {
    let is_same = |was: &Value, now: &Value| changes(was, &varying::mask(was, now)).is_empty();
    let lost: Vec<_> = before.iter().filter(|was| !after.iter().any(|now| is_same(was, now))).collect();
    let added: Vec<_> = after.iter().filter(|now| !before.iter().any(|was| is_same(was, now))).collect();
    let (summary, found) = match (lost.first(), added.first()) {
        (None, None) => return,
        (Some(was), None) => (format!("no longer asks {}", describe(was)), Vec::new()),
        (None, Some(now)) => (format!("now asks {}", describe(now)), Vec::new()),
        (Some(was), Some(now)) => ("asks another question".to_owned(), changes(was, &varying::mask(was, now))),
    };
    notes.differ(&QUESTION_CHANGED, subject.to_owned(), summary, &found);
}

fn describe(question: &Value) -> String {
    let whom = if question["method"] == method::ELICIT { "the user" } else { "the client's model" };
    format!("{whom} {}", shorten(&question["message"].to_string(), 120))
}

/// Only what is lost counts: a client can pass over a notification that it did not get before.
pub(super) fn compare_notifications(before: &View, after: &View, notes: &mut Notes) {
    let (Some(was), Some(now)) = (&before.notifications, &after.notifications) else { return };
    // A snapshot's calls may be sent again only in part.
    if before.calls.len() != after.calls.len() {
        return;
    }
    notes.comparison.has_notification |= !was.is_empty() || before.calls.iter().any(|call| call.reports_progress);
    let (logs, announcements): (Vec<_>, Vec<_>) = was.difference(now).partition(|name| name.starts_with(LOG));
    for name in announcements {
        notes.differ(&NOTIFICATION_LOST, name.clone(), "is no longer sent", &[]);
    }
    if let Some(first) = logs.first() {
        let rule = if notes.client == Dialect::Modern { &LOGS_LOST } else { &NOTIFICATION_LOST };
        let summary = format!("{} no longer sent, such as \"{}\"", count(logs.len(), "message"), &first[LOG.len()..]);
        notes.differ(rule, "the log".to_owned(), summary, &[]);
    }
}
