//! Patches one-file servers in memory, to see what is decided. `e2e` builds and runs the results.

mod api;
mod clients;
mod entry_points;
mod facts;
mod hosts;
mod native;
mod neighbours;
mod nothing_in_silence;
mod packages;
mod routes;
mod stdio;

use crate::finding::Selection;
use crate::patch::harness::{self, Patched};
use crate::patch::{Options, Request, Status};

const PRELUDE: &str = r#"import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { isInitializeRequest } from "@modelcontextprotocol/sdk/types.js";
const info = { name: "a", version: "1" };
const sessions = {};
"#;
const BUILD: &str = "function build() { return new McpServer(info); }\n";
const STDIO: &str = "await build().connect(new StdioServerTransport());\n";
/// With `allowedHosts` the route gets no fork, and new clients take the path of `initialize`.
const OPEN: &str = "const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: newId, allowedHosts });
await build().connect(transport);
return transport.handleRequest(req, res, req.body);";

impl Patched {
    /// Asserts that the package is migrated, with this code in its source.
    #[track_caller]
    fn shows(&self, code: &str) {
        self.assert_has("a.js", code);
        assert_eq!(self.status(), Status::Migrated, "{:#?}", self.open());
    }

    /// Asserts the status, and that this rule accounts for it.
    #[track_caller]
    fn is(&self, status: Status, rule: &str) {
        let is_the_cause = self.open_findings().any(|finding| finding.is_blocking() && finding.rule.id == rule);
        assert!(self.status() == status && is_the_cause, "{:?}: {:#?}", self.status(), self.open());
    }
}

fn patch_with(options: &Options, dependency: &str, source: &str) -> Patched {
    let manifest = format!(r#"{{"type": "module", "dependencies": {{{dependency}}}}}"#);
    harness::patch_with(&[("package.json", &manifest), ("a.js", source)], options)
}

fn patch_on(version: &str, code: &str) -> Patched {
    patch_with(
        &Options::default(),
        &format!(r#""@modelcontextprotocol/sdk": "{version}""#),
        &format!("{PRELUDE}{code}"),
    )
}

/// A package with this source, and a rule that the user has left out.
fn patch_skipping(rule: &'static str, source: &str) -> Patched {
    let manifest = r#"{"type": "module", "dependencies": {"@modelcontextprotocol/sdk": "^1.26.0"}}"#;
    let selection = Selection { skip: [rule].into(), ..Selection::default() };
    harness::patch_once(&[("package.json", manifest), ("a.js", source)], &Request { selection, ..Request::default() })
}

fn patch(code: &str) -> Patched {
    patch_on("^1.26.0", code)
}

fn route(body: &str) -> String {
    format!("app.post('/mcp', async (req, res) => {{\nconst id = req.headers['mcp-session-id'];\n{body}\n}});\n")
}

fn patch_route(body: &str) -> Patched {
    patch(&format!("{BUILD}{}", route(&body.replace("OPEN", OPEN))))
}
