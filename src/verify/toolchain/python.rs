//! uv, Poetry and pip, always into a new virtual environment inside the copy.

use std::fs;
use std::path::{Path, PathBuf, is_separator};

use serde_json::Value;

use super::{Context, Toolchain, has_any, nearest, read, require};
use crate::manifest::python::lock::Locked;
use crate::manifest::python::{Version, Versions, has_script_block};
use crate::patch::{Ecosystem, Status};
use crate::process::{Launch, program_at};
use crate::protocol::json::elements;
use crate::verify::Goal;
use crate::verify::side::{Age, Side, text};
use crate::verify::start::{inner_program, program_name};

/// Each SDK, with its first major version that speaks 2026-07-28.
const SDKS: [(&str, u64); 2] = [("mcp", 2), ("fastmcp", 4)];
/// The folder of a virtual environment that holds its programs.
const PROGRAMS: &str = if cfg!(windows) { "Scripts" } else { "bin" };
/// The interpreter's name outside a virtual environment.
const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };
/// The usual names of the extras and files that hold what tests and linters need.
const TEST_NAMES: [&str; 7] = ["dev", "test", "tests", "testing", "lint", "typing", "types"];
/// The copy has no repository for these build plugins to read a version from.
const VERSION_VARIABLES: [&str; 4] = [
    "SETUPTOOLS_SCM_PRETEND_VERSION",
    "PDM_BUILD_SCM_VERSION",
    "POETRY_DYNAMIC_VERSIONING_BYPASS",
    "UV_DYNAMIC_VERSIONING_BYPASS",
];

pub(super) struct Python<'a> {
    context: Context<'a>,
    package: PathBuf,
    pyproject: Value,
    /// The uv workspace's root, or else the package.
    root: PathBuf,
    has_uv: bool,
    /// The script to start, if it declares its own dependencies.
    inline_script: Option<PathBuf>,
    /// The SDKs that must stay below a major version on this side.
    caps: Vec<(&'static str, u64)>,
}

fn pyproject(folder: &Path) -> Value {
    toml_edit::de::from_str(&read(&folder.join("pyproject.toml"))).unwrap_or_default()
}

pub(super) fn is_workspace(folder: &Path) -> bool {
    pyproject(folder)["tool"]["uv"]["workspace"].is_object()
}

fn strings(list: &Value) -> impl Iterator<Item = String> {
    elements(list).iter().filter_map(Value::as_str).map(str::to_owned)
}

pub(super) fn is_interpreter(name: &str) -> bool {
    name.strip_prefix("python").is_some_and(|version| version.chars().all(|c| c.is_ascii_digit() || c == '.'))
}

impl<'a> Python<'a> {
    pub(super) fn at(package: PathBuf, context: Context<'a>, side: &Side) -> Self {
        let script = context.start.script().map(|script| side.place(&script));
        Self {
            pyproject: pyproject(&package),
            root: nearest(&package, side, is_workspace).unwrap_or_else(|| package.clone()),
            has_uv: side.find("uv").is_some(),
            inline_script: script.filter(|script| has_script_block(&read(script))),
            caps: if side.age == Age::Old { caps(&context, &package, side) } else { Vec::new() },
            package,
            context,
        }
    }

    fn runs_checks(&self) -> bool {
        self.context.goal >= Goal::Check || self.context.member.settings.test.is_some()
    }

    fn environment(&self) -> PathBuf {
        self.root.join(".venv")
    }

    /// What the old side is held to: the user's pins, and a cap on each SDK that they do not name.
    fn pins(&self, side: &Side) -> Vec<String> {
        let given = if side.age == Age::Old { self.context.member.settings.old_pins.as_slice() } else { &[] };
        self.caps.iter().map(|(sdk, major)| format!("{sdk}<{major}")).chain(given.iter().cloned()).collect()
    }

    fn pip(&self, side: &Side, arguments: Vec<String>) -> Launch {
        let program =
            if self.has_uv { ["uv", "pip", "install"].as_slice() } else { &["python", "-m", "pip", "install"] };
        side.command(&self.package, program.iter().map(|word| (*word).to_owned()).chain(arguments))
    }

    /// The extras that the command asks for and, when tests are to run, those that tests usually need.
    fn extras(&self) -> Vec<&str> {
        let is_declared = |name: &&str| self.pyproject["project"]["optional-dependencies"][name].is_array();
        let for_tests = TEST_NAMES.into_iter().filter(|_| self.runs_checks());
        self.context.start.values("--extra").chain(for_tests).filter(is_declared).collect()
    }

    /// The arguments with which pip installs the project, whichever way that declares its dependencies.
    fn requirements(&self) -> Vec<String> {
        let (project, extras) = (&self.pyproject["project"], self.extras());
        let is_buildable = project.is_object() || self.pyproject["tool"]["poetry"].is_object();
        let is_package = (is_buildable
            && (self.pyproject["build-system"].is_object() || project["scripts"].is_object()))
            && self.pyproject["tool"]["poetry"]["package-mode"] != false
            || self.package.join("setup.py").is_file();
        let mut arguments = Vec::new();
        if is_package {
            // What is checked and started must be the source as it is after formatting.
            if self.context.goal >= Goal::Check {
                arguments.push("-e".to_owned());
            }
            arguments.push(if extras.is_empty() { ".".to_owned() } else { format!(".[{}]", extras.join(",")) });
        } else {
            arguments.extend(strings(&project["dependencies"]));
            arguments.extend(extras.iter().flat_map(|extra| strings(&project["optional-dependencies"][extra])));
        }
        let mut files = Vec::new();
        if project["dependencies"].is_null() && self.pyproject["tool"]["poetry"].is_null() {
            files.push("requirements.txt".to_owned());
        }
        for name in TEST_NAMES.iter().filter(|_| self.runs_checks()) {
            files.extend([format!("requirements-{name}.txt"), format!("{name}-requirements.txt")]);
            arguments.extend(strings(&self.pyproject["dependency-groups"][name]));
        }
        if self.runs_checks() {
            arguments.extend(strings(&self.pyproject["tool"]["uv"]["dev-dependencies"]));
        }
        arguments.extend(
            files.into_iter().filter(|file| self.package.join(file).is_file()).flat_map(|file| ["-r".to_owned(), file]),
        );
        arguments
    }

    /// `uv sync` leaves out a project with no build system, whose scripts and modules under `src` then cannot be started.
    fn is_skipped_by_uv(&self) -> bool {
        self.pyproject["project"]["scripts"].is_object()
            && self.pyproject["build-system"].is_null()
            && self.pyproject["tool"]["uv"]["package"].is_null()
            && self.package.join("src").is_dir()
    }

    fn install_project(&self, side: &Side) -> anyhow::Result<Vec<Launch>> {
        let command = |words: &[&str]| side.command(&self.package, words.iter().copied());
        if let Some(script) = &self.inline_script {
            require(side, "uv")?;
            return Ok(vec![self.pip(side, vec!["-r".to_owned(), text(script)])]);
        }
        if self.has_uv && (self.root.join("uv.lock").is_file() || is_workspace(&self.root)) {
            // A sync for one member would remove what the others need.
            let is_for_all = self.package == self.root || self.context.is_shared;
            let members = (is_for_all && is_workspace(&self.root)).then_some("--all-packages");
            let is_wanted = |name: &&str| self.runs_checks() && self.pyproject["dependency-groups"][name].is_array();
            let groups = TEST_NAMES.into_iter().filter(is_wanted).flat_map(|group| ["--group", group]);
            // With `--inexact` the tools of the members before this one stay.
            let members = members.into_iter().chain(self.context.is_shared.then_some("--inexact")).chain(groups);
            let extras = self.extras().into_iter().flat_map(|extra| ["--extra", extra]);
            let sync = side.command(&self.package, ["uv", "sync"].into_iter().chain(members).chain(extras));
            let itself = self.is_skipped_by_uv().then(|| command(&["uv", "pip", "install", "--no-deps", "-e", "."]));
            return Ok([sync].into_iter().chain(itself).collect());
        }
        let uses_poetry = self.package.join("poetry.lock").is_file() || self.pyproject["tool"]["poetry"].is_object();
        if uses_poetry && side.find("poetry").is_some() {
            return Ok(vec![command(&["poetry", "lock"]), command(&["poetry", "install"])]);
        }
        let mut arguments = self.requirements();
        if arguments.is_empty() && has_any(&self.package, &["Pipfile", "poetry.lock"]) {
            require(side, if uses_poetry { "poetry" } else { "pipenv" })?;
            return Ok(vec![command(&["pipenv", "install", "--skip-lock"])]);
        }
        arguments.extend(self.context.start.values("--with").map(str::to_owned));
        anyhow::ensure!(
            !arguments.is_empty(),
            "no pyproject.toml, requirements.txt or inline metadata says what the server needs. Add one, or give a command with --install"
        );
        Ok(vec![self.pip(side, arguments)])
    }

    /// The major version of the `name` that is installed.
    fn installed_major(&self, name: &str) -> Option<u64> {
        let entries = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
        let library = self.environment().join("lib");
        // Windows has no folder for Python's version in between.
        let versions = entries(library.clone()).map(|python| python.path()).chain([library]);
        versions.flat_map(|folder| entries(folder.join("site-packages"))).find_map(|entry| {
            let version = entry
                .file_name()
                .to_str()?
                .strip_suffix(".dist-info")?
                .strip_prefix(name)?
                .strip_prefix('-')?
                .to_owned();
            version.split('.').next()?.parse().ok()
        })
    }
}

/// An open-ended requirement now installs the new SDK, on which source that is still to be migrated does not run.
fn caps(context: &Context, package: &Path, side: &Side) -> Vec<(&'static str, u64)> {
    let is_near = |path: PathBuf| path.starts_with(package) || package.starts_with(path);
    let is_old = context.packages.iter().filter(|found| is_near(side.root().join(&found.path))).any(|found| {
        let major = SDKS.iter().find(|(sdk, _)| *sdk == found.sdk).map(|(_, major)| *major);
        let lowest = found.declared.as_deref().and_then(Versions::parse).map(|versions| Version::major(versions.low));
        found.ecosystem == Ecosystem::Pypi
            && found.status() != Status::Ready
            && lowest.zip(major).is_none_or(|(lowest, major)| lowest < major)
    });
    if is_old { SDKS.to_vec() } else { Vec::new() }
}

impl Toolchain for Python<'_> {
    fn ecosystem(&self) -> Ecosystem {
        Ecosystem::Pypi
    }

    fn root(&self) -> &Path {
        &self.root
    }

    fn lock_files(&self) -> Vec<PathBuf> {
        [self.root.join("uv.lock"), self.package.join("poetry.lock")]
            .into_iter()
            .filter(|file| file.is_file())
            .collect()
    }

    fn relock(&self, side: &Side) -> Vec<Launch> {
        let tool = |file: PathBuf| if file.ends_with("uv.lock") { "uv" } else { "poetry" };
        self.lock_files().into_iter().map(|file| side.command(&self.package, [tool(file), "lock"])).collect()
    }

    fn isolate(&self, side: &mut Side) -> anyhow::Result<()> {
        let environment = self.environment();
        side.programs.push(environment.join(PROGRAMS));
        side.set("VIRTUAL_ENV", &environment);
        side.set("UV_PROJECT_ENVIRONMENT", &environment);
        // `uv run` would otherwise undo the pins, and a `pip` from elsewhere would install into the user's Python.
        for (name, value) in [
            ("UV_NO_SYNC", "1"),
            ("UV_FROZEN", "0"),
            ("UV_LOCKED", "0"),
            ("UV_SYSTEM_PYTHON", "0"),
            ("PIP_REQUIRE_VIRTUALENV", "1"),
        ] {
            side.set(name, value);
        }
        VERSION_VARIABLES
            .iter()
            .filter(|name| std::env::var_os(name).is_none())
            .for_each(|name| side.set(name, "0.0.1"));
        let pins = self.pins(side);
        if !pins.is_empty() {
            let file = side.folder.join("constraints.txt");
            fs::write(&file, pins.join("\n"))?;
            side.set("UV_CONSTRAINT", &file);
            side.set("PIP_CONSTRAINT", &file);
        }
        Ok(())
    }

    fn prepare(&self, side: &Side) -> Vec<Launch> {
        let start = self.context.start;
        // `python3.12` asks for a version, while `python` leaves the choice to the project.
        let version = Some(start.program()).filter(|name| is_interpreter(name) && name.contains('.'));
        if !self.has_uv {
            return vec![side.command(&self.root, [version.unwrap_or(PYTHON), "-m", "venv", ".venv"])];
        }
        let mut words = vec!["uv", "venv", ".venv"];
        if let Some(version) = version.or(start.values("--python").next()) {
            words.extend(["--python", version]);
        }
        let given = [&self.context.member.settings.install, &self.context.member.settings.build];
        if given.into_iter().flatten().any(|line| line.replace("uv pip", "").contains("pip")) {
            words.push("--seed");
        }
        vec![side.command(&self.root, words)]
    }

    fn version_files(&self) -> Vec<PathBuf> {
        [&self.package, &self.root].map(|folder| folder.join(".python-version")).into()
    }

    fn install(&self, side: &Side) -> anyhow::Result<Vec<Launch>> {
        // Without the lock file's own tool the project is installed with pip, which would leave that file stale.
        if self.context.goal == Goal::Finish {
            for command in self.relock(side) {
                require(side, &command.program)?;
            }
        }
        self.install_project(side)
    }

    /// The lock file has the address of each archive. What is installed from there satisfies its requirement afterwards.
    fn install_without_relock(&self, log: &str, side: &Side) -> Option<Vec<Launch>> {
        let log = log.split_whitespace().collect::<Vec<_>>().join(" ");
        let (name, version) = log.split_once("there is no version of ")?.1.split(' ').next()?.split_once("==")?;
        let name = name.split(['[', '{']).next()?;
        let locked = Locked::new(read(&self.root.join("uv.lock"))).version(name)?;
        let mut commands = self.install_project(side).ok().filter(|_| locked == version)?;
        commands.first_mut()?.args.push("--frozen".to_owned());
        commands.push(self.pip(side, self.requirements()));
        Some(commands)
    }

    /// Tools that follow a lock file take no constraints, so the pins are applied after them.
    fn correct(&self, side: &Side) -> Vec<Launch> {
        let too_new =
            self.caps.iter().filter(|(sdk, major)| self.installed_major(sdk).is_some_and(|found| found >= *major));
        let mut pins: Vec<_> = too_new.map(|(sdk, major)| format!("{sdk}<{major}")).collect();
        pins.extend(self.context.member.settings.old_pins.iter().filter(|_| side.age == Age::Old).cloned());
        if pins.is_empty() { Vec::new() } else { vec![self.pip(side, pins)] }
    }

    fn adapt(&self, launch: &mut Launch, side: &Side) -> anyhow::Result<()> {
        let inner = inner_program(launch);
        // These two would build an environment of their own, with the newest SDK in it.
        let is_inline = self.inline_script.is_some() && program_name(&launch.program) == "uv";
        if let Some(index) = inner.filter(|_| is_inline || launch.program == "uvx") {
            launch.program = launch.args.drain(..=index).next_back().unwrap_or_default();
            if let Some(script) = self.inline_script.as_ref().filter(|_| launch.program.ends_with(".py")) {
                launch.args.insert(0, text(script));
                launch.program = "python".to_owned();
            }
        }
        let name = program_name(&launch.program);
        let folder = launch.cwd.clone().unwrap_or_default().join(&launch.program).with_file_name("");
        // A program of any virtual environment, the user's own above all, means the same one of the copy's.
        let is_installed = launch.program.contains(is_separator)
            && folder.ends_with(PROGRAMS)
            && !(folder.starts_with(&side.folder) && folder.exists());
        if is_interpreter(name) {
            launch.program = "python".to_owned();
        } else if is_installed && program_at(&self.environment().join(PROGRAMS).join(name)).is_some() {
            launch.program = name.to_owned();
        }
        Ok(())
    }
}
