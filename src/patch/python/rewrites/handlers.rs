//! What a `FastMCP` server registers, and the behaviours of the old SDK that its handlers rely on.
//!
//! Each is kept in the handler's own code where the new SDK has a way to say it, and by the helper otherwise:
//!
//! | Before | After |
//! |---|---|
//! | `def tool()`, which ran on the event loop | `async def tool()` |
//! | `-> Dict[str, int]`, which was sent as `{"result": …}` | `-> Mapping[str, int]` |
//! | `@app.tool()` on `-> list[TextContent]` | `@app.tool(structured_output=True)` |

use super::lowlevel::FIRST_VALIDATING;
use super::registrations::{Registration, make_async, only_registered, registrations};
use super::{ERROR_TEXT_KEPT, ON_EVENT_LOOP};
use crate::lang::python::{Call, Node, parameters, words};
use crate::patch::model::rules::SDK_DEFAULT_CHANGED;
use crate::patch::python::context::Context;
use crate::patch::python::scan::{Kind, Scan};
use crate::patch::python::sdk::Sdk;

const CONTENT_BLOCKS: &[&str] =
    &["TextContent", "ImageContent", "AudioContent", "EmbeddedResource", "ResourceLink", "ContentBlock", "Content"];

/// Each behaviour that `--native` gives up, and what clients then notice.
const DEFAULTS: &[(&[&str], &str)] = &[
    (
        &["tool_errors", "resource_errors", "prompts"],
        "Clients no longer see the text of an exception. Raise `ToolError` or `ResourceError` for what they should read.",
    ),
    (
        &["protocol_errors"],
        "An `MCPError` that leaves a tool is now a JSON-RPC error, and not a result with `isError`.",
    ),
    (&["sync_tools", "sync_resources"], "Plain `def` handlers now run on worker threads, several calls at once."),
    (&["dict_results"], "A tool annotated `Dict[K, V]` now sends its result without the `{\"result\": …}` around it."),
    (&["content_results"], "A tool that returns content blocks no longer sends them as structured output too."),
    (&["plain_results"], "A tool's return annotation now gives its output schema, and is enforced."),
    (&["templates"], "The values of a resource template are now decoded, and ones that look like paths are refused."),
];

pub(super) fn rewrite<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    if scan.uses(Sdk::Mcp, &["FastMCP"]).next().is_none() {
        return;
    }
    let shipped = |methods: &[&str]| {
        let mut found = registrations(scan, Sdk::Mcp, methods);
        found.retain(|registration| !scan.in_test(registration.method));
        found
    };
    tools(scan, &shipped(&["tool", "add_tool"]), cx);
    resources(scan, &shipped(&["resource", "add_resource"]), cx);
    if shipped(&["prompt", "add_prompt"]).iter().any(Registration::may_fail) {
        cx.need(&["prompts"]);
    }
    for keyword in scan.constructions(Sdk::Mcp, "FastMCP").iter().filter_map(|call| call.keyword("tools")) {
        let why = "Plain `def` tools that are given here now run on worker threads.";
        cx.warn(&SDK_DEFAULT_CHANGED, keyword, why, "Register them with `add_tool`, or make them `async def`.");
    }
    if cx.options.native {
        for (features, note) in DEFAULTS {
            if features.iter().filter(|feature| cx.features.remove(**feature)).count() > 0 {
                cx.draft.note(*note);
            }
        }
    }
    let notes: [(&[&str], &str); 3] = [
        (&["tool_errors", "resource_errors", "prompts"], ERROR_TEXT_KEPT),
        (&["sync_tools", "sync_resources"], ON_EVENT_LOOP),
        (&["dict_results", "content_results"], "Structured tool results keep the shape that clients know."),
    ];
    for (features, note) in notes {
        if features.iter().any(|feature| cx.features.contains(feature)) {
            cx.draft.note(note);
        }
    }
}

fn tools<'a>(scan: &Scan<'a>, tools: &[Registration<'a>], cx: &mut Context<'a>) {
    // A handler on the inner server takes the place of the app's own.
    if tools.is_empty() && scan.methods(&["call_tool"]).iter().any(|(_, kind)| matches!(kind, Kind::Inner(_))) {
        return;
    }
    let has_unseen = tools.is_empty() || tools.iter().any(|tool| tool.function.is_none());
    if has_unseen || tools.iter().any(|tool| tool.may_fail() && !tool.catches_everything()) {
        cx.need(&["tool_errors"]);
        // A client, or a call back to one, raises the same class.
        let may_raise = scan
            .references
            .iter()
            .any(|used| matches!(used.name(), "McpError" | "ClientSession") && !scan.in_test(used.code));
        if may_raise || !scan.members(&["elicit", "create_message", "list_roots"]).is_empty() {
            cx.need(&["protocol_errors"]);
        }
    }
    // The old decorator hid a tool's signature, so no call of one has ever been checked.
    let functions: Vec<Node> = tools.iter().filter_map(|tool| tool.function).collect();
    if cx.style.has_pyright && only_registered(scan, &functions).len() < functions.len() {
        cx.need(&["loose_types"]);
    }
    if has_unseen || !make_async(scan, tools, cx) {
        cx.need(&["sync_tools"]);
    }
    let annotated: Vec<(&Registration, Node)> =
        tools.iter().filter_map(|tool| Some((tool, return_type(scan, tool.function?)?))).collect();
    if scan.mcp.is_capped_below(FIRST_VALIDATING) {
        let all: Vec<&Registration> = annotated.iter().map(|(tool, _)| *tool).collect();
        if has_unseen || !set_structured_output(&all, false, cx) {
            cx.need(&["plain_results"]);
        }
        return;
    }
    let untraced = untraced_annotations(scan, &annotated, has_unseen);
    let has_content = |annotation: &str| words(annotation).any(|(_, word)| CONTENT_BLOCKS.contains(&word));
    let with_content: Vec<&Registration> =
        annotated.iter().filter(|(_, returns)| has_content(returns.text())).map(|(tool, _)| *tool).collect();
    if untraced.iter().any(|annotation| has_content(annotation)) || !set_structured_output(&with_content, true, cx) {
        cx.need(&["content_results"]);
    }
    let with_dict: Vec<Node> =
        annotated.iter().map(|(_, returns)| *returns).filter(|returns| is_dict(returns.text())).collect();
    if untraced.iter().any(|annotation| is_dict(annotation)) || !keep_result_wrapper(scan, &with_dict, cx) {
        cx.need(&["dict_results"]);
    }
}

/// A function's return annotation, or what that names when it is an alias in the same file.
fn return_type<'a>(scan: &Scan<'a>, function: Node<'a>) -> Option<Node<'a>> {
    Some(scan.project.constant(function.field("return_type")?.first()?))
}

/// What else a tool may be annotated with: an alias of another file, or any annotation when some tool was not seen.
fn untraced_annotations<'a>(scan: &Scan<'a>, seen: &[(&Registration, Node)], has_unseen: bool) -> Vec<&'a str> {
    let sources = scan.project.files().iter().zip(scan.tests).filter(|(_, is_test)| !**is_test).map(|(file, _)| file);
    let searched = sources.filter(|file| file.contains("Dict[") || file.contains("Content"));
    let is_used = |alias: &str| {
        has_unseen || seen.iter().any(|(_, returns)| words(returns.text()).any(|(_, word)| word == alias))
    };
    let mut found = Vec::new();
    for line in searched.filter_map(|file| file.text().ok()).flat_map(str::lines) {
        if let Some((_, annotation)) = line.split_once("-> ") {
            found.extend(has_unseen.then_some(annotation));
        } else if let Some((name, value)) = line.split_once(" = ") {
            let is_alias = name.starts_with(char::is_uppercase) && !value.contains('(');
            found.extend((is_alias && is_used(name.split(':').next().unwrap_or(name))).then_some(value));
        }
    }
    found
}

/// Whether an annotation is `Dict[K, V]`, with or without `Annotated` around it.
fn is_dict(annotation: &str) -> bool {
    let outer = annotation.split('[').map(|outer| outer.trim_matches(['"', '\'', ' ', '\n']));
    let outer = outer.take(annotation.matches('[').count()).find(|outer| !outer.ends_with("Annotated"));
    outer.is_some_and(|outer| outer == "Dict" || outer.ends_with(".Dict"))
}

/// Passes `structured_output` where each tool is registered. Returns whether that was possible.
fn set_structured_output<'a>(tools: &[&Registration<'a>], is_on: bool, cx: &mut Context<'a>) -> bool {
    let calls: Vec<Call> =
        tools.iter().filter_map(|tool| Call::of(tool.method)).filter(|call| call.splat().is_none()).collect();
    if calls.len() < tools.len() || (cx.options.native && !calls.is_empty()) {
        return false;
    }
    let (why, argument) = if is_on {
        ("Content blocks are now sent as structured output only on request.", "structured_output=True")
    } else {
        ("The pinned SDK did not enforce a tool's return annotation.", "structured_output=False")
    };
    for call in calls.iter().filter(|call| call.keyword("structured_output").is_none()) {
        cx.fix(call.code, why, [call.append(&[argument.to_owned()])]);
    }
    true
}

/// Writes `Mapping` for `Dict` in these annotations. Returns whether that was possible.
fn keep_result_wrapper<'a>(scan: &Scan<'a>, annotations: &[Node<'a>], cx: &mut Context<'a>) -> bool {
    let dict_in = |annotation: &Node<'a>| {
        // An alias may also describe values that are written to.
        annotation.enclosing("function_definition")?;
        annotation.descendants().find(|name| name.is("identifier") && name.text() == "Dict")
    };
    let names: Vec<Node> = annotations.iter().filter_map(dict_in).collect();
    if names.len() < annotations.len() || (cx.options.native && !names.is_empty()) {
        return false;
    }
    for name in names {
        let is_imported = !scan.project.bindings(name).is_empty() && name.role() != "attribute";
        let mapping = if is_imported { cx.spell(name, "<collections.abc.Mapping>") } else { "Mapping".to_owned() };
        cx.deleted.push(name);
        cx.fix(name, "A `Dict` result would lose the `{\"result\": …}` that clients know.", [name.replace(mapping)]);
    }
    true
}

fn resources<'a>(scan: &Scan<'a>, resources: &[Registration<'a>], cx: &mut Context<'a>) {
    if resources.iter().any(Registration::may_fail) {
        cx.need(&["resource_errors"]);
    }
    let decorated: Vec<Registration> =
        resources.iter().copied().filter(|resource| resource.method.name() == "resource").collect();
    if !make_async(scan, &decorated, cx) {
        cx.need(&["sync_resources"]);
    }
    decorated.iter().for_each(|resource| check_template(scan, resource, cx));
}

fn check_template<'a>(scan: &Scan<'a>, resource: &Registration<'a>, cx: &mut Context) {
    let uri = Call::of(resource.method).and_then(|call| call.argument(0, "uri"));
    let Some(uri) = uri.and_then(|uri| scan.project.constant(uri).string()).filter(|uri| !uri.text().contains("{{"))
    else {
        return cx.need(&["templates"]);
    };
    if uri.text().contains("}{") {
        cx.hold(uri, "A template can no longer have two variables in a row.", "Put a separator between them.");
    } else if uri.text().contains('{') {
        cx.need(&["templates"]);
    } else if let Some(function) = resource.function
        && let Some(parameter) = parameters(function).iter().find(|parameter| parameter.name != "self")
    {
        let why = "A resource with a fixed URI could not be read when it took a `Context`, and now fails at start-up.";
        cx.hold(parameter.code, why, "Remove the parameter, or give the URI a variable.");
    }
}
