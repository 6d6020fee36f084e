//! Patches one-file servers in memory, to see what is decided. `e2e` builds and runs the results.

mod api;
mod entry_points;
mod facts;
mod packages;

use crate::patch::{Options, Status, harness};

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
const OPEN: &str = "const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: newId });
await build().connect(transport);
return transport.handleRequest(req, res, req.body);";

#[derive(Debug)]
struct Patched {
    status: Status,
    text: String,
    /// The rules of the breaking findings that are left.
    left: Vec<&'static str>,
}

impl Patched {
    #[track_caller]
    fn shows(&self, code: &str) {
        assert!(
            self.status == Status::Migrated && self.text.contains(code),
            "{code} is not in {self:#?}\n{}",
            self.text
        );
    }

    #[track_caller]
    fn is(&self, status: Status, rule: &str) {
        assert!(self.status == status && self.left.contains(&rule), "{self:#?}");
    }
}

fn patch_with(options: &Options, dependency: &str, source: &str) -> Patched {
    let manifest = format!(r#"{{"type": "module", "dependencies": {{{dependency}}}}}"#);
    let patched = harness::patch_with(&[("package.json", &manifest), ("a.js", source)], options);
    let left = patched.open_findings().filter(|finding| finding.is_blocking()).map(|finding| finding.rule.id).collect();
    Patched { status: patched.status(), text: patched.changed.get("a.js").cloned().unwrap_or_default(), left }
}

fn patch_on(version: &str, code: &str) -> Patched {
    patch_with(
        &Options::default(),
        &format!(r#""@modelcontextprotocol/sdk": "{version}""#),
        &format!("{PRELUDE}{code}"),
    )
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
