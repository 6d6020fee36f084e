//! Finds the Python packages that use an SDK, and groups those that must move together.

use std::collections::{BTreeMap, BTreeSet};

use globset::GlobBuilder;

use super::frameworks;
use super::package::{ManifestFile, PythonPackage, imports_any, imports_sdk, is_python, is_side_code};
use crate::manifest::python::{Format, Role, has_script_block};
use crate::patch::model::Partition;
use crate::workspace::{File, Workspace, paths};

/// Folders whose requirements belong to the project around them.
const PARTS_OF_A_PROJECT: &[&str] = &["tests", "test", "docs", "doc", "requirements", "docker", "src"];

pub(crate) fn units(workspace: &Workspace) -> Vec<Vec<PythonPackage<'_>>> {
    let mut manifests: BTreeMap<&str, Vec<(&File, Format)>> = BTreeMap::new();
    for (file, format) in workspace.files().iter().filter_map(|file| Some((file, Format::of_path(file.path())?))) {
        manifests.entry(file.folder()).or_default().push((file, format));
    }
    let mentions =
        workspace.files().iter().filter(|file| is_python(file)).chain(manifests.values().flatten().map(|it| it.0));
    let mut of_interest: BTreeSet<&str> =
        mentions.filter(|file| file.mentions_mcp()).flat_map(|file| paths::ancestors(file.folder())).collect();

    // A member that never says "mcp" may still start another member's server.
    let is_workspace =
        |(file, format): &&(&File, Format)| *format == Format::Pyproject && file.contains("[tool.uv.workspace]");
    let roots = manifests.iter().filter(|(folder, _)| of_interest.contains(*folder)).flat_map(|(_, files)| files);
    for root in roots.filter(is_workspace).map(|(file, _)| file.folder()).collect::<Vec<_>>() {
        of_interest.extend(manifests.keys().filter(|folder| paths::is_within(folder, root)));
    }

    let mut packages = projects(workspace, &manifests, &of_interest);
    let mut loose = Vec::new();
    for file in workspace.files() {
        let owner = paths::ancestors(file.folder()).find(|folder| {
            packages.contains_key(folder) || manifests.get(folder).is_some_and(|files| is_project(files))
        });
        match owner.map(|folder| packages.get_mut(folder)) {
            Some(Some(package)) => package.add(file),
            None => loose.push(file),
            _ => {}
        }
    }
    let mut packages: Vec<PythonPackage> = packages.into_values().chain(without_manifest(workspace, &loose)).collect();
    let scripts: Vec<PythonPackage> = packages.iter_mut().flat_map(|it| split_scripts(workspace, it)).collect();
    packages.extend(scripts);
    let (mut packages, others): (Vec<_>, Vec<_>) = packages.into_iter().partition(|it| is_relevant(workspace, it));
    let names: BTreeSet<String> = packages.iter().filter_map(|package| Some(package.name()?.to_owned())).collect();
    let installs_one = |other: &PythonPackage| other.requirements().any(|(_, found)| names.contains(&found.name.text));
    // The members of a uv workspace are resolved together, so one on a framework decides the SDK for all.
    let is_resolved_with = |other: &PythonPackage, root: &PythonPackage| {
        let lists_it = |read: &ManifestFile| {
            !read.manifest.members.is_empty() && is_member(read, &paths::relative(root.path, other.path))
        };
        paths::is_within(other.path, root.path)
            && root.manifests.iter().any(lists_it)
            && frameworks::provide_sdk(other, None)
    };
    let is_tied =
        |other: &PythonPackage| installs_one(other) || packages.iter().any(|root| is_resolved_with(other, root));
    let tied: Vec<PythonPackage> = others.into_iter().filter(is_tied).collect();
    packages.extend(tied);
    packages.sort_by_key(|package| package.path);
    group(packages)
}

fn is_project(manifests: &[(&File, Format)]) -> bool {
    manifests.iter().any(|(file, format)| match format {
        Format::Pyproject => file.contains("[project") || file.contains("[tool.poetry"),
        Format::SetupPy => file.contains("setuptools") || file.contains("distutils"),
        Format::Pipfile => true,
        _ => false,
    })
}

/// The folders with manifests. One that only adds requirements joins the project around it.
fn projects<'w>(
    workspace: &'w Workspace,
    manifests: &BTreeMap<&'w str, Vec<(&'w File, Format)>>,
    of_interest: &BTreeSet<&str>,
) -> BTreeMap<&'w str, PythonPackage<'w>> {
    let mut packages: BTreeMap<&str, PythonPackage> = BTreeMap::new();
    for (&folder, files) in manifests {
        let is_part = !is_project(files) && PARTS_OF_A_PROJECT.contains(&paths::file_name(folder));
        if !of_interest.contains(folder) && !is_part {
            continue;
        }
        let mut package = PythonPackage::new(folder);
        files.iter().for_each(|&(file, format)| add_manifest(workspace, &mut package, file, format));
        let is_importable = workspace.file(&paths::join(folder, "__init__.py")).is_some();
        let stands_alone = is_project(files) || (package.declares_sdk() && !is_part && !is_importable);
        let around = paths::ancestors(folder).skip(1).find(|above| packages.contains_key(above));
        let home = match around {
            Some(above) if !stands_alone => above,
            None if is_part && paths::file_name(folder) != "src" => paths::parent(folder),
            _ => folder,
        };
        let home = packages.entry(home).or_insert_with(|| PythonPackage::new(home));
        package.manifests.retain(|new| home.manifests.iter().all(|old| old.file.path() != new.file.path()));
        home.manifests.append(&mut package.manifests);
    }
    packages
}

/// Adds a manifest, and the files that it includes.
fn add_manifest<'w>(workspace: &'w Workspace, package: &mut PythonPackage<'w>, file: &'w File, format: Format) {
    let mut pending = vec![(file, format, Role::Runtime)];
    while let Some((file, format, role)) = pending.pop() {
        if package.manifests.iter().any(|known| known.file.path() == file.path()) {
            continue;
        }
        let read = ManifestFile::read(workspace, file, format, role);
        for (path, included) in &read.manifest.includes {
            let found = workspace.file(&paths::join(file.folder(), path));
            pending.extend(found.map(|found| (found, Format::Requirements, role.max(*included))));
        }
        package.manifests.push(read);
    }
}

/// Source with no manifest above it is grouped under the highest folder that holds Python files.
fn without_manifest<'w>(workspace: &'w Workspace, files: &[&'w File]) -> Vec<PythonPackage<'w>> {
    let home = |file: &'w File| {
        let is_package = |folder: &&str| workspace.file(&paths::join(folder, "__init__.py")).is_some();
        paths::ancestors(file.folder()).take_while(is_package).last().unwrap_or(file.folder())
    };
    let users = files.iter().copied().filter(|file| is_python(file) && imports_sdk(file));
    let (scripts, others): (Vec<&File>, Vec<&File>) = users.partition(|file| file.text().is_ok_and(has_script_block));
    let [homes, script_homes] = [others, scripts].map(|files| files.into_iter().map(home).collect::<BTreeSet<&str>>());
    let mut packages: BTreeMap<&str, PythonPackage> = BTreeMap::new();
    for &file in files {
        let highest = |homes: &BTreeSet<&str>| paths::ancestors(file.folder()).filter(|it| homes.contains(it)).last();
        if let Some(folder) = highest(&homes).or_else(|| highest(&script_homes)) {
            packages.entry(folder).or_insert_with(|| PythonPackage::new(folder)).add(file);
        }
    }
    packages.into_values().collect()
}

/// A script's own block replaces the project's dependencies. The script stays in the project when they share code.
fn split_scripts<'w>(workspace: &'w Workspace, package: &mut PythonPackage<'w>) -> Vec<PythonPackage<'w>> {
    let has_block = |file: &&File| file.mentions_mcp() && file.text().is_ok_and(has_script_block);
    let mut scripts = Vec::new();
    for file in package.sources.iter().copied().filter(has_block).collect::<Vec<_>>() {
        let block = ManifestFile::read(workspace, file, Format::Script, Role::Runtime);
        let stem = file.name().trim_end_matches(".py");
        let beside = package.sources.iter().filter(|other| other.path() != file.path());
        let names: Vec<&str> = beside
            .map(|other| other.path())
            .filter(|path| paths::is_within(path, file.folder()))
            .filter_map(|path| path[file.folder().len()..].trim_start_matches('/').split(['/', '.']).next())
            .filter(|name| !crate::patch::python::sdk::PACKAGES.contains(name))
            .collect();
        let is_shared = names.contains(&"__init__")
            || imports_any(file, &names)
            || package.manifests.iter().any(|manifest| manifest.file.contains(&format!("{stem}:")))
            || package.sources.iter().any(|other| other.contains(stem) && imports_any(other, &[stem]));
        if is_shared {
            package.manifests.push(block);
        } else {
            package.sources.retain(|other| other.path() != file.path());
            scripts.push(PythonPackage {
                manifests: vec![block],
                sources: vec![file],
                ..PythonPackage::new(file.path())
            });
        }
    }
    scripts
}

fn is_relevant(workspace: &Workspace, package: &PythonPackage) -> bool {
    // A project may have an `mcp` package of its own, and no SDK.
    let is_own = |file: &File| {
        let holds = |folder: &str, name: &str| workspace.file(&paths::join(folder, name)).is_some();
        let mut roots = paths::ancestors(file.folder()).filter(|folder| !holds(folder, "__init__.py"));
        !imports_any(file, &["fastmcp"])
            && roots.any(|root| ["mcp/__init__.py", "src/mcp/__init__.py", "mcp.py"].iter().any(|it| holds(root, it)))
    };
    package.declares_sdk()
        || package.manifests.iter().any(|file| !file.manifest.members.is_empty())
        || frameworks::serving(package).is_some()
        || package.sources.iter().any(|file| imports_sdk(file) && !is_own(file))
}

/// Joins packages that share a lock file or a requirements file, or that install one another.
fn group(packages: Vec<PythonPackage<'_>>) -> Vec<Vec<PythonPackage<'_>>> {
    let mut partition = Partition::default();
    links(&packages).into_iter().for_each(|(one, other)| partition.join(one, other));
    partition.groups(packages.into_iter().enumerate())
}

fn links(packages: &[PythonPackage]) -> Vec<(usize, usize)> {
    let by_path: BTreeMap<&str, usize> = packages.iter().enumerate().map(|(index, it)| (it.path, index)).collect();
    let by_name: BTreeMap<&str, usize> =
        packages.iter().enumerate().filter_map(|(index, it)| Some((it.name()?, index))).collect();
    let mut by_manifest: BTreeMap<&str, usize> = BTreeMap::new();
    let mut links = Vec::new();
    for (index, package) in packages.iter().enumerate() {
        let prefix = if package.path.is_empty() { String::new() } else { format!("{}/", package.path) };
        let below = by_path.range(prefix.as_str()..).take_while(|(path, _)| path.starts_with(&prefix));
        let nested: Vec<usize> = below.map(|(_, &other)| other).filter(|&other| other != index).collect();
        let mut linked: Vec<usize> = Vec::new();
        for read in &package.manifests {
            linked.push(*by_manifest.entry(read.file.path()).or_insert(index));
            let folders = read.manifest.local_projects.iter().map(|path| paths::join(read.file.folder(), path));
            linked.extend(folders.filter_map(|folder| by_path.get(folder.as_str())));
            linked.extend(nested.iter().filter(|&&other| is_member(read, &packages[other].path[prefix.len()..])));
        }
        linked.extend(package.requirements().filter_map(|(_, found)| by_name.get(found.name.text.as_str())));
        // The SDK is declared in one of two nested packages, and imported in the other.
        let (declares, imports) = (package.declares_sdk(), package.sources.iter().any(|file| imports_sdk(file)));
        if declares != imports && nested.len() == 1 {
            linked.extend(nested);
        } else if !declares {
            let mut above = paths::ancestors(package.path).skip(1).filter_map(|folder| by_path.get(folder));
            // An example that gets its SDK from a framework does not rely on the project around it.
            let stands_apart = |around: usize| {
                is_side_code(&paths::join(package.path, "__init__.py"), packages[around].path)
                    && frameworks::provide_sdk(package, None)
            };
            linked.extend(above.find(|&&other| packages[other].declares_sdk()).filter(|&&other| !stands_apart(other)));
        }
        links.extend(linked.into_iter().map(|other| (index, other)));
    }
    links
}

/// Whether `folder`, as seen from the manifest, belongs to its uv workspace.
fn is_member(root: &ManifestFile, folder: &str) -> bool {
    let matches = |globs: &[String]| {
        let built = globs.iter().map(|glob| GlobBuilder::new(&paths::join("", glob)).literal_separator(true).build());
        built.flatten().any(|glob| glob.compile_matcher().is_match(folder))
    };
    matches(&root.manifest.members) && !matches(&root.manifest.excluded_members)
}
