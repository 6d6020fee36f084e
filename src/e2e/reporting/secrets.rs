//! Secrets in a project's files reach no report, and the plain diff stays exact.

use super::assert_has;
use crate::support::project::Project;

const SECRET: &str = "FAKE1x9f8a7b6c5d4e";

#[test]
fn no_format_but_the_plain_diff_shows_a_project_s_secrets() {
    let python = format!(
        "from mcp.server.fastmcp import FastMCP\nSECRET_KEY = '{SECRET}'\nAPI_TOKEN: str = '{SECRET}'\n\
         API_KEY = os.environ.get('API_KEY', '{SECRET}')\nFastMCP('a').run()\n"
    );
    let script = format!(
        "import {{ McpServer }} from '@modelcontextprotocol/sdk/server/mcp.js';\n\
         const s = new McpServer({{ name: 'a', version: '1' }});\nconst token = '{}{SECRET}'; s.server.listRoots();\n",
        "a".repeat(100)
    );
    let project = Project::new(&[
        ("a/requirements.txt", "mcp>=1.10\n"),
        ("a/server.py", &python),
        ("b/package.json", r#"{"dependencies": {"@modelcontextprotocol/sdk": "^1.17.0"}}"#),
        ("b/index.js", &script),
        ("c/requirements.txt", &format!("mcp @ git+https://ann:{SECRET}@git.example/mcp.git\n")),
        ("c/server.py", "from mcp.server.fastmcp import FastMCP\nFastMCP('c')\n"),
    ]);
    for command in ["patch", "plan"] {
        for format in ["text", "json", "jsonl", "markdown", "html", "sarif"] {
            let output = project.mcp_migrate(&[command, "--verbose", "--format", format]).exits(0);
            let shown = output.stdout + &output.stderr;
            assert!(!shown.contains("9f8a7b"), "{command} as {format}:\n{shown}");
        }
    }
    assert_has(&project.mcp_migrate(&["patch", "--format", "markdown"]).stdout, "SECRET_KEY = '[redacted]'");
    assert_has(&project.mcp_migrate(&["patch"]).stdout, &format!("SECRET_KEY = '{SECRET}'"));
}
