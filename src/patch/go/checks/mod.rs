//! What `patch` can see in Go source and cannot change.

mod arguments;
mod safeguards;
mod sessions;
mod transports;
mod uses;

use super::context::Context;
use super::usage::Usage;

type Check = for<'p> fn(&Usage<'p>, &mut Context<'p>);

const CHECKS: &[Check] = &[uses::check, arguments::check, safeguards::check, sessions::check, transports::check];

pub(super) fn all<'p>(usage: &Usage<'p>, cx: &mut Context<'p>) {
    CHECKS.iter().for_each(|check| check(usage, cx));
}
