//! Decides where the helper lives, so that it can be imported however the server is started and packaged.
//!
//! A file imports the helper module only when something shows that it is always loaded as a part of its
//! package, and then in the style of its other imports. Any other file gets a copy of what it needs.

use std::collections::BTreeMap;

use super::MODULE;
use crate::lang::python::{Import, Module, Node, imported_packages};
use crate::patch::python::packages::is_setup_file;
use crate::patch::python::scan::Scan;
use crate::workspace::{File, paths};

/// How a file imports the helper module.
pub(crate) struct Access<'a> {
    pub(crate) folder: &'a str,
    pub(crate) module: String,
    /// An import of the same package, which shows that it can be imported from there on.
    pub(crate) beside: Option<Node<'a>>,
    /// Whether it can also be imported further up in the file.
    pub(crate) works_earlier: bool,
}

/// For each top-level package that gets a helper module, the folder that it goes in.
pub(crate) struct Placement<'a>(BTreeMap<&'a str, &'a str>);

impl<'a> Placement<'a> {
    /// `users` are the modules that cannot do without the helper.
    pub(crate) fn new(scan: &Scan<'a>, users: &[&Module<'a>]) -> Self {
        let mut homes: BTreeMap<&str, &str> = BTreeMap::new();
        for module in users.iter().filter(|module| !scan.in_test(module.root)) {
            let file = module.root.source.file;
            let Some(top) = own_package(scan, module).filter(|_| !is_shipped_by_name(scan, file)) else { continue };
            let home = homes.entry(top).or_insert(file.folder());
            *home = paths::ancestors(home).find(|folder| paths::is_within(file.folder(), folder)).unwrap_or(top);
        }
        Self(homes)
    }

    pub(crate) fn access(&self, scan: &Scan<'a>, module: &Module<'a>) -> Option<Access<'a>> {
        let file = module.root.source.file;
        let relative = |top: &str, beside| {
            let folder = *self.0.get(top).filter(|home| paths::is_within(file.folder(), home))?;
            let levels = paths::ancestors(file.folder()).position(|above| above == folder)? + 1;
            let module = format!("{}{MODULE}", ".".repeat(levels));
            (levels == 1 || scan.project.is_package(folder)).then_some(Access {
                folder,
                module,
                beside,
                works_earlier: true,
            })
        };
        let mut beside = first_party(scan, module).filter_map(|(import, top)| {
            if import.package().is_empty() {
                return relative(top, Some(import.statement));
            }
            let folder = *self.0.get(top)?;
            let above = &module.root.source.text[..import.statement.start()];
            Some(Access {
                folder,
                module: dotted(top, folder),
                beside: Some(import.statement),
                works_earlier: paths::is_within(file.path(), top) && !above.contains("sys.path"),
            })
        });
        beside.next().or_else(|| relative(own_package(scan, module)?, None))
    }

    /// For a test that imports nothing of the project: the way in which the other tests reach the one helper.
    pub(crate) fn access_of_other_tests(&self, scan: &Scan<'a>) -> Option<Access<'a>> {
        let (module, (top, folder)) = self.only_module().zip(self.0.first_key_value())?;
        let imports_it =
            |file: &File| file.text().is_ok_and(|text| imported_packages(text).any(|it| it == paths::file_name(top)));
        let mut files = scan.project.files().iter().zip(scan.tests);
        let is_importable = files.any(|(file, is_test)| *is_test && imports_it(file));
        is_importable.then_some(Access { folder, module, beside: None, works_earlier: true })
    }

    /// The absolute name of the helper module, when there is just one.
    pub(crate) fn only_module(&self) -> Option<String> {
        self.0.first_key_value().filter(|_| self.0.len() == 1).map(|(top, folder)| dotted(top, folder))
    }
}

fn dotted(top: &str, folder: &str) -> String {
    format!("{}.{MODULE}", paths::relative(paths::parent(top), folder).replace('/', "."))
}

/// The outermost package around a folder, or the folder itself.
fn top_of<'a>(scan: &Scan<'a>, folder: &'a str) -> &'a str {
    paths::ancestors(folder).take_while(|above| scan.project.is_package(above)).last().unwrap_or(folder)
}

/// Unconditional imports from the project's packages, each with that package's folder.
fn first_party<'a>(scan: &Scan<'a>, module: &Module<'a>) -> impl Iterator<Item = (Import<'a>, &'a str)> {
    let (index, folder) = (module.root.file(), module.root.source.file.folder());
    module.imports.iter().filter_map(move |import| {
        let top = match import.package() {
            "" => top_of(scan, folder),
            package => scan.project.folder(&paths::join(scan.project.root_of(index, import.module())?, package))?,
        };
        import.statement.is_top_level().then_some((*import, top))
    })
}

/// The top-level package that a file is always loaded as a part of.
fn own_package<'a>(scan: &Scan<'a>, module: &Module<'a>) -> Option<&'a str> {
    let file = module.root.source.file;
    let own = first_party(scan, module).map(|(_, top)| top).find(|top| paths::is_within(file.path(), top));
    own.or_else(|| {
        let is_member = scan.project.is_package(file.folder()) && !file.folder().is_empty();
        (is_member && !may_be_loaded_by_path(scan, module)).then(|| top_of(scan, file.folder()))
    })
}

fn may_be_loaded_by_path(scan: &Scan, module: &Module) -> bool {
    let file = module.root.source.file;
    let stem = file.name().trim_end_matches(".py");
    let as_package = format!("{}.{stem}", paths::file_name(file.folder()));
    let mentions: Vec<&File> = scan.project.files().iter().copied().filter(|other| other.contains(stem)).collect();
    let is_imported = stem == "__init__"
        || scan.others.iter().any(|other| is_setup_file(other) && other.contains(&format!("{as_package}:")))
        || mentions.iter().any(|other| {
            [&as_package, &format!(".{stem} import"), &format!(". import {stem}")].iter().any(|it| other.contains(it))
        });
    let imports_bare_name = |other: &&File| other.text().is_ok_and(|text| imported_packages(text).any(|it| it == stem));
    let is_started_in = |other: &&File| {
        let lines = other.text().unwrap_or_default().lines().filter(|line| line.contains(file.name()));
        lines.into_iter().any(|line| ["python", "uv ", "mcp ", "\""].iter().any(|word| line.contains(word)))
    };
    let is_sibling = |import: &Import| scan.project.root_of(module.root.file(), import.module()) == Some(file.folder());
    !is_imported
        || module.imports.iter().any(is_sibling)
        || module.root.source.text.contains("\"__main__\"")
        || module.root.source.text.contains("'__main__'")
        || mentions.iter().any(imports_bare_name)
        || scan.others.iter().copied().filter(|other| is_setup_file(other)).any(|other| is_started_in(&other))
}

/// Whether an image or a wheel lists its files one by one, and so would leave a new one out.
fn is_shipped_by_name(scan: &Scan, file: &File) -> bool {
    let listed = format!("{}/{}", paths::file_name(file.folder()), file.name());
    scan.others.iter().any(|other| {
        let opener = match other.name() {
            "pyproject.toml" => "include",
            name if name.contains("Dockerfile") => "COPY",
            _ => return false,
        };
        let text = other.text().unwrap_or_default();
        let closer = if opener == "COPY" { '\n' } else { ']' };
        text.split(opener).skip(1).any(|rest| rest.split(closer).next().is_some_and(|list| list.contains(&listed)))
    })
}
