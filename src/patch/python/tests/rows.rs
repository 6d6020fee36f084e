//! Every row and pattern of `queries/python` does what it says.

use super::{APP, OLD_FASTMCP, OLD_MCP, patch};
use crate::patch::Status;
use crate::patch::python::packages::frameworks;
use crate::patch::python::sdk::{LEGACY, Sdk, api};

const MCP_PRELUDE: &str = "from mcp import ClientSession, ServerSession, types
from mcp.server import Server
from mcp.server.fastmcp import Context, FastMCP
app, server = None, None
app = FastMCP('a')
server = Server('a')
ctx: Context
session: ServerSession
";
const FASTMCP_PRELUDE: &str = "from fastmcp import Context, FastMCP\napp = FastMCP('a')\nctx: Context\n";

fn manifest(sdk: Sdk) -> (&'static str, &'static str) {
    if sdk == Sdk::Mcp { OLD_MCP } else { OLD_FASTMCP }
}

#[test]
fn each_use_and_each_change_is_found_in_its_example() {
    for (sdk, prelude) in [(Sdk::Mcp, MCP_PRELUDE), (Sdk::Fastmcp, FASTMCP_PRELUDE)] {
        for row in &sdk.facts().uses {
            // The example's own file does not name the SDK, so only the row gets it past the prefilter.
            let example = format!("from server import *\n{}\n", row.example);
            let result = patch(&[manifest(sdk), ("server.py", prelude), ("example.py", &example)]);
            assert!(result.open_findings().any(|finding| row.diagnosis.made(finding)), "{example}");
        }
        for row in &sdk.facts().changes {
            patch(&[manifest(sdk), ("server.py", &format!("{prelude}{}\n", row.example))])
                .assert_has("server.py", &row.result);
        }
    }
}

#[test]
fn each_moved_name_is_imported_from_its_new_place() {
    for sdk in Sdk::ALL {
        let facts = sdk.facts();
        for row in facts.moved.iter().chain(&facts.renamed).chain(&facts.redefined) {
            let (module, name) = row.example.rsplit_once('.').unwrap();
            let result = patch(&[manifest(sdk), ("a.py", &format!("from {module} import {name}\nx: {name}\n"))]);
            result.assert_has("a.py", &format!("x: {}\n", api::last_name(&row.to)));
            if let Some((home, _)) = row.to.rsplit_once('.') {
                result.assert_has("a.py", &format!("from {home} import "));
            }
        }
        for row in &facts.moved_modules {
            let result = patch(&[manifest(sdk), ("a.py", &format!("import {} as m\n", row.from))]);
            result.assert_has("a.py", &format!("import {} as m\n", row.to));
        }
        for module in &facts.removed_modules {
            assert_eq!(patch(&[manifest(sdk), ("a.py", &format!("import {module}\n"))]).status(), Status::Held);
        }
    }
}

#[test]
fn each_field_is_respelled() {
    let facts = Sdk::Mcp.facts();
    for field in facts.distinctive_fields.iter().chain(&facts.common_fields) {
        let result = patch(&[OLD_MCP, ("a.py", &format!("from mcp import Tool\nTool().{field}\n"))]);
        assert!(!result.file("a.py").contains(field), "{field}");
    }
}

#[test]
fn each_package_that_the_sdk_needs_or_dropped_is_declared() {
    for sdk in Sdk::ALL {
        let (path, old) = manifest(sdk);
        for row in &sdk.facts().dropped {
            let result = patch(&[(path, old), ("a.py", &format!("import {}, {}\n", sdk.name(), row.import))]);
            result.assert_has(path, &format!("{}{}\n", row.name, row.range));
        }
        for (name, floor) in &sdk.facts().requires {
            let result = patch(&[(path, &format!("{old}{name}<{floor}\n"))]);
            result.assert_has(path, &format!("{name}>={floor},"));
        }
    }
}

#[test]
fn each_framework_holds_a_package_until_it_allows_a_release_on_the_new_sdk() {
    for row in frameworks::all() {
        let source = format!("{APP}{}\n", row.only_with.as_deref().unwrap_or_default());
        let with =
            |range: &str| patch(&[("requirements.txt", &format!("mcp<2\n{}{range}\n", row.name)), ("a.py", &source)]);
        assert_eq!(with("==0.0.1").status(), Status::Held, "{}", row.name);
        if let Some(first) = row.first {
            with(">=0.0.1").assert_has("requirements.txt", &format!("mcp>=2.1,<3\n{}>={first}\n", row.name));
        }
    }
}

#[test]
fn each_pattern_finds_its_example() {
    LEGACY.check_examples("a.py", "");
}
