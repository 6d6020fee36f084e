//! Questions, hooks and session ids: which are made to work for new clients, and which are left to a person.

use super::*;

const QUESTION: &str = "request-scoped-server-requests-only";
const HANDSHAKE: &str = "initialize-handshake-removed";
const ASK: &str = "await server.server.elicitInput(form)";

fn on_stdio(code: &str) -> Patched {
    let prelude: String = PRELUDE.split_inclusive('\n').filter(|line| !line.contains("HTTP")).collect();
    let source =
        format!("{prelude}const server = new McpServer(info);\n{code}\n{}", STDIO.replace("build()", "server"));
    patch_with(&Options::default(), r#""@modelcontextprotocol/sdk": "^1.26.0""#, &source)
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
