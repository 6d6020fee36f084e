mod new_clients;

use super::sdk;
use crate::patch::harness::{Patched, patch, patch_with};
use crate::patch::{Options, Status};

const GO_SDK: &str = "github.com/modelcontextprotocol/go-sdk";
const MCP_GO: &str = "github.com/mark3labs/mcp-go";

#[derive(Debug)]
struct Outcome {
    statuses: Vec<Status>,
    /// The rule of each finding that is left for a person, but for the requirement itself.
    left: Vec<&'static str>,
    /// The first file after the edits, if it changes.
    result: Option<String>,
    next_steps: Vec<String>,
}

fn run(files: &[(&str, &str)], options: &Options) -> Outcome {
    let mut patched = patch_with(files, options);
    Outcome {
        statuses: patched.packages.iter().map(|package| package.status()).collect(),
        left: patched.open_rules().into_iter().filter(|rule| *rule != "sdk-outdated").collect(),
        result: patched.changed.remove(files[0].0),
        next_steps: patched.packages.into_iter().flat_map(|package| package.next_steps).collect(),
    }
}

fn manifest(sdk: &str, version: &str) -> String {
    format!("module m\n\ngo 1.26\n\nrequire {sdk} {version}\n")
}

fn source(sdk: &str, body: &str) -> String {
    let request = if sdk == GO_SDK { "*mcp.CallToolRequest" } else { "mcp.CallToolRequest" };
    format!(
        "package p\n\nimport (\n\t\"log\"\n\t\"net/http\"\n\n\t\"{sdk}/mcp\"\n\t\"{sdk}/server\"\n\t\"x.io/chat\"\n)\n\nfunc f(r {request}) {{\n{body}\n}}\n"
    )
}

/// Migrates a module whose one function has this body.
fn body(sdk: &str, version: &str, body: &str) -> Outcome {
    run(&[("a.go", &source(sdk, body)), ("go.mod", &manifest(sdk, version))], &Options::default())
}

#[track_caller]
fn assert_left(outcome: &Outcome, status: Status, left: &[&str]) {
    assert_eq!((&outcome.statuses[..], &outcome.left[..]), (&[status][..], left), "{outcome:?}");
}

#[test]
fn a_new_enough_release_is_ready_and_a_pre_release_is_not() {
    assert_left(&body(GO_SDK, "v1.7.0", ""), Status::Ready, &[]);
    assert_left(&body(MCP_GO, "v1.11.1-0.20261201000000-abcdefabcdef", ""), Status::Ready, &[]);
    assert_left(&body(GO_SDK, "v1.7.0-pre.1", ""), Status::Migrated, &[]);
    assert_left(&body(GO_SDK, "v0.2.0", ""), Status::Held, &["sdk-api-changed"]);
    assert_left(&body(MCP_GO, "main", ""), Status::Held, &["dependency-blocks-upgrade"]);
}

#[test]
fn an_indirect_requirement_counts_only_when_imported() {
    let stale = manifest(MCP_GO, "v0.32.0 // indirect");
    assert!(run(&[("go.mod", &stale)], &Options::default()).statuses.is_empty());
    assert_left(&body(MCP_GO, "v0.32.0 // indirect", ""), Status::Migrated, &[]);
    let under_framework = run(&[("go.mod", &format!("{stale}require x.io/mcpkit v1.0.0\n"))], &Options::default());
    assert_left(&under_framework, Status::Unsupported, &["framework-holds-sdk"]);
    assert_eq!(under_framework.result, None);
    assert!(
        run(&[("go.mod", &manifest(&format!("{MCP_GO}/otel"), "v0.1.0"))], &Options::default()).statuses.is_empty()
    );
}

#[test]
fn a_replacement_holds_the_module_only_while_it_applies() {
    let with =
        |line: &str| run(&[("go.mod", &format!("{}{line}\n", manifest(MCP_GO, "v0.32.0")))], &Options::default());
    for line in [format!("replace {MCP_GO} => ../fork"), format!("replace {MCP_GO} v0.32.0 => x.io/fork v0.1.0")] {
        assert_left(&with(&line), Status::Held, &["dependency-blocks-upgrade"]);
    }
    for line in [format!("// replace {MCP_GO} => ../fork"), format!("replace {MCP_GO} v0.20.0 => ../fork")] {
        assert_left(&with(&line), Status::Migrated, &[]);
    }
}

#[test]
fn linked_modules_move_together_and_others_alone() {
    let (old, user) = (manifest(MCP_GO, "v0.32.0"), "module u\n\ngo 1.22\n\nreplace m => ../lib\n");
    let mut files =
        vec![("user/go.mod", user), ("lib/go.mod", &old), ("other/go.mod", &old), ("lib/vendor/modules.txt", "")];
    let moved = run(&files, &Options::default());
    assert!(moved.result.unwrap().contains("go 1.25.5\n"));
    assert_eq!(moved.next_steps, ["go mod tidy", "go mod vendor", "go mod tidy"]);

    let broken = source(MCP_GO, "if {");
    files.push(("lib/a.go", &broken));
    let held = run(&files, &Options::default());
    assert_eq!(
        (held.statuses, held.left, held.result),
        (vec![Status::Held, Status::Migrated], vec!["source-unreadable"], None)
    );
}

#[test]
fn an_unreadable_manifest_holds_its_module() {
    let conflicted = format!("{}<<<<<<< HEAD\n", manifest(GO_SDK, "v1.2.0"));
    assert_left(&run(&[("go.mod", &conflicted)], &Options::default()), Status::Held, &["source-unreadable"]);
    let files = [("a/go.mod", &*manifest(GO_SDK, "v1.2.0")), ("go.work", "use (\n")];
    assert_left(&run(&files, &Options::default()), Status::Held, &["source-unreadable"]);
}

#[test]
fn a_use_with_no_rewrite_holds_only_the_versions_before_its_change() {
    for (sdk, before, since, code) in [
        (MCP_GO, "v0.28.0", "v0.29.0", "p := r.Params\n_ = p.Arguments[\"a\"]"),
        (MCP_GO, "v0.28.0", "v0.29.0", "_ = unknown().Params.Arguments[\"a\"]"),
        (MCP_GO, "v0.28.0", "v0.29.0", "type own mcp.CallToolRequest\n_ = own(r).Params.Arguments"),
        (MCP_GO, "v0.36.0", "v0.37.0", "mcp.NewToolResultText(\"\").Meta[\"a\"] = 1"),
        (MCP_GO, "v0.43.2", "v0.44.0", "_ = mcp.Annotations{Priority: 1}"),
        (MCP_GO, "v0.58.0", "v1.0.0", "_ = mcp.Implementation{\"a\", \"1\"}"),
        (GO_SDK, "v0.7.0", "v0.8.0", "var t mcp.Tool\n_ = t.InputSchema.Properties"),
        (GO_SDK, "v1.6.1", "v1.7.0", "const code = mcp.CodeResourceNotFound"),
    ] {
        let held = body(sdk, before, code);
        assert_left(&held, Status::Held, &["sdk-api-changed"]);
        assert_eq!(held.result, None);
        assert!(body(sdk, since, code).left.is_empty(), "{code}");
    }
}

/// Patches a row's example, as code written for the release before `before`, or else for the last old one.
fn example(sdk: &sdk::Sdk, before: Option<sdk::Release>, code: &str) -> Patched {
    let version = match before {
        Some((1, 0)) => "v0.58.0".to_owned(),
        Some((major, minor)) => format!("v{major}.{}.0", minor - 1),
        None => format!("{}-pre.1", sdk.first),
    };
    let packages = ["auth", "client", "client/transport", "mcptest", "oauthex", "util"];
    let imports: String = packages.iter().map(|package| format!("\t\"{}\"\n", sdk.import_path(package))).collect();
    let text = source(&sdk.module, code).replace("\t\"x.io/chat\"\n", &imports);
    patch(&[("a.go", &text), ("go.mod", &manifest(&sdk.module, &version))])
}

#[test]
fn every_row_finds_or_rewrites_its_example() {
    for sdk in sdk::all() {
        for row in &sdk.uses {
            let patched = example(sdk, row.before, &row.example);
            assert!(
                patched.open_findings().any(|finding| row.diagnosis.made(finding)),
                "{row:?}\n{:?}",
                patched.open()
            );
        }
        for row in &sdk.changes {
            example(sdk, Some(row.before), &row.example).assert_has("a.go", &row.result);
        }
        for (member, name) in &sdk.named_structs {
            let (owner, field) = member.split_once('.').unwrap();
            let with = |value: &str| format!("_ = mcp.{}{{{field}: {value}{{}}}}", owner.replace('*', "Tool"));
            example(sdk, None, &with("struct{ A int }")).assert_has("a.go", &with(&format!("mcp.{name}")));
        }
    }
}

#[test]
fn a_row_is_found_in_a_file_that_does_not_import_the_sdk() {
    let holder = format!("package p\nimport \"{MCP_GO}/server\"\ntype app struct{{ s *server.MCPServer }}\n");
    let user = "package p\nfunc (a app) start() { a.s.EnableSampling() }\n";
    let files = [("a.go", &*holder), ("b.go", user), ("go.mod", &manifest(MCP_GO, "v0.43.2"))];
    assert_left(&run(&files, &Options::default()), Status::Migrated, &["sampling-deprecated"]);
}

#[test]
fn a_handler_is_left_alone_only_when_it_surely_serves_new_clients() {
    let is_rewritten = |setup: &str| {
        body(GO_SDK, "v1.8.0", &format!("{setup}\nmcp.NewStreamableHTTPHandler(get, o)")).result.is_some()
    };
    let options = "o := &mcp.StreamableHTTPOptions";
    assert!(!is_rewritten(&format!("{options}{{Stateless: true}}")));
    assert!(!is_rewritten(&format!("{options}{{}}\no.Stateless = true")));
    assert!(is_rewritten(&format!("{options}{{Stateless: config.Stateless}}")));
    assert!(is_rewritten(&format!("{options}{{}}\nif x {{\no.Stateless = true\n}}")));
    assert!(is_rewritten(&format!("{options}{{Stateless: true}}\nif x {{\no = nil\n}}")));
}

#[test]
fn the_helper_takes_a_free_name_in_each_build() {
    let serves = source(GO_SDK, "mcp.NewStreamableHTTPHandler(get, nil)");
    let tagged = format!("//go:build extra\n\n{serves}");
    let files = [
        ("b.go", &*tagged),
        ("a.go", &serves),
        ("c.go", "package p\nvar newMCPHandler int\n"),
        ("go.mod", &manifest(GO_SDK, "v1.8.0")),
    ];
    assert!(run(&files, &Options::default()).result.unwrap().contains("\nfunc newMCPHandler3("));
}

#[test]
fn sdk_only_leaves_the_entry_point_and_says_so() {
    let files =
        [("a.go", &*source(GO_SDK, "mcp.NewStreamableHTTPHandler(get, nil)")), ("go.mod", &manifest(GO_SDK, "v1.2.0"))];
    let outcome = run(&files, &Options { sdk_only: true, ..Options::default() });
    assert_left(&outcome, Status::Partial, &["legacy-entry-point"]);
    assert_eq!(outcome.result, None);
}

#[test]
fn cors_lists_gain_what_they_lack() {
    let after = |list: &str| {
        let code = |list| format!("server.NewStreamableHTTPServer(s)\n{list}");
        body(MCP_GO, "v1.0.0", &code(list)).result.map(|text| text.lines().rev().nth(1).unwrap().to_owned())
    };
    let added = r#""Mcp-Method", "Mcp-Name""#;
    let options = after(r#"_ = cors.Options{AllowedHeaders: []string{"mcp-protocol-version"}}"#).unwrap();
    assert!(options.ends_with(&format!(", {added}}}}}")), "{options}");
    assert!(
        after(r#"server.WithCORSAllowedHeaders("Accept", "Authorization")"#).unwrap().ends_with(&format!("{added})"))
    );
    assert!(
        after(r#"c.AllowHeaders = "Accept,Mcp-Name""#).unwrap().ends_with("Mcp-Name,Mcp-Protocol-Version,Mcp-Method\"")
    );
    for unchanged in ["\"*\"", "r.Header.Get(\"Access-Control-Request-Headers\")"] {
        assert_eq!(after(&format!("h.Set(\"Access-Control-Allow-Headers\", {unchanged})")), None);
    }
    assert_eq!(body(MCP_GO, "v1.0.0", r#"h.Set("Access-Control-Allow-Headers", "Accept")"#).result, None);
}

#[test]
fn calls_back_and_deprecated_features_are_reported_and_lookalikes_are_not() {
    let calls_back = "request-scoped-server-requests-only";
    assert_left(
        &body(GO_SDK, "v1.2.0", "s := r.Session\ns.CreateMessage(c, p)"),
        Status::Partial,
        &[calls_back, "sampling-deprecated"],
    );
    assert_left(
        &body(MCP_GO, "v0.43.2", "server.ServerFromContext(c).RequestElicitation(c, p)"),
        Status::Partial,
        &[calls_back],
    );
    assert_left(&body(GO_SDK, "v1.2.0", "r.Session.Log(c, p)"), Status::Migrated, &["logging-deprecated"]);
    assert_left(
        &body(GO_SDK, "v1.2.0", "_ = mcp.CreateMessageParams{IncludeContext: \"allServers\"}"),
        Status::Migrated,
        &["includecontext-values-deprecated"],
    );
    assert_left(
        &body(MCP_GO, "v0.58.0", "server.WithTaskCapabilities(true, true, true)"),
        Status::Migrated,
        &["tasks-core-to-extension"],
    );
    let lookalikes = "chat.New().CreateMessage(c, p)\nchat.New().Elicit()\nt.Log(1)\n_ = mcp.LoggingTransport{}";
    assert_left(&body(GO_SDK, "v1.2.0", lookalikes), Status::Migrated, &[]);
    // Here the call may be for old clients only, so it is named and does not block.
    let guarded = "if version < \"2026-07-28\" {\nr.Session.Elicit(c, p)\n}";
    assert_left(&body(GO_SDK, "v1.8.0", guarded), Status::Ready, &[calls_back]);
}

#[test]
fn a_session_id_matters_unless_it_is_only_logged_or_never_shared() {
    let state = ["explicit-state-handles"];
    for code in [
        "carts[r.Session.ID()]++",
        "id := r.Session.ID()\nlog.Print(id)\ncarts.Load(id)",
        "var _ map[*mcp.ServerSession]int",
    ] {
        assert_left(&body(GO_SDK, "v1.2.0", code), Status::Partial, &state);
        assert_left(&body(GO_SDK, "v1.2.0", &format!("_ = mcp.StdioTransport{{}}\n{code}")), Status::Migrated, &[]);
    }
    let logged = "id := \"none\"\nid = r.Session.ID()\nif id != \"\" {\nlogger.With(\"id\", id).Info(\"call\")\n}";
    assert_left(&body(GO_SDK, "v1.2.0", logged), Status::Migrated, &[]);

    let per_session = "mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server {\ns, n := mcp.NewServer(i, nil), 0\n\
                       add(s, func() { local := 0; local++; n++ })\nreturn s\n}, nil)";
    assert_left(&body(GO_SDK, "v1.2.0", per_session), Status::Partial, &state);
    assert_left(&body(GO_SDK, "v1.2.0", &per_session.replace("n++", "_ = n")), Status::Migrated, &[]);
}

#[test]
fn middleware_blocks_only_when_it_demands_the_session_header() {
    let with = |code: &str| {
        let read = "server.NewStreamableHTTPServer(s)\nvar q *http.Request\nid := q.Header.Get(\"Mcp-Session-Id\")";
        body(MCP_GO, "v0.43.2", &format!("{read}\n{code}"))
    };
    let (refusal, header) = ("if id == \"\" {\nhttp.Error(w, m, 400)\nreturn\n}", ["mcp-session-id-removed"]);
    assert_left(&with(refusal), Status::Partial, &header);
    assert_left(&with(&format!("if q.Method == http.MethodDelete {{\n{refusal}\n}}")), Status::Migrated, &header);
    assert_left(&with("log.Print(id)"), Status::Migrated, &[]);
    assert_left(
        &with("server.ServerFromContext(c).AddSessionTool(a, b, c)"),
        Status::Partial,
        &["explicit-state-handles"],
    );
}

#[test]
fn arguments_that_are_stored_stay_as_they_are() {
    assert_eq!(body(MCP_GO, "v0.28.0", "r.Params.Arguments, err = decode()").result, None);
}

#[test]
fn a_handshake_hook_matters_unless_it_only_logs() {
    let hook = |code: &str| {
        body(GO_SDK, "v1.2.0", &format!("_ = mcp.ServerOptions{{InitializedHandler: func() {{ {code} }}}}"))
    };
    assert_left(&hook("connect()"), Status::Partial, &["initialize-handshake-removed"]);
    assert_left(&hook("ready = true"), Status::Partial, &["initialize-handshake-removed"]);
    assert_left(&hook("name := who(); log.Print(name)"), Status::Migrated, &[]);
}

#[test]
fn a_server_that_new_clients_cannot_reach_is_partial() {
    let (sse, entry) = ("http-sse-transport-deprecated", "legacy-entry-point");
    assert_left(&body(MCP_GO, "v0.32.0", "server.NewSSEServer(s)"), Status::Partial, &[sse, entry]);
    assert_left(&body(MCP_GO, "v0.32.0", "server.NewSSEServer(s)\nserver.ServeStdio(s)"), Status::Migrated, &[sse]);
    assert_left(
        &body(GO_SDK, "v1.2.0", "_ = &mcp.StreamableServerTransport{SessionID: id}"),
        Status::Partial,
        &[entry],
    );
    let pinned =
        |versions: &str| body(MCP_GO, "v1.0.0", &format!("server.WithStreamableHTTPProtocolVersions({versions})"));
    assert_left(&pinned("\"2025-06-18\", mcp.ProtocolVersion20251125"), Status::Partial, &[entry]);
    assert_left(&pinned("\"2025-06-18\", mcp.ProtocolVersion20260728"), Status::Ready, &[]);
}
