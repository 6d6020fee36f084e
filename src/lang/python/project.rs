//! The Python files that belong together, parsed only when asked for, and how imports lead between them.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap, HashSet};

use super::{Module, Node, Source, Value};
use crate::syntax::{FlatTree, Language};
use crate::workspace::{File, Unreadable, paths};

/// Owns the trees that a [`Project`] points into.
pub(crate) struct Sources<'w> {
    files: &'w [&'w File],
    trees: Vec<OnceCell<Result<FlatTree, Unreadable>>>,
}

impl<'w> Sources<'w> {
    pub(crate) fn new(files: &'w [&'w File]) -> Self {
        Self { files, trees: files.iter().map(|_| OnceCell::new()).collect() }
    }
}

pub(crate) struct Project<'a> {
    sources: &'a Sources<'a>,
    modules: Vec<OnceCell<Result<Module<'a>, Unreadable>>>,
    /// Each file by its module path: no ending, and a package's folder for its `__init__.py`.
    by_path: HashMap<&'a str, usize>,
    folders: HashSet<&'a str>,
    /// For each top-level name, the folders that it can be imported from.
    roots: HashMap<&'a str, BTreeSet<&'a str>>,
    /// Packages that are installed, even where a folder of the project has their name.
    installed: &'a [&'a str],
    /// Folders that hold a whole project, and the folders above them. An import of that name means a library.
    outer_folders: HashSet<&'a str>,
    /// The files that are searched for the callers of a function.
    pub(super) callers: Vec<usize>,
    /// A binding that is being worked out is unknown, which ends cycles.
    pub(super) known: RefCell<HashMap<(Node<'a>, bool), Value<'a>>>,
    /// For each name, the files to which no wildcard import brings it.
    pub(super) missing: RefCell<HashMap<String, HashSet<usize>>>,
    pub(super) depth: Cell<usize>,
    pub(super) steps: Cell<usize>,
}

impl<'a> Project<'a> {
    pub(crate) fn new(sources: &'a Sources<'a>, installed: &'a [&'a str], callers: Vec<usize>) -> Self {
        let mut project = Self {
            sources,
            modules: sources.files.iter().map(|_| OnceCell::new()).collect(),
            by_path: HashMap::new(),
            folders: sources.files.iter().flat_map(|file| paths::ancestors(file.folder())).collect(),
            roots: HashMap::new(),
            installed,
            outer_folders: HashSet::new(),
            callers,
            known: RefCell::default(),
            missing: RefCell::default(),
            depth: Cell::new(0),
            steps: Cell::new(0),
        };
        for index in 0..sources.files.len() {
            project.by_path.entry(project.module_path(index)).or_insert(index);
        }
        for index in 0..sources.files.len() {
            for path in paths::ancestors(project.module_path(index)) {
                if !project.is_package(paths::parent(path)) {
                    project.roots.entry(paths::file_name(path)).or_default().insert(paths::parent(path));
                }
            }
        }
        project
    }

    /// Tells it which folders have a project's own manifest.
    pub(crate) fn with_projects(mut self, folders: impl Iterator<Item = &'a str>) -> Self {
        let outer = folders.flat_map(paths::ancestors).filter(|folder| !self.is_package(folder)).collect();
        self.outer_folders = outer;
        self
    }

    pub(crate) fn files(&self) -> &'a [&'a File] {
        self.sources.files
    }

    pub(crate) fn module(&self, index: usize) -> Result<&Module<'a>, &Unreadable> {
        let (sources, file) = (self.sources, self.sources.files[index]);
        let read = || {
            let flatten = || Ok(FlatTree::new(&file.parse()?, Language::Python));
            let tree = sources.trees[index].get_or_init(flatten).as_ref().map_err(Clone::clone)?;
            Ok(Module::new(Node::new(Source { file, text: file.text()?, number: index, tree }, 0)))
        };
        self.modules[index].get_or_init(read).as_ref()
    }

    pub(crate) fn module_path(&self, index: usize) -> &'a str {
        let file = self.sources.files[index];
        if file.name() == "__init__.py" { file.folder() } else { file.path().trim_end_matches(".py") }
    }

    pub(crate) fn file_at(&self, module_path: &str) -> Option<usize> {
        self.by_path.get(module_path).copied()
    }

    /// Whether the folder has an `__init__.py`.
    pub(crate) fn is_package(&self, folder: &str) -> bool {
        self.file_at(folder).is_some_and(|index| self.sources.files[index].name() == "__init__.py")
    }

    /// The folder at `path`, when it holds Python files at any depth.
    pub(crate) fn folder(&self, path: &str) -> Option<&'a str> {
        self.folders.get(path).copied()
    }

    pub(super) fn has_module(&self, path: &str) -> bool {
        self.by_path.contains_key(path) || self.folders.contains(path)
    }

    /// The folder on the import path in which `file` finds the absolute `module`, if it is the project's own.
    pub(crate) fn root_of(&self, file: usize, module: &str) -> Option<&'a str> {
        let top = module.split('.').next().filter(|top| !top.is_empty() && !self.installed.contains(top))?;
        let (nearby, elsewhere) = (paths::ancestors(self.sources.files[file].folder()), self.roots.get(top));
        let relative = module.replace('.', "/");
        let holds = |root: &&str| {
            let path = paths::join(root, &relative);
            let is_module = self.has_module(&path) && !self.outer_folders.contains(path.as_str());
            is_module && (path != self.module_path(file) || module.contains('.'))
        };
        // A package's own folder comes last, as it is on the path only when a file in it is run directly.
        let (inside, outside): (Vec<&str>, Vec<&str>) = nearby.partition(|folder| self.is_package(folder));
        outside.into_iter().chain(elsewhere.into_iter().flatten().copied()).chain(inside).find(holds)
    }

    /// What `module`, as an import in `file` spells it, refers to.
    pub(crate) fn resolve(&self, file: usize, module: &str) -> Value<'a> {
        let named = module.trim_start_matches('.');
        let root = match module.len() - named.len() {
            0 => self.root_of(file, module),
            dots => paths::ancestors(self.sources.files[file].folder()).nth(dots - 1),
        };
        match root {
            Some(root) => Value::Module(paths::join(root, &named.replace('.', "/"))),
            None if named == module => Value::External(module.to_owned()),
            None => Value::Unknown,
        }
    }
}
