//! Questions, hooks, safeguards and defaults. `e2e/go` runs the rewritten code.

use super::{GO_SDK, MCP_GO, assert_left, body, manifest, run, source};
use crate::patch::go::sdk::LEGACY;
use crate::patch::harness::{Patched, patch};
use crate::patch::{Options, Status};

const CALLS_BACK: &str = "request-scoped-server-requests-only";
const QUESTION: &str = "answer, err := req.Session.Elicit(ctx, params)\nif err != nil {\nreturn nil, nil, err\n}";

/// A go-sdk module with one tool, whose handler has this body, and with further declarations.
fn tool(handler: &str, more: &str) -> Patched {
    let text = format!(
        "package main\nimport (\n\"context\"\n\"errors\"\n\"fmt\"\n\"net/http\"\n\"{GO_SDK}/mcp\"\n)\n\
         func run(ctx context.Context, req *mcp.CallToolRequest, in args) (*mcp.CallToolResult, any, error) {{\n{handler}\n}}\n\
         func main() {{\ns := mcp.NewServer(info, nil)\nmcp.AddTool(s, tool, run)\n}}\n{more}\n"
    );
    patch(&[("a.go", &text), ("go.mod", &manifest(GO_SDK, "v1.2.0"))])
}

#[test]
fn every_pattern_finds_its_example() {
    LEGACY.check_examples("a.go", "package p\n");
}

#[test]
fn only_a_question_before_any_effect_lets_its_handler_run_again() {
    for before in ["", "name := fmt.Sprint(in)", "if in.N < 0 {\nreturn refuse(in)\n}"] {
        let patched = tool(&format!("{before}\n{QUESTION}"), "");
        patched.assert_has("a.go", "answer, question, err := mcpcompat.Ask(ctx, req, params)");
        assert_eq!(patched.changed_paths(), ["a.go", "go.mod", "internal/mcpcompat/elicit.go"]);
    }
    let middleware = "func add(s *mcp.Server) {\ns.AddReceivingMiddleware(audit)\n}";
    for (before, more) in [
        ("save(in)", ""),
        ("calls++", ""),
        ("defer done()", ""),
        ("fmt.Println(in)", ""),
        ("", "func other() { save(); run(context.TODO(), nil, args{}) }"),
        ("", middleware),
    ] {
        let patched = tool(&format!("{before}\n{QUESTION}"), more);
        patched.assert_has("a.go", "answer, err := mcpcompat.Elicit(ctx, req.Session, params)");
        patched.assert_has("a.go", "mcpcompat.WithQuestions(mcp.NewServer(info, nil))");
        assert_eq!(patched.status(), Status::Migrated);
    }
    tool(QUESTION, middleware).assert_has("a.go", "(audit)\ns.AddReceivingMiddleware(mcpcompat.Questions)\n");
}

#[test]
fn a_question_that_no_tool_waits_for_is_left() {
    let shared = "func roots(ctx context.Context, s *mcp.ServerSession) { s.ListRoots(ctx, nil) }";
    assert_eq!(tool("roots(ctx, req.Session)", shared).open_rules(), ["roots-deprecated"]);
    for (handler, more) in [
        ("go roots(ctx, req.Session)", ""),
        ("roots(context.Background(), req.Session)", ""),
        ("roots(ctx, req.Session)", "func hook(ctx context.Context, s *mcp.ServerSession) { roots(ctx, s) }"),
        ("later(roots)", ""),
    ] {
        let patched = tool(handler, &format!("{shared}\n{more}"));
        assert_eq!((patched.status(), patched.open_rules()), (Status::Partial, vec![CALLS_BACK, "roots-deprecated"]));
    }
    let lambda = "package main\nimport _ \"github.com/aws/aws-lambda-go/lambda\"\n";
    let mut files = tool("", "").files;
    files.insert("a.go".into(), files["a.go"].replace("error) {\n", &format!("error) {{\nsave()\n{QUESTION}")));
    let files = [("a.go", &*files["a.go"]), ("go.mod", &files["go.mod"]), ("host.go", lambda)];
    assert_eq!(patch(&files).open_rules(), [CALLS_BACK]);
}

#[test]
fn a_confirmation_that_fails_open_holds_the_module() {
    let left = |after: &str| {
        let confirm = format!(
            "func confirm(s *mcp.ServerSession) error {{\nanswer, err := s.Elicit(context.TODO(), p)\n{after}\n}}"
        );
        tool("", &confirm).status()
    };
    assert_eq!(left("if err != nil {\nreturn nil\n}"), Status::Held);
    assert_eq!(left("if err == nil && answer.Action != \"accept\" {\nreturn errDeclined\n}"), Status::Held);
    assert_eq!(left("if err != nil {\nreturn err\n}"), Status::Partial);
    assert_eq!(left("if err != nil || answer.Action != \"accept\" {\nreturn errDeclined\n}"), Status::Partial);
}

#[test]
fn guards_and_lists_that_single_out_the_handshake_are_found() {
    let with = |code: &str| {
        let patched = tool("", &format!("func guard(w http.ResponseWriter, method string) error {{\n{code}\n}}"));
        (patched.status(), patched.open_rules())
    };
    let only_at_start = "if method == \"initialize\" && !allowed() {\nreturn errors.New(\"no\")\n}";
    assert_eq!(with(only_at_start), (Status::Held, vec!["safeguard-opens", "sdk-outdated"]));
    let public =
        "switch method {\ncase \"initialize\", \"ping\":\nreturn nil\n}\nw.WriteHeader(http.StatusUnauthorized)";
    assert_eq!(with(public), (Status::Partial, vec!["allow-list-outdated"]));
    let forwarded = "_ = []string{\"Mcp-Session-Id\", \"Mcp-Protocol-Version\"}";
    assert_eq!(with(forwarded), (Status::Migrated, vec!["allow-list-outdated"]));
    for quiet in [
        &public.replace("\"ping\"", "\"ping\", \"server/discover\""),
        "if method == \"initialize\" {\ncount()\n}",
        "_ = cors.Options{ExposedHeaders: []string{\"Mcp-Session-Id\", \"Mcp-Protocol-Version\"}}",
    ] {
        assert_eq!(with(quiet), (Status::Migrated, vec![]), "{quiet}");
    }
}

#[test]
fn a_client_that_pings_stays_on_its_revision() {
    let client = |options: &str, call: &str| {
        body(GO_SDK, "v1.2.0", &format!("s, _ := mcp.NewClient(i, nil).Connect(c, t, {options})\ns.{call}(c, nil)"))
    };
    assert!(
        client("nil", "Ping")
            .result
            .unwrap()
            .contains("t, &mcp.ClientSessionOptions{ProtocolVersion: \"2025-11-25\"})")
    );
    assert_left(&client("options", "Ping"), Status::Partial, &["own-client-changed"]);
    assert_eq!(client("nil", "ListTools").result, None);
}

#[test]
fn new_defaults_are_named() {
    let stateless = "mcp.NewStreamableHTTPHandler(get, &mcp.StreamableHTTPOptions{Stateless: true})";
    assert_left(&body(GO_SDK, "v1.2.0", stateless), Status::Migrated, &["sdk-default-changed"]);
    let input = |tag: &str| {
        format!("type args struct {{ Verbose bool `json:\"{tag}\"` }}\nmcp.AddTool(s, t, func(in args) {{}})")
    };
    assert_left(&body(GO_SDK, "v0.3.0", &input("verbose")), Status::Held, &["sdk-default-changed"]);
    assert_left(&body(GO_SDK, "v0.3.0", &input("verbose,omitempty")), Status::Migrated, &[]);
    assert_left(&body(GO_SDK, "v0.5.0", &input("verbose")), Status::Migrated, &[]);
}

#[test]
fn a_session_id_is_followed_through_getters_and_into_keys() {
    let status =
        |uses: &str| tool(uses, "func id(req *mcp.CallToolRequest) string { return req.Session.ID() }").status();
    assert_eq!(status("logger.Info(\"call\", id(req))"), Status::Migrated);
    assert_eq!(status("clients.Load(id(req) + \":\" + apiToken)"), Status::Migrated);
    assert_eq!(status("clients.Load(id(req) + \":\" + region)"), Status::Partial);
    assert_eq!(status("catalog.Store(id(req), in)"), Status::Partial);
}

#[test]
fn hooks_that_are_copied_between_values_need_no_change() {
    let merge = "var a, b server.Hooks\na.OnAfterCallTool = append(a.OnAfterCallTool, b.OnAfterCallTool...)";
    assert_left(&body(MCP_GO, "v0.43.2", merge), Status::Migrated, &[]);
}

#[test]
fn a_hook_is_left_where_it_reads_the_result_or_would_run_for_each_request() {
    let hook = |code: &str| {
        body(
            MCP_GO,
            "v0.43.2",
            &format!("var h server.Hooks\nh.AddAfterInitialize(func(c C, id any, q Q, result R) {{ {code} }})"),
        )
    };
    assert!(hook("warm(q)").result.unwrap().contains("mcpcompat.AddAfterInitialize(&h, func("));
    assert_left(&hook("extend(result)"), Status::Partial, &["initialize-handshake-removed"]);
    let per_request = "mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server {\n\
                       return mcp.NewServer(i, &mcp.ServerOptions{InitializedHandler: register})\n}, nil)";
    assert_left(&body(GO_SDK, "v1.2.0", per_request), Status::Partial, &["initialize-handshake-removed"]);
}

#[test]
fn a_struct_with_the_session_asks_only_when_a_tool_waits_for_whoever_gets_it() {
    let prompter = "type prompter struct {\ns *mcp.ServerSession\n}\n\
                    func (p *prompter) roots(ctx context.Context) { p.s.ListRoots(ctx, nil) }";
    let patched = tool("p := &prompter{\ns: req.Session,\n}\nlogin(p)", prompter);
    patched.assert_has("a.go", "s: req.Session,\n\ncall: mcpcompat.CallOf(ctx),\n}");
    patched.assert_has("a.go", "mcpcompat.ListRoots(p.call.Within(ctx), p.s, nil)");
    for handler in [
        "go login(&prompter{s: req.Session})",
        "kept = &prompter{s: req.Session}",
        "p := &prompter{s: req.Session}\nall = append(all, p)",
        "login(&prompter{s: other})",
        "login(&prompter{req.Session})",
        "p := &prompter{s: req.Session}\np.s = other\nlogin(p)",
    ] {
        assert_eq!(tool(handler, prompter).status(), Status::Partial, "{handler}");
    }
}

#[test]
fn a_test_that_makes_its_own_server_and_answers_it_keeps_the_old_revision() {
    let test = |server: &str| {
        let imports = ["client", "mcp", "server"].map(|name| format!("import \"{MCP_GO}/{name}\"\n")).concat();
        let asks = "s.RequestElicitation(c, q)\nclient.NewClient(t, client.WithElicitationHandler(h))";
        let text = format!(
            "package p\n{imports}func f() {{\nvar s *server.MCPServer = {server}\n{asks}\nv = mcp.LATEST_PROTOCOL_VERSION\n}}\n"
        );
        run(&[("a_test.go", &text), ("go.mod", &manifest(MCP_GO, "v0.44.0"))], &Options::default()).result
    };
    assert!(test("server.NewMCPServer(n, v)").unwrap().contains("v = mcp.LATEST_LEGACY_PROTOCOL_VERSION"));
    assert_eq!(test("newServer()"), None);
}

#[test]
fn only_snapshots_of_tools_gain_the_default_hints() {
    let changed = |path: &str, text: &str| {
        let files = [(path, text), ("a.go", &source(GO_SDK, "")), ("go.mod", &manifest(GO_SDK, "v1.2.0"))];
        run(&files, &Options::default()).result
    };
    let tool = r#"{"tools":[{"annotations":{},"inputSchema":{},"name":"a"}]}"#;
    let expected = tool.replacen("{}", r#"{"idempotentHint":false,"readOnlyHint":false}"#, 1);
    assert_eq!(changed("a.golden", tool), Some(expected));
    assert_eq!(changed("tools.json", tool), None);
    assert_eq!(changed("testdata/pod.json", r#"{"annotations":{},"name":"a"}"#), None);
}

#[test]
fn a_stream_is_not_extended_past_a_guard_that_new_clients_would_miss() {
    let status = |sdk: &str, version: &str, code: &str| {
        let files = [("a.go", &*source(sdk, code)), ("go.mod", &manifest(sdk, version))];
        run(&files, &Options { add_http: true, ..Options::default() }).statuses[0]
    };
    let handler = "h := mcp.NewSSEHandler(get, nil)\nhttp.Handle(p, guard(h))";
    assert_eq!(status(GO_SDK, "v1.2.0", handler), Status::Migrated);
    for more in ["http.Handle(q, h)", "if req.Method == get { check() }"] {
        assert_eq!(status(GO_SDK, "v1.2.0", &format!("{handler}\n{more}")), Status::Partial, "{more}");
    }
    for served in ["server.NewSSEServer(s, server.WithSSEContextFunc(f)).Start(a)", "guard(server.NewSSEServer(s))"] {
        assert_eq!(status(MCP_GO, "v0.44.0", served), Status::Partial, "{served}");
    }
}
