//! The files of one unit: which to parse, which file a specifier names, and who imports whom.

use std::cell::{OnceCell, RefCell};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use memchr::memmem::Finder;

use super::{File, Layout};
use crate::workspace::{self, Unreadable, paths};

const EXTENSIONS: [&str; 9] = ["ts", "tsx", "js", "mts", "cts", "mjs", "cjs", "jsx", "d.ts"];

/// Another name for some of the files, as the files under `scope` may import them.
#[derive(Clone, Debug)]
pub(crate) struct Alias {
    pub(crate) scope: String,
    /// A `*` in it stands for the same text as the one in `target`.
    pub(crate) pattern: String,
    pub(crate) target: String,
}

impl Alias {
    fn apply(&self, from: &str, specifier: &str) -> Option<String> {
        let matched = match self.pattern.split_once('*') {
            Some((prefix, suffix)) => specifier.strip_prefix(prefix)?.strip_suffix(suffix)?,
            None => (specifier == self.pattern).then_some("")?,
        };
        paths::is_within(from, &self.scope).then(|| self.target.replacen('*', matched, 1))
    }
}

pub(crate) struct Sources<'w> {
    /// Sorted by path. A file's number is its place here.
    files: Vec<&'w workspace::File>,
    parsed: Vec<OnceCell<Result<File, Unreadable>>>,
    /// The folder of each package, by the name under which others import it.
    packages: BTreeMap<String, String>,
    folders: BTreeSet<String>,
    /// The most specific first.
    aliases: Vec<Alias>,
    layout: Layout,
    /// For each file, its importers and where their specifiers are.
    importers: OnceCell<Vec<Vec<(usize, usize)>>>,
    accessing: RefCell<BTreeMap<String, Vec<usize>>>,
}

impl<'w> Sources<'w> {
    /// `packages` gives each one's folder, and its name if it has one.
    pub(crate) fn new(mut files: Vec<&'w workspace::File>, packages: &[(&str, Option<&str>)]) -> Self {
        let folders = packages.iter().map(|(folder, _)| (*folder).to_owned()).collect();
        let packages =
            packages.iter().filter_map(|(folder, name)| Some(((*name)?.to_owned(), (*folder).to_owned()))).collect();
        files.sort_by_key(|file| file.path());
        files.dedup_by_key(|file| file.path());
        let parsed = files.iter().map(|_| OnceCell::new()).collect();
        let (importers, accessing) = (OnceCell::new(), RefCell::default());
        Self { files, parsed, packages, folders, aliases: Vec::new(), layout: Layout::default(), importers, accessing }
    }

    pub(crate) fn with_aliases(mut self, aliases: impl Iterator<Item = Alias>) -> Self {
        self.aliases.extend(aliases);
        self.aliases.sort_by_key(|item| Reverse((item.scope.len(), item.pattern.find('*').unwrap_or(usize::MAX))));
        self
    }

    pub(crate) fn with_layout(self, layout: Layout) -> Self {
        Self { layout, ..self }
    }

    /// The workspace's file behind a parsed one.
    pub(crate) fn origin(&self, file: &File) -> &'w workspace::File {
        self.files[file.number]
    }

    /// The files that were needed and could not be parsed.
    pub(crate) fn unreadable(&self) -> impl Iterator<Item = (&'w workspace::File, &Unreadable)> {
        self.files.iter().zip(&self.parsed).filter_map(|(file, parsed)| Some((*file, parsed.get()?.as_ref().err()?)))
    }

    pub(super) fn count(&self) -> usize {
        self.files.len()
    }

    pub(super) fn text(&self, number: usize) -> &'w str {
        self.files[number].text().unwrap_or_default()
    }

    pub(super) fn is_test(&self, number: usize) -> bool {
        let path = self.files[number].path();
        let package = paths::ancestors(path).find(|folder| self.folders.contains(*folder)).unwrap_or_default();
        crate::lang::test_files::is_test_path(&paths::relative(package, path))
    }

    pub(super) fn parsed(&self, number: usize) -> Option<&File> {
        let file = self.files[number];
        let parse = || {
            let language = file.language().ok_or(Unreadable::NotSource)?;
            let mut parsed = File::new(number, file.path(), file.text()?, language, file.parse()?);
            parsed.is_test = self.is_test(number);
            parsed.layout = self.layout;
            Ok(parsed)
        };
        self.parsed[number].get_or_init(parse).as_ref().ok()
    }

    pub(super) fn containing(&self, needles: &[&str]) -> Vec<usize> {
        let finders: Vec<_> = needles.iter().map(Finder::new).collect();
        let holds = |number: &usize| finders.iter().any(|finder| finder.find(self.text(*number).as_bytes()).is_some());
        (0..self.files.len()).filter(holds).collect()
    }

    /// The files in which `.name` stands as a whole word.
    pub(super) fn accessing(&self, name: &str) -> Vec<usize> {
        let search =
            || self.followed_by(name, |rest| !rest.starts_with(|next: char| next.is_alphanumeric() || next == '_'));
        self.accessing.borrow_mut().entry(name.to_owned()).or_insert_with(search).clone()
    }

    /// The files in which `.name` seems to be called.
    pub(super) fn calling(&self, name: &str) -> Vec<usize> {
        self.followed_by(name, |rest| {
            ["(", "<", "?.(", "!(", ")(", "as "].iter().any(|call| rest.trim_start().starts_with(call))
        })
    }

    fn followed_by(&self, name: &str, accept: impl Fn(&str) -> bool) -> Vec<usize> {
        let needle = format!(".{name}");
        let finder = Finder::new(&needle);
        let has = |text: &str| finder.find_iter(text.as_bytes()).any(|at| accept(&text[at + needle.len()..]));
        (0..self.files.len()).filter(|number| has(self.text(*number))).collect()
    }

    /// Whether a file could hand on, to its own importers, a name that it imports.
    pub(super) fn may_pass_on(&self, number: usize, name: &str) -> bool {
        [name, "export *", "__exportStar"].iter().any(|sign| self.text(number).contains(sign))
    }

    pub(super) fn importers(&self, number: usize) -> &[(usize, usize)] {
        let index = || {
            let mut importers = vec![Vec::new(); self.files.len()];
            for (importer, file) in self.files.iter().enumerate() {
                for (offset, specifier) in specifiers(self.text(importer)) {
                    if let Some(imported) = self.resolve(file.path(), specifier) {
                        importers[imported].push((importer, offset));
                    }
                }
            }
            importers
        };
        &self.importers.get_or_init(index)[number]
    }

    /// The files that really import one of these packages, each with the package.
    pub(crate) fn importing<'p>(&self, packages: &[&'p str]) -> Vec<(&File, &'p str)> {
        let mut found = Vec::new();
        for number in 0..self.files.len() {
            for (offset, specifier) in specifiers(self.text(number)) {
                let Some(package) = packages.iter().find(|package| paths::is_within(specifier, package)) else {
                    continue;
                };
                if found
                    .iter()
                    .any(|(file, other): &(&File, &str)| other == package && !file.is_test() && self.folders.len() == 1)
                {
                    continue;
                }
                let is_string = |parsed: &File| {
                    parsed.node_at(offset).inside("string").is_some_and(|node| node.string() == Some(specifier))
                };
                found.extend(self.parsed(number).filter(|file| is_string(file)).map(|file| (file, *package)));
            }
        }
        found
    }

    /// The file of this unit that `specifier` names in the file at `from`.
    pub(super) fn resolve(&self, from: &str, specifier: &str) -> Option<usize> {
        let folder = paths::parent(from);
        if specifier.starts_with('.') {
            return self.module_at(&paths::join(folder, specifier));
        }
        if let Some(number) = self.aliases.iter().find_map(|alias| self.module_at(&alias.apply(from, specifier)?)) {
            return Some(number);
        }
        let in_package = |folder: &str, rest: &str| {
            ["src", ""].iter().find_map(|root| self.module_at(&paths::join(&paths::join(folder, root), rest)))
        };
        if let Some((name, folder)) = paths::ancestors(specifier).find_map(|name| self.packages.get_key_value(name)) {
            let rest = specifier[name.len()..].trim_start_matches('/');
            return in_package(folder, rest.strip_prefix("dist/").or(rest.strip_prefix("build/")).unwrap_or(rest));
        }
        // A bundler's aliases are not read. They nearly always map `@/x`, `~/x`, `#x` or `folder/x`
        // onto the package or its `src`.
        let rest = specifier.trim_start_matches(['@', '~', '#', '/']);
        let may_be_alias = specifier.contains('/') || specifier.starts_with(['#', '@']);
        if !may_be_alias {
            return None;
        }
        paths::ancestors(folder).find_map(|folder| in_package(folder, rest))
    }

    fn module_at(&self, path: &str) -> Option<usize> {
        let find = |path: &str| self.files.binary_search_by(|file| file.path().cmp(path)).ok();
        let stem = path
            .rsplit_once('.')
            .filter(|(_, extension)| EXTENSIONS.contains(extension))
            .map_or(path, |(stem, _)| stem);
        let with_extension = |stem: &str| EXTENSIONS.iter().find_map(|extension| find(&format!("{stem}.{extension}")));
        find(path).or_else(|| with_extension(stem)).or_else(|| with_extension(&paths::join(path, "index")))
    }
}

/// What seems to be imported, with the offset of its first letter. It reads text, so comments count too.
pub(crate) fn specifiers(text: &str) -> impl Iterator<Item = (usize, &str)> {
    ["from", "import", "require"].into_iter().flat_map(move |keyword| {
        memchr::memmem::find_iter(text.as_bytes(), keyword).filter_map(move |at| {
            let quoted = text[at + keyword.len()..].trim_start_matches([' ', '(', '\n', '\t']);
            let rest = quoted.strip_prefix(['"', '\''])?;
            Some((text.len() - rest.len(), &rest[..rest.find(['"', '\'', '\n'])?]))
        })
    })
}
