//! Over HTTP each 2026-07-28 request has a server of its own, so listeners hear only what is published to a bus.
//!
//! ```diff
//! +changes.publish({ kind: "resource_updated", uri });
//!  if (subscribed.has(uri)) await server.sendResourceUpdated({ uri });
//! ```

use std::collections::BTreeSet;

use super::connection::{Kind, Transport};
use super::requests::Requests;
use super::subscriptions::is_relayed;
use super::syntax::{self, plain};
use crate::edit::Edit;
use crate::finding::shared_rules::LIST_CHANGED_DELIVERED;
use crate::lang::typescript::{Call, Node};
use crate::patch::typescript::compat::entry::CHANGES;
use crate::patch::typescript::context::receivers::{self, Receiver};
use crate::patch::typescript::context::{Context, is_product};
use crate::patch::typescript::rewrites::callbacks::Keyed;
use crate::patch::typescript::rewrites::clients::hooks::is_log;
use crate::patch::typescript::rewrites::clients::reach::Reach;
use crate::patch::typescript::rewrites::clients::serving;

pub(super) const UPDATE: &str = "sendResourceUpdated";
/// Each method of the server, with its event on the bus.
pub(super) const SENDERS: [(&str, &str); 4] = [
    ("sendToolListChanged", "tools_list_changed"),
    ("sendPromptListChanged", "prompts_list_changed"),
    ("sendResourceListChanged", "resources_list_changed"),
    (UPDATE, "resource_updated"),
];
const ONE_PROCESS: &str = "Changes reach the new clients that listen to the same process. \
    With several replicas, make `changes` in the helper module a bus that they share.";

#[derive(Default)]
pub(super) struct Published<'a> {
    /// The callee of each notification that listeners get too.
    pub(super) sites: BTreeSet<Node<'a>>,
    /// Whether listeners get every update without the handler of `resources/subscribe`.
    pub(super) replaces_subscribing: bool,
}

/// A notification, and the statement before which it is published.
struct Announcement<'a> {
    call: Call<'a>,
    kind: &'static str,
    uri: Option<Node<'a>>,
    before: Node<'a>,
    /// The test for a subscriber that listeners skip, since the SDK keeps their subscriptions.
    test: Option<Node<'a>>,
}

pub(super) fn publish<'a>(cx: &mut Context<'a>, requests: &Requests<'a>, handlers: &[Keyed<'a>]) -> Published<'a> {
    let is_for_new_clients = |transport: &&Transport<'a>| {
        transport.kind.is_streamable() || (transport.kind == Kind::Sse && serving::extends_sse(cx))
    };
    let routes: Vec<_> = requests.transports.iter().filter(is_for_new_clients).collect();
    let mut published = Published::default();
    if routes.is_empty() || cx.options.sdk_only || cx.has_host() {
        return published;
    }
    let mut found = Vec::new();
    for (method, kind) in SENDERS {
        let calls = notifications(cx, method).into_iter().filter(|call| shares_helpers(cx, call.node, &routes));
        let changes = calls.filter(|call| !runs_for_each_request(cx, requests, call, handlers));
        found.extend(changes.filter_map(|call| place(call, kind)));
    }
    let tests: Vec<_> = found.iter().filter_map(|announcement| announcement.test).collect();
    // A handler of subscriptions that does more may be deciding who gets to hear of a resource.
    let can_skip_handler = only_keeps_a_list(cx, handlers, &tests);
    found.retain(|announcement| announcement.uri.is_none() || can_skip_handler);
    if found.is_empty() || serving::is_serverless(cx) {
        return published;
    }
    let mut placed = BTreeSet::new();
    for announcement in &found {
        let is_published = if cx.old_files.is_empty() {
            announcement.before.parent().is_some_and(|block| block.text().contains(announcement.kind))
        } else {
            let is_new = placed.insert((announcement.before, announcement.kind));
            write(cx, announcement, is_new)
        };
        published.sites.extend(is_published.then_some(announcement.call.callee));
    }
    let has_every_update = notifications(cx, UPDATE).iter().all(|call| published.sites.contains(&call.callee))
        && !cx.program.files_containing(&["notifications/resources/updated"]).into_iter().any(is_product);
    published.replaces_subscribing = has_every_update && can_skip_handler;
    published
}

/// The calls of one of `SENDERS`. Their names give a server away even where it comes out of a table of sessions.
pub(super) fn notifications<'a>(cx: &Context<'a>, method: &str) -> Vec<Call<'a>> {
    let mut calls = cx.server_calls(method);
    let is_untraced = |call: &Call<'a>| {
        is_product(call.node.file())
            && receivers::classify(cx, call.callee, &[]) == Receiver::Untraced
            && calls.iter().all(|known| known.node != call.node)
    };
    let untraced: Vec<_> = cx.program.calls_to(method).into_iter().filter(is_untraced).collect();
    calls.extend(untraced);
    calls
}

/// The bus is in the helper module, of which each package has one for each kind of file.
fn shares_helpers<'a>(cx: &Context<'a>, site: Node<'a>, routes: &[&Transport<'a>]) -> bool {
    let module =
        |node: Node<'a>| (cx.owner(node.file().path()), node.file().extension(), cx.module_system(node.file()));
    is_product(site.file()) && routes.iter().all(|route| module(route.construction.node) == module(site))
}

/// Whether building, greeting or listing sends it. A listener would then ask for the list again, without end.
fn runs_for_each_request<'a>(
    cx: &Context<'a>,
    requests: &Requests<'a>,
    call: &Call<'a>,
    handlers: &[Keyed<'a>],
) -> bool {
    let reach = Reach::of(cx, call.node, handlers);
    let sets_up = |step: Node<'a>| {
        let is_wiring = |call: Call<'a>| match call.method() {
            Some((_, name)) => ["connect", "handleRequest"].contains(&name),
            None => call.is_new && cx.is_server(call.node),
        };
        step.call().is_some_and(is_wiring) && requests.runs_per_request(cx, step)
    };
    let lists = handlers.iter().filter(|keyed| keyed.method.ends_with("/list") || keyed.method.contains("initialize"));
    let hooks = cx.program.accesses("oninitialized").into_iter().filter_map(Node::assigned);
    let mut greetings =
        lists.filter_map(|keyed| keyed.call.argument(1)).chain(hooks).flat_map(|own| cx.program.functions(own));
    greetings.any(|function| reach.functions.contains(&function))
        || reach.functions.iter().any(|function| syntax::immediate(*function).any(sets_up))
}

fn place<'a>(call: Call<'a>, kind: &'static str) -> Option<Announcement<'a>> {
    let uri = if syntax::callee_name(&call) == UPDATE { Some(call.argument(0)?.bare().property("uri")?) } else { None };
    if uri.is_some_and(|uri| uri.descendants().any(|part| part.call().is_some())) {
        return None;
    }
    let mut before = call.node.statement().filter(|statement| statement.is("expression_statement"))?;
    let mut is_own_step = before.function() == call.node.function();
    let inputs: Vec<_> = uri.into_iter().flat_map(Node::descendants).filter_map(Node::binding).collect();
    let is_in_sight = |outer: Node<'a>| !inputs.iter().any(|name| outer.contains(*name));
    // A loop over the sessions' servers has no turn for a listener.
    if let Some(each) = loop_over(syntax::root(call.callee)) {
        before = Some(each).filter(|each| is_in_sight(*each))?;
        is_own_step = true;
    }
    let mut test = None;
    if let Some((guard, found)) =
        uri.and_then(|uri| subscriber_test(before, uri)).filter(|(guard, _)| is_in_sight(*guard))
    {
        (before, test) = (guard, Some(found));
    }
    let is_listed = matches!(before.parent()?.kind(), "statement_block" | "program" | "switch_case");
    (is_own_step && is_listed && before.starts_line()).then_some(Announcement { call, kind, uri, before, test })
}

/// The statement that gives this variable each entry of a collection, by `for` or `forEach`.
fn loop_over(variable: Node<'_>) -> Option<Node<'_>> {
    let name = variable.binding()?;
    let pattern = std::iter::once(name).chain(name.ancestors()).find(|part| part.role() == "left");
    if let Some(each) = pattern.and_then(|pattern| pattern.inside("for_in_statement")) {
        return Some(each);
    }
    let (call, _) = syntax::parameter(name)?.0.passed()?;
    (syntax::callee_name(&call) == "forEach").then_some(call.node.statement()?)
}

/// The `if (list.has(uri))` around `statement`, or the `if (!list.has(uri)) return` before it, with that test.
fn subscriber_test<'a>(statement: Node<'a>, uri: Node<'a>) -> Option<(Node<'a>, Node<'a>)> {
    let as_test = |expr: Node<'a>| {
        let call = plain(expr).call().filter(|call| matches!(syntax::callee_name(call), "has" | "includes"))?;
        (call.argument(0)?.text() == uri.text()).then_some(call.node)
    };
    let branch = statement.inside("statement_block").unwrap_or(statement);
    if let (Some(guard), "consequence") = (branch.inside("if_statement"), branch.role()) {
        return Some((guard, as_test(guard.field("condition")?)?));
    }
    let guard =
        statement.parent()?.children().take_while(|other| *other != statement).last()?.of_kind("if_statement")?;
    let negation = Some(plain(guard.field("condition")?)).filter(|test| syntax::operator(*test) == "!")?;
    Some((guard, as_test(negation.field("argument")?)?))
}

/// Returns whether the user allows it. Several notifications in one loop are published once.
fn write<'a>(cx: &mut Context<'a>, announcement: &Announcement<'a>, is_new: bool) -> bool {
    let Announcement { call, kind, uri, before, .. } = announcement;
    let message = "Over HTTP this reached only old clients; `subscriptions/listen` now gets it too.";
    let finding = cx.finding(&LIST_CHANGED_DELIVERED, call.callee, message);
    if !cx.draft.may_fix(&finding) {
        return false;
    }
    let (file, style) = (before.file(), before.file().style());
    let uri = match uri.map(Node::text) {
        Some("uri") => ", uri".to_owned(),
        Some(value) => format!(", uri: {value}"),
        None => String::new(),
    };
    let bus = cx.helper(file, &CHANGES);
    let event = style.braced(&format!("kind: {}{uri}", style.string(kind)));
    let line = format!("{}{bus}.publish({event}){}\n", before.indentation(), style.semicolon);
    let fix = cx.draft.fix_optionally(finding, []);
    if is_new {
        let start = syntax::with_comments(*before).start;
        cx.draft.edit(file.path(), [Edit { fix: Some(fix), ..Edit::insert(start, line) }]);
    }
    cx.draft.note(ONE_PROCESS);
    true
}

/// Whether subscribing only adds to a list that nothing but these tests reads. It then checks and starts nothing.
fn only_keeps_a_list<'a>(cx: &Context<'a>, handlers: &[Keyed<'a>], tests: &[Node<'a>]) -> bool {
    let callbacks =
        handlers.iter().filter(|keyed| keyed.method.ends_with("subscribe")).filter_map(|keyed| keyed.call.argument(1));
    // An earlier run has put a helper around each of them.
    let unwrapped = |own: Node<'a>| match own.call() {
        Some(helper) if is_relayed(cx, own) => helper.argument(0).unwrap_or(own),
        _ => own,
    };
    let mut functions = Vec::new();
    for callback in callbacks.map(unwrapped) {
        let [function] = cx.program.functions(callback)[..] else { return false };
        functions.push(function);
    }
    let mut lists = BTreeSet::new();
    for step in functions.iter().flat_map(|function| function.descendants()) {
        match step.call().filter(|call| !is_log(call)).map(|call| call.method()) {
            Some(Some((list, "add" | "delete"))) => lists.extend([list.member_name().unwrap_or(list).text()]),
            None if !step.is("throw_statement") && !step.is("if_statement") && !syntax::is_written(step) => {}
            _ => return false,
        }
    }
    let is_accounted_for =
        |name: Node<'a>| name.role() == "name" || functions.iter().chain(tests).any(|code| code.contains(name));
    let is_unread = |list: &str| {
        let files = cx.program.files_containing(&[list]).into_iter().filter(|file| is_product(file));
        files.flat_map(|file| file.spelled(list)).all(is_accounted_for)
    };
    lists.into_iter().all(is_unread)
}
