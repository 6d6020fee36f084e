//! What only a person can change, and the deprecated features in use. These also run on migrated source.

mod callbacks;
mod defaults;
mod lists;
mod sessions;
mod transports;
mod uses;

pub(super) use uses::removed;

use super::context::Context;
use super::scan::Scan;
use super::sdk::Sdk;

/// With a `moving` SDK, old clients still have its old behaviour to lose.
pub(super) fn apply<'a>(scan: &Scan<'a>, moving: &[Sdk], cx: &mut Context<'a>) {
    if moving.contains(&Sdk::Fastmcp) {
        defaults::challenge_scopes(scan, cx);
    }
    let scan = scan.narrowed(|module| !scan.in_test(module.root));
    let is_moving = !moving.is_empty();
    uses::check(&scan, cx);
    callbacks::check(&scan, is_moving, cx);
    sessions::check(&scan, is_moving, cx);
    transports::check(&scan, cx);
    lists::check(&scan, cx);
    if is_moving {
        defaults::check(&scan, moving, cx);
    }
}
