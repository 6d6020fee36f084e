//! What the engine decides, shown on a Go module because its rewrites are the shortest.

use crate::config::ignore;
use crate::finding::Selection;
use crate::patch::harness::{Patched, patch_once};
use crate::patch::{Request, Status};

const MODULE: &str = "module m\n\ngo 1.26\n\nrequire github.com/mark3labs/mcp-go v0.43.2\n";
const HOLDS: &str = "_ = mcp.Annotations{Priority: 1}";
const CORS: &str = "server.NewStreamableHTTPServer(s)\nserver.WithCORSAllowedHeaders(\"Accept\")";

fn patch(body: &str, request: Request) -> Patched {
    let source = format!(
        "package p\nimport (\n\"github.com/mark3labs/mcp-go/mcp\"\n\"github.com/mark3labs/mcp-go/server\"\n)\nfunc f() {{\n{body}\n}}\n"
    );
    let request = Request { is_ignored: Some(ignore::is_ignored), is_accepted: Some(ignore::is_accepted), ..request };
    patch_once(&[("a.go", &source), ("go.mod", MODULE)], &request)
}

fn skipping(rule: &'static str) -> Request {
    Request { selection: Selection { skip: [rule].into(), ..Selection::default() }, ..Request::default() }
}

#[test]
fn a_hold_drops_every_edit_and_leaves_the_old_sdk_open() {
    let patched = patch(&format!("{HOLDS}\n{CORS}"), Request::default());
    assert_eq!((patched.status(), patched.changed_paths()), (Status::Held, vec![]));
    assert_eq!(patched.open(), ["sdk-api-changed breaking a.go:7", "sdk-outdated breaking go.mod:5"]);
    assert_eq!(patched.findings.len(), 2);
}

#[test]
fn an_accepted_hold_moves_the_package_and_stays_listed() {
    let by_flag = patch(HOLDS, Request { accepted: ["sdk-api-changed"].into(), ..Request::default() });
    let by_comment = patch(&format!("{HOLDS} // mcp-migrate: accept[sdk-api-changed] -- ours"), Request::default());
    for patched in [by_flag, by_comment] {
        assert_eq!((patched.status(), patched.changed_paths()), (Status::Partial, vec!["go.mod"]));
        assert_eq!(patched.open(), ["sdk-api-changed breaking a.go:7"]);
    }
}

#[test]
fn a_package_stays_held_unless_every_hold_is_accepted() {
    for comment in ["accept[sdk-private-api]", "ignore[sdk-api-changed]"] {
        assert_eq!(patch(&format!("{HOLDS} // mcp-migrate: {comment}"), Request::default()).status(), Status::Held);
    }
    let one_of_two = format!("{HOLDS} // mcp-migrate: accept[sdk-api-changed]\n{HOLDS}");
    assert_eq!(patch(&one_of_two, Request::default()).status(), Status::Held);
}

#[test]
fn leaving_out_a_rewrite_holds_the_package_only_if_it_is_needed() {
    assert_eq!(patch(CORS, Request::default()).changed_paths(), ["a.go", "go.mod"]);
    let commented = format!("{CORS} // mcp-migrate: ignore[cors-headers-allowed]");
    for optional in [patch(CORS, skipping("cors-headers-allowed")), patch(&commented, Request::default())] {
        assert_eq!((optional.status(), optional.changed_paths()), (Status::Migrated, vec!["go.mod"]));
    }
    let needed = patch("mcp.WithAnnotations(roles, 1)", skipping("sdk-api-changed"));
    assert_eq!((needed.status(), needed.open_rules()), (Status::Held, vec!["rewrite-withheld", "sdk-outdated"]));
}

#[test]
fn a_question_that_a_comment_sets_aside_is_left_in_every_language() {
    const COMMENT: &str = "mcp-migrate: ignore[request-scoped-server-requests-only] -- old clients only";
    let script = format!(
        "import {{ McpServer }} from '@modelcontextprotocol/sdk/server/mcp.js';\n\
         import {{ StdioServerTransport }} from '@modelcontextprotocol/sdk/server/stdio.js';\n\
         const server = new McpServer(info);\n\
         server.tool('a', async () => {{\nreturn show(await server.server.elicitInput(form)); // {COMMENT}\n}});\n\
         await server.connect(new StdioServerTransport());\n"
    );
    let python = format!(
        "from mcp.server.fastmcp import Context, FastMCP\napp = FastMCP('a')\n@app.tool()\n\
         async def a(ctx: Context):\n    answer = await ctx.elicit('Sure?', Form)  # {COMMENT}\n    return answer.action\n"
    );
    let go = format!(
        "package p\nimport (\n\"github.com/mark3labs/mcp-go/mcp\"\n\"github.com/mark3labs/mcp-go/server\"\n)\n\
         var s = server.NewMCPServer(name, version)\n\
         func a(ctx C, r mcp.CallToolRequest) {{\nshow(s.RequestElicitation(ctx, form)) // {COMMENT}\n}}\n"
    );
    for files in [
        [("package.json", r#"{"dependencies": {"@modelcontextprotocol/sdk": "^1.26.0"}}"#), ("a.mjs", &script)],
        [("requirements.txt", "mcp>=1.20,<2\n"), ("a.py", &python)],
        [("go.mod", MODULE), ("a.go", &go)],
    ] {
        assert_eq!(patch_once(&files, &Request::default()).status(), Status::Migrated, "{files:?}");
        let commented = patch_once(&files, &Request { is_ignored: Some(ignore::is_ignored), ..Request::default() });
        assert_eq!(commented.status(), Status::Partial, "{:?}", commented.open());
    }
}

#[test]
fn an_edit_to_a_generated_file_is_pointed_out() {
    let notes = |first_line: &str| {
        let source = format!(
            "{first_line}\n\npackage p\nimport \"github.com/mark3labs/mcp-go/server\"\nfunc f() {{\n{CORS}\n}}\n"
        );
        let patched = patch_once(&[("a.go", &source), ("go.mod", MODULE)], &Request::default());
        patched.notes.into_iter().filter(|note| note.starts_with("`a.go` says that it is generated.")).count()
    };
    assert_eq!(notes("// Code generated by gen. DO NOT EDIT."), 1);
    assert_eq!(notes("// Package p serves generated images."), 0);
}
