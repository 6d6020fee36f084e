//! Lets a tool ask a new client, which cannot be called back.
//!
//! A question that comes before any effect uses the SDK's multi round-trip result, and the handler runs again:
//! `answer, err := req.Session.Elicit(ctx, params)` becomes `answer, question, err := mcpcompat.Ask(ctx, req, params)`,
//! followed by `if question != nil { return question, nil }`.
//!
//! Any other becomes `mcpcompat.Elicit(ctx, session, params)`, which parks the handler until the retry.

use crate::edit::{Edit, FixId, lines};
use crate::lang::go::{Node, Type};
use crate::patch::go::compat::CompatPackage;
use crate::patch::go::context::Context;
use crate::patch::go::sdk::GO_SDK;
use crate::patch::go::usage::Usage;

/// How many calls are followed from a question back to its tool.
const MAX_HOPS: usize = 6;
/// Packages of the standard library whose functions change nothing, but for those of `fmt` that print.
const PURE_PACKAGES: [&str; 6] = ["errors", "fmt", "path", "slices", "strconv", "strings"];

const PARKING: &str = "A Go tool that asks a new client waits in its process for the answer, for at most ten minutes. Behind a \
    load balancer, a client's retry has to reach the same replica.";

pub(super) fn rewrite<'p>(usage: &Usage<'p>, compat: &mut CompatPackage<'p>, cx: &mut Context<'p>) {
    let servers: Vec<Node<'p>> =
        usage.served_uses(&usage.sdk.roles.server).into_iter().filter_map(Node::call).collect();
    let can_park =
        !servers.is_empty() && servers.iter().all(|server| server.arguments().len() >= 2) && !usage.is_serverless();
    let mut parked = None;
    for site in usage.served_uses(&usage.sdk.roles.question) {
        let Some(call) = site.call() else { continue };
        let &[context, _] = &call.arguments()[..] else { continue };
        let leading = Leading::of(usage, site, call);
        if usage.knows_both_eras(site) || (leading.is_none() && !(can_park && runs_in_a_tool(usage, context, MAX_HOPS)))
        {
            continue;
        }
        let Some(fix) = usage.question_finding(site).and_then(|finding| cx.draft.try_fix(finding)) else { continue };
        cx.resolve(site);
        let (Some(receiver), Some(name)) = (site.field("operand"), site.last_name()) else { continue };
        let edits = match leading {
            Some(leading) => leading.edits(site, context, compat.function("Ask", site, cx)),
            None => {
                parked = Some(fix);
                let function = compat.function(name.text(), site, cx);
                vec![site.replace(function), Edit::insert(context.end(), format!(", {}", receiver.text()))]
            }
        };
        cx.edit(site.source, edits.into_iter().map(|edit| edit.fixing(fix)));
    }
    if let Some(fix) = parked {
        add_middleware(usage, &servers, fix, compat, cx);
        cx.draft.note(PARKING);
    }
}

/// A question that a tool's own handler asks before it has done anything.
struct Leading<'p> {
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
    fn of(usage: &Usage<'p>, site: Node<'p>, call: Node<'p>) -> Option<Self> {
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

    fn edits(&self, site: Node<'p>, context: Node<'p>, function: String) -> Vec<Edit> {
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
fn tool_request<'p>(usage: &Usage<'p>, function: Node<'p>) -> Option<Node<'p>> {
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

/// Whether this context always comes from a tool's handler, which waits for the code that has it.
fn runs_in_a_tool<'p>(usage: &Usage<'p>, context: Node<'p>, hops: usize) -> bool {
    if hops == 0 || context.ancestors().any(|node| node.is("go_statement")) {
        return false;
    }
    let origin = context.origin();
    // `context.WithTimeout(ctx, …)` and its kind keep the values of the context that they are given.
    if origin.is("call_expression") {
        return origin.arguments().first().is_some_and(|parent| runs_in_a_tool(usage, *parent, hops - 1));
    }
    let Some(parameter) = origin.declaration().filter(|name| name.inside("parameter_declaration").is_some()) else {
        return false;
    };
    let Some(function) = parameter.function() else { return false };
    if tool_request(usage, function).is_some() {
        return true;
    }
    let position = function.parameter_names().iter().position(|name| *name == parameter);
    let passes_it_on = |mention: Node<'p>| {
        let passed = mention.call().and_then(|call| call.arguments().get(position?).copied());
        passed.is_some_and(|passed| runs_in_a_tool(usage, passed, hops - 1))
    };
    let mentions = function.function_mentions();
    !mentions.is_empty() && mentions.into_iter().all(passes_it_on)
}

/// Puts the middleware that parks calls around all of the project's own.
fn add_middleware<'p>(
    usage: &Usage<'p>,
    servers: &[Node<'p>],
    fix: FixId,
    compat: &mut CompatPackage<'p>,
    cx: &mut Context<'p>,
) {
    for &server in servers {
        let function = compat.function("WithQuestions", server, cx);
        let edits = if usage.sdk.is(&GO_SDK) {
            Edit::wrap(server.range(), format!("{function}("), ")").into()
        } else {
            first_option(usage, server, &format!("{function}()"), cx)
        };
        cx.edit(server.source, edits.into_iter().map(|edit| edit.fixing(fix)));
    }
    // In go-sdk the middleware that is added last is the outermost.
    for added in usage.served_uses(&["mcp.Server.AddReceivingMiddleware"]) {
        let Some((statement, server)) =
            added.call().and_then(|call| call.inside("expression_statement")).zip(added.field("operand"))
        else {
            continue;
        };
        let middleware = compat.function("Questions", added, cx);
        let again = format!("\n{}{}.AddReceivingMiddleware({middleware})", statement.indentation(), server.text());
        cx.edit(added.source, [Edit::insert(lines::line_end(added.source.text, statement.end()), again).fixing(fix)]);
    }
}

/// Passes `option` to `NewMCPServer(name, version, …)` before the others.
fn first_option<'p>(usage: &Usage<'p>, server: Node<'p>, option: &str, cx: &mut Context<'p>) -> Vec<Edit> {
    let arguments = server.arguments();
    let Some(&first) = arguments.get(2) else { return vec![Edit::insert(arguments[1].end(), format!(", {option}"))] };
    if let Some(list) = first.of_kind("variadic_argument").and_then(Node::first) {
        let package = cx.qualifier(server, &usage.sdk.import_path("server")).unwrap_or_default();
        return Edit::wrap(list.range(), format!("append([]{package}ServerOption{{{option}}}, "), "...)").into();
    }
    let separator = if first.starts_line() { format!(",\n{}", first.indentation()) } else { ", ".to_owned() };
    vec![Edit::insert(first.start(), format!("{option}{separator}"))]
}
