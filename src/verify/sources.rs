//! What the two copies are made of: the project before its migration, and after it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::copy::{Copier, remove};
use super::original::Original;
use super::side::Side;
use super::step::Steps;
use super::units::Unit;
use super::{Request, git};
use crate::edit::FileChange;
use crate::patch::{self, Plan};
use crate::workspace::{Project, Workspace};

pub(super) struct Sources {
    pub(super) root: PathBuf,
    /// What `patch` does to the project as it is. With a base it has no edits.
    pub(super) plan: Plan,
    /// The folder or revision that holds the old server; `None` for the project as it is.
    pub(super) base: Option<String>,
    /// The counterpart of the root, if the base is a folder.
    base_folder: Option<PathBuf>,
}

impl Sources {
    pub(super) fn plan(workspace: &Workspace, request: &Request) -> anyhow::Result<Self> {
        // Planned in place, so that the edits are exactly those that `patch` shows there.
        let mut plan = plan(workspace, &request.patch, request.base.is_some())?;
        if request.base.is_some() {
            // The migration under test is the user's own.
            plan.groups.clear();
        }
        // After `patch --write` the old server is only in the last commit.
        let is_written = || plan.groups.is_empty() && git::has_edits(workspace.root());
        let base = request.base.clone().or_else(|| is_written().then(|| "HEAD".to_owned()));
        let folder = request.base.as_ref().and_then(|base| dunce::canonicalize(base).ok());
        let base_folder = folder.filter(|folder| folder.is_dir()).map(|folder| {
            // It may name the counterpart of the path, or of the whole project.
            let scope = Path::new(workspace.scope());
            let depth = if folder.ends_with(scope) { scope.components().count() } else { 0 };
            folder.ancestors().nth(depth).unwrap_or(&folder).to_owned()
        });
        Ok(Self { root: workspace.root().to_owned(), plan, base, base_folder })
    }

    /// The part of the project that `units` need.
    pub(super) fn original(&self, units: &[&Unit]) -> anyhow::Result<Original> {
        let mut parts = Vec::new();
        for unit in units {
            for member in &unit.members {
                let place = &member.install_root;
                parts.push(if place.is_file() { place.parent().unwrap_or(place).to_owned() } else { place.clone() });
                parts.push(member.anchor.folder.clone());
            }
            parts.extend(unit.changes.iter().map(|change| self.root.join(&change.path)).filter(|file| file.exists()));
        }
        Original::of(&self.root, parts)
    }

    /// Returns what `patch` finds in the copy, if that holds a base.
    pub(super) fn copy_old(&self, side: &Side, steps: &Steps) -> anyhow::Result<Option<Plan>> {
        let mut copier = Copier::new(side.original, self.base_folder.as_ref().unwrap_or(&self.root), &side.folder);
        copier.copy_parts()?;
        if let (Some(revision), None) = (&self.base, &self.base_folder) {
            git::rewind(&self.root, revision, &side.root(), &side.folder.with_extension("index"))?;
            copier.confine_links()?;
        }
        for target in &copier.left_out {
            steps.announce(&format!(
                "note: the copies lack the link to {}, since that cannot be copied",
                target.display()
            ));
        }
        if self.base.is_none() {
            return Ok(None);
        }
        plan(&Workspace::open(&Project::around(&side.root())?), &patch::Request::default(), true).map(Some)
    }

    /// Replaces whatever the copy held.
    pub(super) fn copy_migrated(&self, side: &Side, changes: &[&FileChange]) -> anyhow::Result<()> {
        remove(&side.folder).context("cannot clear the migrated copy")?;
        Copier::new(side.original, &self.root, &side.folder).copy_parts()?;
        for change in changes {
            let file = side.root().join(&change.path);
            let written =
                fs::create_dir_all(file.parent().unwrap_or(&file)).and_then(|()| fs::write(&file, &change.after));
            written.with_context(|| format!("cannot write {}", file.display()))?;
        }
        Ok(())
    }
}

/// With a base to compare against, the project may be in a language that `patch` does not read.
fn plan(workspace: &Workspace, request: &patch::Request, has_base: bool) -> anyhow::Result<Plan> {
    ensure!(
        workspace.interrupted_writes().is_empty(),
        "a write was interrupted; run `patch --write` or `verify --write` to finish or undo it"
    );
    let plan = match patch::plan(workspace, request, &|_, _| {}) {
        Err(_) if has_base => Plan::default(),
        plan => plan?,
    };
    ensure!(plan.problems.is_empty(), "the project cannot be patched: {}", plan.problems.join("; "));
    Ok(plan)
}
