//! With `--add-http`, lets a server that runs only on HTTP+SSE answer Streamable HTTP at the path of its stream.
//!
//! `app.run("sse")` becomes `with_streamable_http(app).run("sse")`. The SDK builds both applications from the same
//! settings, so its authentication and its check of the host stand before both.

use crate::lang::python::Call;
use crate::patch::model::rules::LEGACY_ENTRY_POINT;
use crate::patch::python::context::{Context, finding};
use crate::patch::python::scan::{Kind, Scan};
use crate::patch::python::sdk::Sdk;

/// A project that replaces one of these may add a guard that the second application would lack.
const BUILDERS: [&str; 5] = ["sse_app", "http_app", "streamable_http_app", "run_sse_async", "run_http_async"];

pub(super) fn rewrite<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    if !cx.options.add_http {
        return;
    }
    let product = scan.narrowed(|module| !scan.in_test(module.root));
    let starts = product.serving_calls();
    let is_plain = |call: &Call<'a>| {
        call.function.name().starts_with("run")
            && scan.is_sse(call)
            && call.splat().or(call.keyword("middleware")).is_none()
    };
    let is_replaced = BUILDERS.iter().any(|name| product.project_defines(name))
        || product.members(&BUILDERS).iter().any(|(member, _)| member.is_assigned());
    if is_replaced || !starts.iter().all(is_plain) {
        return;
    }
    for call in starts {
        let Some(server) = call.function.object() else { continue };
        let is_standalone = scan.receiver(call.function) == Kind::App(Sdk::Fastmcp);
        let helper =
            cx.spell(server, if is_standalone { "<compat.with_http>(" } else { "<compat.with_streamable_http>(" });
        let why = "This served only HTTP+SSE. New clients can now POST to the same path, behind the same guards.";
        cx.draft.fix(finding(&LEGACY_ENTRY_POINT, call.code, why), server.wrap(&helper, ")"));
        cx.settled.insert(call.code);
        cx.draft.note("For Streamable HTTP, `lifespan` runs once when the server starts.");
    }
}
