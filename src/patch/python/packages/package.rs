//! One Python package: its manifests, its source files, and what they say about the SDK.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use crate::finding::{Finding, Rule, shell_word};
use crate::lang::python::imported_packages;
use crate::lang::test_files::is_test_path;
use crate::manifest::python::{Format, Malformed, Manifest, Requirement, Role, Version, Versions, lock};
use crate::patch::python::sdk::{PACKAGES, Sdk};
use crate::syntax::Language;
use crate::workspace::{File, Unreadable, Workspace, paths};

pub(crate) struct ManifestFile<'w> {
    pub(crate) file: &'w File,
    pub(crate) format: Format,
    pub(crate) manifest: Manifest,
    /// Why `manifest` is empty, and where.
    pub(crate) fault: Option<(String, usize)>,
    /// Written by a tool, so never edited.
    pub(crate) is_lock: bool,
}

impl<'w> ManifestFile<'w> {
    /// `role` is that of the line that included the file.
    pub(crate) fn read(workspace: &Workspace, file: &'w File, format: Format, role: Role) -> Self {
        let read = file.text().map_err(|why: Unreadable| (why.to_string(), 0));
        let read = read.and_then(|text| format.read(text).map_err(|why: Malformed| (why.to_string(), why.offset)));
        let (mut manifest, fault) = read.map_or_else(|fault| (Manifest::default(), Some(fault)), |it| (it, None));
        if format == Format::Requirements {
            let role = role.max(role_of_file(file.path()));
            manifest.requirements.iter_mut().for_each(|requirement| requirement.role = role);
        }
        let is_lock = manifest.is_compiled || manifest.has_hashes || input_of(workspace, file).is_some();
        Self { file, format, manifest, fault, is_lock }
    }
}

pub(crate) fn finding(rule: &'static Rule, file: &File, at: Range<usize>, message: impl Into<String>) -> Finding {
    Finding::in_source(rule, file.location(at), message)
}

fn role_of_file(path: &str) -> Role {
    let name = paths::file_name(path);
    if name.contains("constraints") {
        Role::Constraint
    } else if ["dev", "test", "docs", "lint"].iter().any(|word| name.contains(word))
        || is_test(path, paths::parent(paths::parent(path)))
    {
        Role::Development
    } else {
        Role::Runtime
    }
}

/// The `.in` file that a requirements file is compiled from.
fn input_of<'w>(workspace: &'w Workspace, file: &File) -> Option<&'w File> {
    workspace.file(&format!("{}.in", file.path().strip_suffix(".txt")?))
}

pub(crate) fn is_python(file: &File) -> bool {
    file.language() == Some(Language::Python)
}

/// Whether no running server loads this file of the package at `root`: it is a test, or a stub.
pub(crate) fn is_test(path: &str, root: &str) -> bool {
    // A package that is one script has that file as its root.
    let within = if path == root { paths::file_name(path).to_owned() } else { paths::relative(root, path) };
    is_test_path(&within)
}

/// Whether a file of the package at `root` is a test, or lies in a folder for examples and the like.
pub(crate) fn is_side_code(path: &str, root: &str) -> bool {
    const FOLDERS: &[&str] =
        &["example", "examples", "sample", "samples", "demo", "demos", "docs", "scripts", "benchmarks", "evals"];
    let inside = paths::parent(path).strip_prefix(root).unwrap_or_default();
    let top = inside.trim_start_matches('/').split('/').next().unwrap_or_default();
    // As in `test_client`. A name such as `test_runner` may well be the product's.
    let is_a_trial = |(kind, thing): (&str, &str)| {
        (kind == "test" || FOLDERS.contains(&kind)) && ["client", "clients", "scripts"].contains(&thing)
    };
    FOLDERS.contains(&top) || top.split_once(['_', '-']).is_some_and(is_a_trial) || is_test(path, root)
}

/// Whether a file may tell how the server is built, configured or started.
pub(crate) fn is_setup_file(file: &File) -> bool {
    let ending = file.name().rsplit_once('.').map(|(_, ending)| ending);
    let is_text = matches!(ending, None | Some("md" | "json" | "toml" | "cfg" | "yaml" | "yml" | "sh" | "example"));
    file.name().contains("Dockerfile") || (is_text && file.mentions_mcp())
}

pub(crate) fn imports_sdk(file: &File) -> bool {
    file.mentions_mcp() && imports_any(file, PACKAGES)
}

pub(crate) fn imports_any(file: &File, packages: &[&str]) -> bool {
    file.text().is_ok_and(|text| imported_packages(text).any(|name| packages.contains(&name)))
}

/// A requirement, with the manifest that it stands in.
pub(crate) type Declared<'p, 'w> = (&'p ManifestFile<'w>, &'p Requirement);

pub(crate) struct PythonPackage<'w> {
    /// Its folder, or the file of a script.
    pub(crate) path: &'w str,
    pub(crate) manifests: Vec<ManifestFile<'w>>,
    pub(crate) sources: Vec<&'w File>,
    /// Dockerfiles, scripts and documents, which tell how the server is installed and started.
    pub(crate) others: Vec<&'w File>,
}

/// A lock file, and the command that refreshes it.
pub(crate) struct Lock {
    pub(crate) locked: lock::Locked,
    command: String,
}

impl<'w> PythonPackage<'w> {
    pub(crate) fn new(path: &'w str) -> Self {
        Self { path, manifests: Vec::new(), sources: Vec::new(), others: Vec::new() }
    }

    pub(crate) fn add(&mut self, file: &'w File) {
        if is_python(file) { &mut self.sources } else { &mut self.others }.push(file);
    }

    /// Every requirement outside lock files.
    pub(crate) fn requirements(&self) -> impl Iterator<Item = Declared<'_, 'w>> {
        let editable = self.manifests.iter().filter(|manifest| !manifest.is_lock);
        editable.flat_map(|file| file.manifest.requirements.iter().map(move |requirement| (file, requirement)))
    }

    pub(crate) fn declarations(&self, sdk: Sdk) -> impl Iterator<Item = Declared<'_, 'w>> {
        self.requirements().filter(move |(_, found)| Sdk::of_distribution(&found.name.text) == Some(sdk))
    }

    /// The declaration that matters most.
    pub(crate) fn declaration(&self, sdk: Sdk) -> Option<Declared<'_, 'w>> {
        self.declarations(sdk).min_by_key(|(file, requirement)| (requirement.role, file.format))
    }

    pub(crate) fn declares_sdk(&self) -> bool {
        let mut all = self.manifests.iter().flat_map(|file| &file.manifest.requirements);
        all.any(|requirement| Sdk::of_distribution(&requirement.name.text).is_some())
    }

    pub(crate) fn name(&self) -> Option<&str> {
        self.manifests.iter().find_map(|file| file.manifest.name.as_deref())
    }

    fn script(&self) -> Option<&'w File> {
        self.sources.first().copied().filter(|file| file.path() == self.path)
    }

    fn own_lock(&self, workspace: &Workspace) -> Option<Lock> {
        let read =
            |path: String, command: String| Some(Lock { locked: lock::Locked::new(workspace.peek(&path)?), command });
        match self.script() {
            Some(script) => {
                read(format!("{}.lock", self.path), format!("uv lock --script {}", shell_word(script.name())))
            }
            None => {
                lock::FILES.iter().find_map(|&(name, command)| read(paths::join(self.path, name), command.to_owned()))
            }
        }
    }

    /// For each package of a unit, its own lock file or that of the workspace around it. Each file is read once.
    pub(crate) fn locks(unit: &[Self], workspace: &Workspace) -> Vec<Option<Rc<Lock>>> {
        let own = unit.iter().filter_map(|package| Some((package.path, Rc::new(package.own_lock(workspace)?))));
        let own: HashMap<&str, Rc<Lock>> = own.collect();
        let nearest = |package: &Self| match package.script() {
            Some(_) => own.get(package.path).cloned(),
            None => paths::ancestors(package.path).find_map(|folder| own.get(folder)).cloned(),
        };
        unit.iter().map(nearest).collect()
    }

    /// The version that a lock file or a compiled requirements file installs.
    pub(crate) fn resolved(&self, lock: Option<&Lock>, name: &str) -> Option<String> {
        lock.and_then(|lock| lock.locked.version(name)).or_else(|| {
            let compiled = self.manifests.iter().filter(|file| file.is_lock);
            let pin = compiled.flat_map(|file| &file.manifest.requirements).find(|pin| pin.name.text == name)?;
            Some(pin.range.text.strip_prefix("==")?.trim().to_owned())
        })
    }

    /// The commands that install what the edited manifests ask for.
    pub(crate) fn install_steps(&self, workspace: &Workspace, lock: Option<&Lock>, sdk: Sdk) -> Vec<String> {
        let from_here = |file: &File| shell_word(&paths::relative(self.path, file.path()));
        let declared_in = self.declaration(sdk).map(|(file, _)| file);
        let compiled = self.manifests.iter().filter(|file| file.is_lock && file.file.contains(sdk.name()));
        let recompile = compiled.filter_map(|output| {
            let input = input_of(workspace, output.file).or(declared_in.map(|it| it.file))?;
            let hashes = if output.manifest.has_hashes { " --generate-hashes" } else { "" };
            Some(format!("uv pip compile{hashes} {} -o {}", from_here(input), from_here(output.file)))
        });
        let install = match (lock, declared_in) {
            (Some(lock), _) => lock.command.clone(),
            (_, None) => format!("pip install \"{}{}\"", sdk.name(), sdk.new_range()),
            (_, Some(it)) => match it.format {
                Format::Script if self.script().is_some() => format!("uv run {}", shell_word(it.file.name())),
                Format::Script => format!("uv run {}", from_here(it.file)),
                Format::Pipfile => "pipenv install".to_owned(),
                Format::CondaEnvironment => format!("conda env update -f {}", from_here(it.file)),
                Format::Requirements => format!("pip install -r {}", from_here(it.file)),
                _ if it.manifest.uses_poetry => "poetry install".to_owned(),
                _ => "pip install -e .".to_owned(),
            },
        };
        recompile.chain([install]).collect()
    }
}

/// The releases of one SDK that a unit may be running on today.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct InUse {
    pub(crate) is_declared: bool,
    pub(crate) range: Versions,
    pub(crate) locked: Option<Version>,
}

impl InUse {
    pub(crate) fn of(sdk: Sdk, packages: &[PythonPackage], locks: &[Option<Rc<Lock>>]) -> Self {
        let declared = || packages.iter().flat_map(|package| package.declarations(sdk));
        let locked =
            |(package, lock): (&PythonPackage, &Option<Rc<Lock>>)| package.resolved(lock.as_deref(), sdk.name());
        Self {
            is_declared: declared().next().is_some(),
            range: declared().filter_map(|(_, found)| found.versions).fold(Versions::default(), Versions::and),
            locked: packages.iter().zip(locks).find_map(locked).and_then(|version| Version::parse(&version)),
        }
    }

    /// Whether every installation is older than `version`, with or without the lock file.
    pub(crate) fn is_capped_below(self, version: Version) -> bool {
        !self.range.reaches(version)
    }

    /// Whether the project's own environment is older than `version`.
    pub(crate) fn is_below(self, version: Version) -> bool {
        self.locked.map_or(self.is_capped_below(version), |locked| locked < version)
    }

    pub(crate) fn is_at_least(self, version: Version) -> bool {
        self.range.low >= version
            || (self.locked.is_some_and(|locked| locked >= version) && self.range.reaches(version))
    }
}
