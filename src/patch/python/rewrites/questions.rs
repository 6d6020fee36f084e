//! Questions to the client: elicitation, sampling and roots. A new client cannot be called back, and answers on a retry.
//!
//! When every question opens its tool, the SDK's resolvers ask it:
//!
//! ```text
//! async def drop(name: str, ctx: Context):            def ask_drop(name: str) -> Elicit[Sure]:
//!     sure = await ctx.elicit(f"{name}?", Sure)  ->       return Elicit(f"{name}?", Sure)
//!                                                     async def drop(name: str, sure: Annotated[…, Resolve(ask_drop)]):
//! ```
//!
//! Otherwise the handlers stay as they are, and the helper's middleware parks each one until its answer comes.

use super::registrations::{only_registered, registrations};
use crate::edit::Edit;
use crate::finding::shared_rules::REQUEST_SCOPED_SERVER_REQUESTS_ONLY;
use crate::lang::python::{Call, Node, Parameter, delete_lines, parameters};
use crate::patch::python::context::{Context, finding};
use crate::patch::python::scan::Scan;
use crate::patch::python::sdk::Sdk;

const WHY: &str = "A new client cannot be called back, so it is now asked in the reply to its request.";

pub(super) fn rewrite<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    let mut questions: Vec<Call> =
        scan.requests_to_client().into_iter().filter(|call| scan.can_ask_by_retry(call)).collect();
    questions.retain(|call| cx.draft.may_fix(&finding(&REQUEST_SCOPED_SERVER_REQUESTS_ONLY, call.function, WHY)));
    // Both forms keep something in the process between a question and its answer.
    if questions.is_empty() || scan.is_serverless() {
        return;
    }
    let leading: Option<Vec<Leading>> = questions.iter().map(|call| Leading::new(scan, call)).collect();
    if let Some(leading) = leading {
        leading.iter().for_each(|question| question.rewrite(scan, cx));
        cx.draft.note("A question's retry has to reach the same process, unless the server is given `request_state_security` with shared keys.");
    } else if park_handlers(scan, cx) {
        for call in &questions {
            let edits = if scan.samples_text(call) { sample_with_helper(call, cx) } else { Vec::new() };
            cx.draft.fix_optionally(finding(&REQUEST_SCOPED_SERVER_REQUESTS_ONLY, call.function, WHY), edits);
        }
        cx.draft.note("A handler that asks a new client waits in this process, for up to ten minutes, so the retry has to reach the same one.");
    } else {
        return;
    }
    cx.settled.extend(questions.iter().map(|call| call.function));
}

/// `ctx.sample(prompt)` becomes `sample(ctx, prompt)`, since `fastmcp` 4 has no such method.
fn sample_with_helper<'a>(call: &Call<'a>, cx: &mut Context<'a>) -> Vec<Edit> {
    let Some((context, first)) = call.function.object().zip(call.arguments.first()) else { return Vec::new() };
    let gap = if first.starts_line() { format!("\n{}", first.indentation()) } else { " ".to_owned() };
    let helper = cx.spell(call.code, "<compat.sample>");
    vec![call.function.replace(helper), Edit::insert(first.start(), format!("{},{gap}", context.text()))]
}

/// Adds the middleware to every server. Returns false, having changed nothing, unless each is kept in a variable.
fn park_handlers<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) -> bool {
    let places = scan.server_variables().unwrap_or_default();
    for &(sdk, server, statement) in &places {
        let middleware = cx.spell(statement, "<compat.ask_by_retry>");
        let line = if sdk == Sdk::Fastmcp {
            cx.need(&["fastmcp_questions"]);
            format!("{server}._mcp_server.middleware.insert(0, {middleware})")
        } else {
            format!("{server}.middleware.append({middleware})")
        };
        // The SDK calls its middleware provisional, and `fastmcp` has no public way to it.
        cx.unstable.insert(sdk);
        cx.edit(statement, [statement.with_next_line(&line)]);
    }
    !places.is_empty()
}

/// `answer = await ctx.elicit(message, Schema)`, as the first statement of a tool.
struct Leading<'a> {
    call: Call<'a>,
    tool: Node<'a>,
    answer: Node<'a>,
    message: Node<'a>,
    schema: Node<'a>,
    context: Parameter<'a>,
}

impl<'a> Leading<'a> {
    fn new(scan: &Scan<'a>, call: &Call<'a>) -> Option<Self> {
        let tool = call.code.enclosing("function_definition")?;
        let assignment = call.code.inside("await")?.as_field("assignment", "right")?;
        let answer = assignment.field("left").filter(|left| left.is("identifier"))?;
        let context = parameters(tool)
            .into_iter()
            .find(|parameter| call.function.object().is_some_and(|ctx| ctx.text() == parameter.name))?;
        let (message, schema) = (call.argument(0, "message")?, call.argument(1, "schema")?);
        let is_docstring = |statement: &Node| statement.first().is_some_and(|first| first.is("string"));
        let statements: Vec<Node> = tool.field("body")?.children().skip_while(is_docstring).collect();
        // The resolver runs again on the retry, so the question must come out the same and do nothing else.
        let is_active =
            |code: Node| matches!(code.kind(), "call" | "await" | "named_expression") || code.text() == context.name;
        let is_changeable = |code: Node<'a>| {
            let is_variable = code.is("identifier") && code.role() != "attribute";
            is_variable && !parameters(tool).iter().any(|parameter| parameter.name == code.text())
        };
        let is_tool = registrations(scan, Sdk::Mcp, &["tool"])
            .iter()
            .any(|found| found.function == Some(tool) && !found.is_wrapped);
        let module = scan.project.module(tool.file()).ok()?;
        let is_plain = call.function.name() == "elicit"
            && statements.len() > 1
            && statements[0] == assignment.statement()
            && !assignment.text().contains('\n')
            && !message.descendants().any(|code| is_active(code) || is_changeable(code))
            && schema.is("identifier")
            && scan.project.bindings(schema).iter().all(|binding| binding.code().end() < tool.start())
            && scan.project.bindings(answer).len() == 1
            && parameters(tool)
                .iter()
                .all(|parameter| parameter.code.is("typed_parameter") && !parameter.name.starts_with('*'))
            && tool.parent().is_some_and(Node::is_top_level)
            && module.bindings(&format!("ask_{}", tool.name()), 0).is_empty()
            && scan.uses(Sdk::Fastmcp, &["FastMCP"]).next().is_none();
        (is_plain && is_tool && !only_registered(scan, &[tool]).is_empty()).then(|| Self {
            call: call.clone(),
            tool,
            answer,
            message,
            schema,
            context,
        })
    }

    fn rewrite(&self, scan: &Scan<'a>, cx: &mut Context<'a>) {
        let (Some(definition), Ok(module)) = (self.tool.parent(), scan.project.module(self.tool.file())) else {
            return;
        };
        let (text, schema, resolver) = (self.tool.source.text, self.schema.text(), format!("ask_{}", self.tool.name()));
        let listed = parameters(self.tool);
        let is_used = |parameter: &&Parameter| self.message.descendants().any(|code| code.text() == parameter.name);
        let used: Vec<&str> = listed.iter().filter(is_used).map(|parameter| parameter.code.text()).collect();
        let elicit = cx.spell(definition, "<mcp.server.mcpserver.Elicit>");
        let code = format!(
            "def {resolver}({}) -> {elicit}[{schema}]:\n    return {elicit}({}, {schema})",
            used.join(", "),
            self.message.text()
        );
        let indented = if text.contains("\n\t") { code.replacen("\n    ", "\n\t", 1) } else { code };
        let mut edits =
            vec![Edit::insert(definition.start(), crate::lang::python::wrap(&indented, cx.style.width) + "\n\n\n")];

        let annotation = format!(
            "<typing.Annotated>[<mcp.server.mcpserver.ElicitationResult>[{schema}], <mcp.server.mcpserver.Resolve>({resolver})]"
        );
        let parameter = format!("{}: {}", self.answer.text(), cx.spell(definition, &annotation));
        let still_uses_context =
            module.variables(|word| word == self.context.name).filter(|used| self.tool.contains(*used)).count() > 1;
        if still_uses_context {
            let last = listed[listed.len() - 1].code;
            let gap = last.separator();
            edits.push(Edit::insert(last.end(), format!("{gap}{parameter}")));
        } else {
            cx.take_edits(self.context.code);
            cx.deleted.push(self.context.code);
            edits.push(self.context.code.replace(parameter));
        }
        edits.push(delete_lines(text, self.answer.statement().range()));
        cx.draft.fix_optionally(finding(&REQUEST_SCOPED_SERVER_REQUESTS_ONLY, self.call.function, WHY), edits);
    }
}
