//! Proves the units that share an install.
//!
//! They are tried together first, which takes two installs. A unit that fails there is tried alone, so that none is
//! blamed for another. What is to be written is then tried together again, since a lock file holds all of it.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, ensure};
use tokio::sync::Mutex;

use super::original::Original;
use super::prepare::{Prepared, prepare};
use super::side::{Age, Side};
use super::sources::Sources;
use super::step::Steps;
use super::toolchain::Context;
use super::trial::{Study, Trial};
use super::units::Unit;
use super::{Goal, Proof, Request, Standing};
use crate::edit::FileChange;
use crate::patch::Plan;
use crate::process::on_forced_exit;

/// What all batches of a run share.
pub(super) struct Run<'a> {
    pub(super) request: &'a Request<'a>,
    pub(super) sources: &'a Sources,
    pub(super) turn: &'a Mutex<()>,
    /// Whether the run has only one unit.
    pub(super) is_alone: bool,
}

#[derive(Default)]
pub(super) struct Finished {
    pub(super) proofs: Vec<Proof>,
    /// The finished change of the proven units.
    pub(super) change: Vec<FileChange>,
}

impl Run<'_> {
    pub(super) async fn batch(&self, units: &[&Unit]) -> Finished {
        let name = match units {
            _ if self.is_alone => String::new(),
            [first, _, ..] => format!("[{} and {} more] ", first.name, units.len() - 1),
            _ => format!("[{}] ", units.iter().map(|unit| unit.name.as_str()).collect::<String>()),
        };
        let redactors = units.iter().flat_map(|unit| &unit.members).map(|member| member.settings.target.redactor());
        let steps = Steps::new(self.request, name, redactors.collect(), self.turn);
        self.prove(units, &steps).await.unwrap_or_else(|error| Finished {
            proofs: units.iter().map(|unit| unsettled(unit, &error, &steps)).collect(),
            change: Vec::new(),
        })
    }

    async fn prove(&self, units: &[&Unit], steps: &Steps<'_>) -> anyhow::Result<Finished> {
        let original = self.sources.original(units)?;
        let (_guard, work) = work_folder(&self.sources.root, &original, self.request.keep)?;
        let removable = (!self.request.keep).then(|| work.clone());
        let _cleanup = on_forced_exit(move || drop(removable.map(std::fs::remove_dir_all)));
        let place = if self.request.keep { format!(", in {}, which is kept", work.display()) } else { String::new() };
        steps.announce(&format!("Copy and patch the project{place}"));
        let [old_side, side] = [Age::Old, Age::Migrated].map(|age| Side::new(age, &original, &work));
        let base_plan = self.sources.copy_old(&old_side, steps)?;
        self.sources.copy_migrated(&side, &changes_of(units))?;

        let old_plan = base_plan.as_ref().unwrap_or(&self.sources.plan);
        let old = prepare(&old_side, self.contexts(units, old_plan), &[], steps).await?;
        let trial = Trial { request: self.request, old: &old, old_plan, steps };
        let (mut studied, mut finished) = (Vec::new(), Finished::default());
        for unit in units {
            match trial.study(unit).await {
                Ok(study) => studied.push(study),
                Err(error) => finished.proofs.push(unsettled(unit, &error, steps)),
            }
        }
        let mut rounds = Rounds { run: self, trial, side, is_copy_fresh: finished.proofs.is_empty() };
        let rest = rounds.settle(studied.iter().collect()).await;
        finished.proofs.extend(rest.proofs);
        // A migration that is already written cannot be taken apart, so its lock files wait until all of it is proven.
        let is_whole =
            self.sources.base.is_none() || finished.proofs.iter().all(|proof| proof.standing == Standing::Proven);
        finished.change = if is_whole { rest.change } else { Vec::new() };
        Ok(finished)
    }

    fn contexts<'c>(&self, units: &[&'c Unit], plan: &'c Plan) -> Vec<Context<'c>> {
        let members: Vec<_> = units.iter().flat_map(|unit| &unit.members).collect();
        let (goal, is_shared) = (self.request.goal, members.len() > 1);
        let context =
            |member: &'c _| Context { member, start: &member.anchor, packages: &plan.packages, goal, is_shared };
        members.into_iter().map(context).collect()
    }
}

struct Rounds<'a> {
    run: &'a Run<'a>,
    trial: Trial<'a>,
    /// The migrated copy, which each round makes anew.
    side: Side<'a>,
    /// Whether it holds the changes of all units, and nothing has run in it yet.
    is_copy_fresh: bool,
}

impl Rounds<'_> {
    async fn settle(&mut self, mut candidates: Vec<&Study<'_>>) -> Finished {
        let (mut settled, mut is_first) = (Vec::new(), true);
        loop {
            let Finished { mut proofs, change } = self.round(&candidates).await;
            if proofs.iter().all(is_proven) {
                settled.extend(proofs);
                return Finished { proofs: settled, change };
            }
            let can_be_parted = candidates.len() > 1 && self.run.sources.base.is_none();
            if is_first && can_be_parted {
                for (study, proof) in candidates.iter().zip(&mut proofs).filter(|(_, proof)| !is_proven(proof)) {
                    self.trial.steps.announce(&format!("Try {} alone", study.unit.name));
                    *proof = self.round(&[study]).await.proofs.pop().unwrap_or_default();
                }
            }
            if !can_be_parted || self.run.request.goal != Goal::Finish {
                settled.extend(proofs);
                return Finished { proofs: settled, change: Vec::new() };
            }
            let (proven, failed): (Vec<_>, Vec<_>) =
                candidates.into_iter().zip(proofs).partition(|(_, proof)| is_proven(proof));
            settled.extend(failed.into_iter().map(|(_, proof)| proof));
            (candidates, is_first) = (proven.into_iter().map(|(study, _)| study).collect(), false);
        }
    }

    /// A proof for each of `studies`, in their order, from a copy that holds their changes and no others.
    async fn round(&mut self, studies: &[&Study<'_>]) -> Finished {
        if studies.is_empty() {
            return Finished::default();
        }
        let (run, steps) = (self.run, self.trial.steps);
        let units: Vec<_> = studies.iter().map(|study| study.unit).collect();
        let is_fresh = std::mem::take(&mut self.is_copy_fresh);
        let migrated = match self.prepare(&units, is_fresh).await {
            Ok(migrated) => migrated,
            Err(error) => {
                return Finished {
                    proofs: units.iter().map(|unit| unsettled(unit, &error, steps)).collect(),
                    change: Vec::new(),
                };
            }
        };
        let mut proofs = Vec::new();
        for study in studies {
            let mut proof = Proof::of(study.unit);
            if let Err(error) = self.trial.compare(study, &migrated, &mut proof).await {
                proof.problem = Some(steps.scrub(&format!("{error:#}")));
            }
            proof.settle(run.request, !run.is_alone);
            proofs.push(proof);
        }
        Finished { proofs, change: migrated.change }
    }

    async fn prepare<'p>(&'p self, units: &[&'p Unit], is_fresh: bool) -> anyhow::Result<Prepared<'p>> {
        let (sources, changes) = (self.run.sources, changes_of(units));
        if !is_fresh {
            sources.copy_migrated(&self.side, &changes)?;
        }
        let mut migrated =
            prepare(&self.side, self.run.contexts(units, &sources.plan), &changes, self.trial.steps).await?;
        // A lock file that is stale for reasons of its own is none of our business.
        if changes.is_empty() && sources.base.is_none() {
            migrated.change.clear();
        }
        Ok(migrated)
    }
}

fn is_proven(proof: &Proof) -> bool {
    proof.standing == Standing::Proven
}

fn changes_of<'u>(units: &[&'u Unit]) -> Vec<&'u FileChange> {
    units.iter().flat_map(|unit| &unit.changes).collect()
}

fn unsettled(unit: &Unit, error: &anyhow::Error, steps: &Steps) -> Proof {
    Proof { problem: Some(steps.scrub(&format!("{error:#}"))), ..Proof::of(unit) }
}

/// A private folder, since the copies hold the project's `.env`. It lasts as long as the guard, unless it is kept.
fn work_folder(root: &Path, original: &Original, keep: bool) -> anyhow::Result<(tempfile::TempDir, PathBuf)> {
    let parent = dunce::canonicalize(std::env::temp_dir()).context("cannot open the temporary folder; check TMPDIR")?;
    ensure!(
        !original.holds(&parent) && !parent.starts_with(root),
        "the temporary folder, {}, is inside the project; set TMPDIR to another",
        parent.display()
    );
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let folder = builder
        .prefix("mcp-migrate-")
        .disable_cleanup(keep)
        .tempdir_in(&parent)
        .context("cannot create a temporary folder")?;
    let path = folder.path().to_owned();
    Ok((folder, path))
}
