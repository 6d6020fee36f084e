//! Takes one copy from source to servers that can be started.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::PathBuf;

use anyhow::Context as _;

use super::checkpoint::Checkpoint;
use super::copy::remove;
use super::side::{Age, Side};
use super::start::{Start, check_program};
use super::step::{Failure, Steps};
use super::toolchain::{self, Context, Toolchain};
use super::units::Member;
use super::{Goal, checks, finish};
use crate::edit::FileChange;
use crate::process::Launch;

const KEEP_HINT: &str = "--keep leaves the copies to look at";

const STALE_LOCK: &str = "The registry lacks a release that the project had locked before the migration, so the lock file \
    cannot be refreshed. Require a release that it has, or leave out --write.";

/// A copy that is installed and built.
pub(super) struct Prepared<'a> {
    packages: Vec<Installed<'a>>,
    checkpoint: Checkpoint,
    /// What the project would get from this copy, if that was asked for.
    pub(super) change: Vec<FileChange>,
    /// The checks that have run here, by folder and command.
    pub(super) check_runs: RefCell<BTreeMap<(Option<PathBuf>, String), checks::Run>>,
}

/// One package of a copy.
pub(super) struct Installed<'a> {
    pub(super) context: Context<'a>,
    /// The copy, with this package's programs and variables.
    pub(super) side: Side<'a>,
    pub(super) toolchain: Option<Box<dyn Toolchain + 'a>>,
    pub(super) folder: PathBuf,
    /// Nothing of the package can be run after this.
    pub(super) install_failure: Option<Failure>,
    /// A build that failed may still have produced a server, as `tsc` does.
    pub(super) build_failure: Option<Failure>,
}

/// `changes` are those that the copy holds.
pub(super) async fn prepare<'a>(
    side: &Side<'a>,
    contexts: Vec<Context<'a>>,
    changes: &[&FileChange],
    steps: &Steps<'_>,
) -> anyhow::Result<Prepared<'a>> {
    let is_finishing = side.age == Age::Migrated && contexts.iter().any(|context| context.goal == Goal::Finish);
    let mut packages =
        contexts.into_iter().map(|context| Installed::at(context, side)).collect::<Result<Vec<_>, _>>()?;
    let (locks, mut once) = (finish::locks(&packages), Once { steps, done: Vec::new() });
    for package in &mut packages {
        package.install_failure = match package.install(is_finishing, &mut once).await {
            Ok(()) => None,
            Err(error) => Some(error.downcast::<Failure>()?),
        };
    }
    let mut change = Vec::new();
    if is_finishing && packages.iter().all(|package| package.install_failure.is_none()) {
        change = finish::finish(&packages, changes, locks, side, steps).await?;
    }
    for package in packages.iter_mut().filter(|package| package.install_failure.is_none()) {
        package.build_failure = package.build(&mut once).await.err();
    }
    let store = side.folder.with_extension("built");
    remove(&store)?;
    Ok(Prepared {
        packages,
        checkpoint: Checkpoint::take(&side.folder, store)?,
        change,
        check_runs: RefCell::default(),
    })
}

/// Runs each command once, however many packages of a workspace need it.
struct Once<'a> {
    steps: &'a Steps<'a>,
    done: Vec<(Launch, Result<(), Failure>)>,
}

impl Once<'_> {
    async fn run(&mut self, step: &str, commands: &[Launch], remedy: &str) -> Result<(), Failure> {
        for command in commands {
            let key = Launch { env: Vec::new(), ..command.clone() };
            if let Some((_, outcome)) = self.done.iter().find(|(known, _)| *known == key) {
                outcome.clone()?;
                continue;
            }
            let outcome = self.steps.run(step, command, remedy).await;
            self.done.push((key, outcome.clone()));
            outcome?;
        }
        Ok(())
    }
}

impl<'a> Installed<'a> {
    fn at(context: Context<'a>, side: &Side<'a>) -> anyhow::Result<Self> {
        let mut side = side.clone();
        let (toolchain, folder) = toolchain::detect(context, &side);
        if let Some(toolchain) = &toolchain {
            toolchain.isolate(&mut side)?;
        }
        Ok(Self { context, side, toolchain, folder, install_failure: None, build_failure: None })
    }

    fn given(&self, script: &Option<String>) -> Option<Vec<Launch>> {
        let folder = self.side.place(&self.context.start.folder);
        script.as_ref().map(|script| vec![self.side.shell(&folder, script)])
    }

    async fn install(&self, is_finishing: bool, once: &mut Once<'_>) -> anyhow::Result<()> {
        let step = format!("Install the {} server", self.side.name());
        let remedy = format!("Give the command that installs the project with --install; {KEEP_HINT}.");
        let given = self.given(&self.context.member.settings.install);
        let Some(toolchain) = &self.toolchain else {
            return Ok(once.run(&step, &given.unwrap_or_default(), &remedy).await?);
        };
        let commands = match given {
            // The user's command may follow the lock file without refreshing it, as `npm ci` does.
            Some(given) if is_finishing => [toolchain.relock(&self.side), given].concat(),
            Some(given) => given,
            None => toolchain.install(&self.side)?,
        };
        self.create_environment(toolchain.as_ref(), once).await?;
        if let Err(failure) = once.run(&step, &commands, &remedy).await {
            let Some(instead) = toolchain.install_without_relock(&failure.log, &self.side) else {
                return Err(failure.into());
            };
            if is_finishing {
                // Without its log, the failure is not taken for a conflict that the migration brought.
                once.steps.quote(&failure.log);
                return Err(Failure { log: String::new(), remedy: STALE_LOCK.to_owned(), ..failure }.into());
            }
            once.run(&format!("{step}, beside a locked release that the registry lacks"), &instead, &remedy).await?;
        }
        Ok(once.run(&step, &toolchain.correct(&self.side), &remedy).await?)
    }

    /// A pinned runtime that cannot be had gives way to any that the project's manifest allows.
    async fn create_environment(&self, toolchain: &dyn Toolchain, once: &mut Once<'_>) -> Result<(), Failure> {
        let (step, commands) = (format!("Create the {} environment", self.side.name()), toolchain.prepare(&self.side));
        let remedy = "Install a version of the runtime that the project supports.";
        let Err(failure) = once.run(&step, &commands, remedy).await else { return Ok(()) };
        if toolchain.version_files().iter().filter(|file| fs::remove_file(file).is_ok()).count() == 0 {
            return Err(failure);
        }
        once.done.pop();
        once.run(&format!("{step}, without the pinned version"), &commands, remedy).await
    }

    async fn build(&self, once: &mut Once<'_>) -> Result<(), Failure> {
        let found = || Some(self.toolchain.as_ref()?.build(&self.side));
        let commands = self.given(&self.context.member.settings.build).or_else(found).unwrap_or_default();
        let remedy = format!("Give the command that builds the project with --build; {KEEP_HINT}.");
        once.run(&format!("Build the {} server", self.side.name()), &commands, &remedy).await
    }

    /// `start` as a command that runs this copy, and nothing else.
    pub(super) fn launch(&self, start: &Start) -> anyhow::Result<Launch> {
        let mut launch = start.launch(&self.side);
        let adapted = self.toolchain.as_ref().map_or(Ok(()), |toolchain| toolchain.adapt(&mut launch, &self.side));
        match adapted.and_then(|()| check_program(&launch, &self.side)) {
            Ok(()) => Ok(launch),
            // A build that failed is the likelier cause.
            Err(error) => Err(self.build_failure.clone().map_or(error, Into::into)),
        }
    }
}

impl<'a> Prepared<'a> {
    pub(super) fn package(&self, member: &Member) -> anyhow::Result<&Installed<'a>> {
        let found = self.packages.iter().find(|package| std::ptr::eq(package.context.member, member));
        found.with_context(|| format!("{} is not in the copy", member.name))
    }

    /// Undoes what was written to the copy since its build.
    pub(super) fn restore(&self) -> io::Result<()> {
        self.checkpoint.restore()
    }

    /// Undoes all that the last run of a server did: to the copy, to the scratch folder, and with `--reset` elsewhere.
    pub(super) async fn reset(&self, member: &Member, steps: &Steps<'_>) -> anyhow::Result<()> {
        let package = self.package(member)?;
        self.restore().context("the copy's files could not be put back")?;
        remove(&package.side.scratch)?;
        fs::create_dir(&package.side.scratch)?;
        for mut command in package.given(&member.settings.reset).unwrap_or_default() {
            command.env.extend(package.context.start.variables(&package.side));
            steps.run("Reset", &command, "Check the command given with --reset.").await?;
        }
        Ok(())
    }
}
