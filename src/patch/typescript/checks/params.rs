//! Until 1.25 a handler got every parameter that the client sent. The new SDK drops those outside the protocol.

use std::collections::BTreeSet;

use crate::lang::typescript::Node;
use crate::patch::model::rules::SDK_API_CHANGED;
use crate::patch::typescript::context::Context;
use crate::patch::typescript::rewrites::callbacks::{Keyed, receiving};

const PARAMETERS: [(&str, &[&str]); 11] = [
    ("completion/complete", &["ref", "argument", "context"]),
    ("logging/setLevel", &["level"]),
    ("prompts/get", &["name", "arguments"]),
    ("prompts/list", &["cursor"]),
    ("resources/list", &["cursor"]),
    ("resources/read", &["uri"]),
    ("resources/subscribe", &["uri"]),
    ("resources/templates/list", &["cursor"]),
    ("resources/unsubscribe", &["uri"]),
    ("tools/call", &["name", "arguments", "task"]),
    ("tools/list", &["cursor"]),
];

pub(crate) fn report<'a>(cx: &mut Context<'a>, handlers: &[Keyed<'a>]) {
    for keyed in handlers {
        let Some((method, known)) = PARAMETERS.iter().find(|(method, _)| *method == keyed.method) else { continue };
        let file = keyed.call.node.file();
        let Some(handler) = keyed.handler().filter(|_| !file.is_test() && cx.package(file).is_before(1, 25)) else {
            continue;
        };
        let requests = cx.program.functions(handler.callback).into_iter().filter_map(|node| receiving(node, 0));
        let params = reads(cx, requests.collect()).into_iter().filter(|(_, name)| *name == "params");
        for (read, name) in reads(cx, params.map(|(read, _)| read).collect()) {
            // A function that serves several methods reads the parameters of each.
            let is_shared = !keyed.call.node.contains(read) && PARAMETERS.iter().any(|(_, all)| all.contains(&name));
            if name != "_meta" && !known.contains(&name) && !is_shared && read.called().is_none() {
                let message = format!(
                    "`{name}` is not a parameter of `{method}`. The old SDK passed it on, and the new one drops it. \
                    Remove this read, or have your clients send the value in `_meta`."
                );
                cx.hold(&SDK_API_CHANGED, read, message);
            }
        }
    }
}

/// The fields that are read from what these names, patterns or expressions hold, each with the holder of its value.
fn reads<'a>(cx: &Context<'a>, mut pending: Vec<Node<'a>>) -> Vec<(Node<'a>, &'a str)> {
    let mut seen = BTreeSet::new();
    let mut found = Vec::new();
    while let Some(holder) = pending.pop() {
        if !seen.insert(holder) {
            continue;
        }
        let outer = holder.wrapped();
        if holder.is("object_pattern") {
            found.extend(holder.children().filter_map(|entry| Some((entry.entry_target(), entry.key()?))));
        } else if holder.binding() == Some(holder) {
            pending.extend(holder.references());
        } else if let Some(read) = holder.accessed() {
            found.push(read);
        } else if let Some((call, position)) = holder.passed() {
            // What other callers pass may well have other fields.
            let own =
                cx.program.functions(call.callee).into_iter().filter(|node| is_only_given(cx, *node, position, outer));
            pending.extend(own.filter_map(|function| receiving(function, position)));
        } else if let Some(declarator) = outer.inside("variable_declarator") {
            pending.extend(declarator.field("name"));
        } else if let Some(either) = outer.inside("binary_expression") {
            let is_empty = |node: Node<'_>| node.is("object") && node.first().is_none();
            pending.extend(either.field("right").filter(|node| is_empty(*node)).map(|_| either));
        }
    }
    found
}

fn is_only_given<'a>(cx: &Context<'a>, function: Node<'a>, position: usize, argument: Node<'a>) -> bool {
    let mut callers = cx.program.callers(function).into_iter().filter(|call| !call.node.file().is_test());
    callers.all(|call| call.argument(position).is_none_or(|node| node.text() == argument.text()))
}
