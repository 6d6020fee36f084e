//! `mcp-go` gave names to its anonymous structs, and then more fields, so a copy spelled out no longer fits.
//!
//! Tests do this to build a request: `Params: struct{ Name string … }{Name: "add"}`.

use crate::edit::Edit;
use crate::lang::go::{Code, Type};
use crate::patch::go::changes::Changes;
use crate::patch::go::sdk::MCP_GO;
use crate::patch::go::usage::Usage;
use crate::patch::rules::SDK_API_CHANGED;

/// A field, the type that has it (empty for any), and the name of its struct.
const NAMES: &[(&str, &str, &str)] = &[
    ("Params", "CallToolRequest", "CallToolParams"),
    ("Params", "CancelledNotification", "CancelledNotificationParams"),
    ("Params", "CompleteRequest", "CompleteParams"),
    ("Params", "GetPromptRequest", "GetPromptParams"),
    ("Params", "InitializeRequest", "InitializeParams"),
    ("Params", "LoggingMessageNotification", "LoggingMessageNotificationParams"),
    ("Params", "PaginatedRequest", "PaginatedParams"),
    ("Params", "ProgressNotification", "ProgressNotificationParams"),
    ("Params", "ReadResourceRequest", "ReadResourceParams"),
    ("Params", "Request", "RequestParams"),
    ("Params", "ResourceUpdatedNotification", "ResourceUpdatedNotificationParams"),
    ("Params", "SetLevelRequest", "SetLevelParams"),
    ("Params", "SubscribeRequest", "SubscribeParams"),
    ("Params", "UnsubscribeRequest", "UnsubscribeParams"),
    ("Annotations", "", "Annotations"),
    ("Argument", "", "CompleteArgument"),
    ("Completion", "", "Completion"),
    ("Elicitation", "", "ElicitationCapability"),
    ("Error", "", "JSONRPCErrorDetails"),
    ("Meta", "", "Meta"),
    ("Sampling", "", "SamplingCapability"),
];

pub(super) fn rewrite<'p>(usage: &Usage<'p>, changes: &mut Changes<'p>) {
    if usage.sdk != &MCP_GO {
        return;
    }
    for &(field, owner, name) in NAMES {
        for site in usage.named(field) {
            let Some(literal) = site.assigned().map(Code::origin) else { continue };
            let Some(spelled) = literal.field("type").and_then(|written| written.of_kind("struct_type")) else {
                continue;
            };
            if !belongs_to(usage, site, owner) {
                continue;
            }
            let message = format!("This struct is now `mcp.{name}`, with more fields.");
            if literal.elements().iter().any(|element| element.kind() != "keyed_element") {
                changes.cannot_rewrite(spelled, message, "Name the fields in this literal");
            } else if let Some(mcp) = changes.qualifier(spelled, &MCP_GO.import_path("mcp")) {
                spelled.descendants().for_each(|code| changes.release(code));
                changes.fix(
                    &SDK_API_CHANGED,
                    spelled,
                    message,
                    [Edit::replace(spelled.range(), format!("{mcp}{name}"))],
                );
            }
        }
    }
}

fn belongs_to<'p>(usage: &Usage<'p>, site: Code<'p>, owner: &str) -> bool {
    match site.owner() {
        Some(Type::Foreign(symbol)) => {
            usage.sdk.package_of(symbol.package).is_some() && (owner.is_empty() || owner == symbol.name)
        }
        // A field of a spelled-out struct, which is itself about to become the SDK's.
        Some(Type::Own(_)) if owner.is_empty() => {
            let mut outer = site.ancestors().filter(|code| code.kind() == "composite_literal");
            let spelled = outer.next().filter(|it| it.field("type").is_some_and(|it| it.kind() == "struct_type"));
            let is_value =
                |holder: Code<'p>| holder.assigned().map(Code::origin) == spelled && belongs_to(usage, holder, "");
            spelled.is_some()
                && site.last_name().is_some_and(|name| name.text() != "Params")
                && usage.named("Params").any(is_value)
        }
        _ => false,
    }
}
