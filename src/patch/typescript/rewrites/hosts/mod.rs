//! Frameworks that build the server themselves, and move with the SDK. Each has a file for what its new release changes.

mod mcp_handler;
mod mcp_nest;
mod mcp_use;

use super::callbacks::Handler;
use crate::lang::typescript::{Call, Form, Load, Node, Value};
use crate::patch::model::rules::FRAMEWORK_HOLDS_SDK;
use crate::patch::typescript::context::Context;

pub(crate) fn rewrite(cx: &mut Context<'_>, keeps_old_methods: bool) {
    let mut hosts: Vec<_> = cx.packages.iter().filter_map(|package| package.host).collect();
    hosts.sort_unstable();
    hosts.dedup();
    for (name, successor) in hosts {
        match name {
            mcp_nest::NAME => mcp_nest::rewrite(cx),
            mcp_use::NAME => mcp_use::rewrite(cx),
            _ => mcp_handler::rewrite(cx, (name, successor), keeps_old_methods),
        }
    }
}

/// Holds the package for a use of its framework that is not known to mean the same in version 2.
fn hold_untried<'a>(cx: &mut Context<'a>, framework: &str, at: Node<'a>) {
    let message = format!("This is not known to work as before in `{framework}` 2. Move it by that framework's guide.");
    cx.hold(&FRAMEWORK_HOLDS_SDK, at, message);
}

/// The `import` statements of `module`. Any other load of the framework holds the package, as does a name not in `known`.
fn imports_of<'a>(cx: &mut Context<'a>, (framework, module): (&str, &str), known: &[&str]) -> Vec<Load<'a>> {
    let files = cx.program.files_containing(&[framework]);
    let is_its = |load: &Load<'a>| load.module() == framework || load.module().starts_with(&format!("{framework}/"));
    let mut imports = Vec::new();
    for load in files.into_iter().flat_map(|file| file.loads(framework)).filter(is_its) {
        match load.form {
            Form::Named { list, .. } if load.module() == module && list.is("named_imports") => {
                let unknown = list.children().filter(|entry| !known.contains(&entry.key().unwrap_or_default()));
                unknown.for_each(|entry| hold_untried(cx, framework, entry));
                imports.push(load);
            }
            _ => hold_untried(cx, framework, load.specifier),
        }
    }
    imports
}

/// Whether `expr` may be what `path` leads to in `module`, as in `MCPServer()`.
fn is_from<'a>(cx: &Context<'a>, expr: Node<'a>, (module, path): (&str, &str)) -> bool {
    let is_it = |value: &Value<'a>| matches!(value, Value::External { module: from, path: way, .. } if from == module && way == path);
    cx.program.values(expr).iter().any(is_it)
}

/// The entries of an object literal that are none of `known`, or the whole expression if it is no literal.
fn unknown_entries<'a>(object: Node<'a>, known: &[&str]) -> Vec<Node<'a>> {
    if !object.is("object") {
        return vec![object];
    }
    object.children().filter(|entry| !entry.key().is_some_and(|key| known.contains(&key))).collect()
}

/// The callbacks that `@modelcontextprotocol/ext-apps` registers, which get the SDK's context.
pub(crate) fn app_handlers<'a>(cx: &Context<'a>) -> Vec<Handler<'a>> {
    let handler = |call: Call<'a>| match (call.callee.text(), &call.arguments[..]) {
        ("registerAppTool", [_, _, config, callback]) => {
            let has_no_input = config.is("object") && config.entry("inputSchema").is_none();
            Some(Handler { callback: *callback, position: usize::from(!has_no_input) })
        }
        ("registerAppResource", [.., callback]) => Some(Handler { callback: *callback, position: 1 }),
        _ => None,
    };
    let files = cx.program.files_containing(&["ext-apps/server"]);
    files.into_iter().flat_map(|file| file.calls()).filter_map(handler).collect()
}
