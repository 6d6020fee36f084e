//! What the rewrites and the checks both ask: how the server is reached, and where it relies on a session.

use super::{Kind, Scan};
use crate::lang::python::{Call, Node};
use crate::patch::python::packages::is_setup_file;
use crate::patch::python::sdk::Sdk;

const SERVING: &[&str] = &[
    "run",
    "run_async",
    "run_stdio_async",
    "run_http_async",
    "run_sse_async",
    "run_streamable_http_async",
    "http_app",
    "sse_app",
    "streamable_http_app",
];

/// Requests that a server can put into its reply to a new client.
const QUESTIONS: &[&str] = &["elicit", "elicit_form", "create_message", "list_roots"];
const OTHER_REQUESTS: &[&str] = &["elicit_url", "sample", "sample_step", "send_ping", "send_request"];

/// Functions and methods that use their first argument as an identity, or store something on it.
const BY_IDENTITY: &[&str] = &["id", "hash", "setattr", "add", "append", "setdefault", "get", "pop", "discard"];

/// What a project has when each request may get a process of its own.
const SERVERLESS_IMPORTS: &[&str] =
    &["mangum", "azure.functions", "functions_framework", "awslabs.mcp_lambda_handler", "workers"];
const SERVERLESS_FILES: &[&str] =
    &["vercel.json", "serverless.yml", "serverless.yaml", "samconfig.toml", "wrangler.toml", "zappa_settings.json"];

impl<'a> Scan<'a> {
    /// Each call that starts an app, or builds its HTTP application.
    pub(crate) fn serving_calls(&self) -> Vec<Call<'a>> {
        let is_serving = |(call, kind): &(Call, Kind)| match kind {
            Kind::App(_) => !call.is_super(),
            Kind::Lowlevel => !call.is_super() && call.function.name() != "run",
            _ => false,
        };
        self.methods(SERVING).into_iter().filter(is_serving).map(|(call, _)| call).collect()
    }

    /// Whether one of those calls serves HTTP+SSE.
    pub(crate) fn is_sse(&self, call: &Call<'a>) -> bool {
        let transport = call.argument(0, "transport").and_then(|value| self.project.constant(value).string());
        call.function.name().contains("sse_") || transport.is_some_and(|name| name.text() == "sse")
    }

    /// Each server's SDK, its variable and the statement that builds it. `None` unless each is kept in a variable.
    pub(crate) fn server_variables(&self) -> Option<Vec<(Sdk, &'a str, Node<'a>)>> {
        let mut places = Vec::new();
        for (sdk, class) in [(Sdk::Mcp, "Server"), (Sdk::Mcp, "FastMCP"), (Sdk::Fastmcp, "FastMCP")] {
            for call in self.constructions(sdk, class).iter().filter(|call| !self.in_test(call.code)) {
                let variable =
                    call.code.as_field("assignment", "right").and_then(|assignment| assignment.field("left"));
                let server = variable.map(Node::text).or(call.is_super().then_some("self"));
                let statement = call.code.statement();
                places.push((sdk, server.filter(|_| statement.starts_line())?, statement));
            }
        }
        Some(places)
    }

    /// Whether the server is seen to start on stdio, and nothing in the package can start it another way.
    pub(crate) fn serves_only_stdio(&self) -> bool {
        let is_stdio = |call: &Call<'a>| {
            let is_named = |transport: Node<'a>| {
                self.project.constant(transport).string().is_some_and(|name| name.text() == "stdio")
            };
            let takes_transport = matches!(call.function.name(), "run" | "run_async") && call.splat().is_none();
            call.function.name() == "run_stdio_async"
                || (takes_transport && call.argument(0, "transport").is_none_or(is_named))
        };
        let http = [
            "StreamableHTTPSessionManager",
            "StreamableHTTPServerTransport",
            "SseServerTransport",
            "create_sse_app",
            "create_streamable_http_app",
        ];
        let is_untraced = |(call, kind): &(Call, Kind)| {
            *kind == Kind::Unknown && (call.function.name() != "run" || call.keyword("transport").is_some())
        };
        let mut launchers = self.others.iter().filter(|file| is_setup_file(file) || file.name() == "fastmcp.json");
        let calls = self.serving_calls();
        (!calls.is_empty() || self.uses(Sdk::Mcp, &["stdio_server"]).next().is_some())
            && calls.iter().all(is_stdio)
            && !self.methods(SERVING).iter().any(is_untraced)
            && Sdk::ALL.into_iter().all(|sdk| self.uses(sdk, &http).next().is_none())
            && !launchers.any(|file| {
                ["--transport", "FASTMCP_TRANSPORT", "\"transport\""].iter().any(|option| file.contains(option))
            })
    }

    pub(crate) fn is_serverless(&self) -> bool {
        let imports = |module: &str| {
            let spellings =
                [format!("import {module}\n"), format!("import {module} "), format!("from {module} import")];
            self.project.files().iter().any(|file| spellings.iter().any(|spelling| file.contains(spelling)))
        };
        self.others.iter().any(|file| SERVERLESS_FILES.contains(&file.name()))
            || SERVERLESS_IMPORTS.iter().copied().any(imports)
    }

    /// Each call of one of these methods on a handler's context or session.
    pub(crate) fn calls_to_client(&self, names: &[&str]) -> Vec<Call<'a>> {
        let is_server_side = |(call, kind): &(Call, Kind)| match Self::likely(call.function, *kind) {
            Kind::Unknown => call.function.text() == "ctx.elicit",
            kind => matches!(kind, Kind::ServerSession | Kind::Context(_)),
        };
        self.methods(names).into_iter().filter(is_server_side).map(|(call, _)| call).collect()
    }

    pub(crate) fn requests_to_client(&self) -> Vec<Call<'a>> {
        let mut calls = self.calls_to_client(&[QUESTIONS, OTHER_REQUESTS].concat());
        calls.extend(self.calls(Sdk::Mcp, &["elicit_with_validation"]));
        calls.retain(|call| {
            !self.in_test(call.code) && !self.is_never_run(call.code) && !self.is_misspelt_question(call)
        });
        calls
    }

    /// Whether a question to a `fastmcp` context has the keyword of `mcp`'s, and so fails before it is sent.
    pub(crate) fn is_misspelt_question(&self, call: &Call<'a>) -> bool {
        let is_used = |sdk: Sdk| self.uses(sdk, &["FastMCP", "MCPServer", "Context"]).next().is_some();
        call.function.name() == "elicit"
            && call.keyword("schema").is_some()
            && is_used(Sdk::Fastmcp)
            && !is_used(Sdk::Mcp)
    }

    /// Whether code stands in an inner function that nothing decorates or refers to.
    fn is_never_run(&self, code: Node<'a>) -> bool {
        let is_unused = |function: Node<'a>| {
            let Some(outer) = function.inside("block").and_then(|block| block.inside("function_definition")) else {
                return false;
            };
            outer.descendants().filter(|name| name.is("identifier") && name.text() == function.name()).count() == 1
        };
        code.ancestors().filter(|outer| outer.is("function_definition")).any(is_unused)
    }

    /// Whether a request goes to the current client, during a call that the client can retry with its answer.
    pub(crate) fn can_ask_by_retry(&self, request: &Call<'a>) -> bool {
        let name = request.function.name();
        let object = request.function.object().map(|object| self.project.constant(object));
        let is_stored = object.is_some_and(|object| match object.kind() {
            "subscript" => true,
            "attribute" => {
                object.object().is_some_and(|owner| owner.text() == "self") && self.kind(object) == Kind::ServerSession
            }
            _ => false,
        });
        // Only a call of a tool, and the reading of a prompt or a resource, can be retried.
        let has_no_retry = |name: &str| {
            matches!(
                name.trim_start_matches("on_"),
                "list_tools" | "list_prompts" | "list_resources" | "initialize" | "completion"
            )
        };
        let is_in_other_handler = request.code.ancestors().any(|outer| match outer.kind() {
            "function_definition" => has_no_retry(outer.name()),
            "decorated_definition" => outer
                .children()
                .filter_map(|part| Call::new(part.first()?))
                .any(|call| has_no_retry(call.function.name())),
            _ => false,
        });
        let is_gone = name == "list_roots" && self.receiver(request.function) == Kind::Context(Sdk::Fastmcp);
        (QUESTIONS.contains(&name) || name == "elicit_with_validation" || self.samples_text(request))
            && !is_stored
            && !is_in_other_handler
            && !is_gone
    }

    /// Whether this is `fastmcp`'s `ctx.sample`, with no tools or result type, and only the answer's text is read.
    pub(crate) fn samples_text(&self, request: &Call<'a>) -> bool {
        let is_plain =
            |keyword: Node| ["messages", "system_prompt", "temperature", "max_tokens"].contains(&keyword.name());
        let is_inspected = |call: Call| match (call.function.text(), call.positional().get(1)) {
            ("hasattr" | "getattr", Some(name)) => name.string().is_some_and(|name| name.text() == "text"),
            ("isinstance", Some(class)) => matches!(class.name(), "str" | "TextContent"),
            (function, _) => function == "str",
        };
        // A string's methods are met in the branch for an answer that is one.
        let reads_text = |answer: Node<'a>| {
            answer.member().is_some_and(|member| matches!(member.name(), "text" | "strip"))
                || answer
                    .as_field("assignment", "right")
                    .and_then(|it| it.field("left"))
                    .is_some_and(|it| it.is("identifier") && answer.is("await"))
                || answer.is_assigned()
                || Call::taking(answer).is_some_and(is_inspected)
        };
        request.function.name() == "sample"
            && self.receiver(request.function) == Kind::Context(Sdk::Fastmcp)
            && request.splat().is_none()
            && request.positional().len() < 2
            && request.keywords().all(is_plain)
            && self.with_aliases(request.code.outer()).into_iter().all(reads_text)
    }

    /// Each use of the session object as an identity.
    pub(crate) fn session_keys(&self) -> Vec<Node<'a>> {
        let is_session = |code: &Node<'a>| match code.member() {
            Some(member) => Self::likely(member, self.kind(*code)) == Kind::ServerSession,
            None => self.kind(*code) == Kind::ServerSession,
        };
        let sessions = self.members(&["session"]).into_iter().map(|(code, _)| code).filter(is_session);
        sessions
            .flat_map(|code| self.with_aliases(code))
            .filter(|session| is_key(*session) && !is_only_logged(*session))
            .collect()
    }

    /// Each read of `fastmcp`'s session id that goes further than a log.
    pub(crate) fn session_ids(&self) -> Vec<Node<'a>> {
        let ids = self.members(&["session_id"]).into_iter().filter(|(_, kind)| *kind == Kind::Context(Sdk::Fastmcp));
        ids.map(|(code, _)| code).filter(|id| self.is_relied_on(*id)).collect()
    }

    /// Each `set_state` of `fastmcp` that a later request may read. Middleware sets its own anew, but for the handshake.
    pub(crate) fn stored_state(&self) -> Vec<Node<'a>> {
        let middlewares = self.subclasses(Sdk::Fastmcp, "Middleware");
        let lasts = |(call, kind): &(Call<'a>, Kind)| {
            let is_context = *kind == Kind::Context(Sdk::Fastmcp)
                || (*kind == Kind::Unknown && call.function.text() == "ctx.set_state");
            let is_for_request = call.keyword_value("serializable").is_some_and(|value| value.is("false"))
                || call.code.outer() == call.code;
            let is_at_handshake =
                call.code.enclosing("function_definition").is_some_and(|hook| hook.name() == "on_initialize");
            let is_in_middleware = middlewares.iter().any(|class| class.contains(call.code));
            !is_for_request && !self.in_test(call.code) && (is_at_handshake || is_context && !is_in_middleware)
        };
        self.methods(&["set_state"]).into_iter().filter(lasts).map(|(call, _)| call.function).collect()
    }

    /// Whether a value is used for more than a log.
    pub(crate) fn is_relied_on(&self, value: Node<'a>) -> bool {
        let is_idle = |used: Node| {
            used.as_field("assignment", "right")
                .is_some_and(|set| set.field("left").is_some_and(|left| left.is("identifier")))
                || is_only_logged(used)
        };
        !self.with_aliases(value).into_iter().all(is_idle)
    }
}

fn is_key(session: Node) -> bool {
    let is_passed =
        |call: Call| BY_IDENTITY.contains(&call.function.name()) && call.arguments.first() == Some(&session);
    let is_member_test = |comparison: Node| comparison.token("in").or(comparison.token("not in")).is_some();
    session.as_field("subscript", "subscript").is_some()
        || Call::taking(session).is_some_and(is_passed)
        || session.inside("comparison_operator").is_some_and(is_member_test)
        || session.member().is_some_and(Node::is_assigned)
}

/// Whether a middleware's hook does more than log.
pub(crate) fn has_effect(hook: Node) -> bool {
    hook.descendants().any(|code| match Call::new(code) {
        Some(call) => {
            !is_only_logged(code) && !matches!(call.function.name(), "call_next" | "getattr" | "hasattr" | "get")
        }
        None => code.is_assigned() && !code.is("identifier"),
    })
}

/// Whether code stands in a statement that only writes to a log.
fn is_only_logged(code: Node) -> bool {
    let call = code.statement().first().and_then(|expression| Call::new(expression.inner()));
    call.is_some_and(|call| ["print", "debug", "info", "warning", "error", "log"].contains(&call.function.name()))
}
