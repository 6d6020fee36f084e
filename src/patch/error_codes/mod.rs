//! Rewrites retired error numbers.

use crate::edit::Edit;
use crate::finding::Finding;
use crate::workspace::{File, Workspace};

/// One retired number, with its edit when the change is safe.
pub(super) struct Site {
    pub(super) finding: Finding,
    pub(super) edit: Option<Edit>,
}

pub(super) fn examine(_workspace: &Workspace, _file: &File) -> Vec<Site> {
    Vec::new()
}
