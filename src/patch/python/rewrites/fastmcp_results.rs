//! The standalone `fastmcp`: tool results that version 4 would send in another shape.
//!
//! `-> list` becomes `-> list[object]`.

use super::registrations::registrations;
use crate::edit::Edit;
use crate::lang::python::{Node, Value};
use crate::manifest::python::Version;
use crate::patch::python::context::Context;
use crate::patch::python::scan::Scan;
use crate::patch::python::sdk::Sdk;

/// The release from which a tool's annotation gave its output schema.
const FIRST_STRUCTURED: Version = Version::new(2, 10);
/// How many of a result's classes are searched for aliases.
const MAX_CLASSES: usize = 32;

pub(super) fn rewrite<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    if scan.uses(Sdk::Fastmcp, &["FastMCP"]).next().is_none() {
        return;
    }
    let tools = registrations(scan, Sdk::Fastmcp, &["tool"]).into_iter().filter(|tool| !scan.in_test(tool.method));
    for function in tools.filter_map(|tool| tool.function) {
        let annotation = function.field("return_type").and_then(|it| it.first());
        let has_blocks = ["Image", "Audio", "Content("].iter().any(|block| function.text().contains(block));
        if let Some((at, edit)) = annotation.and_then(|it| Some((it, element_type(it)?)))
            && !has_blocks
            && !scan.fastmcp.is_capped_below(FIRST_STRUCTURED)
        {
            cx.fix(at, "A list is now sent as structured output only when its elements have a type.", [edit]);
        }
        if let Some(alias) = alias_in(scan, annotation.map_or_else(|| function.returns(), |it| vec![it])) {
            let why =
                format!("`{}` returns this model, and its fields would no longer be sent by alias.", function.name());
            cx.hold(alias, why, "Set `serialize_by_alias=True` in the model's configuration.");
        }
    }
}

/// Gives a list of anything the element type `object`, which has the same schema.
fn element_type(annotation: Node) -> Option<Edit> {
    match (annotation.name(), annotation.subscripted()) {
        ("list" | "List" | "Sequence", None) => Some(Edit::insert(annotation.end(), "[object]")),
        ("tuple" | "Tuple", None) => Some(Edit::insert(annotation.end(), "[object, ...]")),
        (_, Some((base, arguments))) if matches!(base.name(), "list" | "List" | "Sequence") => {
            arguments.first().filter(|element| element.text() == "Any").map(|element| element.replace("object"))
        }
        _ => None,
    }
}

/// The first alias in the project's classes that `code` names, or that those name in turn.
fn alias_in<'a>(scan: &Scan<'a>, code: Vec<Node<'a>>) -> Option<Node<'a>> {
    let (mut pending, mut seen) = (code, Vec::new());
    while let Some(code) = pending.pop() {
        for name in code.descendants().filter(|it| it.is("identifier") && it.text().starts_with(char::is_uppercase)) {
            let Value::Class(class) = scan.project.value(name) else { continue };
            if seen.len() < MAX_CLASSES && !seen.contains(&class) {
                seen.push(class);
                pending.push(class);
            }
        }
    }
    if seen.iter().any(|class| class.text().contains("serialize_by_alias")) {
        return None;
    }
    let is_alias =
        |it: &Node| it.is("identifier") && matches!(it.text(), "alias" | "serialization_alias" | "alias_generator");
    let is_setting = |it: &Node| it.as_field("keyword_argument", "name").is_some() || it.text() == "alias_generator";
    seen.into_iter().flat_map(Node::descendants).filter(is_alias).find(is_setting)
}
