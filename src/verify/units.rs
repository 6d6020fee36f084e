//! What is proven together, and what is installed together.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};

use super::discover::{self, Hints, ecosystem_of};
use super::original::Original;
use super::sources::Sources;
use super::start::Start;
use super::toolchain::install_root;
use super::{Goal, Request, Settings, Standing};
use crate::edit::FileChange;
use crate::finding::Finding;
use crate::patch::{Ecosystem, Package, Plan, Status};
use crate::process::Launch;
use crate::transport::Target;
use crate::workspace::paths::{normal, slashed};
use crate::workspace::{Workspace, paths};

/// Packages that move together, with their changes.
#[derive(Default)]
pub(super) struct Unit {
    pub(super) name: String,
    pub(super) packages: Vec<Package>,
    pub(super) changes: Vec<FileChange>,
    /// What `patch` found in these packages.
    pub(super) findings: Vec<Finding>,
    pub(super) members: Vec<Member>,
    pub(super) why_not_run: Option<(Standing, String)>,
}

/// One package to install and check, and to start unless it is a library.
pub(super) struct Member {
    pub(super) name: String,
    pub(super) ecosystem: Option<Ecosystem>,
    /// The user's folder that its dependencies are installed in, or its file if it is a lone script.
    pub(super) install_root: PathBuf,
    pub(super) settings: Settings,
    /// The commands that may start it, the likeliest first.
    pub(super) starts: Vec<Start>,
    /// The first of those, or for a library its folder and no command. The toolchain is chosen by it.
    pub(super) anchor: Start,
    pub(super) hints: Hints,
}

pub(super) fn of(workspace: &Workspace, sources: &Sources, request: &Request) -> anyhow::Result<Vec<Unit>> {
    let planner = Planner { workspace, plan: &sources.plan, request };
    let mut units = planner.units();
    if request.settings.has_command() {
        return Ok(vec![planner.for_command(units)?]);
    }
    ensure!(
        units.iter().any(|unit| !unit.packages.is_empty()),
        "no MCP package was found. Add the command that starts the server after `--`, as in `verify -- node dist/index.js`"
    );
    let is_alone = units.len() == 1;
    let is_for_one = matches!(&request.settings.target, Target::Http(_))
        || request.settings.target.launch().is_some_and(|launch| launch.cwd.is_some());
    ensure!(
        is_alone || !is_for_one,
        "--url and --cwd describe one server. Name its folder, or put them in mcp-migrate.toml"
    );
    for unit in &mut units {
        let is_sole = unit.packages.len() == 1;
        unit.members =
            unit.packages.iter().map(|package| planner.member(package, is_sole)).collect::<Result<_, _>>()?;
        unit.why_not_run = unit.why_not_run(is_alone || sources.base.is_some());
    }
    Ok(units)
}

/// Groups the units that are installed in the same place.
pub(super) fn batches(units: Vec<&Unit>) -> Vec<Vec<&Unit>> {
    let mut batches: Vec<Vec<&Unit>> = Vec::new();
    for unit in units {
        let sharing = batches.extract_if(.., |batch| batch.iter().any(|other| other.shares_an_install(unit)));
        let joined = sharing.flatten().chain([unit]).collect();
        batches.push(joined);
    }
    batches
}

impl Unit {
    fn shares_an_install(&self, other: &Self) -> bool {
        let place = |member: &Member| (member.install_root.clone(), member.ecosystem);
        self.members.iter().any(|ours| other.members.iter().any(|theirs| place(ours) == place(theirs)))
    }

    fn why_not_run(&self, runs_unchanged: bool) -> Option<(Standing, String)> {
        let status = self.packages.iter().map(|package| package.status()).max();
        if self.changes.is_empty() && !runs_unchanged {
            return Some(match status {
                Some(Status::Ready) => (Standing::Unchanged, "it needs no change".to_owned()),
                Some(Status::Unsupported) => (Standing::Failed, "`patch` has no rewrites for its SDK".to_owned()),
                _ => (Standing::Failed, "`patch` leaves it to a person".to_owned()),
            });
        }
        if self.members.iter().any(|member| !member.starts.is_empty()) {
            return None;
        }
        let cause = "neither a manifest nor the source shows how to start a server there. Add the command after `--`, \
                     as in `verify -- node dist/index.js`, or to mcp-migrate.toml";
        Some((Standing::Unsettled, cause.to_owned()))
    }

    fn absorb(&mut self, other: Self) {
        for package in other.packages {
            if !self.has(&package) {
                self.packages.push(package);
            }
        }
        self.changes.extend(other.changes);
    }

    fn has(&self, package: &Package) -> bool {
        self.packages
            .iter()
            .any(|own| (&own.path, own.ecosystem, &own.sdk) == (&package.path, package.ecosystem, &package.sdk))
    }
}

struct Planner<'a> {
    workspace: &'a Workspace,
    plan: &'a Plan,
    request: &'a Request<'a>,
}

impl Planner<'_> {
    /// A unit for each group of changes, and for each package that has none.
    fn units(&self) -> Vec<Unit> {
        let mut units: Vec<Unit> = Vec::new();
        let of_groups = self.plan.groups.iter().map(|group| {
            let owners = group.iter().filter(|change| ecosystem_of(&change.path).is_some());
            let owners = owners.flat_map(|change| self.owners(&change.path));
            (owners.filter(|package| package.status() != Status::Held).cloned().collect(), group.clone())
        });
        let of_packages = self.plan.packages.iter().map(|package| (self.owners_at(package), Vec::new()));
        for (packages, changes) in of_groups.chain(of_packages) {
            let mut unit = Unit::default();
            unit.absorb(Unit { packages, changes, ..Unit::default() });
            let overlapping: Vec<_> =
                units.extract_if(.., |other| unit.packages.iter().any(|one| other.has(one))).collect();
            overlapping.into_iter().for_each(|other| unit.absorb(other));
            units.push(unit);
        }
        units.iter_mut().for_each(|unit| self.describe(unit));
        units.sort_by(|a, b| a.name.cmp(&b.name));
        units
    }

    fn describe(&self, unit: &mut Unit) {
        unit.packages.sort_by(|a, b| a.path.cmp(&b.path));
        unit.changes.sort_by(|a, b| a.path.cmp(&b.path));
        let mut names: Vec<_> = unit.packages.iter().map(|package| name_of(&package.path)).collect();
        names.dedup();
        if names.is_empty() {
            names.push(unit.changes.first().map_or(".", |change| &change.path));
        }
        unit.name = names.join(", ");
        let is_inside = |finding: &&Finding| {
            finding.location().is_some_and(|at| self.owners(&at.path).iter().any(|package| unit.has(package)))
        };
        unit.findings = self.plan.findings.iter().filter(is_inside).cloned().collect();
    }

    /// The nearest packages at or above `path`, of its own ecosystem if that shows.
    fn owners(&self, path: &str) -> Vec<&Package> {
        let ecosystem = ecosystem_of(path);
        let at = |folder: &str| {
            let is_there =
                |package: &&Package| package.path == folder && ecosystem.is_none_or(|own| own == package.ecosystem);
            Some(Vec::from_iter(self.plan.packages.iter().filter(is_there))).filter(|found| !found.is_empty())
        };
        paths::ancestors(path).find_map(at).unwrap_or_default()
    }

    /// A package that uses two SDKs has a row for each.
    fn owners_at(&self, package: &Package) -> Vec<Package> {
        let is_same = |other: &&Package| (&other.path, other.ecosystem) == (&package.path, package.ecosystem);
        self.plan.packages.iter().filter(is_same).cloned().collect()
    }

    /// The one unit of a run whose start command the user gave.
    fn for_command(&self, mut units: Vec<Unit>) -> anyhow::Result<Unit> {
        let (root, settings) = (self.workspace.root(), &self.request.settings);
        let (original, launch) =
            (Original::of(root, vec![root.to_owned()])?, settings.target.launch().context("no command")?);
        let start =
            Start::read(launch, &original, &dunce::canonicalize(&self.request.path)?, &dunce::canonicalize(".")?)?;
        start.check_source(&original)?;
        let anchor = paths::relative(&slashed(root), &slashed(&start.anchor()));
        let started = self.owners(&anchor);

        // A command that names no package's file, such as a launcher at the root, may start any below its folder.
        let has_package = self.plan.packages.iter().any(|package| paths::is_within(&package.path, &anchor));
        let folder = if has_package { anchor } else { paths::relative(&slashed(root), &slashed(&start.folder)) };
        let is_started = |unit: &Unit| match started.as_slice() {
            [] => unit.packages.iter().any(|package| paths::is_within(&package.path, &folder)),
            _ => started.iter().any(|package| unit.has(package)),
        };
        let is_alone = units.len() == 1;
        let chosen: Vec<_> = units.extract_if(.., |unit| is_alone || is_started(unit)).collect();
        let is_finishing = self.request.goal == Goal::Finish;
        if is_finishing && chosen.iter().filter(|unit| !unit.changes.is_empty()).count() > 1 {
            bail!(
                "the command may start any of several packages. Name the folder of one, or leave out the command to prove them all"
            );
        }
        let mut unit = Unit::default();
        chosen.into_iter().for_each(|other| unit.absorb(other));
        self.describe(&mut unit);

        unit.members.push(Member {
            name: name_of(started.first().map_or("", |package| &package.path)).to_owned(),
            ecosystem: None,
            install_root: root.to_owned(),
            settings: settings.clone(),
            starts: vec![start.clone()],
            anchor: start,
            hints: self.hints(started.first().copied().or(unit.packages.first())),
        });
        if !is_finishing {
            // Nothing is written, so the copy may as well hold all that `patch` would do.
            unit.changes.extend(units.into_iter().flat_map(|other| other.changes));
        } else if unit.packages.len() > 1 {
            let is_other = |package: &&Package| started.iter().all(|own| own.path != package.path);
            let others = unit.packages.iter().filter(is_other).map(|package| self.member(package, false));
            unit.members.extend(others.collect::<Result<Vec<_>, _>>()?);
        }
        Ok(unit)
    }

    fn hints(&self, package: Option<&Package>) -> Hints {
        let sources = package.map(|package| discover::sources(self.workspace, package)).unwrap_or_default();
        Hints::of(sources.iter().filter_map(|file| file.text().ok()))
    }

    /// `is_sole` says that no other package of the unit could be the server.
    fn member(&self, package: &Package, is_sole: bool) -> anyhow::Result<Member> {
        let (root, hints) = (self.workspace.root(), self.hints(Some(package)));
        let place = normal(&root.join(&package.path));
        let folder = if place.is_file() { place.with_file_name("") } else { place.clone() };
        let settings = self.settings_for(&place);
        let given = settings.target.launch().cloned().unwrap_or_default();
        let commands = if settings.has_command() {
            vec![given.words().map(str::to_owned).collect()]
        } else if hints.has_server() || is_sole {
            discover::commands(self.workspace, package, &discover::sources(self.workspace, package))
        } else {
            Vec::new()
        };

        let (original, current) = (Original::alone(root), dunce::canonicalize(".")?);
        let read = |words: Vec<String>| {
            let cwd = Some(given.cwd.clone().unwrap_or_else(|| folder.clone()));
            let start = Start::read(
                &Launch { cwd, env: given.env.clone(), ..Launch::new(words) },
                &original,
                &folder,
                &current,
            )?;
            start.check_source(&original).map(|()| start)
        };
        let starts: Vec<_> = commands.into_iter().map(read).collect::<Result<_, _>>()?;
        Ok(Member {
            name: name_of(&package.path).to_owned(),
            ecosystem: Some(package.ecosystem),
            install_root: if place.is_file() { place } else { install_root(package.ecosystem, &folder, root) },
            anchor: starts.first().cloned().map_or_else(|| read(Vec::new()), Ok)?,
            settings,
            starts,
            hints,
        })
    }

    fn settings_for(&self, place: &Path) -> Settings {
        if let Some(own) = self.request.package_settings.get(place) {
            return own.clone();
        }
        let mut settings = self.request.settings.clone();
        // The user's command and URL are those of another package of the unit.
        if settings.has_command() {
            let env = settings.target.launch().map(|launch| launch.env.clone()).unwrap_or_default();
            (settings.target, settings.is_stdio) = (Target::Stdio(Launch { env, ..Launch::default() }), false);
        }
        settings
    }
}

fn name_of(path: &str) -> &str {
    if path.is_empty() { "." } else { path }
}
