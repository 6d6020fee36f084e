//! The files that `patch` may read, and the only code that writes them.

mod apply;
mod file;
mod journal;
mod links;
pub(crate) mod paths;
mod root;
pub(crate) mod system;
mod text;
mod walk;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;

pub(crate) use apply::Writer;
pub(crate) use file::{File, Unreadable};
pub(crate) use journal::Recovery;
use paths::slashed;
pub(crate) use root::repository_root;
pub(crate) use walk::is_generated;

#[derive(Debug)]
pub(crate) struct Workspace {
    root: Arc<Path>,
    scope: String,
    enclosing_package: Option<String>,
    /// Sorted by path.
    files: Vec<File>,
    links: BTreeMap<String, String>,
    unread: Vec<Unread>,
    interrupted: Vec<String>,
}

/// A file or folder of the project that could not be listed, so nothing is known of what it holds.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Unread {
    pub(crate) path: String,
    /// Completes a sentence that starts with the path.
    pub(crate) why: String,
    /// Whether it could hide a whole package, which leaves the run with no verdict.
    is_error: bool,
}

impl Unread {
    fn new(path: &str, why: &str) -> Self {
        Self { path: path.to_owned(), why: why.to_owned(), is_error: false }
    }

    fn error(path: &str, why: &str) -> Self {
        Self { is_error: true, ..Self::new(path, why) }
    }
}

/// Where the project around a path begins, and the path's place in it.
pub(crate) struct Project {
    /// Absolute. Above the path when that is a part of a package or a member of a workspace.
    pub(crate) root: PathBuf,
    target: PathBuf,
    package: Option<PathBuf>,
}

/// A file that the user named, as UTF-8 with LF endings however it was saved.
pub(crate) fn read(path: &Path) -> anyhow::Result<String> {
    let text = file::read_text(path, None).map_err(|why| anyhow::anyhow!("{} {why}", path.display()))?;
    Ok(text.as_str().to_owned())
}

impl Project {
    pub(crate) fn around(path: &Path) -> anyhow::Result<Self> {
        let target = dunce::canonicalize(path).with_context(|| format!("cannot open {}", path.display()))?;
        let folder = if target.is_dir() { &target } else { target.parent().unwrap_or(&target) };
        let package = root::package_folder(folder);
        let root = root::workspace_folder(package.unwrap_or(folder)).or(package).unwrap_or(folder).to_owned();
        Ok(Self { root, package: package.map(Path::to_owned), target })
    }
}

/// The workspace path of the absolute `path`.
fn from_root(root: &Path, path: &Path) -> String {
    match path.strip_prefix(root) {
        Ok(below) => slashed(below),
        Err(_) => paths::relative(&slashed(root), &slashed(path)),
    }
}

impl Workspace {
    /// Lists the files of the project. Nothing is read until it is asked for.
    pub(crate) fn open(project: &Project) -> Self {
        let root: Arc<Path> = project.root.as_path().into();
        let scope = from_root(&root, &project.target);
        let mut listing = walk::Listing::default();
        // A lone script has no project: its neighbours may be a whole home folder.
        if project.package.is_some() || project.target.is_dir() {
            listing.add(&root, &root);
        } else if root.join(journal::FILE_NAME).is_file() {
            listing.interrupted.insert(String::new());
        }
        // What the user names is read even when git ignores it.
        if !scope.is_empty() {
            listing.add(&root, &project.target);
        }
        listing.drop_compiler_output(&root, &scope);
        listing.follow_links(&root);
        listing.unread.sort();
        listing.unread.dedup();
        listing.files.extend(listing.links.keys().cloned());
        Self {
            enclosing_package: project.package.as_deref().map(|package| from_root(&root, package)),
            files: listing.files.into_iter().map(|path| File::new(root.clone(), path)).collect(),
            links: listing.links,
            unread: listing.unread,
            interrupted: listing.interrupted.into_iter().collect(),
            scope,
            root,
        }
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    /// The file or folder that the user named.
    pub(crate) fn scope(&self) -> &str {
        &self.scope
    }

    /// The nearest folder with a manifest at or above the scope.
    pub(crate) fn enclosing_package(&self) -> Option<&str> {
        self.enclosing_package.as_deref()
    }

    /// Every file of any kind, sorted by path.
    pub(crate) fn files(&self) -> &[File] {
        &self.files
    }

    pub(crate) fn file(&self, path: &str) -> Option<&File> {
        self.files.binary_search_by(|file| file.path().cmp(path)).ok().map(|index| &self.files[index])
    }

    /// The files at any depth below `folder`, found without a scan.
    pub(crate) fn files_under(&self, folder: &str) -> &[File] {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let rest = &self.files[self.files.partition_point(|file| file.path() < prefix.as_str())..];
        &rest[..rest.partition_point(|file| file.path().starts_with(&prefix))]
    }

    /// The nearest folder above `file` with a manifest, or else the root.
    pub(crate) fn package_folder_of<'f>(&self, file: &'f File) -> &'f str {
        self.package_folder_at(file.folder())
    }

    /// The nearest folder at or above `folder` with a manifest, or else the root.
    pub(crate) fn package_folder_at<'f>(&self, folder: &'f str) -> &'f str {
        let has_manifest =
            |folder: &&str| root::manifests(None).any(|name| self.file(&paths::join(folder, name)).is_some());
        paths::ancestors(folder).find(has_manifest).unwrap_or_default()
    }

    /// The text of a file that may be unlisted, such as an ignored lock file. Only listed files can be edited.
    pub(crate) fn peek(&self, path: &str) -> Option<String> {
        let path = Some(self.root.join(path)).filter(|path| path.is_file())?;
        Some(file::read_text(&path, None).ok()?.as_str().to_owned())
    }

    /// The file at a path that is not listed, or the source files of the folder there, for reading only.
    /// `None` when the folder cannot be listed in full.
    pub(crate) fn unlisted(&self, path: &str) -> Option<Vec<File>> {
        let Ok(real) = dunce::canonicalize(self.root.join(path)) else { return Some(Vec::new()) };
        if real.is_file() {
            return Some(vec![File::new(self.root.clone(), path.to_owned())]);
        }
        if !real.is_dir() || real.ancestors().take_while(|folder| !self.root.starts_with(folder)).any(is_generated) {
            return Some(Vec::new());
        }
        let outside = walk::sources_below(&real)?.into_iter().filter(|source| !source.starts_with(&self.root));
        Some(outside.map(|source| File::new(self.root.clone(), from_root(&self.root, &source))).collect())
    }

    /// Whether `path` leads through a symbolic link. Such a file is read, and never written.
    pub(crate) fn is_behind_link(&self, path: &str) -> bool {
        paths::ancestors(path).any(|part| !part.is_empty() && self.root.join(part).is_symlink())
    }

    /// Each file that is read through a symbolic link, with the path where it really is.
    pub(crate) fn links(&self) -> impl Iterator<Item = (&File, &str)> {
        self.links.iter().filter_map(|(link, target)| Some((self.file(link)?, target.as_str())))
    }

    /// Whether anything is at `path`, listed or not.
    pub(crate) fn exists(&self, path: &str) -> bool {
        self.root.join(path).symlink_metadata().is_ok()
    }

    /// What the walk could not list, sorted by path.
    pub(crate) fn unread(&self) -> &[Unread] {
        &self.unread
    }

    /// Those of [`Workspace::unread`] that leave the run with no verdict, as messages.
    pub(crate) fn problems(&self) -> Vec<String> {
        let errors = self.unread.iter().filter(|unread| unread.is_error);
        errors.map(|unread| format!("./{} {}", unread.path, unread.why)).collect()
    }

    /// Folders where a write was cut short, or is still going on.
    pub(crate) fn interrupted_writes(&self) -> &[String] {
        &self.interrupted
    }

    /// A workspace of the given paths and texts, which lasts as long as the returned folder.
    #[cfg(test)]
    pub(crate) fn of(files: &[(&str, &str)]) -> (tempfile::TempDir, Self) {
        let folder = tempfile::tempdir().unwrap();
        for (path, text) in files {
            std::fs::create_dir_all(folder.path().join(paths::parent(path))).unwrap();
            std::fs::write(folder.path().join(path), text).unwrap();
        }
        let workspace = Self::open(&Project::around(folder.path()).unwrap());
        (folder, workspace)
    }
}
