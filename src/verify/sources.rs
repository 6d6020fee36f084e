//! Makes the two copies: the project before its migration, and after it.

use std::fs;
use std::path::Path;

use anyhow::{Context, ensure};

use super::copy::Copier;
use super::side::Side;
use super::step::Steps;
use super::{Request, git};
use crate::patch::{self, Plan};
use crate::workspace::{Project, Workspace};

/// What the copies were made from.
pub(super) struct Sources {
    /// What `patch` does to the project as it is. The migrated copy has its edits; with a base there are none.
    pub(super) plan: Plan,
    /// The folder or revision that the old copy holds, and what `patch` finds there; `None` for the project as it is.
    pub(super) base: Option<(String, Plan)>,
}

impl Sources {
    pub(super) fn old_plan(&self) -> &Plan {
        self.base.as_ref().map_or(&self.plan, |(_, plan)| plan)
    }
}

pub(super) fn copy(
    request: &Request,
    project: &Project,
    old: &Side,
    migrated: &Side,
    steps: &Steps,
) -> anyhow::Result<Sources> {
    // Planned in place, so that the edits are exactly those that `patch` shows there.
    let workspace = Workspace::open(project);
    let mut plan = plan(&workspace, &request.patch, request.base.is_some())?;
    if request.base.is_some() {
        // The migration under test is the user's own.
        plan.groups.clear();
    }
    let original = migrated.original;
    let mut copier = Copier::new(original, &original.root, &migrated.folder);
    copier.copy_parts()?;
    for target in &copier.left_out {
        steps.announce(&format!("note: the copies lack the link to {}, since that cannot be copied", target.display()));
    }
    for change in plan.groups.iter().flatten() {
        let file = migrated.root().join(&change.path);
        let written = fs::create_dir_all(file.parent().unwrap_or(&file)).and_then(|()| fs::write(&file, &change.after));
        written.with_context(|| format!("cannot write {}", file.display()))?;
    }

    // After `patch --write` the old server is only in the last commit.
    let is_written = || plan.groups.is_empty() && git::has_edits(&original.root);
    let Some(base) = request.base.clone().or_else(|| is_written().then(|| "HEAD".to_owned())) else {
        Copier::new(original, &original.root, &old.folder).copy_parts()?;
        return Ok(Sources { plan, base: None });
    };
    match Path::new(&base).canonicalize().ok().filter(|folder| folder.is_dir() && request.base.is_some()) {
        Some(folder) => {
            // It may name the counterpart of --path, or of the whole project.
            let scope = Path::new(workspace.scope());
            let depth = if folder.ends_with(scope) { scope.components().count() } else { 0 };
            Copier::new(original, folder.ancestors().nth(depth).unwrap_or(&folder), &old.folder).copy_parts()?;
        }
        None => {
            let mut copier = Copier::new(original, &original.root, &old.folder);
            copier.copy_parts()?;
            git::rewind(&original.root, &base, &old.root(), &old.folder.with_extension("index"))?;
            copier.confine_links()?;
        }
    }
    let old_workspace = Workspace::open(&Project::around(&old.root())?);
    let old_plan = self::plan(&old_workspace, &patch::Request::default(), true)?;
    Ok(Sources { plan, base: Some((base, old_plan)) })
}

/// With a base to compare against, the project may be in a language that `patch` does not read.
fn plan(workspace: &Workspace, request: &patch::Request, has_base: bool) -> anyhow::Result<Plan> {
    ensure!(
        workspace.interrupted_writes().is_empty(),
        "a `patch --write` was interrupted; run it again to finish or undo it"
    );
    let plan = match patch::plan(workspace, request, &|_, _| {}) {
        Err(_) if has_base => Plan::default(),
        plan => plan?,
    };
    ensure!(plan.problems.is_empty(), "the project cannot be patched: {}", plan.problems.join("; "));
    Ok(plan)
}
