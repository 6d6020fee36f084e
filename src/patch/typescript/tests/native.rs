//! The SDK's own forms, and the size and style of generated code.

use super::*;

const SESSION: &str = "const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: newId });
await build().connect(transport);
return transport.handleRequest(req, res, req.body);";
const FORK: &str = "if (isModernRequest(req, req.body)) {\n  return serveModern(build(), req, res, req.body);\n}\n\n";

fn patch_session(body: &str) -> Patched {
    patch_route(&body.replace("SESSION", SESSION))
}

fn patch_package(manifest: &str, code: &str, options: &Options) -> Patched {
    let manifest =
        format!(r#"{{"type": "module", "dependencies": {{"@modelcontextprotocol/sdk": "^1.26.0", {manifest}}}}}"#);
    harness::patch_with(&[("package.json", &manifest), ("a.js", code)], options)
}

#[test]
fn a_factory_that_may_fail_is_still_called_at_start_up() {
    let native =
        patch(&format!("{BUILD}const transport = new StdioServerTransport();\nawait build().connect(transport);\n"));
    native.shows("}\nserveStdio(build);\n");
    assert_eq!(native.changed_paths(), ["a.js", "package.json"]);
    for step in ["if (!key) throw missing;", "JSON.parse(settings);"] {
        patch(&format!("function build() {{ {step} return new McpServer(info); }}\n{STDIO}"))
            .shows("await serveFactory(build, ");
    }
    patch(&format!("function build(name = 'a') {{ return new McpServer(info); }}\n{STDIO}"))
        .shows("serveStdio(() => build());");
}

#[test]
fn one_server_gets_the_short_helper_unless_it_has_hooks() {
    let helper = |hook: &str| {
        let code = format!(
            "const s = new McpServer(info);\nconst t = new StdioServerTransport();\n{hook}\nawait s.connect(t);"
        );
        patch(&code).file("mcp-compat.js").to_owned()
    };
    let short = helper("setInterval(() => s.sendToolListChanged(), 1000);");
    assert!(short.lines().count() < 32, "{short}");
    for hook in ["s.server.onclose = stop;", "t.onmessage = trace;", "instrument(t);"] {
        assert!(helper(hook).contains("attach(") && !helper(hook).contains("_negotiated"), "{hook}");
    }
}

#[test]
fn new_clients_leave_after_the_checks_and_before_the_session_work() {
    let checked = "if (!req.user) return res.sendStatus(401);\n";
    let opening = "if (!id && isInitializeRequest(req.body)) {\n";
    patch_session(&format!("{checked}{opening}SESSION\n}}")).shows(&format!("{checked}{FORK}{opening}"));
    let stored = "const fresh = randomUUID();\nawait store.save(fresh);\n";
    patch_session(&format!("{checked}{opening}{stored}}} else {{ return bad(); }}\nSESSION"))
        .shows(&format!("{checked}{FORK}{opening}"));
    let spared = "if (!isInitializeRequest(req.body) && !req.user) return res.sendStatus(401);\n";
    patch_session(&format!("{spared}SESSION")).shows(&format!("{spared}{FORK}"));
}

#[test]
fn a_check_inside_the_initialize_branch_still_covers_new_clients() {
    for check in ["if (!req.user) return res.sendStatus(401);", "await admit(req);"] {
        let patched = patch_session(&format!("if (isInitializeRequest(req.body)) {{\n{check}\nSESSION\n}}"));
        patched.shows(&format!("|| isModernRequest(req, req.body)) {{\n{check}\n{FORK}"));
    }
}

#[test]
fn hooks_and_clean_up_keep_new_clients_on_the_transport() {
    for extra in ["transport.onmessage = trace;", "instrument(transport);", "transport.onclose = () => pool.release();"]
    {
        patch_route(&SESSION.replace("await", &format!("{extra}\nawait"))).shows("connectHttp(");
    }
    patch_route(&SESSION.replace("return", "await audit(req);\nreturn")).shows("connectHttp(");
    patch_route(&SESSION.replace(", req.body", "")).shows("connectHttp(");
    let closing =
        format!("let transport;\ntry {{\n{}\n}} finally {{ transport.close(); }}", SESSION.replace("const ", ""));
    patch_route(&closing).shows("connectHttp(");
    patch_route(&SESSION.replace("await", "transport.onclose = () => { delete sessions[id]; };\nawait")).shows(FORK);
}

#[test]
fn what_new_clients_leave_in_a_table_is_still_removed() {
    let with = |removal: &str| patch_route(&SESSION.replace("await", &format!("open.add(entry);\n{removal}\nawait")));
    let listener = "res.on('close', () => { open.delete(entry); });";
    with(listener).shows(&format!("{listener}\n{FORK}"));
    with("transport.onclose = () => { open.delete(entry); };").shows("connectHttp(");
}

#[test]
fn the_reply_mode_is_carried_over() {
    let with = |value: &str| patch_route(&SESSION.replace("newId", &format!("newId, enableJsonResponse: {value}")));
    with("true").shows("req.body, \"json\")");
    with("false").shows("req.body, \"sse\")");
    with("settings.json").shows("req.body, settings.json ? \"json\" : \"sse\")");
}

#[test]
fn generated_code_takes_the_licence_header_and_the_formatters_width() {
    let licence = "// Copyright (c) Example\n// Licensed under the MIT License.\n\n";
    let manifest = r#"{"type": "module", "dependencies": {"@modelcontextprotocol/sdk": "^1.26.0"}}"#;
    let code = format!("{licence}{PRELUDE}new McpServer(info).connect(new StdioServerTransport()).then(go);\n");
    let patched = harness::patch(&[("package.json", manifest), ("a.ts", &code), (".prettierrc", "{}")]);
    let helper = patched.file("mcp-compat.ts");
    assert!(helper.starts_with(licence), "{helper}");
    assert!(helper.lines().all(|line| line.len() <= 80 || line.starts_with("//")), "{helper}");
}

#[test]
fn native_moves_to_zod_4_unless_the_code_needs_zod_3() {
    let with = |field: &str, native: bool| {
        let tool = format!("const s = new McpServer(info);\ns.tool('a', 'b', {{ x: {field} }}, run);\n");
        let code = format!("import {{ z }} from 'zod';\n{PRELUDE}{tool}{}", STDIO.replace("build()", "s"));
        patch_package(r#""zod": "^3.23.8""#, &code, &Options { native, ..Options::default() })
    };
    with("z.string()", false).shows("inputSchema: zod3({ x");
    let moved = with("z.string()", true);
    moved.shows("inputSchema: { x");
    moved.assert_has("package.json", r#""zod": "^4.2.0""#);
    assert!(moved.notes.iter().any(|note| note.contains("Clients will notice")));
    let kept = with("z.record(z.string())", true);
    kept.shows("inputSchema: zod3({ x");
    assert_eq!(kept.open_rules(), ["sdk-default-changed"]);
}

#[test]
fn a_bundled_package_gets_its_helpers_through_its_barrel() {
    let manifest = r#"{"type": "module", "devDependencies": {"@modelcontextprotocol/sdk": "^1.26.0"}}"#;
    let barrel: String = PRELUDE.lines().take(3).map(|line| line.replace("import", "export") + "\n").collect();
    let main = "import { McpServer, StdioServerTransport } from './vendor/index.js';\nnew McpServer(info).connect(new StdioServerTransport()).then(go);\n";
    let patched =
        harness::patch(&[("package.json", manifest), ("src/vendor/index.js", &barrel), ("src/main.js", main)]);
    patched.assert_has("src/main.js", "import { connectStdio } from './vendor/index.js';");
    patched.assert_has("src/vendor/index.js", "export { connectStdio } from \"./mcp-compat.js\";");
    patched.assert_has("src/vendor/mcp-compat.js", "function connectStdio");
}

#[test]
fn an_earlier_helper_is_mended_unless_it_was_edited() {
    let earlier = |name: &str| {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/testdata/patch/typescript-entry/earlier-release/before");
        std::fs::read_to_string(format!("{folder}/{name}")).unwrap()
    };
    let with = |helper: &str| {
        harness::patch(&[
            ("package.json", &earlier("package.json")),
            ("index.js", &earlier("index.js")),
            ("mcp-compat.js", helper),
        ])
    };
    let mended = with(&earlier("mcp-compat.js").replace('"', "'"));
    assert!(!mended.file("mcp-compat.js").contains("_negotiated") && mended.open().is_empty(), "{:?}", mended.open());
    let edited = with(&earlier("mcp-compat.js").replace("let opened = false;", "let opened = false; trace();"));
    assert!(edited.changed.is_empty());
    assert_eq!(edited.open_rules().len(), 2, "{:?}", edited.open());
}
