use super::{APP, OLD_FASTMCP, OLD_MCP, patch};
use crate::patch::Status;

/// Each source, after `prelude`, must give this status, and a finding of the rule beside it on its last line.
#[track_caller]
fn assert_reports(manifest: (&str, &str), prelude: &str, status: Status, cases: &[(&str, &str)]) {
    for (source, rule) in cases {
        let source = format!("{prelude}{source}\n");
        let result = patch(&[manifest, ("server.py", &source)]);
        let place = format!(" server.py:{}", source.lines().count());
        let is_expected = |finding: &String| finding.starts_with(rule) && finding.ends_with(&place);
        assert!(result.open().iter().any(is_expected), "{source}: {:?}", result.open());
        assert_eq!(result.status(), status, "{source}");
        assert_eq!(result.changed_paths().is_empty(), status == Status::Held, "{source}");
    }
}

#[test]
fn what_would_break_old_clients_holds_the_package() {
    let cases = [
        ("def f(ctx: Context): return carts[ctx.session]", "explicit-state-handles breaking"),
        ("def f(ctx: Context):\n    session = ctx.session\n    return id(session)", "explicit-state-handles breaking"),
        (
            "from mcp.server.websocket import websocket_server\nwebsocket_server()\nimport mcp.shared.progress",
            "sdk-api-changed",
        ),
        ("app._mcp_server.request_handlers[X] = f", "sdk-api-changed breaking"),
        ("app._mcp_server.experimental.enable_tasks()", "tasks-core-to-extension breaking"),
        ("from mcp import ServerSession\nServerSession._received_request = f", "sdk-private-api breaking"),
        ("async def f(): return (await app.call_tool('a', {}))[0]", "sdk-api-changed breaking"),
        ("app._tool_manager.get_tool('a').fn()", "sdk-private-api breaking"),
        ("app.sse_app('/mount')", "sdk-api-changed breaking"),
        ("app.version = '1'", "sdk-api-changed breaking"),
        ("@app.resource('a://b')\ndef f(ctx: Context): ...", "sdk-api-changed breaking"),
        ("from mcp.client.sse import sse_client\nsse_client('u', auth=mine)", "sdk-api-changed breaking"),
        (
            "from mcp.types import Tool\nclass Own:\n    mimeType = 1\ndef f(x): return x.mimeType",
            "sdk-api-changed breaking",
        ),
        (
            "from mcp.client.sse import sse_client\ntry: sse_client('u')\nexcept httpx.ConnectError: ...",
            "sdk-api-changed breaking",
        ),
        (
            "from mcp import ClientSession, McpError\ndef f(s: ClientSession, e: McpError): return e.error.code == 408",
            "sdk-api-changed breaking",
        ),
        (
            "async def f(ctx: Context): await ctx.elicit('q', Form)\nclass Form(Base):\n    tags: list[str]",
            "sdk-api-changed breaking",
        ),
        ("def broken(:", "source-unreadable breaking"),
    ];
    assert_reports(OLD_MCP, APP, Status::Held, &cases);
}

#[test]
fn what_fastmcp_4_lost_holds_the_package() {
    let cases = [
        ("async def f(ctx: Context): await ctx.sample('q')", "request-scoped-server-requests-only breaking"),
        ("def f(ctx: Context): ctx.set_state('k', 1)", "sdk-api-changed breaking"),
        (
            "from fastmcp.server.middleware import Middleware\nclass Gate(Middleware):\n    async def on_initialize(self, c, n): raise Refused",
            "safeguard-opens breaking",
        ),
        (
            "@app.tool\nasync def f() -> list[Row]: ...\nclass Row(Base):\n    id: int = Field(alias='ID')",
            "sdk-api-changed breaking",
        ),
        ("app.import_server(other)", "sdk-api-changed breaking"),
        ("FastMCP('b', include_tags={'x'})", "sdk-api-changed breaking"),
        ("@app.tool\ndef f(): ...\nf.disable()", "sdk-api-changed breaking"),
    ];
    assert_reports(OLD_FASTMCP, "from fastmcp import Context, FastMCP\napp = FastMCP('a')\n", Status::Held, &cases);
}

#[test]
fn what_fails_only_for_new_clients_makes_it_partial() {
    let cases = [
        ("async def f(ctx: Context): await ctx.session.send_ping()", "request-scoped-server-requests-only breaking"),
        ("def f(ctx: Context): start(ctx.session.send_tool_list_changed())", "list-changed-delivered breaking"),
        ("PUBLIC = {'initialize', 'tools/list'}", "allow-list-outdated breaking"),
        (
            "def f(ctx: Context): return ctx.request_context.request.headers.get('mcp-session-id')",
            "explicit-state-handles",
        ),
        ("app.run(transport='sse')", "legacy-entry-point breaking"),
    ];
    assert_reports(OLD_MCP, APP, Status::Partial, &cases);
}

#[test]
fn deprecated_features_do_not_stop_a_migration() {
    let cases = [
        ("async def f(ctx: Context): await ctx.info('m')", "logging-deprecated deprecated"),
        ("async def f(ctx: Context): await ctx.session.list_roots()", "roots-deprecated"),
        (
            "async def f(ctx): await ctx.session.create_message([], include_context='allServers')",
            "includecontext-values",
        ),
        ("app.run()\napp.run('sse')", "http-sse-transport-deprecated deprecated"),
    ];
    assert_reports(OLD_MCP, APP, Status::Migrated, &cases);
}

#[test]
fn what_would_change_in_silence_is_a_warning() {
    let cases = [
        ("app.tool(annotations={'readOnlyHint': True, 'room': 1})(f)", "sdk-default-changed warning"),
        ("from mangum import Mangum\nFastMCP('b', stateless_http=True)", "sdk-default-changed warning"),
        ("FORWARDED = ['accept', 'mcp-session-id']", "allow-list-outdated warning"),
        ("if hasattr(app, '_session_manager'):\n    print(app._session_manager)", "sdk-private-api warning"),
    ];
    assert_reports(OLD_MCP, APP, Status::Migrated, &cases);
    let template = [("app.resource('a://{route*}')(f)", "sdk-default-changed warning")];
    assert_reports(OLD_FASTMCP, "from fastmcp import FastMCP\napp = FastMCP('a')\n", Status::Migrated, &template);
}

#[test]
fn lookalikes_are_not_reported() {
    let source = "import logging, requests\nfrom mcp import ClientSession\nlog = logging.getLogger()\n\
        class Own:\n    request_handlers = {}\n    def elicit(self): ...\n    def f(self):\n        \
        self.session = requests.Session()\n        pool[self.session] = self.request_handlers, self.elicit()\n\
        async def f(ctx: Context, db, client: ClientSession):\n    log.info(id(ctx.session))\n    \
        db.session.add(1)\n    await client.send_ping()\n";
    assert_eq!(patch(&[OLD_MCP, ("server.py", &format!("{APP}{source}"))]).open(), [""; 0]);
}

#[test]
fn a_test_that_cannot_be_rewritten_is_reported_and_holds_nothing() {
    let test =
        "from server import app\napp._mcp_server.request_handlers\nassert 'mcp.server.fastmcp.FastMCP' in str(app)\n";
    let result = patch(&[OLD_MCP, ("server.py", APP), ("tests/test_a.py", test)]);
    assert_eq!(result.statuses(), [("", Status::Migrated)]);
    assert_eq!(
        result.open(),
        ["sdk-api-changed warning tests/test_a.py:2", "sdk-api-changed warning tests/test_a.py:3"]
    );
}

#[test]
fn manual_work_is_still_reported_after_the_migration() {
    let first =
        patch(&[OLD_MCP, ("server.py", &format!("{APP}async def f(ctx: Context): await ctx.session.send_ping()\n"))]);
    let again = patch(&[("requirements.txt", first.file("requirements.txt")), ("server.py", first.file("server.py"))]);
    assert_eq!((again.statuses(), again.open().len()), (vec![("", Status::Partial)], 1));
}
