//! How each ecosystem installs, builds and starts a package.

mod go;
mod node;
mod python;

use std::path::{Path, PathBuf};

use super::Goal;
use super::side::Side;
use super::start::Start;
use super::units::Member;
use crate::patch::{Ecosystem, Package};
use crate::process::Launch;
pub(super) use node::package_json;

/// The commands for one copy. `&self` holds paths in that copy.
pub(super) trait Toolchain {
    fn ecosystem(&self) -> Ecosystem;

    /// The workspace's root, or else the package's folder.
    fn root(&self) -> &Path;

    /// The program that runs the scripts of a `package.json`.
    fn manager(&self) -> &'static str {
        "npm"
    }

    /// The files of the project that an install brings up to date.
    fn lock_files(&self) -> Vec<PathBuf>;

    /// Brings them up to date without installing.
    fn relock(&self, side: &Side) -> Vec<Launch>;

    /// Whether the dependencies' code is kept in the project.
    fn is_vendored(&self) -> bool {
        false
    }

    /// Puts the copy's own programs and environment in front of the user's.
    fn isolate(&self, side: &mut Side) -> anyhow::Result<()>;

    /// What has to exist before any install, the user's own included.
    fn prepare(&self, _side: &Side) -> Vec<Launch> {
        Vec::new()
    }

    /// The files that pin a runtime's version, which this machine may not have.
    fn version_files(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    fn install(&self, side: &Side) -> anyhow::Result<Vec<Launch>>;

    /// When an install failed only because the registry has dropped a release that the old lock file names, the commands
    /// that install the migrated project and leave that file as it is.
    fn install_without_relock(&self, _log: &str, _side: &Side) -> Option<Vec<Launch>> {
        None
    }

    /// Puts right what the install, now done, got wrong.
    fn correct(&self, _side: &Side) -> Vec<Launch> {
        Vec::new()
    }

    fn build(&self, _side: &Side) -> Vec<Launch> {
        Vec::new()
    }

    /// Makes the start command use what was installed and built.
    fn adapt(&self, launch: &mut Launch, side: &Side) -> anyhow::Result<()>;
}

/// What a toolchain is chosen and set up from.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub(super) member: &'a Member,
    pub(super) goal: Goal,
    /// Whether other packages are installed in the same copy.
    pub(super) is_shared: bool,
    pub(super) start: &'a Start,
    /// What `patch` found on this side before any edit.
    pub(super) packages: &'a [Package],
}

const ECOSYSTEMS: [Ecosystem; 3] = [Ecosystem::Npm, Ecosystem::Pypi, Ecosystem::Go];

fn manifests(ecosystem: Ecosystem) -> &'static [&'static str] {
    match ecosystem {
        Ecosystem::Npm => &["package.json"],
        Ecosystem::Pypi => &["pyproject.toml", "setup.py", "requirements.txt", "Pipfile"],
        Ecosystem::Go => &["go.mod"],
        Ecosystem::Other(_) => &[],
    }
}

fn ecosystem_of(start: &Start) -> Option<Ecosystem> {
    let script = start.script();
    match (start.program(), script.as_ref().and_then(|script| script.extension()?.to_str())) {
        ("deno", _) => None,
        ("go", _) => Some(Ecosystem::Go),
        ("uv" | "uvx" | "poetry" | "pipenv", _) | (_, Some("py")) => Some(Ecosystem::Pypi),
        (program, _) if python::is_interpreter(program) => Some(Ecosystem::Pypi),
        ("node" | "npm" | "npx" | "pnpm" | "yarn" | "bun", _) | (_, Some(_)) => Some(Ecosystem::Npm),
        _ => None,
    }
}

/// The package that the command starts: the one around what it names, or else the only one.
fn package(ecosystem: Ecosystem, context: &Context, side: &Side) -> Option<PathBuf> {
    let anchor = if context.member.ecosystem.is_some() { context.start.folder.clone() } else { context.start.anchor() };
    let mut found = context.packages.iter().filter(|package| package.ecosystem == ecosystem);
    let only = found.next().filter(|_| found.next().is_none()).map(|package| side.root().join(&package.path));
    let mut places = [Some(side.place(&anchor)), only].into_iter().flatten();
    places.find_map(|place| nearest(&place, side, |folder| has_any(folder, manifests(ecosystem))))
}

/// The toolchain for the start command, with the folder of the package that it starts.
pub(super) fn detect<'a>(context: Context<'a>, side: &Side) -> (Option<Box<dyn Toolchain + 'a>>, PathBuf) {
    let has_package = |ecosystem: &Ecosystem| package(*ecosystem, &context, side).is_some();
    let has_sdk = |ecosystem: &Ecosystem| context.packages.iter().any(|package| package.ecosystem == *ecosystem);
    let ecosystem = (context.member.ecosystem)
        .or_else(|| ecosystem_of(context.start))
        .or_else(|| ECOSYSTEMS.into_iter().filter(has_sdk).find(has_package))
        .or_else(|| ECOSYSTEMS.into_iter().find(has_package));
    let package = ecosystem.and_then(|ecosystem| package(ecosystem, &context, side));
    let folder = package.clone().unwrap_or_else(|| side.place(&context.start.folder));
    let toolchain: Option<Box<dyn Toolchain>> = match (ecosystem, package) {
        (Some(Ecosystem::Npm), Some(package)) => Some(Box::new(node::Node::at(package, &context, side))),
        (Some(Ecosystem::Go), Some(package)) => Some(Box::new(go::Go::at(package, &context, side))),
        // A script needs no manifest.
        (Some(Ecosystem::Pypi), _) => Some(Box::new(python::Python::at(folder.clone(), context, side))),
        _ => None,
    };
    (toolchain, folder)
}

/// The folder that installs the package in `folder`: its workspace's root at or below `top`, or else its own.
pub(super) fn install_root(ecosystem: Ecosystem, folder: &Path, top: &Path) -> PathBuf {
    let installs_it = |candidate: &&Path| match ecosystem {
        Ecosystem::Npm => node::installs(candidate, folder),
        Ecosystem::Pypi => python::is_workspace(candidate),
        Ecosystem::Go => candidate.join("go.work").is_file(),
        Ecosystem::Other(_) => false,
    };
    folder.ancestors().take_while(|above| above.starts_with(top)).find(installs_it).unwrap_or(folder).to_owned()
}

/// The nearest folder of the copy, at or above `place`, that passes `test`.
fn nearest(place: &Path, side: &Side, test: impl Fn(&Path) -> bool) -> Option<PathBuf> {
    let inside = place.ancestors().take_while(|folder| folder.starts_with(&side.folder));
    inside.into_iter().find(|folder| test(folder)).map(|folder| folder.components().collect())
}

fn has_any(folder: &Path, names: &[&str]) -> bool {
    names.iter().any(|name| folder.join(name).is_file())
}

/// The text of a file that may be missing; the package manager reports one that is broken.
pub(super) fn read(path: &Path) -> String {
    crate::workspace::read(path).unwrap_or_default()
}

fn require(side: &Side, program: &str) -> anyhow::Result<()> {
    anyhow::ensure!(
        side.find(program).is_some(),
        "the project is installed with `{program}`, which is not on PATH. Install it, or give another command with --install"
    );
    Ok(())
}
