//! What a file calls the names that new code uses, and where it can import those that it lacks.

use super::sdk::{Sdk, api};
use crate::lang::python::{Binding, Import, Module, Node, is_standard};

/// The module that stands for the helper in a path, as in `compat.shown_errors`.
pub(super) const HELPER: &str = "compat";

/// A name that new code uses.
#[derive(Clone, Debug)]
pub(super) struct Wanted<'a> {
    pub(super) path: String,
    pub(super) local: String,
    /// Where it is first used.
    pub(super) at: Node<'a>,
    /// The statement to import it beside. `None` when the file has it already.
    pub(super) near: Option<Node<'a>>,
}

impl<'a> Wanted<'a> {
    /// The name to import for `path`, and how to write `path` with it. `is_taken` tells of names that other edits add.
    pub(super) fn new(
        module: &Module<'a>,
        at: Node<'a>,
        path: &str,
        is_taken: impl Fn(&str) -> bool,
    ) -> (Self, String) {
        let (parent, name) = path.rsplit_once('.').unwrap_or(("", path));
        let wanted = |path: &str, local: &str, near| Self { path: path.to_owned(), local: local.to_owned(), at, near };
        let imported = |path: &str| {
            module.imports.iter().find(|import| is_same(&import.path(), path) && is_usable(module, import, at))
        };
        if let Some(import) = imported(path) {
            return (wanted(path, import.local(), None), import.local().to_owned());
        }
        if let Some(import) = imported(parent).filter(|import| import.local() != "mcp") {
            return (wanted(parent, import.local(), None), format!("{}.{name}", import.local()));
        }
        let moves_there = |import: &&Import<'a>| {
            import.local() == name
                && is_in_force(import, at)
                && api::fate(&import.path()) == api::Fate::Moved(path.to_owned())
        };
        if let Some(import) = module.imports.iter().find(moves_there) {
            return (wanted(path, name, Some(import.statement)), name.to_owned());
        }
        let is_free = |local: &String| {
            module.bindings(local, at.start()).is_empty() && module.bindings(local, 0).is_empty() && !is_taken(local)
        };
        let mut candidates = std::iter::successors(Some(name.to_owned()), |taken| {
            Some(if taken.starts_with('_') { format!("{taken}_") } else { format!("_{taken}") })
        });
        let local = candidates.find(is_free).unwrap_or_default();
        (wanted(path, &local, Some(neighbour(module, at, path))), local)
    }

    pub(super) fn helper_name(&self) -> Option<&str> {
        self.path.strip_prefix(HELPER)?.strip_prefix('.')
    }
}

/// Whether an import has run by the time that `at` does.
fn is_in_force(import: &Import, at: Node) -> bool {
    let is_for_types = |code: Node| code.field("condition").is_some_and(|test| test.name() == "TYPE_CHECKING");
    let function = import.statement.enclosing("function_definition");
    import.statement.start() <= at.start()
        && function.is_none_or(|function| function.contains(at))
        && !import.statement.ancestors().any(is_for_types)
}

/// Whether an import gives its name the same meaning at `at`, before and after the upgrade.
fn is_usable<'a>(module: &Module<'a>, import: &Import<'a>, at: Node<'a>) -> bool {
    let is_import = |binding: &Binding| matches!(binding, Binding::Import(other) if other.path() == import.path());
    let binds_last_name = import.from.is_some() || import.alias.is_some() || !import.module().contains('.');
    binds_last_name
        && !import.is_wildcard()
        && is_in_force(import, at)
        && module.bindings(import.local(), at.start()).iter().all(is_import)
        && api::fate(&import.path()) == api::Fate::Kept
}

/// The SDK offers most names in several modules, and so does `typing`.
fn is_same(imported: &str, wanted: &str) -> bool {
    let in_sdk = |path: &str| Sdk::of_path(path) == Some(Sdk::Mcp);
    let has_one_home =
        in_sdk(imported) && in_sdk(wanted) || imported.starts_with("typing.") && wanted.starts_with("collections.abc.");
    imported == wanted || (has_one_home && api::last_name(imported) == api::last_name(wanted))
}

/// The statement beside which `path` is imported. Beside an import of the SDK, it stays as optional as that one is.
fn neighbour<'a>(module: &Module<'a>, at: Node<'a>, path: &str) -> Node<'a> {
    let in_force = || module.imports.iter().filter(|import| is_in_force(import, at));
    let of_sdk = || in_force().filter(|import| Sdk::of_path(import.module()).is_some());
    let at_top = in_force().rfind(|import| import.statement.is_top_level());
    let with_sdk = of_sdk().find(|import| import.statement.is_top_level()).or_else(|| of_sdk().next());
    let is_home = |import: &&Import| path.rsplit_once('.').is_some_and(|(home, _)| home == import.module());
    let with_own = in_force().find(is_home).filter(|_| Sdk::of_path(path).is_none());
    // Installed packages are imported below the standard library and above the project's own.
    let with_installed = in_force()
        .filter(|import| import.statement.is_top_level() && import.module() != "__future__")
        .find(|import| !is_standard(import.module()))
        .filter(|_| !path.starts_with(HELPER));
    let found =
        if is_standard(path) { at_top.or(with_sdk) } else { with_own.or(with_sdk).or(with_installed).or(at_top) };
    let outermost = at.ancestors().find(|code| code.is_top_level()).unwrap_or(at);
    found.map_or(outermost, |import| import.statement)
}
