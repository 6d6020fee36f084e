//! Overrides, hooks and state: the forms that are left to a person. `e2e/python/hooks.rs` runs the others.

use super::{APP, OLD_MCP, patch};
use crate::patch::Status;
use crate::patch::harness::Patched;

fn fastmcp(source: &str) -> Patched {
    let head = "from fastmcp import Context, FastMCP\nfrom fastmcp.server.middleware import Middleware\n";
    patch(&[("requirements.txt", "fastmcp>=3,<4\n"), ("a.py", &format!("{head}app = FastMCP('a')\n{source}\n"))])
}

#[test]
fn an_override_that_looks_at_the_outcome_of_a_call_holds() {
    let status = |body: &str| {
        fastmcp(&format!("class Mine(FastMCP):\n    async def _call_tool_mcp(self, k, a):\n        {body}")).status()
    };
    let inherited = "await super()._call_tool_mcp(k, a)";
    assert_eq!(status(&format!("check(k)\n        return {inherited}")), Status::Migrated);
    assert_eq!(status(&format!("return redact({inherited})")), Status::Held);
    assert_eq!(status(&format!("try: return {inherited}\n        except Exception: raise Masked")), Status::Held);
}

#[test]
fn an_override_of_the_app_takes_the_new_options() {
    let source = "class Mine(FastMCP):\n    def http_app(self, path=None):\n        return super().http_app(path)";
    fastmcp(source).assert_has("a.py", "(self, path=None, **kwargs):\n        return super().http_app(path, **kwargs)");
}

#[test]
fn a_hook_that_needs_the_handshake_or_a_session_is_left() {
    let status = |body: &str| {
        fastmcp(&format!("class Hook(Middleware):\n    async def on_initialize(self, c, then):\n        {body}"))
            .status()
    };
    assert_eq!(status("warm()\n        return await then(c)"), Status::Migrated);
    assert_eq!(status("result = await then(c)\n        result.instructions = 'x'"), Status::Partial);
    assert_eq!(status("await c.fastmcp_context.set_state('k', 1)\n        return await then(c)"), Status::Partial);
}

#[test]
fn state_is_kept_for_the_process_only_on_stdio() {
    let status =
        |run: &str| fastmcp(&format!("async def f(ctx: Context): await ctx.set_state('k', 1)\n{run}")).status();
    assert_eq!((status("app.run()"), status("app.run('http')")), (Status::Migrated, Status::Partial));
}

#[test]
fn the_data_of_an_empty_form_is_not_replaced_in_silence() {
    let source = "async def f(ctx: Context):\n    answer = await ctx.elicit('q')\n    return answer.data";
    assert_eq!(fastmcp(source).status(), Status::Held);
}

#[test]
fn a_transport_is_followed_through_a_variable() {
    let source = "from mcp.client.streamable_http import GetSessionIdCallback, streamable_http_client\n\
        async def f(stack):\n    \
        opened: tuple[R, W, GetSessionIdCallback] = await stack.enter_async_context(streamable_http_client(u))\n    \
        read, write, _ = opened\n";
    let result = patch(&[OLD_MCP, ("a.py", source)]);
    result.assert_has("a.py", "import streamable_http_client\n");
    result.assert_has("a.py", "opened = await");
    result.assert_has("a.py", "read, write = opened");
}

#[test]
fn an_example_on_a_framework_does_not_hold_the_project_around_it() {
    let example = "[project]\nname = \"demo\"\ndependencies = [\"crewai\"]\n";
    let files = [("examples/a/pyproject.toml", example), ("examples/a/main.py", "import mcp\n")];
    patch(&[OLD_MCP, ("a.py", APP), files[0], files[1], ("examples/b/requirements.txt", "mcp\n")])
        .assert_has("a.py", "mcp.server.mcpserver");
}

#[test]
fn what_a_projects_tests_rely_on_is_kept() {
    let server =
        format!("{APP}@app.tool()\nasync def add(n: int): return f(n)\napp.settings.port = 81\napp.run('sse')\n");
    let migrated = |test: &str| {
        let files = [OLD_MCP, ("pyproject.toml", "[tool.pyright]\n"), ("a.py", &server), ("test_a.py", test)];
        patch(&files).file("a.py").to_owned()
    };
    let (plain, tested) = (migrated(""), migrated("from a import add, app\nadd(None)\nassert app.settings.port\n"));
    assert!(plain.contains("app.run('sse', port=81)") && !plain.contains("def tool("), "{plain}");
    assert!(tested.contains("app.settings.port = 81") && tested.contains("def tool("), "{tested}");
}
