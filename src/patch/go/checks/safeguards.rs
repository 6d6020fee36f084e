//! Checks that new clients would get past, and lists that would keep them out.

use crate::lang::go::{Node, Source};
use crate::patch::go::context::{Context, finding};
use crate::patch::go::sdk::LEGACY;
use crate::patch::go::usage::{Usage, is_generated};
use crate::patch::model::rules::{ALLOW_LIST_OUTDATED, SAFEGUARD_OPENS};

const REFUSALS: [&str; 3] = ["StatusUnauthorized", "StatusForbidden", "StatusTooManyRequests"];

pub(super) fn check<'p>(usage: &Usage<'p>, cx: &mut Context<'p>) {
    if usage.is_moving() {
        check_confirmations(usage, cx);
    }
    // A module that only has a client sends `initialize`, and guards nothing.
    if usage.served_uses(&usage.sdk.roles.server).is_empty() {
        return;
    }
    for &source in usage.sources.iter().filter(|source| !source.is_test() && !is_generated(**source)) {
        if !source.file.contains("server/discover") && !source.file.contains("MethodServerDiscover") {
            shape("initialize", source).into_iter().for_each(|site| check_initialize(usage, site, cx));
        }
        if !source.file.contains("Mcp-Method") && !source.file.contains("mcp-method") {
            shape("session-header-in-list", source).into_iter().for_each(|site| check_header_list(site, cx));
        }
    }
}

/// A file that is past a limit was named when it was first read.
fn shape<'p>(name: &str, source: Source<'p>) -> Vec<Node<'p>> {
    let sites = LEGACY.shape(name, source.file).unwrap_or_default();
    sites.into_iter().map(|range| Node::covering(source, range)).collect()
}

/// A question that is left as it is fails for every new client, so what follows a failure decides.
fn check_confirmations<'p>(usage: &Usage<'p>, cx: &mut Context<'p>) {
    for site in usage.served_uses(&["mcp.*.Elicit", "server.*.RequestElicitation"]) {
        if !cx.is_resolved(site) && site.call().is_some_and(goes_on_after_failure) {
            let message = "This question fails for every new client, and the code then goes on as if it need not ask.";
            cx.draft.hold(finding(&SAFEGUARD_OPENS, site, message));
        }
    }
}

/// Whether `answer, err := ask(…)` is followed by `if err == nil && …`, or by `if err != nil { return nil }`.
fn goes_on_after_failure(call: Node<'_>) -> bool {
    let Some(statement) = call.inside("expression_list").and_then(Node::parent) else { return false };
    let Some(error) = statement.field("left").and_then(|left| left.children().nth(1)) else { return false };
    let is_test =
        |node: &Node<'_>| node.is("binary_expression") && node.first().is_some_and(|left| left.text() == error.text());
    let later = call.function().into_iter().flat_map(Node::descendants).filter(|node| node.start() >= call.end());
    let Some(test) = later.into_iter().find(is_test) else { return false };
    let Some(branch) = test.ancestors().find(|node| node.is("if_statement")) else { return false };
    if test.token("==").is_some() {
        // `if err == nil && declined { return }` refuses only a client that answered.
        return branch.field("alternative").is_none() && branch.field("consequence").is_some_and(refuses);
    }
    !branch.field("consequence").is_some_and(refuses) && branch.field("alternative").is_none_or(refuses_anywhere)
}

/// Whether a block ends by returning something other than success, or by answering an HTTP request.
fn refuses(block: Node<'_>) -> bool {
    let Some(last) = block.first().and_then(|statements| statements.children().last()) else { return false };
    if !last.is("return_statement") {
        return last.first().and_then(|call| call.field("function")).is_some_and(|function| function.text() == "panic");
    }
    last.first().is_none_or(|values| values.children().any(|value| !matches!(value.kind(), "nil" | "true")))
}

fn refuses_anywhere(code: Node<'_>) -> bool {
    code.descendants().any(|node| node.is("block") && refuses(node))
}

fn sends_refusal(code: Node<'_>) -> bool {
    code.descendants()
        .filter_map(Node::symbol)
        .any(|symbol| symbol.package == "net/http" && REFUSALS.contains(&symbol.name))
}

fn returns_new_error(code: Node<'_>) -> bool {
    let makes_error = |node: Node<'_>| {
        node.symbol()
            .is_some_and(|symbol| matches!((symbol.package, symbol.name), ("errors", "New") | ("fmt", "Errorf")))
    };
    let returns = code.descendants().filter(|node| node.is("return_statement"));
    let mut errors = returns.filter_map(|statement| statement.first()?.children().last());
    errors.any(|error| error.text() == "err" || error.origin().descendants().any(makes_error))
}

/// `site` is the name of the handshake's method, as a string or as the SDK's constant.
fn check_initialize<'p>(usage: &Usage<'p>, site: Node<'p>, cx: &mut Context<'p>) {
    let Some(list) = site
        .ancestors()
        .find(|node| !matches!(node.kind(), "literal_element" | "keyed_element" | "argument_list" | "call_expression"))
    else {
        return;
    };
    let is_method = |node: Node<'p>| {
        node.string()
            .is_some_and(|text| text == "ping" || text.starts_with("tools/") || text.starts_with("notifications/"))
    };
    let chain = list.ancestors().take_while(|node| node.is("binary_expression")).last().unwrap_or(list);
    if matches!(chain.kind(), "literal_value" | "expression_list" | "binary_expression")
        && chain.descendants().any(is_method)
    {
        let message = "This list names `initialize`, and not `server/discover`, with which new clients start.";
        let finding = finding(&ALLOW_LIST_OUTDATED, site, message);
        return if sends_refusal(site.source.root()) { cx.draft.partial(finding) } else { cx.draft.warn(finding) };
    }
    let only_then = match list.kind() {
        "binary_expression" if list.token("==").is_some() => {
            chain.inside("if_statement").and_then(|branch| branch.field("consequence"))
        }
        "expression_list" => list.inside("expression_case"),
        _ => None,
    };
    if usage.is_moving() && only_then.is_some_and(|code| sends_refusal(code) || returns_new_error(code)) {
        let message = "This can refuse a client at `initialize`, which new clients never send.";
        cx.draft.hold(finding(&SAFEGUARD_OPENS, site, message));
    }
}

/// CORS allow-lists are rewritten, and a list of response headers needs nothing new.
fn check_header_list<'p>(site: Node<'p>, cx: &mut Context<'p>) {
    let Some(list) = site.ancestors().find(|node| node.is("composite_literal")) else { return };
    let edits = cx.draft.edits_of(site.source.file.path());
    let is_rewritten = edits.iter().any(|edit| list.range().contains(&edit.range.start));
    let names_version =
        list.descendants().filter_map(Node::string).any(|name| name.eq_ignore_ascii_case("mcp-protocol-version"));
    let setting = list.ancestors().find(|node| node.is("keyed_element")).and_then(Node::last_name);
    let is_for_responses = setting.is_some_and(|name| matches!(name.text(), "ExposedHeaders" | "ExposeHeaders"));
    if names_version && !is_rewritten && !is_for_responses {
        let message = "This list of the protocol's headers lacks `Mcp-Method` and `Mcp-Name`, which the server requires of new clients.";
        cx.draft.warn(finding(&ALLOW_LIST_OUTDATED, site, message));
    }
}
