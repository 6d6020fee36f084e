//! What only a person can change, and the deprecated features in use. These also run on migrated source.

mod callbacks;
mod sessions;
mod transports;

use super::changes::Changes;
use super::scan::{Kind, Scan};
use crate::lang::python::Code;

/// `is_moving` tells whether old clients still have the old SDK's behaviour to lose.
pub(super) fn apply<'a>(scan: &Scan<'a>, is_moving: bool, changes: &mut Changes<'a>) {
    let scan = scan.narrowed(|module| !scan.in_test(module.root));
    callbacks::check(&scan, changes);
    sessions::check(&scan, is_moving, changes);
    transports::check(&scan, changes);
}

/// The kind of a method's object. One that cannot be traced counts when it is spelled as the SDK's examples do.
fn likely(method: Code, kind: Kind) -> Kind {
    match method.object().map(Code::text) {
        Some(object)
            if kind == Kind::Unknown && ["ctx.session", "context.session"].iter().any(|it| object.ends_with(it)) =>
        {
            Kind::ServerSession
        }
        _ => kind,
    }
}
