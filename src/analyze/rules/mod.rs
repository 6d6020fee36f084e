//! The rules of `analyze`, by family. A rule is one file, with its description, its probes and its
//! judgement, and one line in its family's list.

mod advice;
pub(super) mod auth;
mod deprecated;
mod discovery;
mod features;
mod input;
mod messages;
mod notifications;
mod prelude;
mod transports;
pub(super) mod unsettled;

use super::check::Check;
use crate::finding::Rule;

/// In the order in which their probes are sent and their outcomes are listed.
pub(super) fn all() -> impl Iterator<Item = &'static Check> {
    let families = [
        discovery::CHECKS,
        transports::CHECKS,
        messages::CHECKS,
        features::CHECKS,
        notifications::CHECKS,
        input::CHECKS,
        auth::CHECKS,
        deprecated::CHECKS,
        unsettled::CHECKS,
        advice::CHECKS,
    ];
    families.into_iter().flatten().copied()
}

/// The rules that need the server's refusals and its OAuth metadata.
pub(super) fn about_authorization() -> impl Iterator<Item = &'static Rule> {
    auth::CHECKS.iter().map(|check| check.rule).chain([&unsettled::TOKEN_AUDIENCE_VALIDATED])
}
