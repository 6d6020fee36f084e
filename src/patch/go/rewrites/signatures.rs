//! Small changes of name and signature, as tables. Each row applies to versions before its release.

use crate::edit::Edit;
use crate::lang::go::Code;
use crate::patch::go::changes::Changes;
use crate::patch::go::sdk::{GO_SDK, MCP_GO, Release, Sdk};
use crate::patch::go::usage::{Usage, short_name};
use crate::patch::rules::SDK_API_CHANGED;

#[derive(Clone, Copy)]
enum Change {
    /// It is now this `package.Name`.
    Moved(&'static str),
    /// The function takes a further argument, and this value keeps its behaviour.
    TakesAlso(&'static str),
    /// The field's type changed, and this function of the package `mcp` converts the old one.
    ConvertedBy(&'static str),
    /// The field was a `bool`, and now points to one.
    Optional,
    /// The second argument is now passed through this option of the same package.
    SecondBy(&'static str),
    /// The constructor `NewT` gave way to a literal of `T` with these fields.
    Literal(&'static [&'static str]),
}

use Change::{ConvertedBy, Literal, Moved, Optional, SecondBy, TakesAlso};

static CHANGES: &[(&Sdk, Release, &str, Change)] = &[
    (&GO_SDK, (0, 5), "mcp.NewStdioTransport", Literal(&[])),
    (&GO_SDK, (0, 5), "mcp.NewCommandTransport", Literal(&["Command"])),
    (&GO_SDK, (0, 5), "mcp.NewLoggingTransport", Literal(&["Transport", "Writer"])),
    (&GO_SDK, (0, 6), "mcp.NewSSEHandler", TakesAlso("nil")),
    (&GO_SDK, (0, 8), "mcp.CodeInvalidParams", Moved("jsonrpc.CodeInvalidParams")),
    (&MCP_GO, (0, 12), "server.NewSSEServer", SecondBy("WithBaseURL")),
    (&MCP_GO, (0, 21), "client.SSEMCPClient", Moved("client.Client")),
    (&MCP_GO, (0, 21), "client.StdioMCPClient", Moved("client.Client")),
    (&MCP_GO, (0, 22), "mcp.NewProgressNotification", TakesAlso("nil")),
    (&MCP_GO, (0, 27), "mcp.*.ReadOnlyHint", Optional),
    (&MCP_GO, (0, 27), "mcp.*.DestructiveHint", Optional),
    (&MCP_GO, (0, 27), "mcp.*.IdempotentHint", Optional),
    (&MCP_GO, (0, 27), "mcp.*.OpenWorldHint", Optional),
    (&MCP_GO, (0, 28), "mcp.JSONRPCRequest.ID", ConvertedBy("NewRequestId")),
    (&MCP_GO, (0, 28), "mcp.JSONRPCResponse.ID", ConvertedBy("NewRequestId")),
    (&MCP_GO, (0, 28), "mcp.JSONRPCError.ID", ConvertedBy("NewRequestId")),
    (&MCP_GO, (0, 30), "server.WithHTTPContextFunc", Moved("server.WithSSEContextFunc")),
    (&MCP_GO, (0, 36), "mcptest.ServerResourceTemplate", Moved("server.ServerResourceTemplate")),
    (&MCP_GO, (0, 37), "mcp.Result.Meta", ConvertedBy("NewMetaFromMap")),
    (&MCP_GO, (0, 37), "mcp.CallToolResult.Meta", ConvertedBy("NewMetaFromMap")),
    (&MCP_GO, (0, 37), "mcp.GetPromptResult.Meta", ConvertedBy("NewMetaFromMap")),
    (&MCP_GO, (0, 37), "mcp.ReadResourceResult.Meta", ConvertedBy("NewMetaFromMap")),
    (&MCP_GO, (0, 44), "mcp.WithAnnotations", TakesAlso("\"\"")),
    (&MCP_GO, (0, 44), "mcp.WithTemplateAnnotations", TakesAlso("\"\"")),
    (&MCP_GO, (1, 0), "server.NewTestServer", Moved("server/servertest.NewTestServer")),
    (&MCP_GO, (1, 0), "server.NewTestStreamableHTTPServer", Moved("server/servertest.NewTestStreamableHTTPServer")),
];

pub(super) fn rewrite<'p>(usage: &Usage<'p>, changes: &mut Changes<'p>) {
    for &(sdk, (major, minor), api, change) in CHANGES.iter().filter(|row| usage.predates(row.0, row.1)) {
        for site in usage.uses(api) {
            let message = format!("`{}` {} since v{major}.{minor}.0.", short_name(api), change.describe());
            match change.edits(site, sdk, changes) {
                Some(edits) if edits.is_empty() => {}
                Some(edits) => changes.fix(&SDK_API_CHANGED, site, message, edits),
                None => changes.needs_new_sdk(site, message, sdk),
            }
        }
    }
}

impl Change {
    fn describe(self) -> String {
        match self {
            Moved(to) => format!("is `{to}`"),
            TakesAlso(_) => "takes one more argument".to_owned(),
            ConvertedBy(function) => format!("holds what `mcp.{function}` returns"),
            Optional => "is a `*bool`".to_owned(),
            SecondBy(option) => format!("takes the option `{option}`"),
            Literal(_) => "is replaced by a struct literal".to_owned(),
        }
    }

    /// `None` when the use is not of the plain form that the change is defined for.
    fn edits<'p>(self, site: Code<'p>, sdk: &Sdk, changes: &mut Changes<'p>) -> Option<Vec<Edit>> {
        match self {
            Moved(to) => {
                let (package, name) = to.split_once('.')?;
                let qualifier = changes.qualifier(site, &sdk.import_path(package))?;
                changes.release(site);
                Some(vec![Edit::replace(site.range(), qualifier + name)])
            }
            TakesAlso(value) => {
                Some(vec![Edit::insert(site.call()?.arguments().last()?.range().end, format!(", {value}"))])
            }
            ConvertedBy(function) => {
                let value = site.assigned()?;
                if value.kind() == "nil" && function != "NewRequestId" {
                    return Some(Vec::new());
                }
                let mcp = changes.qualifier(site, &sdk.import_path("mcp"))?;
                Some(Edit::wrap(value.range(), format!("{mcp}{function}("), ")").into())
            }
            Optional if site.assigned().is_some() => ConvertedBy("ToBoolPtr").edits(site, sdk, changes),
            Optional => read_through_pointer(site),
            SecondBy(option) => {
                let (argument, package) = (*site.call()?.arguments().get(1)?, site.symbol()?.package);
                let qualifier = changes.qualifier(site, package)?;
                Some(Edit::wrap(argument.range(), format!("{qualifier}{option}("), ")").into())
            }
            Literal(fields) => literal(site, fields),
        }
    }
}

/// `x.Hint` becomes `x.Hint != nil && *x.Hint`, where evaluating `x` twice is harmless.
fn read_through_pointer(field: Code<'_>) -> Option<Vec<Edit>> {
    let (text, parent) = (field.text(), field.parent()?);
    if field.is_stored() || text.contains(['(', '<']) || parent.text().starts_with('&') {
        return None;
    }
    let test = format!("{text} != nil && *{text}");
    let binds_tighter = matches!(parent.kind(), "unary_expression" | "binary_expression");
    Some(vec![Edit::replace(field.range(), if binds_tighter { format!("({test})") } else { test })])
}

fn literal(constructor: Code<'_>, fields: &[&str]) -> Option<Vec<Edit>> {
    let (call, name) = (constructor.call()?, constructor.last_name()?.range());
    let (list, arguments) = (call.field("arguments")?.range(), call.arguments());
    // Elsewhere `&T{}` would need parentheses.
    let statement = call.parent().filter(|it| it.kind() == "expression_list").and_then(Code::parent);
    let is_plain = statement.and_then(Code::parent).is_some_and(|it| !it.kind().ends_with("_statement"));
    let is_value = is_plain || call.argument_of().is_some() || call.parent()?.kind() == "literal_element";
    if !is_value || arguments.len() != fields.len() {
        return None;
    }
    let qualifier = &call.source.text[call.range().start..name.start];
    let mut edits = vec![
        Edit::replace(call.range().start..name.start + "New".len(), format!("&{qualifier}")),
        Edit::replace(list.start..list.start + 1, "{"),
        Edit::replace(list.end - 1..list.end, "}"),
    ];
    edits.extend(
        arguments.iter().zip(fields).map(|(value, field)| Edit::insert(value.range().start, format!("{field}: "))),
    );
    Some(edits)
}
