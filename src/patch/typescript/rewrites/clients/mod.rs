//! Lets a server know, greet and ask a client that sends no handshake and cannot be called back.
//!
//! The places that ask or read stay as they are. A helper joins the server where it is built, so it does not matter
//! how the server is started.
//!
//! ```diff
//!  const server = new McpServer(info);
//! +trackClient(server);
//! +parkQuestions(server);
//! ```

mod clean_up;
mod greeting;
pub(crate) mod hooks;
pub(crate) mod questions;
pub(crate) mod reach;
pub(crate) mod serving;
pub(crate) mod tables;

use std::collections::BTreeSet;

use self::hooks::Hook;
use self::questions::Question;
use self::reach::Reach;
use super::callbacks::Keyed;
use super::flow::Flow;
use crate::finding::Rule;
use crate::finding::shared_rules::{INITIALIZE_HANDSHAKE_REMOVED, REQUEST_SCOPED_SERVER_REQUESTS_ONLY};
use crate::lang::typescript::{Call, Node, Value};
use crate::patch::typescript::compat::Helper;
use crate::patch::typescript::compat::clients::{ASK_BY_RETRY, PARK_QUESTIONS, TRACK_CLIENT, TRACK_ROOTS};
use crate::patch::typescript::context::{Context, is_product};

const PARKING: &str = "A handler that asks a new client waits in its process for the retry, for up to ten minutes. \
    Behind a load balancer, that retry must reach the same replica.";

const ROOTS: &str =
    "Each call of a new client that has roots now takes two round trips, since it is first asked for them.";

/// The sites that work for new clients: the callee of a question or of a read, or the access of a hook.
pub(crate) type Served<'a> = BTreeSet<Node<'a>>;

/// A helper, and the sites that it serves.
struct Need<'a> {
    helper: &'static Helper,
    rule: &'static Rule,
    message: &'static str,
    sites: Vec<Node<'a>>,
}

impl<'a> Need<'a> {
    /// Without the sites that the user has ruled out, which are then left as findings. `None` if that is all of them.
    fn allowed(mut self, cx: &Context<'a>) -> Option<Self> {
        self.sites.retain(|site| cx.draft.may_fix(&cx.finding(self.rule, *site, self.message)));
        (!self.sites.is_empty()).then_some(self)
    }
}

pub(crate) fn rewrite<'a>(cx: &mut Context<'a>, handlers: &[Keyed<'a>], flow: &Flow<'a>) -> Served<'a> {
    let (questions, hooks) = (questions::find(cx, handlers, flow), hooks::find(cx));
    let wanted = greeting::needs(cx, &hooks, handlers, &questions);
    let mut needs: Vec<_> = wanted.into_iter().map(|need| need.allowed(cx)).collect::<Option<_>>().unwrap_or_default();
    let greeted: Served = needs.iter().flat_map(|need| need.sites.iter().copied()).collect();
    let reads = reads(cx, handlers, &hooks, &greeted);
    if questions.is_empty() && needs.is_empty() && reads.is_empty() {
        return Served::new();
    }
    // Over HTTP the SDK itself tells each request's server who its client is.
    let mut served: Served = if serving::has_stdio(cx) { Served::new() } else { reads.iter().copied().collect() };
    needs.extend(asking(cx, &questions, &greeted).and_then(|need| need.allowed(cx)));
    // A client that is known to answer, and then cannot be asked, would lose the code's own fallback.
    let is_read = questions.is_empty() && reads.iter().any(|read| !served.contains(read));
    if is_read || !needs.is_empty() {
        let message = "A new client describes itself in each request, which this now reads.";
        let tracking = |sites| Need { helper: &TRACK_CLIENT, rule: &INITIALIZE_HANDSHAKE_REMOVED, message, sites };
        // The other helpers build on this one, even where the user has left out every read.
        let for_others = (!needs.is_empty()).then(|| tracking(Vec::new()));
        needs.splice(0..0, tracking(reads).allowed(cx).or(for_others));
    }
    let sites: Vec<Node<'a>> = needs.iter().flat_map(|need| need.sites.iter().copied()).collect();
    if cx.old_files.is_empty() {
        served.extend(needs.iter().filter(|need| is_installed(cx, need.helper)).flat_map(|need| &need.sites));
        return served;
    }
    let servers = servers_of(cx, &sites);
    if cx.options.sdk_only || servers.is_empty() {
        return served;
    }
    for need in &needs {
        for site in &need.sites {
            let finding = cx.finding(need.rule, *site, need.message);
            cx.draft.fix_optionally(finding, []);
        }
    }
    needs.dedup_by_key(|need| need.helper.name);
    for need in &needs {
        servers.iter().for_each(|server| install(cx, server.node, need.helper));
    }
    for (helper, note) in [(&PARK_QUESTIONS, PARKING), (&TRACK_ROOTS, ROOTS)] {
        if needs.iter().any(|need| std::ptr::eq(need.helper, helper)) {
            cx.draft.note(note);
        }
    }
    if !greeted.is_empty() {
        greeting::report_repeats(cx, &hooks);
    }
    served.extend(sites);
    served
}

/// The reads of the client's name and capabilities, but for those in work that still waits for the handshake.
fn reads<'a>(cx: &Context<'a>, handlers: &[Keyed<'a>], hooks: &[Hook<'a>], greeted: &Served<'a>) -> Vec<Node<'a>> {
    let keyed =
        hooks::handshake_handlers(handlers).filter_map(|keyed| Some((keyed.call.callee, keyed.call.argument(1)?)));
    let all = hooks.iter().map(|hook| (hook.access, hook.callback)).chain(keyed);
    let callbacks = all.filter(|(site, _)| !greeted.contains(site)).map(|(_, callback)| callback);
    let skipped: BTreeSet<Node<'a>> = callbacks.flat_map(|callback| cx.program.functions(callback)).collect();
    let runs =
        |call: &Call<'a>| skipped.is_empty() || Reach::of(cx, call.node, handlers).functions.is_disjoint(&skipped);
    let calls = ["getClientVersion", "getClientCapabilities"].into_iter().flat_map(|name| cx.server_calls(name));
    calls.filter(|call| is_product(call.node.file()) && runs(call)).map(|call| call.callee).collect()
}

fn asking<'a>(cx: &mut Context<'a>, questions: &[Question<'a>], greeted: &Served<'a>) -> Option<Need<'a>> {
    let mut sites: Vec<_> = questions.iter().filter(|asked| asked.is_awaited).map(|asked| asked.call.callee).collect();
    sites.retain(|site| !greeted.contains(site));
    if sites.is_empty() || serving::may_lack_node(cx) {
        return None;
    }
    let rule = &REQUEST_SCOPED_SERVER_REQUESTS_ONLY;
    if questions.iter().all(|question| questions::comes_first(cx, &question.call)) {
        let message = "A new client now gets this question as the reply, and the handler runs again with its answer.";
        return Some(Need { helper: &ASK_BY_RETRY, rule, message, sites });
    }
    let message = "A new client now gets this question as the reply, and the handler waits for its answer.";
    if serving::is_serverless(cx) {
        return None;
    }
    for closing in clean_up::with_the_response(cx) {
        let message = "This runs when an HTTP response ends. A handler that asks a new client goes on in a later request, without what this has closed. Close it when the handler is done, or return `inputRequired(…)`.";
        cx.partial(rule, closing, message);
    }
    Some(Need { helper: &PARK_QUESTIONS, rule, message, sites })
}

/// Whether an earlier run has given the helper to a server.
fn is_installed(cx: &Context<'_>, helper: &Helper) -> bool {
    let files = cx.program.files_containing(&[&format!("{}(", helper.name), &format!("{}<", helper.name)]);
    files.iter().any(|file| is_product(file)) && files.iter().any(|file| !is_product(file) && !file.is_test())
}

/// Where the servers behind these sites are built. If a site's trail ends early, it may be any of them.
fn servers_of<'a>(cx: &Context<'a>, sites: &[Node<'a>]) -> Vec<Call<'a>> {
    let mut all: Vec<_> = ["McpServer", "Server"].iter().flat_map(|class| cx.constructions(class)).collect();
    let is_shipped = |node: Node<'a>| !cx.package(node.file()).is_unshipped(node.file());
    let has_only_shipped_sites = sites.iter().all(|site| is_shipped(*site));
    all.retain(|call| is_product(call.node.file()) && (is_shipped(call.node) || !has_only_shipped_sites));
    let built_at = |value: Value<'a>| match value {
        Value::External { site: Some(site), .. } if all.iter().any(|call| call.node == site) => Some(site),
        _ => None,
    };
    let receivers = sites.iter().map(|site| site.member().map(|(receiver, _)| cx.program.values(receiver)));
    let values = receivers.flat_map(|values| values.filter(|all| !all.is_empty()).unwrap_or(vec![Value::Unknown]));
    if let Some(traced) = values.map(built_at).collect::<Option<BTreeSet<_>>>() {
        all.retain(|call| traced.contains(&call.node));
    }
    all
}

/// Calls the helper after the statement that names the new server, or else around the `new`.
fn install<'a>(cx: &mut Context<'a>, built: Node<'a>, helper: &'static Helper) {
    let file = built.file();
    let has_types = cx.package(file).declared.contains("typescript");
    let lacks_node_types = has_types && !cx.package(file).declared.contains("@types/node");
    let outcome = cx.outcome(file.path());
    outcome.uses_experimental_api = true;
    if lacks_node_types && helper.uses.iter().any(|used| used.source.contains("\"node:")) {
        outcome.need("@types/node", true);
    }
    let Some((statement, name)) = naming(built) else { return cx.adapt(built, helper) };
    let function = cx.helper(file, helper);
    cx.after(statement, format!("\n{}{function}({name}){}", statement.indentation(), file.style().semicolon));
}

/// The statement `const name = built` or `name = built`, if another can follow it.
fn naming(built: Node<'_>) -> Option<(Node<'_>, &str)> {
    let holder = built.parent()?;
    let name = match holder.kind() {
        "variable_declarator" => holder.field("name")?.of_kind("identifier")?,
        "assignment_expression" => holder.field("left").filter(|left| !left.text().contains(['(', '{', '[']))?,
        _ => return None,
    };
    let own = holder.parent().filter(|own| own.children().count() == 1)?;
    let statement = own.inside("export_statement").unwrap_or(own);
    let is_plain = own.is("expression_statement") || own.kind().ends_with("_declaration");
    let is_listed = matches!(statement.parent()?.kind(), "program" | "statement_block");
    (is_plain && is_listed).then_some((statement, name.text()))
}
