//! The standalone `fastmcp`: the options that its decorators no longer take.

use super::registrations::{Registration, only_registered};
use crate::edit::{Edit, lines};
use crate::lang::python::{Call, Node, delete_items, parameters};
use crate::patch::python::context::Context;
use crate::patch::python::scan::Scan;

pub(super) fn rewrite<'a>(scan: &Scan<'a>, registration: &Registration<'a>, cx: &mut Context<'a>) {
    let Some(call) = Call::of(registration.method) else { return };
    let hidden = call.keyword("exclude_args").filter(|keyword| hide_arguments(scan, registration, *keyword, cx));
    let disabled = call.keyword("enabled").filter(|keyword| disable(scan, registration, *keyword, cx).is_some());
    let gone: Vec<Node> = hidden.into_iter().chain(disabled).collect();
    if !gone.is_empty() {
        cx.edit(call.code, delete_items(&call.arguments, &gone));
        cx.settled.extend(gone);
    }
}

/// `exclude_args=["user"]` is gone. A parameter whose default is a dependency is left out of the schema too.
fn hide_arguments<'a>(scan: &Scan<'a>, tool: &Registration<'a>, keyword: Node<'a>, cx: &mut Context<'a>) -> bool {
    let why = "`fastmcp` 4 does not take `exclude_args`.";
    let parameter_of = |name: Node<'a>| {
        let parameter = parameters(tool.function?)
            .into_iter()
            .find(|parameter| name.string().is_some_and(|name| name.text() == parameter.name))?;
        let default = parameter.code.field("value").filter(|value| !value.is("call"))?;
        Some((parameter.code.field("type"), default))
    };
    let names = keyword.field("value").filter(|names| names.is("list"));
    let hidden = names.and_then(|names| names.children().map(parameter_of).collect::<Option<Vec<_>>>());
    // Any other caller of the function would get the dependency in place of the default, so it goes in the annotation.
    let has_callers = only_registered(scan, tool.function.as_slice()).is_empty();
    let Some(hidden) = hidden.filter(|hidden| !has_callers || hidden.iter().all(|(kind, _)| kind.is_some())) else {
        cx.hold(keyword, why, "Give each of these parameters the default `Depends(lambda: …)`.");
        return false;
    };
    let opening = cx.spell(keyword, "<fastmcp.dependencies.Depends>(lambda: ");
    let mut wrapped = Vec::new();
    for (annotation, default) in hidden {
        wrapped.extend(match annotation {
            Some(kind) if has_callers => {
                kind.wrap(&cx.spell(keyword, "<typing.Annotated>["), &format!(", {opening}{})]", default.text()))
            }
            _ => default.wrap(&opening, ")"),
        });
    }
    cx.fix(keyword, why, wrapped);
    true
}

/// `@app.tool(enabled=can_write)` becomes `if not can_write: app.disable(…)` below the function. A form that is not
/// rewritten here is held by its row.
fn disable<'a>(scan: &Scan<'a>, handler: &Registration<'a>, keyword: Node<'a>, cx: &mut Context<'a>) -> Option<()> {
    let (call, condition) = (Call::of(handler.method)?, keyword.field("value")?);
    let (kind, server) = (handler.method.name(), handler.method.object()?);
    let definition = call.code.inside("decorator")?.parent()?;
    // The name is evaluated a second time, and another decorator could have changed the function's own.
    let name = match call.argument(0, "name") {
        Some(name) if name.descendants().any(|code| code.is("call")) => return None,
        Some(name) => name.text().to_owned(),
        None if handler.is_wrapped || call.splat().is_some() => return None,
        None => scan.quoted(definition, handler.function?.name()),
    };
    if kind == "resource" || condition.text().contains('\n') || name.contains('\n') {
        return None;
    }
    cx.needs_fastmcp_2 = true;
    let (text, indent) = (definition.source.text, definition.indentation());
    let inner = handler.function?.field("body").filter(|body| body.starts_line())?.indentation();
    let disabling =
        format!("{}.disable(names={{{name}}}, components={{{}}})", server.text(), scan.quoted(definition, kind));
    let code = match condition.kind() {
        "true" => None,
        "false" => Some(disabling),
        "not_operator" => Some(format!("if {}:\n{inner}{disabling}", condition.first()?.text())),
        "identifier" | "attribute" | "call" => Some(format!("if not {}:\n{inner}{disabling}", condition.text())),
        _ => Some(format!("if not ({}):\n{inner}{disabling}", condition.text())),
    };
    let gap = if indent.is_empty() { "\n\n\n" } else { "\n\n" };
    let below = code.map(|code| Edit::insert(lines::line_end(text, definition.end()), format!("{gap}{indent}{code}")));
    cx.fix(keyword, "`fastmcp` 4 does not take `enabled`.", below);
    Some(())
}
