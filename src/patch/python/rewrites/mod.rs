//! The rewrites of calls and members. Each file covers one area of the SDKs' migration guides.

mod allow_lists;
mod client;
mod constructors;
mod context;
mod errors;
mod fastmcp;
mod fastmcp_client;
mod fastmcp_context;
mod fastmcp_direct_calls;
mod fastmcp_handlers;
mod fastmcp_openapi;
mod fastmcp_options;
mod fastmcp_results;
mod fastmcp_sessions;
mod fastmcp_subclasses;
mod fastmcp_tasks;
mod fastmcp_tests;
mod fields;
mod handlers;
mod http;
mod internals;
mod lowlevel;
mod members;
mod models;
mod names;
mod notifications;
mod overrides;
mod questions;
mod registrations;
mod sessions;
mod settings;
mod sse_route;

pub(super) use fastmcp::uses_old_arguments;
pub(super) use lowlevel::uses_decorators;

use super::context::Context;
use super::scan::Scan;
use super::sdk::Sdk;

const ERROR_TEXT_KEPT: &str =
    "The text of an exception still reaches the client. `mcp` 2 hides it by default, since it may hold secrets.";
const ON_EVENT_LOOP: &str =
    "Plain `def` handlers still run on the event loop, one at a time, and not on worker threads.";

type Rewrite = for<'a> fn(&Scan<'a>, &mut Context<'a>);

/// Each rewrite, and the SDK whose upgrade needs it.
const ALL: &[(Sdk, Rewrite)] = &[
    (Sdk::Mcp, constructors::rewrite),
    (Sdk::Mcp, handlers::rewrite),
    (Sdk::Mcp, http::rewrite),
    (Sdk::Mcp, overrides::rewrite),
    (Sdk::Fastmcp, fastmcp_subclasses::rewrite),
    (Sdk::Mcp, internals::rewrite),
    (Sdk::Mcp, context::rewrite),
    (Sdk::Mcp, errors::rewrite),
    (Sdk::Mcp, models::rewrite),
    (Sdk::Mcp, fields::rewrite),
    (Sdk::Mcp, client::rewrite),
    (Sdk::Mcp, allow_lists::rewrite),
    (Sdk::Fastmcp, fastmcp::rewrite),
    (Sdk::Fastmcp, fastmcp_openapi::rewrite),
    (Sdk::Fastmcp, fastmcp_results::rewrite),
    (Sdk::Fastmcp, fastmcp_client::rewrite),
    (Sdk::Fastmcp, fastmcp_context::rewrite),
    (Sdk::Fastmcp, fastmcp_handlers::rewrite),
    (Sdk::Fastmcp, fastmcp_sessions::rewrite),
    (Sdk::Fastmcp, fastmcp_tasks::rewrite),
    (Sdk::Fastmcp, fastmcp_tests::rewrite),
    (Sdk::Mcp, sessions::rewrite),
    (Sdk::Mcp, notifications::rewrite),
    (Sdk::Mcp, sse_route::rewrite),
    (Sdk::Mcp, questions::rewrite),
    // This may move the server's constructor, and takes along what the others have made of it.
    (Sdk::Mcp, lowlevel::rewrite),
];

pub(super) fn apply<'a>(scan: &Scan<'a>, moving: &[Sdk], cx: &mut Context<'a>) {
    moving.iter().for_each(|&sdk| members::rewrite(scan, sdk, cx));
    for (_, rewrite) in ALL.iter().filter(|(sdk, _)| moving.contains(sdk)) {
        rewrite(scan, cx);
    }
    names::apply(scan, moving, cx);
}
