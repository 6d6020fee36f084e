use super::*;

#[test]
fn a_wrapper_is_rewired_inside_and_other_connections_are_left() {
    let code = "class App { server = new McpServer(info); connect(to) { return this.server.connect(to); } }
await new App().connect(new StdioServerTransport());\nawait database.connect(url);\n";
    patch(code).shows("return connectStdio(this.server, to); } }\nawait new App().connect(new StdioServerTransport());\nawait database.connect(url);");
}

#[test]
fn each_form_of_the_initialize_test_admits_new_clients() {
    let modern = "isModernRequest(req, req.body)";
    let cases = [
        (
            "if (!id && isInitializeRequest(req.body)) { OPEN }",
            format!("((!id && isInitializeRequest(req.body)) || {modern})"),
        ),
        (
            "if (req.body.method !== 'initialize') return res.sendStatus(400);\nOPEN",
            format!("'initialize' && !{modern})"),
        ),
        (
            "const first = isInitializeRequest(req.body);\nif (!id && !first) throw bad;\nOPEN",
            format!("!first && !{modern})"),
        ),
        (
            "if (isInitializeRequest(req.body) && req.user) { OPEN }",
            format!("(isInitializeRequest(req.body) || {modern}) && req.user"),
        ),
        (
            "if (!sessions[id]) { if (!isInitializeRequest(req.body)) return; }\nOPEN",
            format!("(req.body) && !{modern})"),
        ),
    ];
    for (body, expected) in cases {
        patch_route(body).shows(&expected);
    }
}

#[test]
fn a_check_that_spares_initialize_is_not_widened() {
    let refusing = |check: &str| patch_route(&format!("if ({check}) return res.sendStatus(401);\nOPEN"));
    refusing("!isInitializeRequest(req.body) && !req.user")
        .shows("(!isInitializeRequest(req.body) && !req.user) return");
    refusing("!isInitializeRequest(req.body)").is(Status::Held, "legacy-entry-point");
}

#[test]
fn new_clients_part_ways_with_initialize_nowhere() {
    let body =
        "if (isInitializeRequest(req.body)) { start(); } else if (id) { resume(id); } else { return bad(); }\nOPEN";
    patch_route(body).shows("|| isModernRequest(req, req.body)) { start(); } else if (id) {");
    let with = |middleware: &str| {
        patch(&format!("{BUILD}app.use((req, res, next) => {{ {middleware} next(); }});\n{}", route(OPEN)))
    };
    with("if (!req.get('mcp-session-id') && !isInitializeRequest(req.body)) return bad();")
        .shows("&& !isModernRequest(req, req.body))");
    with("if (isInitializeRequest(req.body)) authenticate(req);").is(Status::Held, "legacy-entry-point");
    with("if (!req.get('mcp-session-id') && !req.user) return res.sendStatus(401);").shows("connectHttp(");
}

#[test]
fn what_only_works_for_a_session_keeps_the_route_as_it_is() {
    let with_options =
        |options: &str| OPEN.replace("newId", &format!("newId, onsessioninitialized: (id) => {{ {options} }}"));
    let filed = OPEN.replace("await", "sessions[newId()] = transport;\nawait");
    let connects_late = with_options("build().connect(transport);").replace("await build().connect(transport);", "");
    for body in [&filed, &with_options("tokens.set(id, req.bearer);"), &connects_late] {
        patch_route(body).is(Status::Held, "legacy-entry-point");
    }
    let reused = "let transport = table.get(id);
if (!transport) { transport = new StreamableHTTPServerTransport({ sessionIdGenerator: newId }); table.set(newId(), transport);
await build().connect(transport); }\nawait transport.handleRequest(req, res, req.body);";
    patch(&format!("{BUILD}const table = new Map();\n{}", route(reused))).is(Status::Held, "legacy-entry-point");
    patch_route(&filed.replace("await", "transport.onclose = forget;\nawait")).shows("connectHttp(");
    patch_route(&with_options("sessions[id] = { transport, token };")).shows("connectHttp(");
}

#[test]
fn a_check_that_new_clients_would_skip_holds_the_package() {
    let later =
        |check: &str| format!("if (!id) {{ OPEN }}\n{check}\nawait sessions[id].handleRequest(req, res, req.body);");
    patch_route(&later("if (!req.user) return res.sendStatus(401);")).is(Status::Held, "legacy-entry-point");
    patch_route(&later("renew(createOAuthClient(req));")).shows("connectHttp(");
    patch_route(&later("await verifyToken(req);")).is(Status::Held, "legacy-entry-point");
    patch_route(&later("if (sessions[id].user !== req.user) return res.sendStatus(403);")).shows("connectHttp(");
    let scoped = |scope: &str| {
        patch_route(
            &later(&format!("requireScope(req, {scope});")).replace("{ OPEN", "{ requireScope(req, read); OPEN"),
        )
    };
    scoped("write").is(Status::Held, "legacy-entry-point");
    scoped("read").shows("connectHttp(");
    let filter = OPEN.replace("return", "const next = transport.onmessage;\nreturn");
    patch_route(&filter).is(Status::Held, "legacy-entry-point");
}

#[test]
fn a_route_that_cannot_move_is_partial_only_beside_one_that_can() {
    let route = route(&format!("log(req.body.params.clientInfo.name);\n{OPEN}"));
    patch(&format!("{BUILD}{route}")).is(Status::Held, "legacy-entry-point");
    patch(&format!("{BUILD}{route}{STDIO}")).is(Status::Partial, "legacy-entry-point");
    patch_route("if (!id) return res.sendStatus(400);\nOPEN").is(Status::Held, "legacy-entry-point");
    let in_session = self::route(&format!("if (!id) return res.sendStatus(400);\n{OPEN}"));
    patch(&format!("{BUILD}{in_session}{STDIO}")).is(Status::Partial, "legacy-entry-point");
}

#[test]
fn conditions_are_read_through_a_choice_and_a_table_of_headers() {
    let choice = "Array.isArray(req.body) ? isInitializeRequest(req.body[0]) : isInitializeRequest(req.body)";
    patch_route(&format!("if ({choice}) {{ OPEN }}")).shows(&format!("({choice}) || isModernRequest("));
    let table = "const NAMES = { session: 'mcp-session-id', token: 'authorization' };
if (req.headers[NAMES.session]) return resume();\nif (!req.headers[NAMES.token]) return res.sendStatus(401);";
    patch_route(&format!("{table}\nif (isInitializeRequest(req.body)) {{ OPEN }}")).shows("|| isModernRequest(");
}

#[test]
fn a_verdict_on_the_whole_request_is_not_a_session() {
    for check in
        ["const verdict = await screen(req, id);\nif (!verdict.allowed) return;", "if (!screen(req, id)) return;"]
    {
        patch_route(&format!("{check}\nif (!sessions[id]) {{ OPEN }}")).shows("connectHttp(");
    }
}

#[test]
fn a_shared_server_gets_the_plainest_source_that_is_safe() {
    let shared = |setup: &str| patch(&format!("{setup}\n{}", route(&OPEN.replace("build()", "server"))));
    shared(&format!("{BUILD}const server = build();")).shows("connectHttp(build(), transport)");
    shared("const server = new McpServer(info);\nserver.registerTool('a', {}, run);")
        .shows("connectHttp(createServer(), ");
    let stateful = "function build() { const seen = []; const s = new McpServer(info); s.registerTool('a', {}, () => seen.push(1)); return s; }";
    shared(&format!("{stateful}\nconst server = build();")).shows("connectHttp(copyOf(server), ");
    shared("const server = new McpServer(info);\nloadPlugins(server);").shows("copyable(McpServer, info)");
    shared("class Own extends McpServer {}\nconst server = new Own(info);").is(Status::Held, "shared-server-instance");
    let cached = "let one;\nfunction build() { one ??= new McpServer(info); return one; }\n";
    patch(&format!("{cached}{}", route(OPEN))).shows("connectHttp(copyOf(build()), ");
}

#[test]
fn state_in_a_sessions_server_is_named_and_a_cache_is_not() {
    let with = |local: &str, handler: &str| {
        let build = format!(
            "function build() {{ {local}; const s = new McpServer(info); s.registerTool('a', {{}}, () => {{ {handler}; }}); return s; }}\n"
        );
        patch(&format!("{build}{}", route(OPEN)))
    };
    with("const cart = []", "cart.push(1)").is(Status::Partial, "explicit-state-handles");
    with("let page = 0", "page++").is(Status::Partial, "explicit-state-handles");
    with("let api", "if (!api) api = open()").shows("connectHttp(");
    let table = "class Table { rows = []; put(row) { this.rows.push(row); } all() { return this.rows; } }";
    let table = format!("{table}; const table = new Table()");
    with(&table, "table.all()").shows("connectHttp(");
    with(&table, "table.put(1)").is(Status::Partial, "explicit-state-handles");
    with(&table, "table[action](1)").is(Status::Partial, "explicit-state-handles");
}

#[test]
fn sse_keeps_serving_old_clients() {
    let sse = "app.get('/sse', (req, res) => server.connect(new SSEServerTransport('/m', res)));\n";
    let code = format!("{BUILD}const server = build();\n{sse}");
    patch(&code).is(Status::Held, "legacy-entry-point");
    patch(&format!("{code}{STDIO}")).shows("=> server.connect(new SSEServerTransport(");
    patch_on("^1.8.0", &format!("{code}{STDIO}")).shows("=> build().connect(new SSEServerTransport(");
}

#[test]
fn cors_lists_gain_the_new_headers() {
    let with = |setting: &str| patch(&format!("{BUILD}{setting}\n{}", route(OPEN)));
    with("app.use(cors({ allowedHeaders: [\"Content-Type\", \"mcp-protocol-version\"] }));")
        .shows("version\", \"mcp-method\", \"mcp-name\"]");
    with("const list = 'Accept';\nres.setHeader('Access-Control-Allow-Headers', list);")
        .shows("'Accept, MCP-Protocol-Version, Mcp-Method, Mcp-Name'");
    with("res.writeHead(204, { 'Access-Control-Allow-Headers': '*' });").shows("'*' }");
}

#[test]
fn a_server_that_nothing_starts_or_that_has_a_foreign_transport_is_held() {
    patch(&format!("export {BUILD}")).is(Status::Held, "legacy-entry-point");
    patch(&format!("{BUILD}class Socket {{}}\nbuild().connect(new Socket());")).is(Status::Held, "legacy-entry-point");
}

#[test]
fn a_factory_that_another_package_serves_holds_the_package() {
    let code = format!(
        "import {{ startHTTPServer }} from 'mcp-proxy';\n{PRELUDE}{BUILD}{STDIO}startHTTPServer({{ createServer: async () => build() }});"
    );
    let dependencies = r#""@modelcontextprotocol/sdk": "^1", "mcp-proxy": "^5""#;
    patch_with(&Options::default(), dependencies, &code).is(Status::Held, "legacy-entry-point");
}

#[test]
fn sdk_only_leaves_the_entry_point_for_a_second_run() {
    let options = Options { sdk_only: true, ..Options::default() };
    let first = patch_with(&options, r#""@modelcontextprotocol/sdk": "^1""#, &format!("{PRELUDE}{BUILD}{STDIO}"));
    first.is(Status::Partial, "legacy-entry-point");
    assert!(first.file("a.js").contains(STDIO));
    patch_with(&Options::default(), r#""@modelcontextprotocol/server": "^2.0.0""#, first.file("a.js"))
        .shows("serveStdio(build)");
}

#[test]
fn a_project_on_the_new_entry_points_is_ready() {
    let code = "import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';\nexport default createMcpHandler(() => new McpServer(info));";
    assert_eq!(
        patch_with(&Options::default(), r#""@modelcontextprotocol/server": "^2.0.0""#, code).status(),
        Status::Ready
    );
}

#[test]
fn a_subclass_may_log_in_connect_and_do_nothing_else() {
    let with = |step: &str| {
        let class =
            format!("class Own extends McpServer {{ async connect(to) {{ {step}; await super.connect(to); }} }}");
        patch(&format!("{class}\nawait new Own(info).connect(new StdioServerTransport());"))
    };
    with("log.info('connecting')").shows("await connectStdio(new Own(info), ");
    with("startWorkers()").is(Status::Held, "legacy-entry-point");
}

#[test]
fn a_gate_with_no_body_in_sight_asks_the_request() {
    let open = "async function open(request, res, messages) {
if (!messages.some((it) => isInitializeRequest(it))) return null;
const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: newId });
await build().connect(transport);\nreturn transport;\n}\n";
    let body =
        "const transport = await open(req, res, [req.body]);\nawait transport.handleRequest(req, res, req.body);";
    patch(&format!("{BUILD}{open}{}", route(body))).shows("isInitializeRequest(it)) && !isModernRequest(request))");
}

#[test]
fn a_server_that_reconnects_to_the_projects_own_transport_is_copied_or_held() {
    let with = |version: &str, start: &str| {
        let class = format!("class Own {{ constructor(to) {{}} onmessage; start() {{ {start} }} send() {{}} }}");
        let serve = "const server = build();\nsockets.on('connection', (to) => server.connect(new Own(to)));";
        patch_on(version, &format!("{BUILD}{class}\n{serve}\n{STDIO}"))
    };
    with("^1.8.0", "").is(Status::Held, "shared-server-instance");
    with("^1.26.0", "").is(Status::Partial, "legacy-entry-point");
    with("^1.8.0", "write('event: endpoint');").shows("=> build().connect(new Own(to))");
}

#[test]
fn a_transport_that_is_only_handed_back_needs_no_connection() {
    let spare = |usage: &str| {
        let start = format!("function start() {{ const spare = new StreamableHTTPServerTransport({{}}); {usage} }}");
        patch(&format!("{BUILD}{start}\n{}", route(OPEN)))
    };
    spare("return { transport: spare };").shows("connectHttp(");
    spare("plugins.attach(spare);").is(Status::Partial, "legacy-entry-point");
}

#[test]
fn a_shared_transport_keeps_its_notifications_or_stays() {
    let with = |generator: &str| {
        let server =
            "const server = new McpServer(info);\nloadPlugins(server);\nonLog((it) => server.sendLoggingMessage(it));";
        let transport =
            format!("const one = new StreamableHTTPServerTransport({{ sessionIdGenerator: {generator} }});");
        let serve = route("await one.handleRequest(req, res, req.body);");
        patch_on("^1.12.0", &format!("{server}\n{transport}\nawait server.connect(one);\n{serve}"))
    };
    with("newId").shows("shareHttp(server, one, linkedCopyOf)");
    with("undefined").is(Status::Held, "shared-server-instance");
}

#[test]
fn subscriptions_are_relayed_only_on_stdio_and_without_a_context() {
    let with = |parameters: &str, entry: &str| {
        let import = "import { SubscribeRequestSchema } from '@modelcontextprotocol/sdk/types.js';";
        let handler = format!("({parameters}) => watch(request, () => s.server.sendResourceUpdated(request.params))");
        let build = format!(
            "function build() {{ const s = new McpServer(info); s.server.setRequestHandler(SubscribeRequestSchema, {handler}); return s; }}"
        );
        patch(&format!("{import}\n{build}\n{entry}"))
    };
    with("request", STDIO).shows("connectStdio(build(), relaySubscriptions(new StdioServerTransport()))");
    with("request, extra", STDIO).is(Status::Partial, "list-changed-delivered");
    with("request", &format!("{STDIO}{}", route(OPEN))).is(Status::Partial, "list-changed-delivered");
}

#[test]
fn a_guarding_semicolon_never_ends_the_body_of_an_if() {
    let connect = "server?.connect(new StdioServerTransport()).catch(report)";
    let source =
        format!("{PRELUDE}const server = new McpServer(info)\nif (wanted) {connect}\n{connect}\n").replace(';', "");
    let patched = patch_with(&Options::default(), r#""@modelcontextprotocol/sdk": "^1.26.0""#, &source);
    patched.shows("\nif (wanted) (server && connectStdio(");
    patched.shows("\n;(server && connectStdio(");
}

#[test]
fn conditions_that_build_on_each_other_are_worked_out_once() {
    let step = |number: usize| format!("const c{} = c{number} && c{number} && c{number} && c{number};\n", number + 1);
    let steps: String = (0..40).map(step).collect();
    let patched = patch_route(&format!("const c0 = req.ok;\n{steps}if (!c40) return;\nOPEN"));
    assert_eq!(patched.status(), Status::Migrated);
}
