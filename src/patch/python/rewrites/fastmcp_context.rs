//! The standalone `fastmcp`: the context that its handlers are given.

use crate::edit::Edit;
use crate::lang::python::{Call, Node};
use crate::manifest::python::Version;
use crate::patch::python::context::Context;
use crate::patch::python::scan::{Kind, Scan};
use crate::patch::python::sdk::Sdk;

const CONTEXT: Kind = Kind::Context(Sdk::Fastmcp);

pub(super) fn rewrite<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    let is_context = |member: Node, kind: Kind| {
        kind == CONTEXT || (kind == Kind::Unknown && member.object().is_some_and(|it| it.text() == "ctx"))
    };
    let used = |names: &[&str]| {
        scan.members(names)
            .into_iter()
            .filter(|(member, kind)| is_context(*member, *kind))
            .map(|it| it.0)
            .collect::<Vec<_>>()
    };
    for member in used(&["send_tool_list_changed", "send_prompt_list_changed", "send_resource_list_changed"]) {
        cx.needs_fastmcp_2 = true;
        cx.fix(
            member,
            format!("`{}` is now on the session.", member.name()),
            [Edit::insert(member.name_part().start(), "session.")],
        );
    }
    for call in
        used(&["get_state", "set_state"]).into_iter().filter_map(Call::of).filter(|call| call.code.outer() == call.code)
    {
        cx.needs_fastmcp_2 = true;
        let why = format!("`{}` is now a coroutine, and its state outlives the request.", call.function.name());
        cx.hold(call.code, why, "Port this by hand, along with `fastmcp`: await it, and pass `serializable=False`.");
    }
    for call in used(&["elicit"]).into_iter().filter_map(Call::of) {
        if call.argument(1, "response_type").is_none_or(|it| it.is("none")) {
            cx.hold(call.code, "`elicit` now needs a `response_type`.", "Ask for a `bool`.");
        }
    }
    if !scan.fastmcp.is_at_least(Version::new(3, 0)) {
        credentials(scan, cx);
    }
}

fn credentials(scan: &Scan, cx: &mut Context) {
    for call in scan.calls(Sdk::Fastmcp, &["get_http_headers"]).filter(|call| call.arguments.is_empty()) {
        let read =
            ["authorization", "cookie"].into_iter().filter(|name| call.code.source.text.to_lowercase().contains(name));
        let read: Vec<String> = read.map(|name| scan.quoted(call.code, name)).collect();
        if !read.is_empty() {
            let why = "`get_http_headers` now leaves out credentials, unless it is asked for them.";
            cx.fix(call.code, why, [call.append(&[format!("include={{{}}}", read.join(", "))])]);
        }
    }
}
