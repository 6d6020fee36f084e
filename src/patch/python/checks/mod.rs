//! What only a person can change, and the deprecated features in use. These also run on migrated source.

mod callbacks;
mod sessions;
mod transports;
mod uses;

pub(super) use uses::{removed, spellings_of_rows};

use super::context::Context;
use super::scan::Scan;

/// `is_moving` tells whether old clients still have the old SDK's behaviour to lose.
pub(super) fn apply<'a>(scan: &Scan<'a>, is_moving: bool, cx: &mut Context<'a>) {
    let scan = scan.narrowed(|module| !scan.in_test(module.root));
    uses::check(&scan, cx);
    callbacks::check(&scan, cx);
    sessions::check(&scan, is_moving, cx);
    transports::check(&scan, cx);
}
