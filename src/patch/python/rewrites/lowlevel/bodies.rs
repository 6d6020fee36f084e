//! The text of the handler that calls a function which was decorated. It has only the steps that this function needs.

use super::{FIRST_VALIDATING, Handler, has_kind};
use crate::lang::python::{Call, Node, words};
use crate::patch::python::context::{Context, JSONSCHEMA};
use crate::patch::python::rewrites::ERROR_TEXT_KEPT;
use crate::patch::python::scan::Scan;
use crate::patch::python::sdk::Sdk;

/// The whole definition, with paths in angle brackets. `listing` gives the tools of the same server.
pub(super) fn definition<'a>(
    scan: &Scan<'a>,
    handler: &Handler<'a>,
    listing: Option<&Handler<'a>>,
    keeps_context: bool,
    cx: &mut Context<'a>,
) -> String {
    let method = handler.method;
    let is_list = method.decorator.starts_with("list_");
    let mut body =
        if handler.is_for("call_tool") { call_tool(scan, handler, listing, cx) } else { plain_body(scan, handler) };
    let may_fail = has_kind(
        handler.function,
        if is_list { &["raise_statement", "await"] } else { &["raise_statement", "call", "subscript"] },
    );
    if may_fail && !handler.is_for("call_tool") && !cx.options.native {
        cx.draft.note(ERROR_TEXT_KEPT);
        body = format!("with <compat.shown_errors>():\n{}", indented(&body));
    }
    if keeps_context {
        body = format!("<compat.request_ctx>.set(ctx)\n{body}");
    }
    let ctx = if keeps_context { "ctx" } else { "_ctx" };
    let (params, or_none) = if is_list { ("_params", " | None") } else { ("params", "") };
    format!(
        "async def on_{}({ctx}: <mcp.server.ServerRequestContext>[<typing.Any>], {params}: <mcp.types.{}>{or_none}) -> <mcp.types.{}>:\n{}",
        method.decorator,
        method.params,
        method.result,
        indented(&body)
    )
}

fn indented(code: &str) -> String {
    code.lines().map(|line| format!("    {line}")).collect::<Vec<_>>().join("\n")
}

fn plain_body<'a>(scan: &Scan<'a>, handler: &Handler<'a>) -> String {
    let (function, result) = (handler.name, format!("<mcp.types.{}>", handler.method.result));
    match handler.method.decorator {
        "list_tools" if !schemas_have_types(scan) => format!(
            "tools = await {function}()\nfor tool in tools:\n    # One schema without this key would fail the whole list.\n    \
             tool.input_schema.setdefault(\"type\", \"object\")\nreturn {result}(tools=tools)"
        ),
        "get_prompt" if returns(handler.function, &["GetPromptResult"]) => {
            format!("return await {function}(params.name, params.arguments)")
        }
        "get_prompt" => {
            format!("found = await {function}(params.name, params.arguments)\nreturn {result}.model_validate(found)")
        }
        "read_resource" => {
            format!(
                "uri = <pydantic.AnyUrl>(params.uri)\nreturn <compat.resource_result>(str(uri), await {function}(uri))"
            )
        }
        "subscribe_resource" | "unsubscribe_resource" => {
            format!("await {function}(<pydantic.AnyUrl>(params.uri))\nreturn {result}()")
        }
        "set_logging_level" => format!("await {function}(params.level)\nreturn {result}()"),
        "completion" => format!(
            "found = await {function}(params.ref, params.argument, params.context)\n\
             return {result}(completion=found or <mcp.types.Completion>(values=[]))"
        ),
        list => format!("return {result}({}=await {function}())", list.trim_start_matches("list_")),
    }
}

/// The old decorator checked the arguments, wrapped the result, and reported a failure to the model.
fn call_tool<'a>(
    scan: &Scan<'a>,
    handler: &Handler<'a>,
    listing: Option<&Handler<'a>>,
    cx: &mut Context<'a>,
) -> String {
    let is_turned_off = handler.call.keyword_value("validate_input").is_some_and(|value| value.is("false"));
    let validates = listing.is_some() && !is_turned_off && !scan.mcp.is_capped_below(FIRST_VALIDATING);
    let call = format!("await {}(params.name, arguments)", handler.name);
    let check = "<jsonschema>.validate(arguments, tool.input_schema)";
    let attempt = match (listing.map(|listing| listing.name), gives_only_content(scan, handler.function)) {
        (Some(list), true) if validates => format!(
            "for tool in await {list}():\n    if tool.name == params.name:\n        {check}\n\
             result = {call}\nreturn <mcp.types.CallToolResult>(content=list(result))"
        ),
        (_, true) => format!("result = {call}\nreturn <mcp.types.CallToolResult>(content=list(result))"),
        (Some(list), false) => format!(
            "tool = {{tool.name: tool for tool in await {list}()}}.get(params.name)\n{}return <compat.tool_result>({call}, tool)",
            if validates { format!("if tool:\n    {check}\n") } else { String::new() }
        ),
        (None, false) => format!("return <compat.tool_result>({call}, None)"),
    };
    let mut body = format!("arguments = params.arguments or {{}}\ntry:\n{}\n", indented(&attempt));
    if validates {
        cx.require(handler.statement.file(), JSONSCHEMA);
        body += "except <jsonschema>.ValidationError as exc:\n    text = f\"Input validation error: {exc.message}\"\n";
    }
    if scan.uses(Sdk::Mcp, &["UrlElicitationRequiredError"]).next().is_some() {
        body += "except <mcp.UrlElicitationRequiredError>:\n    raise\n";
    }
    cx.draft.note(ERROR_TEXT_KEPT);
    body + "except Exception as exc:\n    <logging>.getLogger(__name__).debug(\"A tool failed\", exc_info=True)\n    text = str(exc)\n\
        return <mcp.types.CallToolResult>(content=[<mcp.types.TextContent>(type=\"text\", text=text)], is_error=True)"
}

/// Whether a function is annotated to return one of these types, and nothing else.
fn returns(function: Node, types: &[&str]) -> bool {
    let annotation = function.field("return_type").and_then(Node::first);
    annotation.is_some_and(|whole| types.contains(&whole.subscripted().map_or(whole, |(base, _)| base).name()))
}

/// Whether a tool's result is always a list of content. Nothing enforced the annotation, so the code has to agree.
fn gives_only_content<'a>(scan: &Scan<'a>, function: Node<'a>) -> bool {
    let values: Vec<Node> = function.returns().into_iter().map(|value| scan.project.constant(value)).collect();
    let is_list =
        returns(function, &["list", "List", "Sequence", "Iterable"]) || values.iter().all(|value| value.is("list"));
    let mut shipped = scan.modules.iter().filter(|module| !scan.in_test(module.root));
    let is_structured = |word: &str| matches!(word, "CallToolResult" | "outputSchema");
    is_list
        && !values.iter().any(|value| matches!(value.kind(), "dictionary" | "tuple" | "expression_list"))
        && !shipped.any(|module| words(module.root.source.text).any(|(_, word)| is_structured(word)))
}

/// Whether each input schema is seen to have a `type`, which the new SDK insists on.
fn schemas_have_types<'a>(scan: &Scan<'a>) -> bool {
    let has_type = |tool: &Call<'a>| {
        let Some(schema) = tool.keyword_value("inputSchema").map(|schema| scan.project.constant(schema)) else {
            return false;
        };
        let mut keys = schema.children().filter_map(|pair| pair.field("key")?.string());
        keys.any(|key| key.text() == "type")
            || Call::new(schema).is_some_and(|call| matches!(call.function.name(), "model_json_schema" | "schema"))
    };
    let tools: Vec<Call> = scan.calls(Sdk::Mcp, &["Tool"]).filter(|tool| !scan.in_test(tool.code)).collect();
    !tools.is_empty() && tools.iter().all(has_type)
}
