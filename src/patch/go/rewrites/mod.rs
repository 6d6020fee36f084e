//! The source changes that a Go module needs, one file for each kind.

mod after_call_hook;
mod cache_scope;
mod cors;
mod empty_completion;
mod handshake;
mod http_router;
mod leading_question;
mod loggers;
mod named_structs;
mod own_client;
mod questions;
mod recorded_tools;
mod reflected_schemas;
mod session_holders;
mod signatures;
mod sse_route;
mod tool_arguments;

use super::compat::CompatPackage;
use super::context::Context;
use super::usage::Usage;
use crate::patch::model::Options;

type Rewrite = for<'p> fn(&Usage<'p>, &mut Context<'p>);

/// What keeps the module building and answering as before on the new release.
const UPGRADE: &[Rewrite] = &[
    tool_arguments::rewrite,
    named_structs::rewrite,
    signatures::rewrite,
    after_call_hook::rewrite,
    loggers::rewrite,
    reflected_schemas::rewrite,
    cache_scope::rewrite,
    empty_completion::rewrite,
    recorded_tools::rewrite,
];

pub(super) fn all<'p>(usage: &Usage<'p>, options: &Options, cx: &mut Context<'p>) {
    if !usage.has_rewrites() {
        return;
    }
    if usage.is_moving() {
        UPGRADE.iter().for_each(|rewrite| rewrite(usage, cx));
        own_client::rewrite(usage, options, cx);
    }
    http_router::rewrite(usage, options, cx);
    sse_route::rewrite(usage, cx);
    if !options.sdk_only {
        cors::rewrite(usage, cx);
    }
    if let Some(mut compat) = CompatPackage::new(usage, cx) {
        questions::rewrite(usage, &mut compat, cx);
        handshake::rewrite(usage, &mut compat, cx);
        compat.write(usage, cx);
    }
}
