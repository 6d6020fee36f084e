//! What `patch` can see in Go source and cannot change.

mod breaks;
mod features;
mod sessions;
mod transports;

use super::changes::Changes;
use super::usage::Usage;

type Check = for<'p> fn(&Usage<'p>, &mut Changes<'p>);

const CHECKS: &[Check] = &[breaks::check, features::check, sessions::check, transports::check];

pub(super) fn all<'p>(usage: &Usage<'p>, changes: &mut Changes<'p>) {
    CHECKS.iter().for_each(|check| check(usage, changes));
}
