//! `McpError(ErrorData(...))`. The new class takes the fields, so a plain rename would fail on the first error.
//!
//! `McpError(ErrorData(code=c, message=m))` becomes `MCPError(code=c, message=m)`.

use crate::edit::{Edit, lines};
use crate::lang::python::{Binding, Call, Node, Value};
use crate::patch::model::rules::SDK_API_CHANGED;
use crate::patch::python::context::Context;
use crate::patch::python::scan::Scan;
use crate::patch::python::sdk::Sdk;

const WHY: &str = "`MCPError` takes a code and a message, not an `ErrorData`.";
const FIELDS: &[&str] = &["code", "message", "data"];

pub(super) fn rewrite<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    for sdk in Sdk::ALL {
        scan.constructions(sdk, "McpError").iter().for_each(|call| construction(scan, call, cx));
        for class in scan.subclasses(sdk, "McpError") {
            let Ok(module) = scan.project.module(class.file()) else { continue };
            let assigned = FIELDS.iter().flat_map(|name| module.members(class, name));
            for value in assigned
                .filter(|it| matches!(it, Binding::Value(value) if value.enclosing("function_definition").is_some()))
            {
                let why = "`code`, `message` and `data` are now read-only properties of `MCPError`.";
                cx.hold(
                    value.code().statement(),
                    why,
                    "Keep this value under another name, or read it from `self.error`.",
                );
            }
        }
    }
}

fn construction<'a>(scan: &Scan<'a>, call: &Call<'a>, cx: &mut Context<'a>) {
    // With any other arguments the call failed on the old SDK.
    let Some(error) = call.argument(0, "error").filter(|_| call.arguments.len() == 1) else { return };
    let is_error_data = |inner: &Call<'a>| scan.origin(inner.function).is_some_and(|(_, path)| path == "ErrorData");
    let has_only_fields =
        |inner: &Call| inner.arguments.iter().all(|it| it.is("keyword_argument") && FIELDS.contains(&it.name()));
    if let Some(edits) = Call::new(error)
        .filter(|inner| is_error_data(inner) && has_only_fields(inner))
        .and_then(|inner| unwrap(call, &inner))
    {
        cx.deleted.extend(error.field("function"));
        cx.fix(call.code, WHY, edits);
    } else if scan.project.value(error) == Value::Text {
        let why = "This fails on both SDKs: the error needs a code as well as its text.";
        cx.warn(&SDK_API_CHANGED, call.code, why, "Write `MCPError(INVALID_PARAMS, text)`, or raise a `ValueError`.");
    } else if !call.is_super() {
        cx.fix(call.code, WHY, [Edit::insert(call.function.end(), ".from_error_data")]);
    } else if error.is("identifier") {
        let fields: Vec<String> = FIELDS.iter().map(|field| format!("{}.{field}", error.text())).collect();
        cx.fix(call.code, WHY, [call.arguments[0].replace(fields.join(", "))]);
    } else {
        cx.hold(call.code, WHY, "Put the `ErrorData` in a variable first.");
    }
}

/// Gives the outer call the arguments of the inner one. `None` when a comment or a string's own lines are in the way.
fn unwrap(outer: &Call, inner: &Call) -> Option<Vec<Edit>> {
    let (first, last, source) = (inner.arguments.first()?, inner.arguments.last()?, outer.code.source.text);
    let is_spread = |code: Node| code.is("comment") || (code.is("string") && code.text().contains('\n'));
    if outer.code.subtree().any(is_spread) {
        return None;
    }
    let (wrapper, closing) = (outer.arguments.first()?, inner.code.end() - 1);
    if !first.starts_line() {
        return Some(vec![Edit::delete(wrapper.start()..first.start()), Edit::delete(last.end()..closing + 1)]);
    }
    if !wrapper.starts_line() {
        let opening = Edit::delete(wrapper.start()..inner.function.end() + 1);
        return source[inner.function.end()..]
            .starts_with('(')
            .then(|| vec![opening, Edit::delete(closing..outer.code.end() - 1)]);
    }
    // Both calls open their own lines: drop the inner pair, and one level of indentation.
    let extra = first.indentation().len().checked_sub(wrapper.indentation().len())?;
    let breaks = source[first.start()..last.end()].match_indices('\n').map(|(at, _)| first.start() + at + 1);
    let dedent =
        breaks.filter(|&at| lines::indentation(source, at).len() >= extra).map(|at| Edit::delete(at..at + extra));
    let comma = usize::from(source[last.end()..].starts_with(',') && !source[closing + 1..].starts_with(','));
    Some(
        dedent
            .chain([Edit::delete(wrapper.start()..first.start()), Edit::delete(last.end() + comma..closing + 1)])
            .collect(),
    )
}
