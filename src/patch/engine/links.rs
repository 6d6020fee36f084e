//! Keeps a file and the symbolic links to it in step. A link is never written through.

use super::seal::Refusal;
use crate::edit::FileChange;
use crate::workspace::{File, Workspace};

const REMEDY: &str = "Replace the link with a copy or an import. If no build uses it, list it in an `.ignore` file.";

/// Drops the change of each link whose target changes with it. Refuses when only one of the two would change.
pub(super) fn drop_linked(changes: &mut Vec<FileChange>, workspace: &Workspace) -> Result<(), Box<Refusal>> {
    let change_of = |path: &str| changes.iter().find(|change| change.path == path);
    for (link, target) in workspace.links() {
        let (change, reason) = match (change_of(link.path()), change_of(target)) {
            // Two packages can need different imports in the source that they share.
            (Some(own), Some(other)) if link.language().is_none() || own.after == other.after => continue,
            (Some(own), _) => (own, format!("this file would have to change, and it is a link to `{target}`")),
            (None, Some(other)) if is_read_alike(link, workspace.file(target)) => {
                (other, format!("`{}` is a link to this file, and its package does not move with it", link.path()))
            }
            (None, _) => continue,
        };
        if let (Some(file), Some(first)) = (workspace.file(&change.path), change.edits.first()) {
            return Err(Refusal::new(file.location(first.range.clone()), reason).with_remedy(REMEDY));
        }
    }
    changes.retain(|change| !workspace.is_behind_link(&change.path));
    Ok(())
}

/// A link such as `server.py.txt` only shows its target, and nothing is built from it.
fn is_read_alike(link: &File, target: Option<&File>) -> bool {
    link.language().is_some() || target.is_some_and(|target| target.name() == link.name())
}
