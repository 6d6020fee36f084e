//! The low-level server's decorators. The handlers stay as they are, and the helper's `Server` registers them.

use crate::lang::python::Call;
use crate::manifest::python::Version;
use crate::patch::python::context::Context;
use crate::patch::python::scan::{Kind, Scan};
use crate::patch::python::sdk::Sdk;

/// Each is also the name of its region in the helper.
pub(super) const DECORATORS: &[&str] = &[
    "list_tools",
    "call_tool",
    "list_prompts",
    "get_prompt",
    "list_resources",
    "list_resource_templates",
    "read_resource",
    "subscribe_resource",
    "unsubscribe_resource",
    "set_logging_level",
    "completion",
    "progress_notification",
];

/// The release from which tool arguments were checked, and results matched to their annotation.
pub(super) const FIRST_VALIDATING: Version = Version::new(1, 10);

/// Whether the result of `call` is applied to a function.
pub(super) fn is_registration(call: &Call) -> bool {
    call.code.parent().is_some_and(|parent| parent.is("decorator")) || Call::of(call.code).is_some()
}

fn decorators<'a>(scan: &Scan<'a>) -> Vec<Call<'a>> {
    if scan.uses(Sdk::Mcp, &["Server"]).next().is_none() {
        return Vec::new();
    }
    let is_decorator = |(call, kind): &(Call, Kind)| {
        call.positional().is_empty() && (*kind == Kind::Lowlevel || (*kind == Kind::Unknown && is_registration(call)))
    };
    scan.methods(DECORATORS).into_iter().filter(is_decorator).map(|(call, _)| call).collect()
}

pub(in crate::patch::python) fn uses_decorators(scan: &Scan) -> bool {
    // Where the project defines them itself, as the helper does, they are not the SDK's.
    decorators(scan).iter().any(|call| !scan.is_own(call.function))
}

pub(super) fn rewrite<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    let calls = decorators(scan);
    if calls.is_empty() {
        return;
    }
    cx.need(&["lowlevel"]);
    cx.features.extend(DECORATORS.iter().filter(|name| calls.iter().any(|call| call.function.name() == **name)));
    let requests = scan.uses(Sdk::Mcp, &["ListToolsRequest", "ListPromptsRequest", "ListResourcesRequest"]);
    if requests.into_iter().any(|it| it.code.enclosing("typed_parameter").is_some()) {
        cx.need(&["paginated"]);
    }
    let contexts = scan.members(&["request_context"]);
    if contexts.iter().any(|(_, kind)| matches!(kind, Kind::Lowlevel | Kind::Unknown))
        || scan.dynamic_members(&["request_context"]).next().is_some()
    {
        cx.need(&["context", "request_context"]);
    }
    let unchecked = calls.iter().filter(|call| call.function.name() == "call_tool" && call.arguments.is_empty());
    for call in unchecked.filter(|_| scan.mcp.is_capped_below(FIRST_VALIDATING)) {
        let why = "The pinned SDK did not check tool arguments, so callers may rely on that.";
        cx.fix(call.code, why, [call.append(&["validate_input=False".to_owned()])]);
    }
}
