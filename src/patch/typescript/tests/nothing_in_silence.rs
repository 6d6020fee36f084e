//! What the move changes, and no rewrite covers, is a finding with the right status.

use super::*;

const CLIENT: &str =
    "import { Client } from '@modelcontextprotocol/sdk/client/index.js';\nconst client = new Client(info);\n";

fn patch_stdio(code: &str) -> Patched {
    patch(&format!("const server = new McpServer(info);\n{code}\n{}", STDIO.replace("build()", "server")))
}

#[test]
fn a_confirmation_that_new_clients_would_skip_holds_the_package() {
    let with = |guard: &str, fallback: &str| {
        let ask = format!("try {{ return await server.server.elicitInput(form); }} catch {{ {fallback} }}");
        patch_stdio(&format!("async function agrees() {{ {guard} {ask} }}\nsetInterval(agrees, 5);"))
    };
    let opens =
        |patched: Patched| patched.status() == Status::Held && patched.open_rules().contains(&"safeguard-opens");
    let cannot_ask = "if (!server.server.getClientCapabilities()?.elicitation)";
    assert!(opens(with(&format!("{cannot_ask} return true;"), "return false;")));
    assert!(opens(with("", "return true;")));
    assert!(!opens(with(&format!("{cannot_ask} throw refusal;"), "return false;")));
    assert!(!opens(patch_stdio(&format!(
        "function nudge() {{ {cannot_ask} return; void server.server.elicitInput(form); }}"
    ))));
}

#[test]
fn work_and_limits_for_a_session_are_named() {
    let work = patch_route("if (isInitializeRequest(req.body)) {\nawait usage.start(req);\nOPEN\n}");
    assert_eq!(work.open_rules(), ["mcp-session-id-removed"]);
    let limits = "import rateLimit from 'express-rate-limit';\nconst few = rateLimit({}), many = rateLimit({});
app.use((req, res, next) => (req.headers['mcp-session-id'] ? many : few)(req, res, next));\n";
    patch(&format!("{limits}{BUILD}{}", route(OPEN))).is(Status::Partial, "mcp-session-id-removed");
}

#[test]
fn a_tool_that_a_handler_enables_is_session_state() {
    let with = |handler: &str| {
        let tools = format!(
            "const extra = s.registerTool('a', {{}}, run);\nextra.disable();\ns.registerTool('b', {{}}, () => {handler});"
        );
        patch(&format!("function build() {{ const s = new McpServer(info);\n{tools}\nreturn s; }}\n{}", route(OPEN)))
    };
    with("extra.enable()").is(Status::Partial, "explicit-state-handles");
    with("s.registerTool('c', {}, run)").is(Status::Partial, "explicit-state-handles");
    with("feature.enable()").shows("connectHttp(");
}

#[test]
fn lists_of_methods_and_of_request_headers_are_named() {
    let with = |code: &str| patch(&format!("{BUILD}{code}\n{}", route(OPEN)));
    let guard = "app.use((req, res) => ['initialize', 'tools/list'].includes(req.body.method) || res.sendStatus(401));";
    with(guard).shows("['initialize', \"server/discover\", 'tools/list']");
    let skipped = patch_skipping("allow-list-outdated", &format!("{PRELUDE}{BUILD}{guard}\n{}", route(OPEN)));
    assert!(skipped.file("a.js").contains("connectHttp(") && !skipped.file("a.js").contains("discover"));
    assert_eq!(with("const forwarded = ['accept', 'mcp-session-id'];").open_rules(), ["allow-list-outdated"]);
    for quiet in [
        "const secrets = ['authorization', 'mcp-session-id'];",
        "const open = ['initialize', 'server/discover'];",
        "const steps = ['initialize', 'run'];",
    ] {
        assert!(with(quiet).open().is_empty(), "{quiet}");
    }
}

#[test]
fn the_projects_own_client_keeps_its_timeouts_and_its_pages_or_is_named() {
    patch_stdio(&format!("{CLIENT}client.callTool(call).catch((error) => error.code === -32001);"))
        .is(Status::Held, "own-client-changed");
    patch_stdio(&format!("{CLIENT}const refused = (reply) => reply.error.code === -32001;")).shows("-32001");
    assert_eq!(
        patch_stdio(&format!("{CLIENT}const {{ nextCursor }} = await client.listTools();")).open_rules(),
        ["own-client-changed"]
    );
    assert!(patch_stdio(&format!("{CLIENT}await client.listTools();")).open().is_empty());
}

#[test]
fn code_that_takes_an_adapter_for_zod_holds_the_package() {
    let with = |code: &str| {
        let tool = "const tool = server.registerTool('a', { inputSchema: { x: z.string() } }, run);";
        let source = format!(
            "import {{ z }} from 'zod/v4';\n{PRELUDE}const server = new McpServer(info);\n{tool}\n{code}\n{}",
            STDIO.replace("build()", "server")
        );
        patch_with(&Options::default(), r#""@modelcontextprotocol/sdk": "^1.26.0", "zod": "^3.25.0""#, &source)
    };
    with("server.validateToolInput = (given, args) => given.inputSchema.safeParse(args);")
        .is(Status::Held, "sdk-private-api");
    with("tool.inputSchema.safeParse(sample);").is(Status::Held, "sdk-api-changed");
}

#[test]
fn a_type_that_infers_from_the_server_is_named_or_holds_the_package() {
    let manifest = r#"{"dependencies": {"@modelcontextprotocol/sdk": "^1.26.0"}}"#;
    let with = |arguments: &str| {
        let import = "import { Server } from '@modelcontextprotocol/sdk/server/index.js';";
        let code = format!("{import}\ntype Of<T> = T extends Server<{arguments}> ? R : never;\n");
        harness::patch(&[("package.json", manifest), ("a.ts", &code)])
    };
    with("any, infer R").assert_has("a.ts", "T extends Server ? Notification : never");
    with("{ params: infer R }").is(Status::Held, "sdk-api-changed");
}

#[test]
fn manifests_and_images_follow_and_a_narrowed_peer_is_named() {
    let manifest = r#"{"files": ["a.mjs"], "dependencies": {"@modelcontextprotocol/sdk": "^1.26.0"}, "peerDependencies": {"zod": "^3.25.0 || ^4.0.0"}}"#;
    let server = format!("{PRELUDE}{BUILD}{STDIO}");
    let patched = harness::patch(&[
        ("package.json", manifest),
        ("a.mjs", &server),
        ("scripts/try.mjs", CLIENT),
        ("Dockerfile", "FROM node:18-slim\n"),
    ]);
    let after: serde_json::Value = serde_json::from_str(patched.file("package.json")).unwrap();
    assert_eq!(after["devDependencies"], serde_json::json!({"@modelcontextprotocol/client": "^2.6.0"}));
    patched.assert_has("Dockerfile", "FROM node:20-slim");
    assert_eq!(patched.open(), ["sdk-api-changed warning package.json:1"]);
}

#[test]
fn a_serverless_host_and_a_snapshot_of_the_old_list_are_named() {
    let manifest = r#"{"type": "module", "dependencies": {"@modelcontextprotocol/sdk": "^1.26.0"}}"#;
    let code = format!("{PRELUDE}{BUILD}{}", route(OPEN));
    let beside =
        |path: &str, text: &str| harness::patch(&[("package.json", manifest), ("a.js", &code), (path, text)]).open();
    assert_eq!(beside("vercel.json", "{}"), ["sdk-default-changed warning a.js:8"]);
    assert_eq!(beside("list.snap", "\"taskSupport\": \"forbidden\""), ["sdk-default-changed warning list.snap:1"]);
}

#[test]
fn a_list_that_is_filled_only_while_a_server_is_built_is_no_state() {
    let with = |handler: &str| {
        let class = "class Hub extends McpServer { plugins = []; attach(plugin) { this.plugins.push(plugin); } }";
        let build =
            format!("const hub = new Hub(info); hub.attach(one); hub.registerTool('a', {{}}, () => {handler});");
        patch(&format!("{class}\nfunction build() {{ {build} return hub; }}\n{}", route(OPEN)))
    };
    with("run()").shows("connectHttp(");
    with("hub.attach(two)").is(Status::Partial, "explicit-state-handles");
}

#[test]
fn a_connection_is_found_in_a_function_of_the_same_name() {
    let class = "class Hub { mcp = new McpServer(info); }";
    let connect = "async function connect(hub, transport) { await hub.mcp.connect(transport); }";
    let open = OPEN.replace("build().connect(", "connect(new Hub(), ");
    patch(&format!("{class}\n{connect}\n{}", route(&open))).shows("connectHttp(");
}

#[test]
fn a_test_for_an_oauth_error_of_the_projects_own_client_compares_its_code() {
    let class = "import { InvalidGrantError } from '@modelcontextprotocol/sdk/server/auth/errors.js';";
    let flow = "import { refreshAuthorization } from '@modelcontextprotocol/sdk/client/auth.js';";
    let test = "const isStale = (error) => error instanceof InvalidGrantError;";
    let client = format!("{class}\n{flow}\n{test}\nrefreshAuthorization(url).catch(isStale);");
    patch_stdio(&client).shows(r#"error instanceof OAuthError && error.code === "invalid_grant";"#);
    patch_stdio(&format!("{client}\nthrow new InvalidGrantError('own');")).is(Status::Held, "own-client-changed");
    patch_stdio(&format!("{class}\n{test}")).shows("instanceof InvalidGrantError");
}

#[test]
fn structured_content_gets_a_cast_only_where_the_compiler_needs_one() {
    let manifest = r#"{"dependencies": {"@modelcontextprotocol/sdk": "^1.26.0"}}"#;
    let reads = "schema.safeParse(result.structuredContent);\nconst own = (result.structuredContent ?? {}) as Own;";
    let code = format!(
        "import type {{ CallToolResult }} from '@modelcontextprotocol/sdk/types.js';\n\
        export function read(result: CallToolResult) {{\n{reads}\nreturn result.structuredContent?.id;\n}}\n"
    );
    let patched = harness::patch(&[("package.json", manifest), ("a.ts", &code)]);
    patched.assert_has("a.ts", reads);
    patched.assert_has("a.ts", "(result.structuredContent as Record<string, unknown> | undefined)?.id");
}

#[test]
fn the_oauth_router_promises_no_iss_that_the_provider_may_not_send() {
    let with = |provider: &str| {
        let router = "import { mcpAuthRouter } from '@modelcontextprotocol/sdk/server/auth/router.js';";
        let proxy = "import { ProxyOAuthServerProvider as Proxy } from '@modelcontextprotocol/sdk/server/auth/providers/proxyProvider.js';";
        patch_stdio(&format!("{router}\n{proxy}\n{provider}\napp.use(mcpAuthRouter({{ provider, issuerUrl }}));"))
    };
    with("class Own {\n  authorize() {}\n}\nconst provider = new Own();")
        .shows("\n  authorizationResponseIssParameterSupported = false;\n  authorize()");
    with("const provider = { authorize() {} };")
        .shows("{ authorizationResponseIssParameterSupported: false, authorize()");
    with("const provider = new Proxy(options);").shows("= new Proxy(options);");
    with("class Own extends Proxy {}\nconst provider = new Own();").shows("extends Proxy {}");
    with("import { provider } from 'elsewhere';").is(Status::Partial, "sdk-default-changed");
}

#[test]
fn a_bundlers_list_of_externals_follows_the_sdk() {
    let with = |setting: &str| {
        let manifest = r#"{"type": "module", "dependencies": {"@modelcontextprotocol/sdk": "^1.26.0"}}"#;
        let code = format!("{}\n{BUILD}{STDIO}", PRELUDE.lines().step_by(2).take(2).collect::<Vec<_>>().join("\n"));
        let config = format!("export default {{ {} }};", setting.replace("SDK", "@modelcontextprotocol/sdk"));
        harness::patch(&[("package.json", manifest), ("a.js", &code), ("vite.config.js", &config)])
    };
    let both = "['@modelcontextprotocol/server', '@modelcontextprotocol/server/stdio', 'node:process']";
    with("external: ['SDK', 'node:process', 'SDK/server/stdio.js', 'SDK/types.js']").assert_has("vite.config.js", both);
    with("serverExternalPackages: ['SDK']").assert_has("vite.config.js", "['@modelcontextprotocol/server']");
    assert_eq!(with("ignored: ['SDK']").open_rules(), ["sdk-api-changed"]);
}
