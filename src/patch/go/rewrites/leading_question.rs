//! A question that a tool asks before it has done anything, so that the tool can simply run again with the answer.

use crate::edit::{Edit, lines};
use crate::lang::go::{Node, Type};
use crate::patch::go::sdk::GO_SDK;
use crate::patch::go::usage::Usage;

/// Packages of the standard library whose functions change nothing, but for those of `fmt` that print.
const PURE_PACKAGES: [&str; 6] = ["errors", "fmt", "path", "slices", "strconv", "strings"];

/// A question that a tool's own handler asks before it has done anything.
pub(super) struct Leading<'p> {
    /// `answer, err := …`
    statement: Node<'p>,
    answer: Node<'p>,
    /// What `Ask` takes between the context and the question.
    arguments: String,
    /// A free name for the result that carries the question.
    variable: &'static str,
    /// What the handler returns after that result.
    rest: String,
}

impl<'p> Leading<'p> {
    pub(super) fn of(usage: &Usage<'p>, site: Node<'p>, call: Node<'p>) -> Option<Self> {
        let statement = call.inside("expression_list")?.inside("short_var_declaration")?;
        statement.inside("statement_list")?;
        let handler = call.function()?;
        let request = tool_request(usage, handler)?.field("name").filter(|name| name.text() != "_")?;
        let is_elicitation = matches!(site.last_name()?.text(), "Elicit" | "RequestElicitation");
        // Middleware would run again with the handler, and may have effects of its own.
        let has_middleware = !usage.served_uses(&usage.sdk.roles.middleware).is_empty();
        if !is_elicitation
            || has_middleware
            || !is_registered(usage, handler)
            || has_effect_before(call, handler, request)
        {
            return None;
        }
        let receiver = site.field("operand")?.text();
        let arguments = if usage.sdk.is(&GO_SDK) {
            (receiver == format!("{}.Session", request.text())).then(|| request.text().to_owned())?
        } else {
            format!("{receiver}, {}", request.text())
        };
        let is_free = |name: &&str| !handler.descendants().any(|node| node.is_name() && node.text() == *name);
        Some(Self {
            statement,
            answer: statement.field("left")?.first()?,
            arguments,
            variable: ["question", "inputRequired"].into_iter().find(is_free)?,
            rest: other_results(handler)?,
        })
    }

    pub(super) fn edits(&self, site: Node<'p>, context: Node<'p>, function: String) -> Vec<Edit> {
        let Self { statement, answer, arguments, variable, rest } = self;
        let indent = statement.indentation();
        let early_return =
            format!("\n{indent}if {variable} != nil {{\n{indent}\treturn {variable}, {rest}\n{indent}}}");
        vec![
            Edit::insert(answer.end(), format!(", {variable}")),
            site.replace(function),
            Edit::insert(context.end(), format!(", {arguments}")),
            Edit::insert(lines::line_end(site.source.text, statement.end()), early_return),
        ]
    }
}

/// The zero values that follow a handler's first result.
fn other_results(handler: Node<'_>) -> Option<String> {
    let results: Vec<Node<'_>> =
        handler.field("result")?.children().filter_map(|result| result.field("type")).collect();
    let output = match results[..] {
        [_, _] => return Some("nil".to_owned()),
        [_, output, _] => output,
        _ => return None,
    };
    if output.text() == "any" || matches!(output.kind(), "pointer_type" | "map_type" | "slice_type" | "interface_type")
    {
        return Some("nil, nil".to_owned());
    }
    let Type::Own(declaration) = output.as_type()? else { return None };
    declaration.field("type")?.is("struct_type").then(|| format!("{}{{}}, nil", output.text()))
}

/// The parameter in which a function gets the request of a tool call.
pub(super) fn tool_request<'p>(usage: &Usage<'p>, function: Node<'p>) -> Option<Node<'p>> {
    let is_request = |parameter: &Node<'p>| {
        let written = parameter.field("type").and_then(Node::as_type);
        matches!(written, Some(Type::Foreign(symbol)) if usage.is(symbol, "mcp.CallToolRequest"))
    };
    function.field("parameters")?.children().find(is_request)
}

/// Whether only the SDK calls this function. A wrapper of the project's might do something before it.
fn is_registered<'p>(usage: &Usage<'p>, handler: Node<'p>) -> bool {
    let registrations = usage.served_uses(&usage.sdk.roles.add_tool);
    let is_handed_over = |value: Node<'p>| {
        let callee = value.argument_of().and_then(|(call, _)| call.field("function"));
        callee.is_some_and(|callee| registrations.contains(&callee))
    };
    if handler.is("func_literal") {
        return is_handed_over(handler);
    }
    let mentions = handler.function_mentions();
    !mentions.is_empty() && mentions.into_iter().all(is_handed_over)
}

/// Whether running the handler up to its question a second time could do anything.
fn has_effect_before<'p>(question: Node<'p>, handler: Node<'p>, request: Node<'p>) -> bool {
    let mut earlier = handler.descendants().take_while(|node| node.start() < question.end());
    earlier.any(|node| match node.kind() {
        "go_statement" | "defer_statement" | "send_statement" | "inc_statement" | "dec_statement" => true,
        "assignment_statement" | "labeled_statement" => true,
        "for_statement" => node.contains(question),
        "unary_expression" => node.token("<-").is_some(),
        // A handler that returns never reaches its question.
        "call_expression" => {
            node != question
                && !is_pure(node, request)
                && !node.ancestors().any(|outer| outer.is("return_statement") && handler.contains(outer))
        }
        _ => false,
    })
}

fn is_pure<'p>(call: Node<'p>, request: Node<'p>) -> bool {
    let Some(function) = call.field("function") else { return false };
    if let Some(symbol) = function.symbol() {
        let prints = symbol.package == "fmt" && !symbol.name.starts_with("Sprint") && symbol.name != "Errorf";
        return (PURE_PACKAGES.contains(&symbol.package) && !prints) || symbol.name == "ServerFromContext";
    }
    match function.field("operand") {
        Some(operand) => operand.declaration() == Some(request),
        None => matches!(function.text(), "len" | "string" | "int" | "min" | "max"),
    }
}
