//! Overrides, hooks and state: the forms that are left to a person. `e2e/python/hooks.rs` runs the others.

use super::{APP, OLD_FASTMCP, OLD_MCP, patch};
use crate::patch::harness::{Patched, patch_with};
use crate::patch::{Options, Status};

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

#[test]
fn a_fallback_to_another_import_of_the_sdk_is_no_hold() {
    let status = |tried: &str, fallback: &str, then: &str| {
        fastmcp(&format!("try:\n    {tried}\nexcept ImportError:\n    {fallback}\n{then}")).status()
    };
    let tried = "from fastmcp import Client\n    from fastmcp.tools import ToolAnnotations";
    let fallback = "from mcp import Client\n    from mcp.types import ToolAnnotations";
    assert_eq!(status(tried, fallback, "def f(c: Client): ToolAnnotations()"), Status::Migrated);
    assert_eq!(status(tried, fallback, "Client(ToolAnnotations())"), Status::Held);
    assert_eq!(status(tried, "Client = ToolAnnotations = None", "ToolAnnotations()"), Status::Held);

    let tried = "found = import_module('fastmcp.server.auth.providers.bearer')\n    auth = found.Provider()";
    assert_eq!(status(tried, "auth = import_module('fastmcp.server.auth').JWTVerifier()", ""), Status::Migrated);
    assert_eq!(status(tried, "auth = None", ""), Status::Held);
}

#[test]
fn what_already_fails_on_the_release_in_use_is_no_hold() {
    for source in
        ["app._tool_manager.tools", "app.streamable_http_app()", "async def f(ctx: Context): ctx.elicit('q', schema=S)"]
    {
        let result = fastmcp(source);
        assert_eq!(result.status(), Status::Migrated, "{source}");
        assert!(result.open_rules().contains(&"sdk-api-changed"), "{source}");
    }
}

#[test]
fn only_a_sample_whose_text_is_read_is_rewritten() {
    let status = |call: &str, read: &str| {
        fastmcp(&format!("async def f(ctx: Context):\n    answer = await ctx.sample({call})\n    return {read}"))
            .status()
    };
    assert_eq!(status("'q', max_tokens=9", "answer.text"), Status::Migrated);
    for (call, read) in [("'q', tools=[t]", "answer.text"), ("'q'", "answer.result"), ("'q'", "answer")] {
        assert_eq!(status(call, read), Status::Held, "{call} {read}");
    }
}

#[test]
fn only_a_tool_that_is_a_task_holds() {
    let status = |task: &str| fastmcp(&format!("@app.tool(task={task})\nasync def f(): ...")).status();
    assert_eq!((status("False"), status("True")), (Status::Migrated, Status::Held));
}

#[test]
fn a_reset_of_the_session_manager_goes() {
    let result = |value: &str| {
        patch(&[OLD_MCP, ("a.py", &format!("{APP}# Start afresh.\napp._session_manager = {value}\n\nrun()\n"))])
    };
    result("None").assert_has("a.py", "(\"a\")\n\nrun()");
    assert_eq!(result("mine").status(), Status::Held);
}

#[test]
fn a_plain_http_client_needs_no_helper() {
    let has_helper = |arguments: &str, body: &str| {
        let source = format!(
            "from mcp.client.streamable_http import streamablehttp_client\nasync def f():\n    \
            async with streamablehttp_client({arguments}) as (r, w, id):\n        {body}\n"
        );
        let result = patch(&[OLD_MCP, ("a.py", &source)]);
        result.file("a.py").contains("streamablehttp_client")
    };
    assert!(!has_helper("url", "go(r, w)"));
    assert!(has_helper("url", "id()") && has_helper("url, headers", "go(r, w)"));
}

#[test]
fn what_a_component_has_lost_holds_and_a_lookalike_does_not() {
    let status = |source: &str| {
        let head =
            "import logging\nfrom fastmcp import Client, FastMCP\nfrom fastmcp.tools import Tool\napp = FastMCP('a')";
        patch(&[OLD_FASTMCP, ("a.py", &format!("{head}\n{source}\n"))]).status()
    };
    let in_loop = "async def f():\n    for tool in (await app.get_tools()).values(): tool.enabled = False";
    for source in ["def f(tool: Tool): return tool.serializer", "def customise(route, it): it.disable()", in_loop] {
        assert_eq!(status(source), Status::Held, "{source}");
    }
    for source in ["logging.disable()", "async def f(c: Client): return (await c.call_tool('a')).data.enabled"] {
        assert_eq!(status(source), Status::Migrated, "{source}");
    }
}

#[test]
fn a_callers_credentials_go_only_to_a_client_that_had_them() {
    let result = |manifest, rest: &str| {
        let head = "from fastmcp import FastMCP\nclient = make()\napp = FastMCP.from_openapi(spec, client=client)";
        patch(&[manifest, ("a.py", &format!("{head}\n{rest}\n"))])
    };
    result(OLD_FASTMCP, "app.run('http')").assert_has("a.py", "(spec, client=with_caller_headers(client))");
    result(OLD_FASTMCP, "app.run()").assert_has("a.py", "(spec, client=client)");
    result(("requirements.txt", "fastmcp>=3,<4\n"), "app.run('http')").assert_has("a.py", "(spec, client=client)");
    assert_eq!(result(OLD_FASTMCP, "def ping(): client.get('/')").status(), Status::Held);
}

#[test]
fn an_example_on_a_framework_holds_the_workspace_that_installs_it() {
    let example = "[project]\nname = \"demo\"\ndependencies = [\"agent[mcp]\"]\n";
    let is_held = |workspace: &str| {
        let root = format!("[project]\nname = \"a\"\ndependencies = [\"mcp<2\"]\n{workspace}");
        let result = patch(&[("pyproject.toml", &root), ("a.py", APP), ("example/pyproject.toml", example)]);
        result.statuses()[0].1 == Status::Held
    };
    assert!(is_held("[tool.uv.workspace]\nmembers = [\"example\"]\n") && !is_held(""));
}

#[test]
fn a_name_that_is_both_a_module_and_a_decorator_moves_only_as_a_module() {
    let migrated = |uses: &str| {
        fastmcp(&format!("from fastmcp import prompts\nfrom fastmcp.tools import tool\n{uses}\napp.remove_tool('a')"))
    };
    let decorators = "@tool\ndef a(): ...\n@prompts.prompt()\ndef b(): ...";
    migrated(decorators).assert_has("a.py", &format!("import tool\n{decorators}"));
    migrated("tool.ToolResult()").assert_has("a.py", "import base as tool\n");
}

#[test]
fn a_test_of_the_whole_challenge_is_named() {
    let warnings = |check: &str| {
        let server = "from fastmcp import FastMCP\napp = FastMCP('a', auth=V(required_scopes=['read']))\n";
        let test = format!("from a import app\nimport fastmcp\nassert {check}\n");
        patch(&[OLD_FASTMCP, ("a.py", server), ("test_a.py", &test)]).open_rules()
    };
    assert_eq!(warnings("header == 'Bearer resource_metadata=\"x\"'"), ["sdk-default-changed"]);
    assert!(warnings("'resource_metadata=' in header").is_empty());
}

#[test]
fn an_annotation_names_the_helper_where_its_own_method_is_used() {
    let head = "from mcp.server.fastmcp import FastMCP\nfrom . import settings\n";
    let (server, user) =
        (format!("{head}app = FastMCP('a')\n"), format!("{head}def f(app: FastMCP): app.get_context()\n"));
    let files = [OLD_MCP, ("p/__init__.py", ""), ("p/settings.py", ""), ("p/a.py", &server), ("p/b.py", &user)];
    patch(&files).assert_has("p/b.py", "app: CompatServer");
}

#[test]
fn the_current_request_of_a_fastmcp_server_is_that_packages_own() {
    let with =
        |body: &str| fastmcp(&format!("from mcp.server.lowlevel.server import request_ctx\ndef f():\n    {body}"));
    with("return request_ctx.get().request").assert_has("a.py", "return fastmcp_request_ctx.get().request");
    assert_eq!(with("try: return request_ctx.get()\n    except LookupError: pass").status(), Status::Held);
}

#[test]
fn a_middleware_that_catches_only_pydantics_error_is_named() {
    let warnings = |caught: &str| {
        let hook = format!("async def f(c, call_next):\n    try: await call_next(c)\n    except {caught} as e: pass");
        fastmcp(&format!("import fastmcp.exceptions, pydantic\n{hook}")).open_rules()
    };
    assert_eq!(warnings("pydantic.ValidationError"), ["sdk-default-changed"]);
    assert!(warnings("(pydantic.ValidationError, fastmcp.exceptions.ValidationError)").is_empty());
}

#[test]
fn waivers_follow_what_the_projects_checks_now_need() {
    let source = "from mcp.server.fastmcp import Context, FastMCP\nfrom . import b\napp = FastMCP('a')\n@app.tool()\n\
        async def f(ctx: Context):  # type: ignore[type-arg]\n    return b.g()\n\
        def h(ctx: Context) -> dict: ...  # type: ignore[type-arg]\n";
    let ruff = ("ruff.toml", "lint.select = ['ANN']\n");
    let patched = patch(&[OLD_MCP, ruff, ("p/__init__.py", ""), ("p/b.py", ""), ("p/a.py", source)]);
    patched.assert_has("p/a.py", "f(ctx: Context):\n");
    patched.assert_has("p/a.py", "-> dict: ...  # type: ignore[type-arg]");
    patched.assert_has("p/_mcp_compat.py", "# ruff: noqa: ANN401\n");
}

#[test]
fn a_stream_is_not_extended_past_a_guard_that_new_clients_would_miss() {
    let status = |code: &str| {
        let source = format!("from fastmcp import FastMCP\napp = FastMCP('a')\n{code}\n");
        let options = Options { add_http: true, ..Options::default() };
        patch_with(&[OLD_FASTMCP, ("a.py", &source)], &options).status()
    };
    assert_eq!(status("app.run('sse')"), Status::Migrated);
    for code in [
        "app.run('sse', middleware=guards)",
        "serve(guard(app.http_app(transport='sse')))",
        "app.http_app = guarded\napp.run('sse')",
    ] {
        assert_eq!(status(code), Status::Partial, "{code}");
    }
}

#[test]
fn tests_of_a_prompts_refusal_and_of_the_old_range_are_seen_to() {
    let test = "import fastmcp\nwith raises(ValueError, match='Missing required arguments'):\n    p.render({})\n\
        with raises(ValueError, match='Other'):\n    p.render({})\nassert find(\"fastmcp\").specifier\n";
    let patched = patch(&[OLD_FASTMCP, ("a.py", "import fastmcp\n"), ("test_a.py", test)]);
    patched.assert_has("test_a.py", "ValidationError, match='Missing");
    patched.assert_has("test_a.py", "ValueError, match='Other");
    assert_eq!(patched.open(), ["sdk-outdated warning test_a.py:6"]);
}

#[test]
fn a_tool_that_is_run_directly_gets_a_context() {
    let head = format!("from mcp.server.fastmcp.tools import Tool\n{APP}");
    let source = format!(
        "{head}async def f(t: Tool, row, job):\n    await t.run(a)\n    await row.tool.run(b)\n    job.run(c)\n"
    );
    let plain = patch(&[OLD_MCP, ("a.py", &source)]);
    plain.assert_has("a.py", "t.run(a, context=None)\n    await row.tool.run(b, context=None)\n    job.run(c)\n");
    let checked = patch(&[OLD_MCP, ("pyproject.toml", "[tool.mypy]\n"), ("a.py", &source)]);
    checked.assert_has("a.py", "t.run(a, context=cast(Any, None))");
}

#[test]
fn a_waiver_for_the_transport_takes_its_new_code() {
    let source = format!("{APP}app.run(name)  # type: ignore[arg-type]\n");
    patch(&[OLD_MCP, ("a.py", &source)]).assert_has("a.py", "app.run(name)  # type: ignore[call-overload]");
}

#[test]
fn an_installed_package_is_imported_above_the_projects_own() {
    let test = "from __future__ import annotations\n\nimport os\n\nimport pytest\n\nfrom a import p\n\n\
        with pytest.raises(ValueError, match='Missing required arguments'):\n    p.render({})\n";
    let patched = patch(&[OLD_FASTMCP, ("a.py", "import fastmcp\n"), ("test_a.py", test)]);
    patched.assert_has("test_a.py", "import pytest\nfrom fastmcp.exceptions import ValidationError\n\nfrom a");
}
