//! What a `FastMCP` server registers, which decides the old behaviours that the helper has to keep.

use super::decorators::{FIRST_VALIDATING, is_registration};
use crate::lang::python::{Call, Node, Value, parameters, words};
use crate::patch::python::context::Context;

use crate::patch::python::scan::{Kind, Scan};
use crate::patch::python::sdk::Sdk;

use crate::patch::model::rules::SDK_API_CHANGED;

const CONTENT_BLOCKS: &[&str] =
    &["TextContent", "ImageContent", "AudioContent", "EmbeddedResource", "ResourceLink", "ContentBlock", "Content"];

pub(super) struct Registration<'a> {
    /// `server.tool`, with or without a call.
    pub(super) method: Node<'a>,
    /// `None` when it cannot be found.
    pub(super) function: Option<Node<'a>>,
    /// Whether another decorator has replaced the function by then.
    pub(super) is_wrapped: bool,
}

impl Registration<'_> {
    pub(super) fn may_be_sync(&self) -> bool {
        self.is_wrapped || !self.function.is_some_and(Node::is_async)
    }
}

/// Each use of one of these methods on a server of `sdk`.
pub(super) fn registrations<'a>(scan: &Scan<'a>, sdk: Sdk, methods: &[&str]) -> Vec<Registration<'a>> {
    let is_decorator = |code: Node| code.parent().is_some_and(|parent| parent.is("decorator"));
    let registers = |&(method, kind): &(Node, Kind)| match kind {
        Kind::Unknown => Call::of(method)
            .map_or(is_decorator(method), |call| is_registration(&call) || method.name().starts_with("add_")),
        kind => kind == Kind::App(sdk),
    };
    let describe = |(method, _): (Node<'a>, Kind)| {
        let call = Call::of(method);
        let applied = call.as_ref().map_or(method, |call| call.code);
        if let Some(decorated) = applied.parent().filter(|it| it.is("decorator")).and_then(Node::parent) {
            let is_wrapped = decorated.parts().iter().any(|it| it.is("decorator") && it.start() > method.start());
            return Registration { method, function: decorated.field("definition"), is_wrapped };
        }
        let given = Call::of(applied).or(call).and_then(|call| call.argument(0, "fn"));
        let function = match given.map(|given| scan.project.value(given)) {
            Some(Value::Function(function)) => Some(function),
            _ => None,
        };
        let is_wrapped = function.is_some_and(|it| it.as_field("decorated_definition", "definition").is_some());
        Registration { method, function, is_wrapped }
    };
    scan.members(methods).into_iter().filter(registers).map(describe).collect()
}

pub(super) fn rewrite<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    if scan.uses(Sdk::Mcp, &["FastMCP"]).next().is_none() {
        return;
    }
    tools(scan, cx);
    let constructors = scan.constructions(Sdk::Mcp, "FastMCP");
    for keyword in constructors.iter().filter_map(|call| call.keyword("tools")) {
        let why = "Plain `def` tools that are given here now run on worker threads.";
        cx.warn(&SDK_API_CHANGED, keyword, why, "Register them with `add_tool`, or make them `async def`.");
    }
    let resources = registrations(scan, Sdk::Mcp, &["resource", "add_resource"]);
    for resource in &resources {
        cx.need(&["resources"]);
        if resource.method.name() == "resource" {
            cx.need(if resource.may_be_sync() { &["sync_resources"] } else { &[] });
            check_template(scan, resource, cx);
        }
    }
    if !registrations(scan, Sdk::Mcp, &["prompt", "add_prompt"]).is_empty() {
        cx.need(&["prompts"]);
    }
    // A client, or a call back to one, raises the same class.
    if scan.references.iter().any(|it| matches!(it.name(), "McpError" | "ClientSession"))
        || !scan.members(&["elicit", "create_message", "list_roots"]).is_empty()
    {
        cx.need(&["protocol_errors"]);
    }
}

fn tools(scan: &Scan, cx: &mut Context) {
    let mut tools = registrations(scan, Sdk::Mcp, &["tool", "add_tool"]);
    tools.retain(|tool| !scan.in_test(tool.method));
    let has_unseen = tools.is_empty() || tools.iter().any(|tool| tool.function.is_none());
    if has_unseen || tools.iter().any(Registration::may_be_sync) {
        cx.need(&["sync_tools"]);
    }
    if scan.mcp.is_capped_below(FIRST_VALIDATING) {
        return cx.need(&["plain_results"]);
    }
    // An alias, or a tool that was not seen, can only be found by searching the text.
    let sources = scan.project.files().iter().zip(scan.tests).filter(|(_, is_test)| !**is_test).map(|(file, _)| file);
    let searched = sources.filter(|file| file.contains("Dict[") || file.contains("Content"));
    let searched = searched.filter_map(|file| file.text().ok()).flat_map(str::lines);
    let searched = searched.filter_map(|line| line.split_once("-> ").filter(|_| has_unseen).or_else(|| alias(line)));
    let seen = tools.iter().filter_map(|tool| tool.function?.field("return_type")).map(Node::text);
    for annotation in seen.chain(searched.map(|(_, annotation)| annotation)) {
        let outer = annotation.split('[').map(|outer| outer.trim_matches(['"', '\'', ' ', '\n']));
        let outer = outer.take(annotation.matches('[').count()).find(|outer| !outer.ends_with("Annotated"));
        if outer.is_some_and(|outer| outer == "Dict" || outer.ends_with(".Dict")) {
            cx.need(&["dict_results"]);
        }
        if words(annotation).any(|(_, word)| CONTENT_BLOCKS.contains(&word)) {
            cx.need(&["content_results"]);
        }
    }
}

/// A top-level line such as `Row = Dict[str, Any]`.
fn alias(line: &str) -> Option<(&str, &str)> {
    line.split_once(" = ").filter(|(name, value)| name.starts_with(char::is_uppercase) && !value.contains('('))
}

fn check_template<'a>(scan: &Scan<'a>, resource: &Registration<'a>, cx: &mut Context) {
    let uri = Call::of(resource.method).and_then(|call| call.argument(0, "uri"));
    let Some(uri) = uri.and_then(|uri| scan.project.constant(uri).string()).filter(|it| !it.text().contains("{{"))
    else {
        return cx.need(&["templates"]);
    };
    if uri.text().contains("}{") {
        cx.hold(uri, "A template can no longer have two variables in a row.", "Put a separator between them.");
    } else if uri.text().contains('{') {
        cx.need(&["templates"]);
    } else if let Some(function) = resource.function
        && let Some(parameter) = parameters(function).iter().find(|parameter| parameter.name != "self")
    {
        let why = "A resource with a fixed URI could not be read when it took a `Context`, and now fails at start-up.";
        cx.hold(parameter.code, why, "Remove the parameter, or give the URI a variable.");
    }
}
