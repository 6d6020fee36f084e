//! The old SDK let a low-level handler return any object; the new one checks it against the method's result type.
//!
//! Without a type checker only some results are sure to pass. The others keep the old typing through a helper.
//!
//! ```diff
//! -async () => ({ tools })
//! +async (): Promise<ListToolsResult> => ({ tools })
//! ```

use crate::lang::typescript::{Node, Value};
use crate::patch::typescript::compat::api;
use crate::patch::typescript::context::Context;
use crate::patch::typescript::sdk::SERVER;

/// The part of a result type that can be checked by looking at a literal.
enum Form {
    Text,
    Flag,
    Exactly(&'static str),
    List(&'static Form),
    /// The name of the SDK's type, the required fields and the optional ones.
    Record(&'static str, &'static [Field], &'static [Field]),
    /// An object of JSON values.
    Json,
}

type Field = (&'static str, Form);

const NAME: Field = ("name", Form::Text);
const URI: Field = ("uri", Form::Text);
const DESCRIPTION: Field = ("description", Form::Text);
const TITLE: Field = ("title", Form::Text);
const MIME_TYPE: Field = ("mimeType", Form::Text);
const TEXT: Form = Form::Record("TextContent", &[("type", Form::Exactly("text")), ("text", Form::Text)], &[]);
const INPUT: Form = Form::Record(
    "",
    &[("type", Form::Exactly("object"))],
    &[("properties", Form::Json), ("required", Form::List(&Form::Text)), ("additionalProperties", Form::Flag)],
);
const TOOL: Form = Form::Record("Tool", &[NAME, ("inputSchema", INPUT)], &[DESCRIPTION, TITLE]);
const RESOURCE: Form = Form::Record("Resource", &[URI, NAME], &[DESCRIPTION, TITLE, MIME_TYPE]);
const TEMPLATE: Form =
    Form::Record("ResourceTemplate", &[("uriTemplate", Form::Text), NAME], &[DESCRIPTION, TITLE, MIME_TYPE]);
const ARGUMENT: Form = Form::Record("PromptArgument", &[NAME], &[DESCRIPTION, ("required", Form::Flag)]);
const PROMPT: Form = Form::Record("Prompt", &[NAME], &[DESCRIPTION, TITLE, ("arguments", Form::List(&ARGUMENT))]);
const MESSAGE: Form = Form::Record("PromptMessage", &[("role", Form::Exactly("user")), ("content", TEXT)], &[]);
const CONTENTS: Form = Form::Record("TextResourceContents", &[URI, ("text", Form::Text)], &[MIME_TYPE]);
const EMPTY: Form = Form::Record("EmptyResult", &[], &[]);

const TEXT_METHODS: [&str; 4] = ["join", "toISOString", "toString", "trim"];
/// How far a string is followed through variables and operators.
const MAX_DEPTH: usize = 8;

const RESULTS: [(&str, Form); 7] = [
    ("tools/list", Form::Record("ListToolsResult", &[("tools", Form::List(&TOOL))], &[])),
    ("tools/call", Form::Record("CallToolResult", &[("content", Form::List(&TEXT))], &[("isError", Form::Flag)])),
    ("resources/list", Form::Record("ListResourcesResult", &[("resources", Form::List(&RESOURCE))], &[])),
    (
        "resources/templates/list",
        Form::Record("ListResourceTemplatesResult", &[("resourceTemplates", Form::List(&TEMPLATE))], &[]),
    ),
    ("resources/read", Form::Record("ReadResourceResult", &[("contents", Form::List(&CONTENTS))], &[])),
    ("prompts/list", Form::Record("ListPromptsResult", &[("prompts", Form::List(&PROMPT))], &[])),
    ("prompts/get", Form::Record("GetPromptResult", &[("messages", Form::List(&MESSAGE))], &[DESCRIPTION])),
];

pub(crate) fn make_compile<'a>(cx: &mut Context<'a>, method: &str, handler: Node<'a>) {
    let form = RESULTS.iter().find(|(known, _)| *known == method).map_or(&EMPTY, |(_, form)| form);
    let Form::Record(name, ..) = form else { return };
    let functions = cx.program.functions(handler);
    if !functions.is_empty() && functions.iter().all(|function| declares(cx, function.field("return_type"), name)) {
        return;
    }
    let is_inline = handler.is_function() && handler.field("return_type").is_none();
    let returned = handler.returned();
    let only_throws =
        handler.field("body").and_then(|node| node.children().last()).is_some_and(|node| node.is("throw_statement"));
    if !is_inline || (returned.is_empty() && !only_throws) || !returned.iter().all(|result| fits(cx, *result, form)) {
        return cx.adapt(handler, &api::UNCHECKED_RESULT);
    }
    // Left to inference, the fields that only some tools have become `undefined` in the others, which is not JSON.
    if method == "tools/list" && handler.text().contains("inputSchema") {
        match handler.field("parameters") {
            Some(parameters) => {
                let name = cx.import_type(handler.file(), SERVER, name);
                cx.after(
                    parameters,
                    if handler.token("async").is_some() { format!(": Promise<{name}>") } else { format!(": {name}") },
                );
            }
            None => cx.adapt(handler, &api::UNCHECKED_RESULT),
        }
    }
}

/// Whether an annotation is the SDK's type `name`, or a promise of it.
fn declares<'a>(cx: &Context<'a>, annotation: Option<Node<'a>>, name: &str) -> bool {
    annotation.and_then(Node::first).is_some_and(|written| is_sdk_type(cx, &cx.program.type_values(written), name))
}

fn is_sdk_type(cx: &Context<'_>, values: &[Value<'_>], name: &str) -> bool {
    let [Value::External { module, path, .. }] = values else { return false };
    cx.sdk.owns(module) && path.strip_suffix("()") == Some(name)
}

/// Whether `expr` surely has the type that `form` describes. It recurses only as deep as the forms do.
fn fits<'a>(cx: &Context<'a>, expr: Node<'a>, form: &Form) -> bool {
    let expr = if matches!(expr.kind(), "parenthesized_expression" | "await_expression") {
        expr.first().unwrap_or(expr)
    } else {
        expr
    };
    if declared_type(cx, expr).is_some_and(|written| matches!(written.text(), "any" | "Promise<any>")) {
        return true;
    }
    match form {
        Form::Text => is_text(cx, expr, 0),
        Form::Flag => matches!(expr.kind(), "true" | "false"),
        Form::Exactly(text) => expr.bare().string() == Some(text),
        Form::Json => expr.is("object") && expr.descendants().all(is_json_syntax),
        Form::List(element) if expr.is("array") => expr.children().all(|child| fits(cx, child, element)),
        Form::Record(_, required, optional) if expr.is("object") => {
            let is_known = |entry: Node<'a>| {
                let field = required.iter().chain(*optional).find(|(key, _)| entry.key() == Some(key));
                field.is_some_and(|(_, form)| fits(cx, entry.entry_value(), form))
            };
            required.iter().all(|(key, _)| expr.entry(key).is_some()) && expr.children().all(is_known)
        }
        Form::Record(name, ..) => {
            declared_type(cx, expr).is_some_and(|written| is_sdk_type(cx, &cx.program.type_values(written), name))
        }
        Form::List(Form::Record(name, ..)) => declared_type(cx, expr)
            .is_some_and(|written| is_sdk_type(cx, &cx.program.elements(&cx.program.type_values(written)), name)),
        Form::List(_) => false,
    }
}

/// The type that a constant, or the function of a call, is declared to have.
fn declared_type<'a>(cx: &Context<'a>, expr: Node<'a>) -> Option<Node<'a>> {
    if let Some(call) = expr.call() {
        let [function] = cx.program.functions(call.callee)[..] else { return None };
        return function.field("return_type")?.first();
    }
    if expr.is("as_expression") {
        return expr.children().nth(1);
    }
    let declared = expr.binding()?;
    match cx.program.values(expr)[..] {
        [Value::Object(literal) | Value::Array(literal), ..] if declared.inside("import_specifier").is_some() => {
            literal.inside("variable_declarator")?.field("name")?.annotation()
        }
        _ => declared.inside("variable_declarator").and(declared.annotation()),
    }
}

/// Whether `expr` is surely a `string`, and never `undefined`.
fn is_text<'a>(cx: &Context<'a>, expr: Node<'a>, depth: usize) -> bool {
    let is_too = |part: Option<Node<'a>>| depth < MAX_DEPTH && part.is_some_and(|node| is_text(cx, node, depth + 1));
    if let Some(written) = declared_type(cx, expr) {
        return matches!(written.text(), "string" | "Promise<string>");
    }
    match expr.kind() {
        "string" | "template_string" => true,
        "parenthesized_expression" | "await_expression" => is_too(expr.first()),
        "binary_expression" => expr.token("+").is_some() && (is_too(expr.field("right")) || is_too(expr.field("left"))),
        "ternary_expression" => {
            let error = expr.field("condition").and_then(|node| node.text().strip_suffix(" instanceof Error"));
            let is_message = |node: Node<'a>| error.is_some() && node.text().strip_suffix(".message") == error;
            (expr.field("consequence").is_some_and(is_message) || is_too(expr.field("consequence")))
                && is_too(expr.field("alternative"))
        }
        "identifier" => is_too(expr.binding().and_then(|name| name.inside("variable_declarator")?.field("value"))),
        _ => expr.call().is_some_and(|call| {
            let is_built_in = cx.program.functions(call.callee).is_empty() && !call.callee.text().contains("?.");
            matches!(call.callee.text(), "JSON.stringify" | "String")
                || (is_built_in && call.method().is_some_and(|(_, name)| TEXT_METHODS.contains(&name)))
        }),
    }
}

fn is_json_syntax(node: Node<'_>) -> bool {
    let is_in_template = || node.ancestors().any(|outer| outer.is("template_substitution"));
    matches!(
        node.kind(),
        "object"
            | "pair"
            | "property_identifier"
            | "array"
            | "string"
            | "string_fragment"
            | "escape_sequence"
            | "template_string"
            | "template_substitution"
            | "number"
            | "true"
            | "false"
            | "null"
            | "unary_expression"
            | "binary_expression"
    ) || is_in_template()
}
