//! The rewrites of calls and members. Each file covers one area of the SDKs' migration guides.

mod client;
mod constructors;
mod context;
mod cors;
mod decorators;
mod errors;
mod fastmcp;
mod fastmcp_context;
mod fastmcp_handlers;
mod fastmcp_results;
mod fields;
mod handlers;
mod http;
mod internals;
mod models;
mod names;
mod overrides;

pub(super) use decorators::uses_decorators;
pub(super) use fastmcp::uses_old_arguments;

use super::context::Context;
use super::scan::Scan;
use super::sdk::Sdk;

type Rewrite = for<'a> fn(&Scan<'a>, &mut Context<'a>);

/// Each rewrite, and the SDK whose upgrade needs it.
const ALL: &[(Sdk, Rewrite)] = &[
    (Sdk::Mcp, constructors::rewrite),
    (Sdk::Mcp, decorators::rewrite),
    (Sdk::Mcp, handlers::rewrite),
    (Sdk::Mcp, http::rewrite),
    (Sdk::Mcp, overrides::rewrite),
    (Sdk::Mcp, internals::rewrite),
    (Sdk::Mcp, context::rewrite),
    (Sdk::Mcp, errors::rewrite),
    (Sdk::Mcp, models::rewrite),
    (Sdk::Mcp, fields::rewrite),
    (Sdk::Mcp, client::rewrite),
    (Sdk::Mcp, cors::rewrite),
    (Sdk::Fastmcp, fastmcp::rewrite),
    (Sdk::Fastmcp, fastmcp_results::rewrite),
    (Sdk::Fastmcp, fastmcp_context::rewrite),
    (Sdk::Fastmcp, fastmcp_handlers::rewrite),
];

pub(super) fn apply<'a>(scan: &Scan<'a>, moving: &[Sdk], cx: &mut Context<'a>) {
    for (_, rewrite) in ALL.iter().filter(|(sdk, _)| moving.contains(sdk)) {
        rewrite(scan, cx);
    }
    names::apply(scan, moving, cx);
}
