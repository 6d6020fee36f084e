//! Which of the forms a stdio entry point gets.

use super::*;

const RESTORED: &str = "serveStdio(() => Object.assign(s.server, pristine));";

/// A server `s` that is connected, with `before` and `after` around that.
fn one_server(before: &str, after: &str) -> Patched {
    patch(&format!("const s = new McpServer(info);\n{before}\nawait s.connect(new StdioServerTransport());\n{after}\n"))
}

#[test]
fn a_factory_is_used_only_when_it_can_run_twice() {
    patch(&format!("{BUILD}{STDIO}")).shows("\nserveStdio(build);");
    for effect in ["process.on('SIGINT', stop);", "open();", "current = server;"] {
        let build = format!(
            "let current;\nfunction build() {{ const server = new McpServer(info); {effect} return server; }}\n"
        );
        patch(&format!("{build}{STDIO}")).shows("const core = build().server;");
    }
    patch(&format!("const one = new McpServer(info);\nconst build = () => one;\n{STDIO}"))
        .shows("const core = build().server;");
}

#[test]
fn one_server_needs_no_helper_and_its_range_stops_at_the_next_minor_release() {
    let patched = one_server("s.server.onerror = log;", "");
    patched.shows(&format!("const pristine = Object.assign({{}}, s.server);\n{RESTORED}"));
    patched.assert_has("package.json", "\"~2.");
    assert!(!patched.changed.contains_key("mcp-compat.js"));
}

#[test]
fn a_server_that_is_used_before_the_first_message_keeps_its_connection() {
    let uses = [
        "await s.server.sendLoggingMessage(started);",
        "watch(() => s.sendResourceListChanged());",
        "process.on('SIGINT', () => s.close());",
        "report(s.isConnected());",
        "setTimeout(() => { s.server.onerror = log; });",
    ];
    for code in uses {
        one_server("", code).shows("await connectStdio(s, ");
    }
    one_server("s.connect = traced(s.connect);", "").shows("await connectStdio(s, ");
    one_server("", "process.on('SIGINT', async () => { await s.close(); process.exit(0); });").shows(RESTORED);
    one_server("s.tool('a', async () => { await s.server.sendLoggingMessage(busy); });", "").shows(RESTORED);
}

#[test]
fn a_handler_that_is_set_right_after_the_connection_moves_before_the_copy() {
    one_server("", "s.server.onerror = log;").shows("s.server.onerror = log;\n// A client that falls back");
}

#[test]
fn a_catch_becomes_a_clause_where_that_does_the_same() {
    let caught = |handler: &str| {
        patch(&format!("const s = new McpServer(info);\ns.connect(new StdioServerTransport()).catch({handler});\n"))
    };
    caught("(error) => { fail(error); }").shows(&format!("try {{\n  {RESTORED}\n}} catch (error) {{ fail(error); }}"));
    caught("(error) => { return fail(error); }").shows("connectStdio(s, ");
    caught("fail").shows("connectStdio(s, ");
}

#[test]
fn a_function_keeps_its_only_await_where_the_linter_demands_one() {
    let manifest = r#"{"type": "module", "dependencies": {"@modelcontextprotocol/sdk": "^1.26.0"}}"#;
    let code = format!("{PRELUDE}{BUILD}async function main() {{\n{STDIO}}}\n");
    let linted =
        |settings: &str| harness::patch(&[("package.json", manifest), ("a.js", &code), ("eslint.config.js", settings)]);
    linted("export default configs.recommended;").shows("serveStdio(build);");
    linted("export default configs.recommendedTypeChecked;").shows("await serveFactory(build, ");
}

#[test]
fn a_low_level_server_that_reads_its_arguments_still_gets_a_factory() {
    let server = "const s = new McpServer(info);\nlog('adding');\ns.server.setRequestHandler('tools/call', (request) => run(request.params.arguments));\n";
    patch(&format!("{server}{}", route(&OPEN.replace("build()", "s")))).shows("log('adding');\n\nfunction createS() {");
}
