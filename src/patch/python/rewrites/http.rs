//! HTTP settings, which moved from the `FastMCP` constructor to the call that serves.
//!
//! They are moved when that is plainly the same. Otherwise the helper goes on accepting them, and passes them on.

use crate::finding::shared_rules::HTTP_ORIGIN_VALIDATED;
use crate::lang::python::{Binding, Call, Node, Value, delete_items};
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
const FIRST_HOST_CHECK: Version = Version::new(1, 23);

fn is_http(name: &str) -> bool {
    [FOR_BOTH, FOR_SSE, FOR_STREAMABLE].iter().any(|names| names.contains(&name))
}

fn is_still_taken(name: &str) -> bool {
    STILL_TAKEN.split_whitespace().any(|taken| taken == name)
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
    let serving: Vec<(Call, Kind)> = scan.methods(SERVING).into_iter().filter(is_serving).collect();
    serving.iter().for_each(|(call, _)| check_serving(call, cx));
    let has_settings = settings(scan, cx);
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
    let serves_http = serving.iter().any(|(call, _)| call.code.text().contains("http"));
    if serves_http && constructors.iter().any(|call| call.keyword("lifespan").is_some()) {
        cx.draft.note("Over Streamable HTTP, `lifespan` now runs once for the process, and not for each session.");
    }
    if constructors.iter().any(|call| call.keyword("auth_server_provider").is_some()) {
        cx.draft.note("The SDK's authorization server now checks client records more strictly, and no longer adds a slash to its issuer URL.");
    }
    let sets_host = constructors.iter().any(|call| call.keyword("host").is_some() || call.splat().is_some());
    let mounted = serving.iter().find(|(call, _)| call.function.name().ends_with("_app") && !scan.in_test(call.code));
    if let Some((call, _)) = mounted.filter(|_| scan.mcp.is_below(FIRST_HOST_CHECK) && !sets_host && !has_settings) {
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
}

/// Whether the source reads or writes an HTTP setting after the server is built.
fn settings(scan: &Scan, cx: &mut Context) -> bool {
    let mut found = false;
    for (settings, kind) in scan.members(&["settings"]) {
        let name = settings.member().map(Node::name);
        match (kind, name) {
            (Kind::App(Sdk::Mcp), Some("mount_path")) => hold_mount_path(settings, cx),
            (Kind::App(Sdk::Mcp), name) if !name.is_some_and(is_still_taken) => found = true,
            (Kind::Unknown, Some(name)) if is_http(name) => found = true,
            _ => continue,
        }
        let is_assigned = settings.member().is_some_and(|member| member.is_assigned());
        let changes_check = (name == Some("host") && is_assigned) || name.is_none();
        if name == Some("transport_security") || (changes_check && !scan.mcp.is_below(FIRST_HOST_CHECK)) {
            cx.need(&["host_check"]);
        }
    }
    cx.need(if found { &["http"] } else { &[] });
    found
}

fn move_settings<'a>(scan: &Scan<'a>, keywords: &[Node<'a>], serving: &[(Call<'a>, Kind)], cx: &mut Context) -> bool {
    let mut edits = Vec::new();
    for (call, kind) in serving {
        let transport = call.argument(0, "transport").map(|it| scan.project.constant(it).string().map(Node::text));
        let own = match (call.function.name(), transport) {
            ("run", None | Some(Some("stdio"))) if call.splat().is_none() => continue,
            ("run", Some(Some("sse"))) | ("run_sse_async" | "sse_app", _) => FOR_SSE,
            ("run", Some(Some("streamable-http"))) | ("run_streamable_http_async" | "streamable_http_app", _) => {
                FOR_STREAMABLE
            }
            // Every transport accepts these, and stdio ignores them.
            ("run", Some(None)) if keywords.iter().all(|keyword| FOR_BOTH.contains(&keyword.name())) => FOR_BOTH,
            _ => return false,
        };
        let is_taken = |name: &str| {
            (own.contains(&name) || FOR_BOTH.contains(&name))
                && !(name == "port" && call.function.name().ends_with("_app"))
        };
        let moved: Vec<&Node> = keywords.iter().filter(|keyword| is_taken(keyword.name())).collect();
        if *kind == Kind::Unknown
            || call.code.file() != keywords[0].file()
            || !moved.iter().all(|it| is_fixed(scan, **it, call.code))
        {
            return false;
        }
        let moved: Vec<String> = moved.iter().map(|keyword| keyword.text().to_owned()).collect();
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
