//! Decides what the symbolic links in a project stand for.
//!
//! A compiler reads through a link, so what lies behind one is listed and read like the package's own files. It is never
//! written through, since others may depend on it.

use std::path::Path;

use super::walk::{self, Listing};
use super::{Unread, file, from_root, paths, root};
use crate::syntax::Language;

impl Listing {
    /// Call this last, because a link to a file that is listed anyway may add nothing.
    pub(super) fn follow_links(&mut self, root: &Path) {
        for link in std::mem::take(&mut self.unfollowed) {
            match dunce::canonicalize(root.join(&link)) {
                Ok(real) if real.is_dir() => self.add_linked_folder(root, &link, &real),
                Ok(real) if real.is_file() => self.add_linked_file(root, link, &real),
                Ok(_) => {}
                Err(_) => self.add_broken_link(root, link),
            }
        }
    }

    fn add_linked_file(&mut self, root: &Path, link: String, real: &Path) {
        let target = from_root(root, real);
        if !is_built(root, &target) && !self.is_second_name(root, &link, &target) {
            self.links.insert(link, target);
        }
    }

    fn add_linked_folder(&mut self, root: &Path, link: &str, real: &Path) {
        // A folder with a manifest is a package of its own, and one above the link would be listed without end.
        if root::has_manifest(real) || root.join(link).starts_with(real) || walk::is_foreign(&root.join(link)) {
            return;
        }
        if is_built(root, &from_root(root, real)) {
            return;
        }
        match walk::sources_below(real) {
            Some(sources) => {
                for source in sources {
                    self.add_linked_file(root, paths::join(link, &from_root(real, &source)), &source);
                }
            }
            None => self.unread.push(Unread::new(link, "is a link to a folder that cannot be listed in full")),
        }
    }

    fn add_broken_link(&mut self, root: &Path, link: String) {
        let name = paths::file_name(&link);
        // Emacs marks a file that is being edited with a broken link called `.#name`.
        let is_needed = !name.starts_with('.') && (Language::of_path(name).is_some() || root::is_manifest(name));
        let written = root.join(&link).read_link().unwrap_or_default();
        if is_needed && !is_built(root, &paths::join(paths::parent(&link), &paths::slashed(&written))) {
            self.unread.push(Unread::new(&link, "is a link that leads nowhere"));
        }
    }

    /// Whether the link only gives another name to a file of the same package, which is read and edited under its own.
    fn is_second_name(&self, root: &Path, link: &str, target: &str) -> bool {
        if !self.files.contains(target) {
            return false;
        }
        let Some(language) = Language::of_path(target).or_else(|| file::script_language(root, target)) else {
            let (here, there) = (paths::parent(link), paths::parent(target));
            let is_nested = paths::is_within(here, there) || paths::is_within(there, here);
            return is_nested && paths::file_name(link) == paths::file_name(target);
        };
        let is_package = |folder: &&str| root::has_manifest_of(language, &root.join(folder));
        let package_of = |path| paths::ancestors(paths::parent(path)).find(is_package);
        package_of(link).is_none() || package_of(link) == package_of(target)
    }
}

/// Whether `target` is installed, or is the project's build output.
fn is_built(root: &Path, target: &str) -> bool {
    let is_output = |part: &str| paths::is_inside_root(part) && walk::OUTPUT_FOLDERS.contains(&paths::file_name(part));
    paths::ancestors(target).any(|part| !part.is_empty() && (is_output(part) || walk::is_generated(&root.join(part))))
}
