use crate::patch::harness::patch;

const PACKAGE: (&str, &str) = (
    "package.json",
    r#"{"dependencies": {"effect": "4", "tinymcp": "1", "@ai-sdk/mcp": "1", "@openai/agents": "1", "express": "5"}}"#,
);
const MODULE: (&str, &str) = ("go.mod", "module example.com/notes-mcp\n");

/// The SDK of each package that is reported as unknown.
fn named(files: &[(&str, &str)]) -> Vec<String> {
    let patched = patch(files);
    let blocking = patched.findings.iter().filter(|finding| finding.rule.id == "sdk-unknown" && finding.is_blocking());
    patched.packages.iter().take(blocking.count()).map(|package| package.sdk.clone()).collect()
}

#[test]
fn a_server_on_an_unknown_library_is_named() {
    for (name, text, library) in [
        ("a.ts", "import { McpServer } from 'effect/ai';\nMcpServer.layerStdio({ name: 'a' });\n", "effect"),
        ("a.ts", "import { Server } from 'tinymcp';\nexport default new Server({ name: 'a' });\n", "tinymcp"),
        ("a.js", "const { Tiny } = require('tinymcp');\nconst app = new Tiny('a');\napp.addTool(add);\n", "tinymcp"),
        ("a.py", "from tinymcp import Tiny\napp = Tiny('a')\n@app.tool\ndef add(): pass\n", "tinymcp"),
        ("a.py", "import webui as ui\ndemo = ui.Interface(add)\ndemo.launch(mcp_server=True)\n", "webui"),
        ("a.go", "package a\nimport \"h.io/b/mcp\"\nfunc f() { mcp.NewServer(info, tools).Serve() }\n", "h.io/b/mcp"),
    ] {
        assert_eq!(named(&[PACKAGE, MODULE, (name, text)]), [library], "{text}");
    }
}

#[test]
fn clients_prose_tests_and_the_projects_own_modules_are_not() {
    let serves = "import { Server } from 'tinymcp';\nnew Server({ name: 'a' });\n";
    for file in [
        ("a.ts", "import { createMCPClient } from '@ai-sdk/mcp';\nconst c = await createMCPClient(o);\nc.tool('a');\n"),
        ("a.ts", "import { MCPServerStdio } from '@openai/agents';\nnew MCPServerStdio({ fullCommand }).connect();\n"),
        ("a.ts", "import express from 'express';\nconst mcp = express();\nmcp.serve('/mcp');\n"),
        ("a.ts", "import { createServer } from '@/mcp';\ncreateServer();\n"),
        ("a.ts", &format!("export const sample = `\n{serves}`;\n")),
        ("test/a.ts", serves),
        ("a.py", "from agentkit.mcp import MCPServer\nMCPServer(name='a', url=address)\n"),
        ("notes_mcp/a.py", "from notes_mcp.app import create_server\ncreate_server()\n"),
        ("a.go", "package a\nimport \"example.com/notes-mcp/web\"\nfunc f() { web.NewServer() }\n"),
        ("README.md", "This is an MCP server."),
    ] {
        assert_eq!(named(&[PACKAGE, MODULE, file]), [""; 0], "{}", file.1);
    }
}

#[test]
fn a_dependency_in_another_language_counts_when_it_is_used_to_serve() {
    let cargo = ("Cargo.toml", "[dependencies]\nother-mcp-sdk = \"1\"\n");
    assert_eq!(named(&[cargo, ("src/main.rs", "use other_mcp_sdk::mcp_server::Handler;")]), ["other-mcp-sdk"]);
    assert_eq!(named(&[cargo, ("src/main.rs", "use other_mcp_sdk::client; let mcp_server_url = a;")]), [""; 0]);
    assert_eq!(named(&[("composer.json", r#"{"require": {"php-mcp/server": "^3"}}"#)]), ["php-mcp/server"]);
}

#[test]
fn a_listing_counts_unless_a_known_server_explains_it() {
    let registry = r#"{"$schema": "https://static.modelcontextprotocol.io/server.schema.json", "packages": []}"#;
    for listing in [("smithery.yaml", "startCommand:\n  type: stdio\n"), ("server.json", registry)] {
        assert_eq!(named(&[listing, ("a.js", "relay();")]), ["unknown"]);
        assert_eq!(named(&[listing, ("app/Cargo.toml", "[dependencies]\nrmcp = \"3\"\n")]), [""; 0]);
    }
    assert_eq!(named(&[("catalog/a/server.json", registry), ("server.json", r#"{"packages": []}"#), PACKAGE]), [""; 0]);
}
