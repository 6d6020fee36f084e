//! `mcp-go` gave names to its anonymous structs, and then more fields, so a copy spelled out no longer fits.
//!
//! Tests do this to build a request: `Params: struct{ Name string … }{Name: "add"}` becomes
//! `Params: mcp.CallToolParams{Name: "add"}`.

use crate::edit::Edit;
use crate::lang::go::{Node, Type};
use crate::patch::go::context::Context;
use crate::patch::go::usage::Usage;
use crate::patch::model::rules::SDK_API_CHANGED;

pub(super) fn rewrite<'p>(usage: &Usage<'p>, cx: &mut Context<'p>) {
    for (member, name) in &usage.sdk.named_structs {
        let Some((owner, field)) = member.split_once('.') else { continue };
        for site in usage.named(field) {
            let Some(literal) = site.assigned().map(Node::origin) else { continue };
            let Some(spelled) = literal.field("type").and_then(|written| written.of_kind("struct_type")) else {
                continue;
            };
            if !belongs_to(usage, site, owner) {
                continue;
            }
            let message = format!("This struct is now `mcp.{name}`, with more fields.");
            if literal.elements().iter().any(|element| element.kind() != "keyed_element") {
                cx.cannot_rewrite(spelled, message, "Name the fields in this literal");
            } else if let Some(mcp) = cx.qualifier(spelled, &usage.sdk.import_path("mcp")) {
                spelled.descendants().for_each(|code| cx.release(code));
                cx.fix(&SDK_API_CHANGED, spelled, message, [Edit::replace(spelled.range(), format!("{mcp}{name}"))]);
            }
        }
    }
}

fn belongs_to<'p>(usage: &Usage<'p>, site: Node<'p>, owner: &str) -> bool {
    match site.owner() {
        Some(Type::Foreign(symbol)) => {
            usage.sdk.package_of(symbol.package).is_some() && (owner == "*" || owner == symbol.name)
        }
        // A field of a spelled-out struct, which is itself about to become the SDK's.
        Some(Type::Own(_)) if owner == "*" => {
            let mut outer = site.ancestors().filter(|code| code.is("composite_literal"));
            let spelled = outer.next().filter(|it| it.field("type").is_some_and(|it| it.is("struct_type")));
            let is_value =
                |holder: Node<'p>| holder.assigned().map(Node::origin) == spelled && belongs_to(usage, holder, "*");
            spelled.is_some()
                && site.last_name().is_some_and(|name| name.text() != "Params")
                && usage.named("Params").any(is_value)
        }
        _ => false,
    }
}
