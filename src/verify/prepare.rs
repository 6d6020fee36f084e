//! Takes one copy from source to a server that can be started.

use std::fs;
use std::io;
use std::path::PathBuf;

use super::checkpoint::Checkpoint;
use super::copy::remove;
use super::side::{Age, Side};
use super::start::check_program;
use super::step::{Failure, Steps};
use super::toolchain::{self, Context, Toolchain};
use crate::process::Launch;

const KEEP_HINT: &str = "--keep leaves the copies to look at";

/// A copy that is installed and built.
pub(super) struct Prepared<'a> {
    pub(super) side: Side<'a>,
    /// The folder of the package that is started.
    pub(super) package: PathBuf,
    pub(super) launch: Launch,
    /// A build that failed may still have produced a server, as `tsc` does.
    pub(super) build_failure: Option<Failure>,
    checkpoint: Checkpoint,
}

pub(super) async fn prepare<'a>(
    mut side: Side<'a>,
    context: &Context<'_>,
    steps: &Steps<'_>,
) -> anyhow::Result<Prepared<'a>> {
    let (request, name) = (context.request, side.name());
    let (toolchain, package) = toolchain::detect(context, &side);
    if let Some(toolchain) = &toolchain {
        toolchain.isolate(&mut side)?;
    }
    let folder = side.place(&context.start.folder);
    let given = |script: &Option<String>| script.as_ref().map(|script| vec![side.shell(&folder, script)]);

    let step = format!("Install the {name} server");
    let remedy = format!("Give the command that installs the project with --install; {KEEP_HINT}.");
    let install = match (given(&request.install), &toolchain) {
        (Some(commands), _) => commands,
        (None, Some(toolchain)) => toolchain.install(&side)?,
        (None, None) => Vec::new(),
    };
    if let Some(toolchain) = &toolchain {
        create_environment(toolchain.as_ref(), &side, steps).await?;
    }
    steps.run(&step, &install, &remedy).await?;
    if let Some(toolchain) = &toolchain {
        steps.run(&step, &toolchain.correct(&side), &remedy).await?;
    }

    let build = given(&request.build).or_else(|| Some(toolchain.as_ref()?.build(&side))).unwrap_or_default();
    let remedy = match side.age {
        Age::Old => format!("Give the command that builds the project with --build; {KEEP_HINT}."),
        Age::Migrated => format!("The old server did not have these errors; {KEEP_HINT}."),
    };
    let mut build_failure = steps.run(&format!("Build the {name} server"), &build, &remedy).await.err();

    let mut launch = context.start.launch(&side);
    let adapted = toolchain.map_or(Ok(()), |toolchain| toolchain.adapt(&mut launch, &side));
    if let Err(error) = adapted.and_then(|()| check_program(&launch, &side)) {
        return Err(build_failure.take().map_or(error, Into::into));
    }
    let checkpoint = Checkpoint::take(&side.folder, side.folder.with_extension("built"))?;
    Ok(Prepared { side, package, launch, build_failure, checkpoint })
}

/// A pinned runtime that cannot be had gives way to any that the project's manifest allows.
async fn create_environment(toolchain: &dyn Toolchain, side: &Side<'_>, steps: &Steps<'_>) -> Result<(), Failure> {
    let (step, commands) = (format!("Create the {} environment", side.name()), toolchain.prepare(side));
    let remedy = "Install a version of the runtime that the project supports.";
    let Err(failure) = steps.run(&step, &commands, remedy).await else { return Ok(()) };
    if toolchain.version_files().iter().filter(|file| fs::remove_file(file).is_ok()).count() == 0 {
        return Err(failure);
    }
    steps.run(&format!("{step}, without the pinned version"), &commands, remedy).await
}

impl Prepared<'_> {
    /// Undoes what the last run of the server wrote to the copy and to the scratch folder.
    pub(super) fn reset(&self) -> io::Result<()> {
        self.checkpoint.restore()?;
        remove(&self.side.scratch)?;
        fs::create_dir(&self.side.scratch)
    }

    /// Runs the project's own tests; `Ok(None)` if they pass.
    pub(super) async fn test(
        &self,
        script: &str,
        context: &Context<'_>,
        steps: &Steps<'_>,
    ) -> io::Result<Option<Failure>> {
        self.reset()?;
        let mut command = self.side.shell(&self.side.place(&context.start.folder), script);
        command.env.extend(context.start.variables(&self.side));
        Ok(steps.run(&format!("Test the {} server", self.side.name()), &[command], "").await.err())
    }
}
