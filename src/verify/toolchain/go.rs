//! Go modules and workspaces.

use std::fs;
use std::path::{Path, PathBuf, is_separator};

use anyhow::Context as _;

use super::{Context, Toolchain, nearest, require};
use crate::patch::Ecosystem;
use crate::process::{Launch, program_at};
use crate::verify::side::{Age, Side, text};
use crate::verify::start::program_name;
use crate::workspace::paths::normal;

const NOWHERE: &str = if cfg!(windows) { "NUL" } else { "/dev/null" };

pub(super) struct Go {
    module: PathBuf,
    workspace: Option<PathBuf>,
    /// Where the module's programs are built.
    programs: PathBuf,
    /// The program that the command names by its path, unless that is a script.
    named_binary: Option<PathBuf>,
    builds_itself: bool,
}

impl Go {
    pub(super) fn at(module: PathBuf, context: &Context, side: &Side) -> Self {
        let launch = context.start.launch(side);
        let is_script = |path: &Path| fs::read(path).is_ok_and(|bytes| bytes.starts_with(b"#!"));
        let path =
            launch.cwd.filter(|_| launch.program.contains(is_separator)).map(|cwd| normal(&cwd.join(&launch.program)));
        Self {
            workspace: nearest(&module, side, |folder| folder.join("go.work").is_file()),
            programs: side.folder.join(".programs"),
            named_binary: path.filter(|path| path.starts_with(&side.folder) && !is_script(path)),
            builds_itself: context.start.program() == "go",
            module,
        }
    }

    /// The program built under `name`, or the module's only one.
    fn built(&self, name: &str) -> Option<PathBuf> {
        let all: Vec<_> = fs::read_dir(&self.programs).ok()?.flatten().map(|entry| entry.path()).collect();
        all.iter().find(|program| program_name(&text(program)) == name || all.len() == 1).cloned()
    }
}

impl Toolchain for Go {
    fn ecosystem(&self) -> Ecosystem {
        Ecosystem::Go
    }

    fn root(&self) -> &Path {
        self.workspace.as_ref().unwrap_or(&self.module)
    }

    fn lock_files(&self) -> Vec<PathBuf> {
        let of_workspace =
            ["go.work", "go.work.sum"].map(|name| self.root().join(name)).into_iter().filter(|file| file.is_file());
        ["go.mod", "go.sum"].map(|name| self.module.join(name)).into_iter().chain(of_workspace).collect()
    }

    fn relock(&self, side: &Side) -> Vec<Launch> {
        self.install(side).unwrap_or_default()
    }

    fn is_vendored(&self) -> bool {
        self.root().join("vendor/modules.txt").is_file()
    }

    fn isolate(&self, side: &mut Side) -> anyhow::Result<()> {
        side.programs.push(self.programs.clone());
        side.set("GOBIN", &self.programs);
        side.set("GOWORK", self.workspace.as_ref().map_or_else(|| "off".into(), |folder| folder.join("go.work")));
        // It was built from the user's tree, so it says nothing about this one.
        if let Some(stale) = self.named_binary.as_deref().and_then(program_at) {
            fs::remove_file(stale)?;
        }
        Ok(())
    }

    fn install(&self, side: &Side) -> anyhow::Result<Vec<Launch>> {
        require(side, "go")?;
        let commands: &[&[&str]] = match (self.is_vendored(), &self.workspace) {
            (true, _) if side.age == Age::Old => &[],
            (true, Some(_)) => &[&["go", "mod", "tidy", "-e"], &["go", "work", "vendor"]],
            (true, None) => &[&["go", "mod", "tidy"], &["go", "mod", "vendor"]],
            // `tidy` does not see the other members, and has to pass over their packages.
            (false, Some(_)) => &[&["go", "mod", "tidy", "-e"]],
            (false, None) => &[&["go", "mod", "tidy"]],
        };
        Ok(commands.iter().map(|words| side.command(&self.module, words.iter().copied())).collect())
    }

    fn build(&self, side: &Side) -> Vec<Launch> {
        let words: &[&str] =
            if self.builds_itself { &["go", "build", "-o", NOWHERE, "./..."] } else { &["go", "install", "./..."] };
        vec![side.command(&self.module, words.iter().copied())]
    }

    fn adapt(&self, launch: &mut Launch, _: &Side) -> anyhow::Result<()> {
        if self.named_binary.as_ref().is_some_and(|path| program_at(path).is_none()) {
            let program = self.built(program_name(&launch.program));
            launch.program = text(&program.context(
                "cannot tell which package the program is built from. Build it with --build, or use `go run`",
            )?);
        }
        Ok(())
    }
}
