//! Which checks and which formatters a package has. Only tools that the project itself chose are used.

use std::path::{Path, PathBuf};

use super::{Check, Kind, node, python};
use crate::patch::Ecosystem;
use crate::process::program_at;
use crate::verify::Goal;
use crate::verify::prepare::Installed;

/// A command that tidies, in place, the files that are added to it.
pub(in crate::verify) struct Formatter {
    pub(in crate::verify) words: &'static [&'static str],
    /// Where it runs. It is given only files below that.
    pub(in crate::verify) folder: PathBuf,
    /// The endings of the files that it is for; empty if it passes over the others by itself.
    pub(super) endings: &'static [&'static str],
}

impl Formatter {
    pub(in crate::verify) fn is_for(&self, path: &str) -> bool {
        self.endings.is_empty() || self.endings.iter().any(|ending| path.ends_with(ending))
    }
}

pub(in crate::verify) struct Tools<'a> {
    pub(super) package: &'a Installed<'a>,
    pub(super) checks: Vec<Check>,
    /// In the order to run them: a linter's own fixes first, since they leave the layout to the formatter.
    pub(in crate::verify) formatters: Vec<Formatter>,
    /// A sentence for each tool that the project names and does not install.
    pub(super) missing: Vec<String>,
}

impl<'a> Tools<'a> {
    fn none(package: &'a Installed<'a>) -> Self {
        Self { package, checks: Vec::new(), formatters: Vec::new(), missing: Vec::new() }
    }

    pub(in crate::verify) fn of(package: &'a Installed<'a>) -> Self {
        let mut tools = Self::none(package);
        match package.toolchain.as_ref().map(|toolchain| (toolchain.ecosystem(), toolchain.root())) {
            Some((Ecosystem::Npm, root)) => node::add(&mut tools, root),
            Some((Ecosystem::Pypi, root)) => python::add(&mut tools, root),
            Some((Ecosystem::Go, _)) => tools.add_go(),
            _ => {}
        }
        tools
    }

    /// Those that the user asked for. A command given with `--test` replaces the tests that were found.
    pub(super) fn to_run(package: &'a Installed<'a>) -> Self {
        let (context, side) = (&package.context, &package.side);
        let mut tools = if context.goal == Goal::Compare { Self::none(package) } else { Self::of(package) };
        if let Some(script) = &context.member.settings.test {
            let mut launch = side.shell(&side.place(&context.start.folder), script);
            launch.env.extend(context.start.variables(side));
            tools.checks.retain(|check| check.kind != Kind::Tests);
            tools.checks.push(Check { kind: Kind::Tests, name: script.clone(), launch, fails_by_printing: false });
        }
        tools
    }

    pub(super) fn add(&mut self, kind: Kind, folder: &Path, words: &[&str]) -> Option<&mut Check> {
        let Installed { side, context, .. } = self.package;
        let mut launch = side.command(folder, words.iter().copied());
        // Test runners would otherwise watch for changes, or write the snapshots that they are to compare with.
        launch.env.push(("CI".to_owned(), "true".to_owned()));
        launch.env.extend(context.start.variables(side));
        self.checks.push(Check { kind, name: launch.command_line(), launch, fails_by_printing: false });
        self.checks.last_mut()
    }

    pub(super) fn has(&self, kind: Kind) -> bool {
        self.checks.iter().any(|check| check.kind == kind)
    }

    /// Whether the project's own install provides `program`.
    pub(super) fn is_installed(&self, program: &str) -> bool {
        self.package.side.programs.iter().any(|folder| program_at(&folder.join(program)).is_some())
    }

    /// The package's folder, and those above it in the copy.
    pub(super) fn folders(&self) -> impl Iterator<Item = &'a Path> + use<'a> {
        let package = self.package;
        package.folder.ancestors().take_while(|folder| folder.starts_with(&package.side.folder))
    }

    fn add_go(&mut self) {
        let module = &self.package.folder;
        self.add(Kind::Lint, module, &["go", "vet", "./..."]);
        if self.package.side.find("gofmt").is_some() {
            if let Some(check) = self.add(Kind::Format, module, &["gofmt", "-l", "."]) {
                check.fails_by_printing = true;
            }
            self.formatters.push(Formatter { words: &["gofmt", "-w"], folder: module.clone(), endings: &[".go"] });
        }
        // Without `-count`, a second try would be answered from the cache.
        self.add(Kind::Tests, module, &["go", "test", "-count=1", "./..."]);
    }
}
