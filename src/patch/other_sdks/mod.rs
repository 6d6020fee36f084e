//! Finds and migrates other_sdks packages.

use super::{Options, Unit};
use crate::workspace::Workspace;

pub(super) fn discover<'w>(_workspace: &'w Workspace, _options: &'w Options) -> Vec<Unit<'w>> {
    Vec::new()
}
