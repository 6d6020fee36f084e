//! The standalone `fastmcp`: code, mostly in tests, that calls or mocks `_call_tool_mcp` outside a request.
//!
//! `await app._call_tool_mcp(name, arguments)` becomes `(await app.call_tool(name, arguments)).to_mcp_result()`.

use crate::edit::Edit;
use crate::lang::python::{Call, Node, Value};
use crate::patch::python::context::Context;
use crate::patch::python::scan::{Kind, Scan};
use crate::patch::python::sdk::Sdk;

pub(super) const CALL: &str = "_call_tool_mcp";

/// `overriders` are the project's classes that keep the method, through the helper's `ToolMethods`.
pub(super) fn rewrite<'a>(scan: &Scan<'a>, overriders: &[Node<'a>], cx: &mut Context<'a>) {
    for (member, kind) in scan.members(&[CALL]) {
        let is_traced = kind == Kind::App(Sdk::Fastmcp);
        let may_be_own = scan.is_own(member) || (!is_traced && scan.project_defines(CALL));
        if cx.settled.contains(&member) || kind == Kind::Foreign {
            continue;
        }
        if !may_be_own {
            use_public_method(member, cx);
        } else if !overriders.is_empty() {
            cx.need(&["called_directly"]);
            cx.settled.insert(member);
        }
    }
    for mock in scan.functions(&["object", "setattr"]) {
        let [class, name, ..] = mock.positional()[..] else { continue };
        let is_sdk_class = scan.uses(Sdk::Fastmcp, &["FastMCP"]).any(|used| used.code == class);
        if is_sdk_class && name.string().is_some_and(|name| name.text() == CALL) {
            mock_the_helper(scan, class, overriders, cx);
        }
    }
}

/// Any other form is held by its row.
fn use_public_method<'a>(member: Node<'a>, cx: &mut Context<'a>) {
    let is_plain = |call: &Call| !call.is_super() && call.arguments.len() == 2 && call.positional().len() == 2;
    let Some(awaited) = Call::of(member).filter(is_plain).and_then(|call| call.code.inside("await")) else { return };
    let mut edits = vec![member.name_part().replace("call_tool")];
    if awaited.inside("expression_statement").is_none() {
        edits.extend([Edit::insert(awaited.start(), "("), Edit::insert(awaited.end(), ").to_mcp_result()")]);
    }
    cx.fix(member, format!("`fastmcp` 4 has no `{CALL}`."), edits);
    cx.settled.insert(member);
}

/// An override now hands its call on to the helper, which the module of the overriding class has by name.
fn mock_the_helper<'a>(scan: &Scan<'a>, class: Node<'a>, overriders: &[Node<'a>], cx: &mut Context<'a>) {
    let why = format!("`FastMCP` no longer has `{CALL}`.");
    let defines_one = |module: &&str| match scan.project.resolve(class.file(), module) {
        Value::Module(path) => overriders.iter().any(|own| scan.project.file_at(&path) == Some(own.file())),
        _ => false,
    };
    let imports = scan.project.module(class.file()).into_iter().flat_map(|module| &module.imports);
    let Some(home) = imports.map(|import| import.module()).find(defines_one) else {
        return cx.hold(class, why, "Replace `call_tool` instead.");
    };
    let helper = cx.spell(class, &format!("<{home}.ToolMethods>"));
    cx.deleted.push(class);
    cx.fix(class, why, [class.replace(helper)]);
}
