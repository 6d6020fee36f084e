//! What each shape of project and of source becomes. `e2e/python.rs` runs such output on the real SDKs.

mod findings;
mod packages;
mod placement;
mod rewrites;

use crate::patch::{Draft, Options, Status};
use crate::workspace::Workspace;

const OLD_MCP: (&str, &str) = ("requirements.txt", "mcp>=1.20,<2\n");
const OLD_FASTMCP: (&str, &str) = ("requirements.txt", "fastmcp>=2.12,<3\n");
const APP: &str = "from mcp.server.fastmcp import Context, FastMCP\n\napp = FastMCP(\"a\")\n";

struct Patched {
    /// Every file afterwards.
    files: Vec<(String, String)>,
    changed: Vec<String>,
    packages: Vec<crate::patch::Package>,
    /// What is left for a person, as `rule severity path:line`.
    findings: Vec<String>,
}

impl Patched {
    #[track_caller]
    fn file(&self, path: &str) -> &str {
        &self.files.iter().find(|file| file.0 == path).unwrap_or_else(|| panic!("no {path}: {:?}", self.changed)).1
    }

    #[track_caller]
    fn assert_has(&self, path: &str, text: &str) {
        assert!(self.file(path).contains(text), "no `{text}` in {path}:\n{}\n{:?}", self.file(path), self.findings);
    }

    fn statuses(&self) -> Vec<(&str, Status)> {
        self.packages.iter().map(|package| (package.path.as_str(), package.status)).collect()
    }
}

fn once(files: &[(&str, &str)], options: &Options) -> Patched {
    let (_folder, workspace) = Workspace::of(files);
    let drafts: Vec<Draft> = super::discover(&workspace, options).into_iter().map(|unit| unit.draft()).collect();
    let mut result = Patched { files: Vec::new(), changed: Vec::new(), packages: Vec::new(), findings: Vec::new() };
    let created = drafts.iter().flat_map(|draft| draft.new_files.keys()).map(|path| (path.as_str(), ""));
    for (path, old) in files.iter().copied().chain(created) {
        let new = drafts.iter().find_map(|draft| draft.result(path)).unwrap_or_else(|| old.to_owned());
        result.changed.extend((new != old).then(|| path.to_owned()));
        result.files.push((path.to_owned(), new));
    }
    for draft in drafts {
        for finding in draft.findings.iter().filter(|finding| !finding.autofix) {
            let at = finding.location().unwrap();
            result.findings.push(format!("{} {} {}:{}", finding.rule.id, finding.severity.name(), at.path, at.line));
        }
        result.packages.extend(draft.packages);
    }
    result
}

/// Patches a project, and checks that the result parses and that a second run changes nothing.
#[track_caller]
fn patch_with(files: &[(&str, &str)], options: &Options) -> Patched {
    let first = once(files, options);
    for (path, text) in first.files.iter().filter(|file| file.0.ends_with(".py") && first.changed.contains(&file.0)) {
        let tree = crate::syntax::parse(crate::syntax::Language::Python, text).unwrap();
        assert!(!tree.root_node().has_error(), "{path} no longer parses:\n{text}");
    }
    let after: Vec<(&str, &str)> = first.files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect();
    assert_eq!(once(&after, options).changed, [""; 0], "a second run changed {after:?}");
    first
}

#[track_caller]
fn patch(files: &[(&str, &str)]) -> Patched {
    patch_with(files, &Options::default())
}
