//! Before v0.5.0, go-sdk listed a field without `omitempty` as required, and served a call that left it out.

use crate::lang::go::{Node, Type};
use crate::patch::go::context::{Context, finding};
use crate::patch::go::sdk::GO_SDK;
use crate::patch::go::usage::Usage;
use crate::patch::model::rules::SDK_DEFAULT_CHANGED;

pub(super) fn check<'p>(usage: &Usage<'p>, cx: &mut Context<'p>) {
    if !usage.has_rewrites() || !usage.predates(&GO_SDK, (0, 5)) {
        return;
    }
    let registrations = usage.served_uses(&["mcp.AddTool"]).into_iter().filter_map(Node::call);
    for field in registrations.filter_map(input_fields).flatten().filter(|field| is_required(*field)) {
        if !field.field("type").is_some_and(is_natural_to_leave_out) {
            cx.draft.note("The new Go SDK refuses a tool call that leaves out a field with no `omitempty` in its tag.");
            continue;
        }
        let message = "Clients may leave this field out today, and the new SDK refuses such a call.";
        let remedy = "Add `omitempty` to its `json` tag, or accept this finding if the field really is required.";
        cx.draft.hold(finding(&SDK_DEFAULT_CHANGED, field, message).remediation(remedy));
    }
}

/// The fields of the struct that a tool's schema is made from.
fn input_fields(registration: Node<'_>) -> Option<Vec<Node<'_>>> {
    let &[_, tool, handler] = &registration.arguments()[..] else { return None };
    if tool.origin().element("InputSchema").is_some() {
        return None;
    }
    let input = handler.definition()?.field("parameters")?.children().last()?.field("type")?;
    let Type::Own(declaration) = input.as_type()? else { return None };
    let fields = declaration.field("type").unwrap_or(declaration).of_kind("struct_type")?.first()?;
    Some(fields.children().collect())
}

fn is_required(field: Node<'_>) -> bool {
    let is_exported = field.field("name").is_some_and(|name| name.text().starts_with(char::is_uppercase));
    let tag = field.field("tag").and_then(Node::string).unwrap_or_default();
    let json = tag.split_once("json:\"").and_then(|(_, rest)| rest.split('"').next()).unwrap_or_default();
    is_exported && json != "-" && !json.split(',').skip(1).any(|option| matches!(option, "omitempty" | "omitzero"))
}

/// A missing flag, pointer or collection has a meaning of its own, where an empty name or a zero is mostly a mistake.
fn is_natural_to_leave_out(written: Node<'_>) -> bool {
    written.text() == "bool" || matches!(written.kind(), "pointer_type" | "slice_type" | "map_type")
}
