//! Makes the small changes of name and signature that the `[[change]]` rows list, each with its own before and after.

use crate::edit::Edit;
use crate::lang::go::Node;
use crate::patch::facts::Use;
use crate::patch::go::context::Context;
use crate::patch::go::sdk::{Change, Form, Sdk};
use crate::patch::go::usage::Usage;
use crate::patch::model::rules::SDK_API_CHANGED;

pub(super) fn rewrite<'p>(usage: &Usage<'p>, cx: &mut Context<'p>) {
    for Change { api, before: (major, minor), form, .. } in usage.sdk.changes_from(&usage.from) {
        for api in api {
            for site in usage.uses(api) {
                let message = format!("`{}` {} since v{major}.{minor}.0.", Use::last_name(api), describe(form));
                match edits(form, site, usage.sdk, cx) {
                    Some(edits) if edits.is_empty() => {}
                    Some(edits) => _ = cx.fix(&SDK_API_CHANGED, site, message, edits),
                    None => cx.needs_new_sdk(site, message, usage.sdk),
                }
            }
        }
    }
}

fn describe(form: &Form) -> String {
    match form {
        Form::Moved(to) => format!("is `{to}`"),
        Form::TakesAlso(_) => "takes one more argument".to_owned(),
        Form::ConvertedBy(function) | Form::ConvertedUnlessNilBy(function) => {
            format!("holds what `mcp.{function}` returns")
        }
        Form::PointerBy(_) => "is a `*bool`".to_owned(),
        Form::SecondBy(option) => format!("takes the option `{option}`"),
        Form::Literal(_) => "is replaced by a struct literal".to_owned(),
    }
}

/// `None` when the use is not of the plain form that the change is defined for.
fn edits<'p>(form: &Form, site: Node<'p>, sdk: &Sdk, cx: &mut Context<'p>) -> Option<Vec<Edit>> {
    match form {
        Form::Moved(to) => {
            let (package, name) = to.split_once('.')?;
            let qualifier = cx.qualifier(site, &sdk.import_path(package))?;
            cx.release(site);
            Some(vec![site.replace(qualifier + name)])
        }
        Form::TakesAlso(value) => {
            Some(vec![Edit::insert(site.call()?.arguments().last()?.end(), format!(", {value}"))])
        }
        Form::ConvertedUnlessNilBy(_) if site.assigned()?.is("nil") => Some(Vec::new()),
        Form::PointerBy(_) if site.assigned().is_none() => read_through_pointer(site),
        Form::ConvertedBy(function) | Form::ConvertedUnlessNilBy(function) | Form::PointerBy(function) => {
            let value = site.assigned()?;
            let mcp = cx.qualifier(site, &sdk.import_path("mcp"))?;
            Some(Edit::wrap(value.range(), format!("{mcp}{function}("), ")").into())
        }
        Form::SecondBy(option) => {
            let (argument, package) = (*site.call()?.arguments().get(1)?, site.symbol()?.package);
            let qualifier = cx.qualifier(site, package)?;
            Some(Edit::wrap(argument.range(), format!("{qualifier}{option}("), ")").into())
        }
        Form::Literal(fields) => literal(site, fields),
    }
}

/// `x.Hint` becomes `x.Hint != nil && *x.Hint`, where evaluating `x` twice is harmless.
fn read_through_pointer(field: Node<'_>) -> Option<Vec<Edit>> {
    let (text, parent) = (field.text(), field.parent()?);
    if field.is_stored() || text.contains(['(', '<']) || parent.text().starts_with('&') {
        return None;
    }
    let test = format!("{text} != nil && *{text}");
    let binds_tighter = matches!(parent.kind(), "unary_expression" | "binary_expression");
    Some(vec![Edit::replace(field.range(), if binds_tighter { format!("({test})") } else { test })])
}

fn literal(constructor: Node<'_>, fields: &[String]) -> Option<Vec<Edit>> {
    let (call, name) = (constructor.call()?, constructor.last_name()?.range());
    let (list, arguments) = (call.field("arguments")?.range(), call.arguments());
    // Elsewhere `&T{}` would need parentheses.
    let statement = call.parent().filter(|it| it.is("expression_list")).and_then(Node::parent);
    let is_plain = statement.and_then(Node::parent).is_some_and(|it| !it.kind().ends_with("_statement"));
    let is_value = is_plain || call.argument_of().is_some() || call.parent()?.is("literal_element");
    if !is_value || arguments.len() != fields.len() {
        return None;
    }
    let qualifier = &call.source.text[call.start()..name.start];
    let mut edits = vec![
        Edit::replace(call.start()..name.start + "New".len(), format!("&{qualifier}")),
        Edit::replace(list.start..list.start + 1, "{"),
        Edit::replace(list.end - 1..list.end, "}"),
    ];
    edits.extend(arguments.iter().zip(fields).map(|(value, field)| Edit::insert(value.start(), format!("{field}: "))));
    Some(edits)
}
