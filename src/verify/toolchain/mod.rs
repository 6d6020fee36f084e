//! How each ecosystem installs, builds and starts a package.

mod go;
mod node;
mod python;

use std::path::{Path, PathBuf};

use super::Request;
use super::side::Side;
use super::start::Start;
use crate::patch::Package;
use crate::process::Launch;

/// The commands for one copy. `&self` holds paths in that copy.
pub(super) trait Toolchain {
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
pub(super) struct Context<'a> {
    pub(super) request: &'a Request,
    pub(super) start: &'a Start,
    /// What `patch` found on this side before any edit.
    pub(super) packages: &'a [Package],
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Ecosystem {
    Node,
    Python,
    Go,
}

impl Ecosystem {
    const ALL: [Self; 3] = [Self::Node, Self::Python, Self::Go];

    /// As `patch` names it.
    fn name(self) -> &'static str {
        match self {
            Self::Node => "npm",
            Self::Python => "pypi",
            Self::Go => "go",
        }
    }

    fn manifests(self) -> &'static [&'static str] {
        match self {
            Self::Node => &["package.json"],
            Self::Python => &["pyproject.toml", "setup.py", "requirements.txt", "Pipfile"],
            Self::Go => &["go.mod"],
        }
    }

    fn of_command(start: &Start) -> Option<Self> {
        let script = start.script();
        match (start.program(), script.as_ref().and_then(|script| script.extension()?.to_str())) {
            ("deno", _) => None,
            ("go", _) => Some(Self::Go),
            ("uv" | "uvx" | "poetry" | "pipenv", _) | (_, Some("py")) => Some(Self::Python),
            (program, _) if python::is_interpreter(program) => Some(Self::Python),
            ("node" | "npm" | "npx" | "pnpm" | "yarn" | "bun", _) | (_, Some(_)) => Some(Self::Node),
            _ => None,
        }
    }

    /// The package that the command starts: the one around what it names, or else the only one.
    fn package(self, context: &Context, side: &Side) -> Option<PathBuf> {
        let (root, anchor) = (side.root(), side.place(&context.start.anchor()));
        let mut found = context.packages.iter().filter(|package| package.ecosystem.name() == self.name());
        let only = found.next().filter(|_| found.next().is_none()).map(|package| root.join(&package.path));
        [Some(anchor), only]
            .into_iter()
            .flatten()
            .find_map(|place| nearest(&place, side, |folder| has_any(folder, self.manifests())))
    }
}

/// The toolchain for the start command, with the folder of the package that it starts.
pub(super) fn detect<'a>(context: &'a Context<'a>, side: &Side) -> (Option<Box<dyn Toolchain + 'a>>, PathBuf) {
    let has_package = |ecosystem: &Ecosystem| ecosystem.package(context, side).is_some();
    let has_sdk =
        |ecosystem: &Ecosystem| context.packages.iter().any(|package| package.ecosystem.name() == ecosystem.name());
    let ecosystem = Ecosystem::of_command(context.start)
        .or_else(|| Ecosystem::ALL.into_iter().filter(has_sdk).find(has_package))
        .or_else(|| Ecosystem::ALL.into_iter().find(has_package));
    let package = ecosystem.and_then(|ecosystem| ecosystem.package(context, side));
    let folder = package.clone().unwrap_or_else(|| side.place(&context.start.folder));
    let toolchain: Option<Box<dyn Toolchain>> = match (ecosystem, package) {
        (Some(Ecosystem::Node), Some(package)) => Some(Box::new(node::Node::at(package, context, side))),
        (Some(Ecosystem::Go), Some(package)) => Some(Box::new(go::Go::at(package, context, side))),
        // A script needs no manifest.
        (Some(Ecosystem::Python), _) => Some(Box::new(python::Python::at(folder.clone(), context, side))),
        _ => None,
    };
    (toolchain, folder)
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
fn read(path: &Path) -> String {
    crate::workspace::read(path).unwrap_or_default()
}

fn require(side: &Side, program: &str) -> anyhow::Result<()> {
    anyhow::ensure!(
        side.find(program).is_some(),
        "the project is installed with `{program}`, which is not on PATH. Install it, or give another command with --install"
    );
    Ok(())
}
