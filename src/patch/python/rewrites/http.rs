//! HTTP settings, which moved from the `FastMCP` constructor to the call that serves.
//!
//! `FastMCP("a", port=81)` and `app.run("sse")` become `MCPServer("a")` and `app.run("sse", port=81)`.
//!
//! They are moved when that is plainly the same. Otherwise the helper goes on accepting them, and passes them on.

use super::settings::move_assignments;
use crate::edit::{Edit, lines};
use crate::finding::shared_rules::HTTP_ORIGIN_VALIDATED;
use crate::lang::python::{Binding, Call, Module, Node, Value, delete_items};
use crate::manifest::python::Version;
use crate::patch::python::context::Context;
use crate::patch::python::scan::{Kind, Scan};
use crate::patch::python::sdk::Sdk;

const FOR_BOTH: &[&str] = &["host", "port", "transport_security", "max_request_body_size"];
const FOR_SSE: &[&str] = &["sse_path", "message_path"];
const FOR_STREAMABLE: &[&str] = &[
    "streamable_http_path",
    "json_response",
    "stateless_http",
    "event_store",
    "retry_interval",
    "session_idle_timeout",
    "max_sessions",
];

/// What the new constructor takes, and `settings` still holds.
const STILL_TAKEN: &str = "name title description instructions website_url icons version auth_server_provider \
    token_verifier tools debug log_level warn_on_duplicate_resources warn_on_duplicate_tools warn_on_duplicate_prompts \
    dependencies lifespan auth";

const SERVING: &[&str] = &["run", "run_sse_async", "run_streamable_http_async", "sse_app", "streamable_http_app"];

/// Calls that give the same result whenever they are made.
const PURE: &[&str] = &["int", "str", "bool", "getenv", "get", "lower", "TransportSecuritySettings"];

/// The release from which a server on localhost refused other `Host` headers.
pub(super) const FIRST_HOST_CHECK: Version = Version::new(1, 23);

fn is_http(name: &str) -> bool {
    [FOR_BOTH, FOR_SSE, FOR_STREAMABLE].iter().any(|names| names.contains(&name))
}

/// The first place where a file gives a server an HTTP setting.
pub(super) fn first_setting<'a>(module: &Module<'a>) -> Option<Node<'a>> {
    let constructors = module.calls_of("FastMCP").iter().filter_map(|code| Call::new(*code));
    let given = constructors.flat_map(|call| call.keywords().collect::<Vec<_>>());
    let assigned = module.attributes_named("settings").iter().filter_map(|settings| settings.member());
    given.chain(assigned).find(|setting| is_http(setting.name()))
}

fn is_still_taken(name: &str) -> bool {
    STILL_TAKEN.split_whitespace().any(|taken| taken == name)
}

/// A call that starts the server, or builds its HTTP application.
pub(super) struct Serving<'a> {
    pub(super) call: Call<'a>,
    is_traced: bool,
    /// `None` when it is chosen at run time.
    transport: Option<&'a str>,
}

impl<'a> Serving<'a> {
    fn new(scan: &Scan<'a>, call: Call<'a>, kind: Kind) -> Self {
        let transport = match (call.function.name(), call.argument(0, "transport")) {
            ("run", Some(given)) => scan.project.constant(given).string().map(Node::text),
            ("run", None) => call.splat().is_none().then_some("stdio"),
            ("run_sse_async" | "sse_app", _) => Some("sse"),
            _ => Some("streamable-http"),
        };
        Self { call, is_traced: kind != Kind::Unknown, transport }
    }

    pub(super) fn is_stdio(&self) -> bool {
        self.transport == Some("stdio")
    }

    /// Whether this setting can be passed to it. Every transport accepts those for both, and stdio ignores them.
    pub(super) fn takes(&self, name: &str) -> bool {
        let own = match self.transport {
            Some("sse") => FOR_SSE,
            Some("streamable-http") => FOR_STREAMABLE,
            _ => &[],
        };
        let has_no_port = name == "port" && self.call.function.name().ends_with("_app");
        self.is_traced && (own.contains(&name) || FOR_BOTH.contains(&name)) && !has_no_port
    }
}

pub(super) fn rewrite<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    let constructors = scan.constructions(Sdk::Mcp, "FastMCP");
    if constructors.is_empty() {
        return;
    }
    let is_serving = |(call, kind): &(Call, Kind)| {
        let is_distinctive = call.function.name() != "run" || call.keyword("transport").is_some();
        *kind == Kind::App(Sdk::Mcp) || (*kind == Kind::Unknown && is_distinctive)
    };
    let serving = scan.methods(SERVING).into_iter().filter(is_serving);
    let serving: Vec<Serving> = serving.map(|(call, kind)| Serving::new(scan, call, kind)).collect();
    serving.iter().for_each(|serving| check_serving(&serving.call, cx));
    let uses = settings(scan, cx);
    let has_settings = !uses.is_empty();
    let is_plain = |call: &Call| call.splat().is_none() && !call.keywords().any(|keyword| is_http(keyword.name()));
    if has_settings && !(constructors.iter().all(is_plain) && move_assignments(scan, &uses, &serving, cx)) {
        keep_settings(scan, &uses, cx);
    }
    for call in &constructors {
        let (http, others): (Vec<Node>, Vec<Node>) = call.keywords().partition(|keyword| is_http(keyword.name()));
        let (mount, mut unwanted): (Vec<Node>, Vec<Node>) =
            others.into_iter().filter(|it| !is_still_taken(it.name())).partition(|it| it.name() == "mount_path");
        mount.into_iter().for_each(|keyword| hold_mount_path(keyword, cx));
        for keyword in &unwanted {
            cx.fix(*keyword, format!("`{}` was ignored, and is now refused.", keyword.name()), []);
        }
        let is_movable = constructors.len() == 1 && !has_settings && call.splat().is_none();
        if !http.is_empty() && is_movable && move_settings(scan, &http, &serving, cx) {
            unwanted.extend(http);
        } else if !http.is_empty() || call.splat().is_some() {
            cx.need(&["http"]);
        }
        cx.edit(call.code, delete_items(&call.arguments, &unwanted));
    }
    let serves_http = serving.iter().any(|serving| matches!(serving.transport, None | Some("streamable-http")));
    if serves_http && constructors.iter().any(|call| call.keyword("lifespan").is_some()) {
        cx.draft.note("Over Streamable HTTP, `lifespan` now runs once for the process, and not for each session.");
    }
    if constructors.iter().any(|call| call.keyword("auth_server_provider").is_some()) {
        cx.draft.note("The SDK's authorization server now checks client records more strictly, and no longer adds a slash to its issuer URL.");
    }
    let sets_host = constructors.iter().any(|call| call.keyword("host").is_some() || call.splat().is_some());
    let mounted = serving
        .iter()
        .map(|serving| &serving.call)
        .find(|call| call.function.name().ends_with("_app") && !scan.in_test(call.code));
    if let Some(call) = mounted.filter(|_| scan.mcp.is_below(FIRST_HOST_CHECK) && !sets_host && !has_settings) {
        let why = "The new SDK answers 421 here to any `Host` but localhost. The locked release did not check.";
        let remedy = "If the server has a public name, pass `transport_security` with its `allowed_hosts`.";
        cx.warn(&HTTP_ORIGIN_VALIDATED, call.code, why, remedy);
    }
}

fn hold_mount_path(at: Node, cx: &mut Context) {
    cx.hold(at, "`mount_path` is gone.", "Remove it: a Starlette `Mount` tells the app where it is.");
}

fn check_serving(call: &Call, cx: &mut Context) {
    let position = usize::from(call.function.name() == "run");
    if let Some(mount_path) = call.argument(position, "mount_path") {
        hold_mount_path(mount_path, cx);
    }
    // `run` has overloads now, so mypy reports a transport of the wrong type under another code.
    let (text, end) = (call.code.source.text, call.code.end());
    let waiver = text[end..lines::line_end(text, end)].find("ignore[arg-type]").map(|at| end + at + "ignore[".len());
    if let Some(start) = waiver.filter(|_| call.function.name() == "run") {
        cx.edit(call.code, [Edit::replace(start..start + "arg-type".len(), "call-overload")]);
    }
}

/// Each `app.settings` through which the source reads or writes an HTTP setting.
fn settings<'a>(scan: &Scan<'a>, cx: &mut Context) -> Vec<Node<'a>> {
    let mut uses = Vec::new();
    for (settings, kind) in scan.members(&["settings"]) {
        match (kind, settings.member().map(Node::name)) {
            (Kind::App(Sdk::Mcp), Some("mount_path")) => hold_mount_path(settings, cx),
            (Kind::App(Sdk::Mcp), name) if !name.is_some_and(is_still_taken) => uses.push(settings),
            (Kind::Unknown, Some(name)) if is_http(name) => uses.push(settings),
            _ => {}
        }
    }
    uses
}

fn keep_settings(scan: &Scan, uses: &[Node], cx: &mut Context) {
    cx.need(&["http"]);
    for member in uses.iter().map(|settings| settings.member()) {
        let may_change_host = member.is_none_or(|member| member.name() == "host" && member.is_assigned());
        if member.is_some_and(|member| member.name() == "transport_security")
            || (may_change_host && !scan.mcp.is_below(FIRST_HOST_CHECK))
        {
            cx.need(&["host_check"]);
        }
    }
}

fn move_settings<'a>(scan: &Scan<'a>, keywords: &[Node<'a>], serving: &[Serving<'a>], cx: &mut Context) -> bool {
    let mut edits = Vec::new();
    for serving in serving.iter().filter(|serving| !serving.is_stdio()) {
        let (call, moved) = (&serving.call, keywords.iter().filter(|keyword| serving.takes(keyword.name())));
        let may_need_others = serving.transport.is_none() && moved.clone().count() < keywords.len();
        let is_reachable = serving.is_traced && call.splat().is_none() && call.code.file() == keywords[0].file();
        if may_need_others || !is_reachable || !moved.clone().all(|keyword| is_fixed(scan, *keyword, call.code)) {
            return false;
        }
        let moved: Vec<String> = moved.map(|keyword| keyword.text().to_owned()).collect();
        edits.extend((!moved.is_empty()).then(|| call.append(&moved)));
    }
    let is_moved = !edits.is_empty();
    if is_moved {
        cx.fix(keywords[0], "HTTP settings are now given where the server is started.", edits);
    }
    is_moved
}

/// Whether a keyword's value would be the same at `place`: it is made of literals, the environment, and
/// variables that are bound once.
fn is_fixed<'a>(scan: &Scan<'a>, keyword: Node<'a>, place: Node<'a>) -> bool {
    let Some((value, module)) = keyword.field("value").zip(scan.project.module(place.file()).ok()) else {
        return false;
    };
    let later = &place.source.text[keyword.end()..];
    let is_stable = |part: Node<'a>| match part.kind() {
        "identifier" if part.parent().is_none_or(|it| it.name_part() != part) => {
            let (here, there) = (scan.project.bindings(part), module.bindings(part.text(), place.start()));
            let assignments = here.iter().filter(|binding| !matches!(binding, Binding::Typed(_)));
            here.iter().map(Binding::code).eq(there.iter().map(Binding::code)) && assignments.count() <= 1
        }
        "call" => Call::new(part).is_some_and(|call| PURE.contains(&call.function.name())),
        "attribute" if part.text().starts_with("os.") => {
            !["load_dotenv(", "environ["].iter().any(|it| later.contains(it))
        }
        "attribute" => Call::of(part).is_some(),
        _ => true,
    };
    // The old constructor turned `port="8000"` into a number, and "false" into a flag.
    let given = scan.project.constant(value);
    let is_text = scan.project.value(given) == Value::Text
        || Call::new(given).is_some_and(|it| it.function.name().starts_with("get"));
    let takes_text = keyword.name() == "host" || keyword.name().ends_with("_path");
    value.descendants().all(is_stable) && (takes_text || !is_text)
}
