use super::*;

#[test]
fn a_wrapper_that_takes_the_new_server_is_seen_through() {
    let with = |version: &str| {
        let build =
            "const server = Sentry.wrapMcpServerWithSentry(new McpServer(info));\nserver.tool('a', () => run());";
        let code = format!(
            "import * as Sentry from '@sentry/node';\n{PRELUDE}{build}\n{}",
            STDIO.replace("build()", "server")
        );
        let dependencies = format!(r#""@modelcontextprotocol/sdk": "^1.26.0", "@sentry/node": "{version}""#);
        patch_with(&Options::default(), &dependencies, &code)
    };
    with("^10.48.0").shows("server.registerTool('a', {}, () => run());\nawait connectStdio(server, ");
    with("^8.55.0").is(Status::Held, "framework-holds-sdk");
}

#[test]
fn content_that_only_early_releases_sent_holds_the_package() {
    let with =
        |version: &str, result: &str| patch_on(version, &format!("{BUILD}const run = () => ({result});\n{STDIO}"));
    let json = "{ content: [{ type: 'json', data }] }";
    with("1.23.0", json).is(Status::Held, "sdk-api-changed");
    with("1.24.0", json).shows(json);
    for lookalike in ["{ role, content: [{ type: 'tool_use' }] }", "{ type: 'doc', content: [{ type: 'paragraph' }] }"]
    {
        with("1.23.0", lookalike).shows(lookalike);
    }
}

#[test]
fn what_the_new_sdk_would_silently_drop_holds_the_package() {
    let forwards = "function feed(to, message) { to.onmessage(message, { requestInfo }); }";
    patch(&format!("{BUILD}{forwards}\n{STDIO}")).is(Status::Held, "sdk-api-changed");
    let proxy = |options: &str| {
        let server = format!("const s = new McpServer(info, {options});\ns.server.fallbackRequestHandler = forward;");
        patch(&format!("{server}\n{}", STDIO.replace("build()", "s")))
    };
    proxy("{ capabilities: { tools: {} } }").is(Status::Held, "sdk-api-changed");
    proxy("{ capabilities: { logging: {} } }").shows("serveStdio(");
    let mixed = "import { ToolSchema } from '@modelcontextprotocol/sdk/types.js';\nimport { z } from 'zod';\nconst list = z.array(ToolSchema);";
    patch_on("1.12.0", &format!("{mixed}\n{BUILD}{STDIO}")).is(Status::Held, "sdk-api-changed");
}

#[test]
fn a_parameter_outside_the_protocol_holds_a_package_that_still_gets_it() {
    let with = |version: &str, handler: &str| {
        let code = format!(
            "import {{ CallToolRequestSchema }} from '@modelcontextprotocol/sdk/types.js';
            const s = new McpServer(info);\ns.server.setRequestHandler(CallToolRequestSchema, {handler});\n{}",
            STDIO.replace("build()", "s")
        );
        patch_on(
            version,
            &format!("{code}function own(p) {{ return p.input; }}\nfunction mixed(p) {{ p.b; }}\nmixed(info);"),
        )
    };
    for reader in [
        "(request) => request.params.input",
        "(request) => request.params?.['input']",
        "({ params }) => params.input",
        "({ params: { name, input = {} } }) => input",
        "(request) => { const { input: given } = request.params ?? {}; }",
        "(request) => { const all = request.params; return all.input; }",
        "(request) => own(request.params)",
    ] {
        with("1.24.3", reader).is(Status::Held, "sdk-api-changed");
        with("1.25.0", reader).shows(reader);
    }
    for harmless in [
        "({ params: { name, arguments: args, _meta, ...rest } }) => args.input",
        "(request) => own(request.params.arguments)",
        "(request) => request.params.hasOwnProperty('name') && mixed(request.params)",
        "(request) => { const args = request.params.arguments || request.params; return request.params._meta.input; }",
    ] {
        with("1.24.3", harmless).shows(harmless);
    }
}

#[test]
fn a_name_that_sounds_like_a_server_decides_nothing() {
    let register = |name: &str| {
        patch(&format!("{BUILD}export const add = ({name}, run) => {name}.tool('a', 'b', {{}}, run);\n{STDIO}"))
    };
    register("server").shows("server.registerTool(");
    register("host").shows("host.registerTool(");

    let manifest = r#""@modelcontextprotocol/sdk": "^1.26.0", "mcp-trace": "1""#;
    let traced = |argument: &str| {
        let code = format!(
            "import {{ trace }} from 'mcp-trace';\n{PRELUDE}{BUILD}const app = build(), serverName = 'a';\ntrace({argument});\n{STDIO}"
        );
        patch_with(&Options::default(), manifest, &code)
    };
    traced("app").is(Status::Held, "framework-holds-sdk");
    traced("serverName").shows("trace(serverName)");
}

#[test]
fn an_empty_shape_goes_unless_the_callback_takes_arguments() {
    let with = |callback: &str| patch(&format!("{BUILD}build().tool('a', 'A', {{}}, {callback});\n{STDIO}"));
    with("() => run()").shows("registerTool('a', { description: 'A' }, () => run())");
    with("(_, extra) => run()").shows("inputSchema: ");
}

#[test]
fn a_cast_to_a_type_with_the_old_method_keeps_that_method() {
    let manifest = r#"{"type": "module", "dependencies": {"@modelcontextprotocol/sdk": "^1.26.0"}}"#;
    let cast = "const loose = build() as unknown as { tool: (name: string, text: string, run: () => void) => void };";
    let code = format!("{PRELUDE}{BUILD}{cast}\nloose.tool('a', 'A', () => run());\n{STDIO}");
    harness::patch(&[("package.json", manifest), ("a.ts", &code)]).assert_has("a.ts", "loose.tool('a', 'A', ");
}

#[test]
fn a_context_that_a_test_builds_follows_the_handler_or_is_named() {
    let with = |test: &str| {
        let manifest = r#"{"type": "module", "dependencies": {"@modelcontextprotocol/sdk": "^1.26.0"}}"#;
        let tool = "server.registerTool('a', {}, ({ sendNotification, authInfo }) => sendNotification(authInfo));";
        let code =
            format!("{PRELUDE}const server = new McpServer(info);\n{tool}\n{}", STDIO.replace("build()", "server"));
        harness::patch(&[("package.json", manifest), ("a.js", &code), ("a.test.js", test)])
    };
    with("await handler({ sendNotification: spy, signal, authInfo });")
        .assert_has("a.test.js", "handler({ mcpReq: { notify: spy, signal }, http: { authInfo } })");
    with("const extra = { sendNotification };\nawait handler(extra);")
        .assert_has("a.test.js", "extra = { mcpReq: { notify: sendNotification } }");
    for test in [
        "const extra = { sendNotification };\nawait handler(extra);\nexpect(extra.sendNotification).toBeCalled();",
        "await handler({ sendNotification, authInfo, signal });",
    ] {
        let patched = with(test);
        assert_eq!((patched.file("a.test.js"), patched.open_rules()), (test, vec!["sdk-api-changed"]));
    }
    assert!(with("const server = { sendNotification, connect };").open().is_empty());
}

/// A TypeScript package on zod 4, with one source file and one test.
fn patch_tested(source: &str, test: &str) -> Patched {
    let manifest = r#"{"type": "module", "dependencies": {"@modelcontextprotocol/sdk": "^1.26.0", "zod": "^4.3.0"}}"#;
    let serve = STDIO.replace("build()", "server");
    let source = format!("import {{ z }} from 'zod';\n{PRELUDE}const server = new McpServer(info);\n{source}\n{serve}");
    harness::patch(&[("package.json", manifest), ("a.ts", &source), ("a.test.ts", test)])
}

#[test]
fn a_zod_4_shape_that_tests_read_is_only_cast() {
    let source = "server.registerTool('a', { inputSchema: { n: z.number() } }, run);";
    let reader = "const server = { registerTool: (name, config) => keys(config.inputSchema) };";
    patch_tested(source, "").assert_has("a.ts", "inputSchema: z.object({ n: z.number() })");
    let tested = patch_tested(source, reader);
    tested.assert_has("a.ts", "inputSchema: zod4({ n: z.number() })");
    assert!(!tested.file("a.ts").contains("Variadic"));
}

#[test]
fn a_check_for_an_instance_keeps_the_sdks_class() {
    let test =
        "import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';\nexpect(a).toBeInstanceOf(McpServer);";
    let patched = patch_tested("server.tool(...given);", test);
    patched.assert_has("a.ts", "VariadicMcpServer");
    patched.assert_has("a.test.ts", "import { McpServer } from '@modelcontextprotocol/server';");
}

#[test]
fn a_handler_that_never_could_be_set_is_only_a_warning() {
    let set = "server.server.setRequestHandler({ method: 'prompts/list' }, list)";
    let patched =
        patch(&format!("const server = new McpServer(info);\n{set};\n{}", STDIO.replace("build()", "server")));
    patched.shows(set);
    assert_eq!(patched.open_rules(), ["sdk-api-changed"]);
}

#[test]
fn helpers_have_no_interface_where_the_linter_forbids_one() {
    let manifest = r#"{"dependencies": {"@modelcontextprotocol/sdk": "^1.26.0"}}"#;
    let code = "import { WebSocketClientTransport } from '@modelcontextprotocol/sdk/client/websocket.js';\nnew WebSocketClientTransport(url);\n";
    for (choice, expected) in [("type", "type Socket = {"), ("interface", "interface Socket {")] {
        let rules =
            format!("export default [{{ rules: {{ 'a/consistent-type-definitions': ['error', '{choice}'] }} }}];");
        let files = [("package.json", manifest), ("a.ts", code), ("eslint.config.js", &rules)];
        harness::patch(&files).assert_has("mcp-compat.ts", expected);
    }
}

#[test]
fn a_test_that_expects_any_schema_as_a_key_expects_any_method() {
    let manifest = r#"{"dependencies": {"@modelcontextprotocol/sdk": "^1.26.0"}}"#;
    let code = "import { CallToolRequestSchema } from '@modelcontextprotocol/sdk/types.js';\n\
        export const add = (server) => server.setRequestHandler(CallToolRequestSchema, run);\n";
    let test = "expect(mockSetRequestHandler).toHaveBeenCalledWith(expect.any(Object), expect.any(Object));\n\
        expect(log).toHaveBeenCalledWith(expect.any(Object));\nadd({ setRequestHandler: mockSetRequestHandler });\n";
    let patched = harness::patch(&[("package.json", manifest), ("a.js", code), ("a.test.js", test)]);
    patched.assert_has("a.test.js", "(expect.any(String), expect.any(Object))");
    patched.assert_has("a.test.js", "expect(log).toHaveBeenCalledWith(expect.any(Object))");
}
