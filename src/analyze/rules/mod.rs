//! The rules of `analyze`, by family. A rule is one file, with its description, its probes and its
//! judgement, and one line in its family's list.

mod advice;
mod deprecated;
mod discovery;
mod features;
mod input;
mod messages;
mod notifications;
mod prelude;
mod transports;

use super::check::Check;

/// In the order in which their probes are sent and their outcomes are listed.
pub(super) fn all() -> impl Iterator<Item = &'static Check> {
    let families = [
        discovery::CHECKS,
        transports::CHECKS,
        messages::CHECKS,
        features::CHECKS,
        notifications::CHECKS,
        input::CHECKS,
        deprecated::CHECKS,
        advice::CHECKS,
    ];
    families.into_iter().flatten().copied()
}
