//! Finds the `oninitialized` hooks, and tells how much each of them does.

use crate::lang::typescript::{Call, Node};
use crate::lang::words::words;
use crate::patch::typescript::context::{Context, is_product};
use crate::patch::typescript::rewrites::callbacks::Keyed;

/// Calls that have no effect.
const PURE: [&str; 17] = [
    "Boolean",
    "String",
    "getClientCapabilities",
    "getClientVersion",
    "includes",
    "join",
    "keys",
    "now",
    "replace",
    "replaceAll",
    "slice",
    "startsWith",
    "stringify",
    "toISOString",
    "toLowerCase",
    "toString",
    "trim",
];

/// Words in the name of a call that sends analytics.
const ANALYTICS: [&str; 9] =
    ["amplitude", "analytics", "metric", "metrics", "mixpanel", "posthog", "sentry", "telemetry", "track"];
/// How many of the project's functions a hook's work is followed through.
const MAX_DEPTH: usize = 2;

/// What a hook does, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Work {
    Logs,
    /// It sends analytics, which should count each client once.
    Reports,
    /// It stores values, such as the client's name. Doing that again changes nothing.
    Notes,
    Other,
}

pub(crate) struct Hook<'a> {
    /// `server.oninitialized`.
    pub(crate) access: Node<'a>,
    pub(crate) callback: Node<'a>,
    pub(crate) work: Work,
}

pub(crate) fn find<'a>(cx: &Context<'a>) -> Vec<Hook<'a>> {
    let hook = |access: Node<'a>| {
        let (server, callback) = (access.first()?, access.assigned()?);
        let is_on_server = is_product(access.file()) && (cx.is_server(server) || cx.is_untraced_server(server));
        is_on_server.then(|| Hook { access, callback, work: work_of(cx, callback) })
    };
    cx.program.accesses("oninitialized").into_iter().filter_map(hook).collect()
}

pub(crate) fn handshake_handlers<'h, 'a>(handlers: &'h [Keyed<'a>]) -> impl Iterator<Item = &'h Keyed<'a>> {
    handlers.iter().filter(|keyed| matches!(keyed.method.as_str(), "initialize" | "notifications/initialized"))
}

pub(crate) fn work_of<'a>(cx: &Context<'a>, callback: Node<'a>) -> Work {
    work_within(cx, callback, 0)
}

fn work_within<'a>(cx: &Context<'a>, callback: Node<'a>, depth: usize) -> Work {
    let [function] = cx.program.functions(callback)[..] else { return Work::Other };
    let reads_client = function.text().contains(".getClient");
    let work = |step: Node<'a>| match step.call() {
        Some(call) if is_pure(&call) || is_log(&call) => Work::Logs,
        Some(call) if reads_client && is_setter(&call) => Work::Notes,
        Some(call) if is_report(&call) => Work::Reports,
        // Its callback is one of the steps itself.
        Some(call) if name_of(&call) == "catch" => Work::Logs,
        Some(call) if depth < MAX_DEPTH && !call.is_new => work_within(cx, call.callee, depth + 1),
        Some(_) => Work::Other,
        None if step.is("assignment_expression") => Work::Notes,
        None if step.is("augmented_assignment_expression") || step.is("update_expression") => Work::Other,
        None => Work::Logs,
    };
    function.descendants().map(work).max().unwrap_or(Work::Logs)
}

pub(super) fn first_report<'a>(cx: &Context<'a>, callback: Node<'a>) -> Option<Node<'a>> {
    let mut calls = cx.program.functions(callback).into_iter().flat_map(Node::descendants).filter_map(Node::call);
    calls.find(|call| is_report(call) && !is_log(call) && !is_setter(call)).map(|call| call.callee)
}

fn is_report(call: &Call<'_>) -> bool {
    words(call.callee.text()).iter().any(|word| ANALYTICS.contains(&word.as_str()))
}

pub(super) fn name_of<'a>(call: &Call<'a>) -> &'a str {
    call.method().map_or(call.callee.text(), |(_, name)| name)
}

/// Only on a string does `replace` change nothing, and there it is given a pattern or a text.
pub(super) fn is_pure(call: &Call<'_>) -> bool {
    let is_text = |argument: Node<'_>| argument.is("regex") || argument.is("string");
    let name = name_of(call);
    PURE.contains(&name) && (!name.starts_with("replace") || call.argument(0).is_some_and(is_text))
}

pub(crate) fn is_log(call: &Call<'_>) -> bool {
    let is_about_logs = |word: String| ["console", "debug", "log", "logger", "logging", "stderr"].contains(&&*word);
    words(call.callee.text()).into_iter().any(is_about_logs)
}

/// Such as `setClientName(name)`.
fn is_setter(call: &Call<'_>) -> bool {
    let stores = |verb: &str| name_of(call).strip_prefix(verb).is_some_and(|rest| rest.starts_with(char::is_uppercase));
    (stores("set") || stores("update"))
        && !call.arguments.iter().any(|argument| argument.is_function())
        && !matches!(name_of(call), "setInterval" | "setTimeout" | "setImmediate")
}
