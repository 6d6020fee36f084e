//! Questions, hooks and session ids: which are made to work for new clients, and which are left to a person.

use super::*;

const QUESTION: &str = "request-scoped-server-requests-only";
const HANDSHAKE: &str = "initialize-handshake-removed";
const ASK: &str = "await server.server.elicitInput(form)";

fn stdio_source(code: &str) -> String {
    let prelude: String = PRELUDE.split_inclusive('\n').filter(|line| !line.contains("HTTP")).collect();
    format!("{prelude}const server = new McpServer(info);\n{code}\n{}", STDIO.replace("build()", "server"))
}

fn on_stdio(code: &str) -> Patched {
    patch_with(&Options::default(), r#""@modelcontextprotocol/sdk": "^1.26.0""#, &stdio_source(code))
}

fn http_source(code: &str) -> String {
    format!("function build() {{\nconst server = new McpServer(info);\n{code}\nreturn server;\n}}\n{}", route(OPEN))
}

fn over_http(code: &str) -> Patched {
    patch(&http_source(code))
}

fn tool(body: &str) -> String {
    format!("server.registerTool('a', {{}}, async (extra) => {{ {body} }});")
}

#[test]
fn a_question_before_any_effect_needs_no_state_and_any_other_is_parked() {
    on_stdio(&tool(&format!("const answer = {ASK}; await act(answer);"))).shows("askByRetry(server);");
    for body in [format!("await act(); {ASK};"), format!("count++; {ASK};"), format!("{ASK}; {ASK};")] {
        on_stdio(&tool(&body)).shows("parkQuestions(server);");
    }
    on_stdio(&tool(&format!("for (const item of items) {ASK};"))).shows("parkQuestions(server);");
    on_stdio(&tool("await server.server.elicitInput(nextForm());")).shows("parkQuestions(server);");
}

#[test]
fn a_question_that_no_call_waits_for_is_left() {
    let ask = format!("async function ask() {{ {ASK}; }}\n");
    let starts = ["await ask();", "setInterval(ask, 5);", "server.server.oninitialized = () => ask();"];
    for start in starts.map(str::to_owned).into_iter().chain([tool("void ask();"), tool("queue.add(() => ask());")]) {
        on_stdio(&format!("{ask}{start}")).is(Status::Partial, QUESTION);
    }
    on_stdio(&tool("await server.server.elicitInput({ mode: 'url', url });")).is(Status::Partial, QUESTION);
}

#[test]
fn nothing_is_parked_on_a_serverless_host() {
    let with = |body: &str| {
        let manifest = r#"{"type": "module", "dependencies": {"@modelcontextprotocol/sdk": "^1.26.0"}}"#;
        let source = format!("{PRELUDE}{}", http_source(&tool(body)));
        harness::patch(&[("package.json", manifest), ("vercel.json", "{}"), ("a.js", &source)])
    };
    with(&format!("await act(); {ASK};")).is(Status::Partial, QUESTION);
    with(&format!("{ASK}; await act();")).shows("askByRetry(server);");
}

#[test]
fn a_guard_sees_what_a_new_client_can_do() {
    let guarded = format!("if (server.server.getClientCapabilities()?.elicitation) {ASK}; await act();");
    let patched = on_stdio(&tool(&guarded));
    patched.shows("trackClient(server);");
    patched.assert_has("package.json", "~2.6.0");
}

#[test]
fn a_guard_that_a_skipped_hook_sets_holds_the_package() {
    let hook =
        "server.server.oninitialized = () => { canAsk = server.server.getClientCapabilities().elicitation; start(); };";
    over_http(&format!("{hook}\n{}", tool(&format!("if (canAsk) {ASK}; await act();"))))
        .is(Status::Held, "safeguard-opens");
}

#[test]
fn the_helpers_of_a_shared_server_move_into_its_factory() {
    let imports = PRELUDE.lines().filter(|line| line.starts_with("import")).collect::<Vec<_>>().join("\n");
    let (asks, serves) = (tool(&format!("{ASK};")), route(&OPEN.replace("build()", "server")));
    let source = format!("{imports}\nconst server = new McpServer({{}});\n{asks}\n{serves}");
    let patched = patch_with(&Options::default(), r#""@modelcontextprotocol/sdk": "^1.26.0""#, &source);
    patched.shows("{\n  const server = new McpServer({});\n  trackClient(server);\n  askByRetry(server);\n");
}

#[test]
fn a_hook_runs_for_new_clients_unless_each_request_would_repeat_its_work() {
    let hook = |body: &str| format!("server.server.oninitialized = () => {{ {body} }};");
    on_stdio(&hook("connectDatabase();")).shows("runInitializedHook(server);");
    over_http(&hook("name = server.server.getClientVersion().name;")).shows("runInitializedHook(server);");
    over_http(&hook("login(server.server.getClientVersion());")).is(Status::Partial, HANDSHAKE);
    let logs = on_stdio(&hook("console.error(server.server.getClientVersion());"));
    assert!(logs.status() == Status::Migrated && !logs.file("a.js").contains("trackClient"));
}

#[test]
fn a_session_id_matters_only_where_it_keeps_callers_apart() {
    let functions = "function ignore(id) {}\nfunction note(id) { logger.info({ id }); }\nfunction load(id) { return carts.get(id); }\n";
    let status = |body: &str| over_http(&format!("{functions}{}", tool(body))).status();
    for body in ["ignore(extra.sessionId)", "note(extra.sessionId)", "carts.get(`${extra.sessionId}:${token}`)"] {
        assert_eq!(status(body), Status::Migrated, "{body}");
    }
    for body in
        ["load(extra.sessionId)", "const key = `cart:${extra.sessionId}`; carts[key] = 1", "keep(extra.sessionId)"]
    {
        assert_eq!(status(body), Status::Partial, "{body}");
    }
    assert_eq!(on_stdio(&tool("carts.get(extra.sessionId)")).status(), Status::Migrated);
}

#[test]
fn a_question_behind_a_table_needs_a_sign_that_a_call_runs_it() {
    let table = format!("const steps = {{ async purge() {{ {ASK}; }} }};\n");
    let class =
        format!("class Purge {{ async run() {{ {ASK}; }} }}\nconst all = new Map();\nall.set('a', new Purge());\n");
    for served in [
        format!("{table}{}", tool("return steps[extra.name]();")),
        format!("{table}for (const [name, step] of Object.entries(steps)) server.registerTool(name, {{}}, step);"),
        format!("{table}Object.values(steps).forEach((step) => server.registerTool('a', {{}}, step));"),
        format!("{class}{}", tool("return lookUp(extra).run();")),
        format!("await plugin.registerTools(async () => {ASK});"),
    ] {
        on_stdio(&served).shows("parkQuestions(server);");
    }
    for left in [
        format!("{table}setInterval(() => steps[next()](), 5);\n{}", tool("act();")),
        format!("{class}watcher.on('change', (name) => lookUp(name).run());\n{}", tool("all.size;")),
        format!("watcher.subscribe(async () => {ASK});"),
    ] {
        on_stdio(&left).is(Status::Partial, QUESTION);
    }
}

#[test]
fn a_parked_call_must_not_need_what_its_route_closes() {
    let with = |before: &str| {
        let source = http_source(&tool(&format!("await act(); {ASK}; await act();")));
        patch(&source.replace("await build()", &format!("{before}\nawait build()")))
    };
    for closing in [
        "res.on('close', () => database.release());",
        "transport.onclose = () => tidy();\nfunction tidy() { browser.close(); }",
        "try { await check(); } finally { await lease.dispose(); }",
    ] {
        with(closing).is(Status::Partial, QUESTION);
    }
    for harmless in [
        "res.on('close', () => { transport.close(); open.delete(transport); });",
        "transport.onclose = () => { if (transport.sessionId) database.release(); };",
        "if (id) { try { return await sessions[id].handleRequest(req, res); } finally { endRequest(); } }",
    ] {
        with(harmless).shows("parkQuestions(server);");
    }
}

#[test]
fn roots_are_tracked_on_stdio_unless_they_are_listed_before_a_client_is_known() {
    let list = "async function list() { roots = await server.server.listRoots(); }\n";
    let hook = format!("{list}server.server.oninitialized = () => {{ setTimeout(list, 5); }};");
    on_stdio(&hook).shows("trackRoots(server);");
    over_http(&hook).is(Status::Partial, QUESTION);
    on_stdio(&format!("{list}setTimeout(list, 5);")).is(Status::Partial, QUESTION);
    let skipped = patch_skipping(HANDSHAKE, &stdio_source(&hook));
    assert!(!skipped.file("a.js").contains("trackRoots"));
}

#[test]
fn a_handler_of_initialize_is_replayed_unless_its_answer_matters() {
    let with = |body: &str| {
        let schema = "import { InitializeRequestSchema } from '@modelcontextprotocol/sdk/types.js';";
        format!("server.server.setRequestHandler(InitializeRequestSchema, async (request) => {{ {body} }});\n{schema}")
    };
    on_stdio(&with("await greet(request.params.clientInfo);")).shows("runHandshake(server);");
    for body in ["if (!known(request)) throw new Error('no');", "return server.server._oninitialize(request);"] {
        on_stdio(&with(body)).is(Status::Partial, HANDSHAKE);
    }
}

#[test]
fn analytics_in_a_hook_count_a_client_once_or_get_a_warning() {
    let hook = |body: &str| format!("server.server.oninitialized = () => {{ {body} }};");
    over_http(&hook("telemetry.started().catch(() => {});")).shows("runInitializedHookOnce(server);");
    let both = over_http(&hook("name = server.server.getClientVersion().name; telemetry.started();"));
    both.shows("runInitializedHook(server);");
    assert_eq!(both.open_rules(), [HANDSHAKE]);
}
