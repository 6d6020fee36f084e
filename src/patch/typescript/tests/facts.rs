//! Every row and pattern of `queries/typescript/` does to its own example what it says.

use crate::patch::Status;
use crate::patch::harness::{Patched, patch};
use crate::patch::typescript::checks::uses::USES;
use crate::patch::typescript::packages::frameworks::KNOWN;
use crate::patch::typescript::sdk::{FACTS, Home, LEGACY, OLD_SDK, SERVER};

fn patch_module(release: &str, code: &str) -> Patched {
    let manifest = format!(r#"{{"type": "module", "dependencies": {{"{OLD_SDK}": "{release}"}}}}"#);
    patch(&[("package.json", &manifest), ("a.js", code)])
}

fn importing(module: &str, name: &str) -> String {
    format!("import {{ {name} }} from '{OLD_SDK}/{module}.js';\n")
}

#[test]
fn each_module_and_export_goes_where_its_row_says() {
    for row in FACTS.module.iter().chain(&FACTS.export) {
        let (module, name) = row.example.split_once('#').unwrap();
        let patched = patch_module("^1.26.0", &format!("{}keep({name});\n", importing(module, name)));
        match row.home() {
            Home::At(home) => patched.assert_has("a.js", &format!("{{ {name} }} from '{home}'")),
            Home::Shared => patched.assert_has("a.js", &format!("{{ {name} }} from '{SERVER}'")),
            Home::Gone(advice) => {
                assert_eq!(patched.status(), Status::Held, "{name}");
                assert!(patched.findings.iter().any(|finding| finding.message.ends_with(advice)), "{name}");
            }
        }
    }
}

#[test]
fn each_renamed_export_gets_its_new_name() {
    for row in &FACTS.renamed {
        let (module, name) = row.old();
        let patched = patch_module("1.20.0", &format!("{}keep({name});\n", importing(module, name)));
        patched.assert_has("a.js", &format!("keep({});", row.to));
    }
}

#[test]
fn each_schema_becomes_its_method() {
    for (schema, method) in &FACTS.methods {
        let code = format!("{}peer.setRequestHandler({schema}, run);\n", importing("types", schema));
        patch_module("^1.26.0", &code).assert_has("a.js", &format!("setRequestHandler('{method}', run)"));
    }
}

#[test]
fn each_use_is_found_in_its_example() {
    let imports = [
        ("server/mcp", "McpServer"),
        ("server/stdio", "StdioServerTransport"),
        ("server/express", "createMcpExpressApp"),
        ("client/index", "Client"),
        ("client/auth", "refreshAuthorization"),
        ("types", "UrlElicitationRequiredError"),
    ];
    let imports: String = imports.iter().map(|(module, name)| importing(module, name)).collect();
    let peers = "const server = new McpServer(info);\nconst client = new Client(info);\nawait server.connect(new StdioServerTransport());";
    for row in &USES.rows {
        let patched = patch_module("1.20.0", &format!("{imports}{peers}\n{};\n", row.example));
        assert!(patched.findings.iter().any(|finding| row.diagnosis.made(finding)), "{}", row.example);
    }
}

#[test]
fn each_framework_is_held_until_its_first_new_release() {
    for row in &KNOWN.framework {
        let status = |range: &str| {
            let manifest = format!(r#"{{"dependencies": {{"{}": "{range}"}}}}"#, row.name);
            let code = format!("import {{ MCPServer }} from '{}';\n", row.module.as_ref().unwrap_or(&row.name));
            patch(&[("package.json", &manifest), ("a.ts", &code)]).status()
        };
        assert_eq!(status(&row.example), Status::Held, "{}", row.name);
        assert!(row.first.as_deref().is_none_or(|first| status(first) == Status::Ready), "{}", row.name);
    }
}

#[test]
fn each_pattern_finds_its_example() {
    LEGACY.check_examples("a.ts", "");
}

#[test]
fn the_old_wording_of_errors_is_named_where_it_is_expected_and_not_where_it_is_played() {
    let warnings = |code: &str| {
        let patched = patch_module("^1.26.0", &format!("{}keep(McpError);\n{code}\n", importing("types", "McpError")));
        patched.findings.iter().filter(|finding| finding.message.contains("`MCP error <code>: `")).count()
    };
    assert_eq!(warnings("assert.equal(error.message, 'MCP error -32603: Unknown');"), 1);
    assert_eq!(warnings("const expected = 'MCP error -32603: Unknown' + name;"), 1);
    assert_eq!(warnings("expect(reply).toEqual({ message: 'MCP error -32601: Method not found' });"), 1);
    assert_eq!(warnings("const prefix = /^MCP error -\\d+: /;"), 1);
    assert_eq!(warnings("ask.mockRejectedValue(new Error('MCP error -32601: Method not found'));"), 0);
    assert_eq!(warnings("const advice = 'MCP error -32602 means that the input was wrong';"), 0);
}
