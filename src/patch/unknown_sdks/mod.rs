//! Names the MCP servers that nothing else recognised, so that none of them passes as "no SDK found".
//!
//! Naming MCP is never enough, since clients and documents do that too. The code has to serve, or the project has to say
//! that it is a server.

mod declared;
mod served;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use crate::finding::{Finding, Location};
use crate::lang::test_files::is_test_path;
use crate::lang::words::words;
use crate::patch::model::rules::SDK_UNKNOWN;
use crate::patch::model::{Ecosystem, Package, Unit};
use crate::workspace::{File, Workspace, paths};

/// What shows a folder to hold a server.
struct Sign {
    folder: String,
    ecosystem: Ecosystem,
    /// The library that it is built on, when that shows.
    library: Option<String>,
    at: Location,
}

/// `known` has the path of every package that was recognised.
pub(super) fn discover<'w>(workspace: &'w Workspace, known: &BTreeSet<String>) -> Vec<Unit<'w>> {
    let is_unclaimed = |file: &&File| {
        if file.language().is_none() || !file.mentions_mcp() || is_test_or_sample(file) {
            return false;
        }
        let package = workspace.package_folder_of(file);
        !paths::ancestors(file.path()).any(|path| known.contains(path) && paths::is_within(path, package))
    };
    let libraries = served::Libraries::of(workspace);
    let mut signs: Vec<Sign> =
        workspace.files().par_iter().filter(is_unclaimed).filter_map(|file| served::sign(&libraries, file)).collect();
    // A declaration does not say where the code is, so any server that was found may be the one that it means.
    if known.is_empty() && signs.is_empty() {
        signs = declared::dependencies(workspace);
    }
    if known.is_empty() && signs.is_empty() {
        signs = declared::listings(workspace);
    }
    let mut first_signs = BTreeMap::new();
    for sign in signs {
        first_signs.entry((sign.folder.clone(), sign.ecosystem)).or_insert(sign);
    }
    first_signs.into_values().map(unit).collect()
}

fn unit<'w>(sign: Sign) -> Unit<'w> {
    let message = match &sign.library {
        Some(library) => {
            format!("This server is built on `{library}`, and it is not known whether that speaks 2026-07-28.")
        }
        None => "This says that the package is an MCP server, but no SDK was recognised in it.".to_owned(),
    };
    Unit::new(vec![sign.folder.clone()], move |draft| {
        draft.report(Finding::in_source(&SDK_UNKNOWN, sign.at.clone(), message.clone()));
        draft.add_package(Package::unsupported(
            &sign.folder,
            sign.ecosystem,
            sign.library.as_deref().unwrap_or("unknown"),
        ));
    })
}

/// Code that a project tests with, and does not ship.
pub(super) fn is_test_or_sample(file: &File) -> bool {
    is_test_path(file.path())
        || file.folder().split('/').any(|folder| matches!(folder, "testdata" | "fixtures" | "__fixtures__"))
}

/// Whether a name is about MCP and not about its clients, such as `litemcp`, `go-mcp` or `McpServer`.
fn is_about_serving_mcp(name: &str) -> bool {
    let words = words(name);
    let is_mcp = |word: &String| word.starts_with("mcp") || word.ends_with("mcp") || word == "modelcontextprotocol";
    words.iter().any(is_mcp) && !words.iter().any(|word| word.starts_with("client"))
}
