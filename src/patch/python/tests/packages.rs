use super::{APP, OLD_MCP, patch, patch_with};
use crate::patch::Status::{Held, Migrated, Ready};
use crate::patch::model::Options;

const KEYED_ON_SESSION: &str = "from mcp.server.fastmcp import Context\ndef f(ctx: Context): return id(ctx.session)\n";

fn project(name: &str, dependencies: &str) -> String {
    format!("[project]\nname = \"{name}\"\ndependencies = [{dependencies}]\n")
}

#[test]
fn the_declared_and_the_locked_version_are_reported() {
    let lock = "[[package]]\nname = \"mcp\"\nversion = \"1.17.0\"\n";
    let result = patch(&[("pyproject.toml", &project("a", "'mcp[cli]>=1.2'")), ("uv.lock", lock), ("a.py", APP)]);
    let package = &result.packages[0];
    assert_eq!((package.declared.as_deref(), package.resolved.as_deref()), (Some(">=1.2"), Some("1.17.0")));
    assert_eq!(package.next_steps, ["uv lock && uv sync"]);
    assert_eq!(result.changed_paths(), ["a.py", "pyproject.toml"]);
}

#[test]
fn an_input_that_names_its_compiler_is_still_raised() {
    let header = "# Run: uv pip compile --generate-hashes requirements.in -o requirements.txt\n";
    let (input, output) = (format!("{header}mcp\n"), format!("{header}mcp==1.9.0\n"));
    let result = patch(&[("requirements.in", &input), ("requirements.txt", &output), ("a.py", APP)]);
    assert_eq!(result.changed_paths(), ["a.py", "requirements.in"]);
}

#[test]
fn includes_and_constraints_are_raised_and_compiled_files_are_not() {
    let files = [
        ("requirements.in", "-r base.list\n-c constraints.txt\n"),
        ("base.list", "-r requirements.in\nmcp\n"),
        ("constraints.txt", "mcp<2\n"),
        ("requirements.txt", "mcp==1.9.0 --hash=sha256:00\n"),
        ("a.py", APP),
    ];
    let result = patch(&files);
    assert_eq!(result.changed_paths(), ["a.py", "base.list", "constraints.txt"]);
    assert_eq!(
        result.packages[0].next_steps[0],
        "uv pip compile --generate-hashes requirements.in -o requirements.txt"
    );
}

#[test]
fn what_the_old_sdk_brought_is_declared() {
    let source = format!("import httpx\nfrom dotenv import load_dotenv\nimport anyio\n{APP}");
    let after = |requirements| {
        patch(&[("requirements.txt", requirements), ("a.py", &source)]).file("requirements.txt").to_owned()
    };
    assert_eq!(after("mcp\n"), "mcp>=2.1,<3\nhttpx>=0.27\npython-dotenv>=1\n");
    assert_eq!(after("mcp[cli]\nHTTPX\n"), "mcp[cli]>=2.1,<3\nHTTPX\n");
}

#[test]
fn what_would_block_or_undo_the_upgrade_holds_the_package() {
    let cases = [
        ("requirements.txt", "mcp @ git+https://example.com/sdk\n", "dependency-blocks-upgrade"),
        ("requirements.txt", "mcp==1.9.0 --hash=sha256:00\n", "dependency-blocks-upgrade"),
        ("requirements.txt", "mcp<2\nsse-starlette<3\n", "dependency-blocks-upgrade"),
        ("requirements.txt", "mcp<2\nlangchain-mcp-adapters\n", "framework-holds-sdk"),
        ("requirements.txt", "mcp<2\nfastapi-mcp\n", "framework-holds-sdk"),
        ("setup.py", "import setuptools\nsetuptools.setup(install_requires=load())\n", "dependency-blocks-upgrade"),
        ("requirements.txt", "some-library\n", "dependency-blocks-upgrade"),
        (
            "pyproject.toml",
            "[project]\ndependencies = ['mcp<2']\n[tool.uv]\nexclude-newer = '2025-01-01'",
            "dependency-blocks",
        ),
        ("pyproject.toml", "[project]\ndependencies = ['mcp<2'\n", "source-unreadable"),
        ("start.sh", "pip install 'mcp[cli]==1.9.0'\n", "dependency-blocks-upgrade"),
    ];
    for (path, text, rule) in cases {
        let result = patch(&[(path, text), ("a.py", &format!("import sse_starlette\n{APP}"))]);
        assert_eq!((result.statuses(), result.changed_paths().len()), (vec![("", Held)], 0), "{text}");
        assert!(
            result.open().iter().any(|it| it.starts_with(rule) && it.contains(path)),
            "{text}: {:?}",
            result.open()
        );
    }
}

#[test]
fn a_held_package_and_pin_both_cap_an_open_range() {
    let open = ("requirements.txt", "mcp>=1.2\n");
    let held = patch(&[open, ("a.py", KEYED_ON_SESSION)]);
    let pinned = patch_with(&[open, ("a.py", APP)], &Options { pin: true, ..Options::default() });
    for result in [held, pinned] {
        assert_eq!((result.file("requirements.txt"), result.changed_paths().len()), ("mcp>=1.2,<2\n", 1));
        assert_eq!(result.statuses(), [("", Held)]);
    }
}

#[test]
fn a_framework_that_only_an_example_needs_is_a_warning() {
    let root = project("a", "'mcp<2'");
    for path in ["examples/agent/requirements.txt", "requirements.txt"] {
        let files = [
            ("pyproject.toml", root.as_str()),
            ("a.py", APP),
            (path, "crewai\n"),
            ("examples/agent/b.py", "import crewai, mcp"),
        ];
        assert_eq!(patch(&files).open(), [format!("framework-holds-sdk warning {path}:1")]);
    }
    let imported = format!("import crewai\n{APP}");
    assert_eq!(
        patch(&[("pyproject.toml", &root), ("a.py", &imported), ("requirements.txt", "crewai\n")]).status(),
        Held
    );
}

#[test]
fn pins_around_the_package_are_raised() {
    let cases = [
        ("Dockerfile", "FROM python:3.9\nRUN pip install mcp==1.9.0\n", "FROM python:3.10\nRUN pip install mcp~=2.1\n"),
        ("tox.ini", "deps =\n    mcp>=1.20,<2\n", "deps =\n    mcp>=2.1,<3\n"),
        (".mcp.json", r#"{"args": ["--with", "mcp[cli]<2"]}"#, r#"{"args": ["--with", "mcp[cli]>=2.1,<3"]}"#),
        (
            "a.spec",
            "Analysis(hiddenimports=['mcp.server.fastmcp'])",
            "Analysis(hiddenimports=['mcp.server.mcpserver'])",
        ),
    ];
    for (path, before, after) in cases {
        assert_eq!(patch(&[OLD_MCP, ("a.py", APP), (path, before)]).file(path), after);
    }
    let other_server =
        patch(&[OLD_MCP, ("a.py", APP), (".mcp.json", r#"{"run": ["uvx", "--with", "mcp<2", "other"]}"#)]);
    assert_eq!(other_server.open(), ["dependency-blocks-upgrade warning .mcp.json:1"]);
}

#[test]
fn an_example_holds_the_package_only_when_the_server_needs_it() {
    let example = ("examples/keyed.py", KEYED_ON_SESSION);
    assert_eq!(
        patch(&[OLD_MCP, ("a.py", APP), example]).open(),
        ["explicit-state-handles warning examples/keyed.py:2"]
    );
    assert_eq!(patch(&[OLD_MCP, ("a.py", &format!("import examples.keyed\n{APP}")), example]).status(), Held);
    assert_eq!(patch(&[OLD_MCP, example]).status(), Held);
    assert_ne!(patch(&[OLD_MCP, ("a.py", APP), ("test_client/keyed.py", KEYED_ON_SESSION)]).status(), Held);
    assert_eq!(patch(&[OLD_MCP, ("a.py", APP), ("test_runner/keyed.py", KEYED_ON_SESSION)]).status(), Held);
}

#[test]
fn a_test_that_names_the_old_requirement_is_reported() {
    let result = patch(&[OLD_MCP, ("a.py", APP), ("test_a.py", "assert pin == 'mcp>=1.20,<2'\n")]);
    assert_eq!((result.status(), result.open()), (Migrated, vec!["sdk-outdated warning test_a.py:1".to_owned()]));
}

#[test]
fn pin_caps_the_sdk_under_a_framework() {
    let result = patch_with(&[("requirements.txt", "fastapi-mcp\n")], &Options { pin: true, ..Options::default() });
    assert_eq!(result.file("requirements.txt"), "fastapi-mcp\nmcp<2\n");
}

#[test]
fn a_private_member_narrows_the_range() {
    let result = patch(&[OLD_MCP, ("a.py", &format!("{APP}print(app._mcp_server)\n"))]);
    assert_eq!(result.file("requirements.txt"), "mcp>=2.1,<2.5\n");
}

#[test]
fn source_for_the_new_sdk_or_for_both_is_left_alone() {
    let both = "try:\n    from mcp.server.mcpserver import MCPServer\nexcept ImportError:\n    \
        from mcp.server.fastmcp import FastMCP as MCPServer\napp = MCPServer('a')\n";
    for source in [both, "from mcp.server import MCPServer\napp = MCPServer('a')\n"] {
        for pin in [false, true] {
            let result = patch_with(
                &[("requirements.txt", "mcp>=1.2\n"), ("a.py", source)],
                &Options { pin, ..Options::default() },
            );
            assert_eq!((result.statuses(), result.changed_paths().len()), (vec![("", Ready)], 0));
        }
    }
}

#[test]
fn old_source_under_a_raised_requirement_is_migrated() {
    assert_eq!(patch(&[("requirements.txt", "mcp>=2.3\n"), ("a.py", APP)]).changed_paths(), ["a.py"]);
}

#[test]
fn members_of_a_workspace_move_together_and_others_apart() {
    let root = "[tool.uv.workspace]\nmembers = ['packages/*']\nexclude = ['packages/c']\n";
    let manifests = ["a", "b", "c"].map(|name| project(name, "'mcp<2'"));
    let result = patch(&[
        ("pyproject.toml", root),
        ("packages/a/pyproject.toml", &manifests[0]),
        ("packages/a/a.py", APP),
        ("packages/b/pyproject.toml", &manifests[1]),
        ("packages/b/b.py", KEYED_ON_SESSION),
        ("packages/c/pyproject.toml", &manifests[2]),
        ("packages/c/c.py", APP),
    ]);
    assert_eq!(result.statuses(), [("packages/a", Held), ("packages/b", Held), ("packages/c", Migrated)]);
}

#[test]
fn a_server_built_in_one_member_is_followed_into_another() {
    let result = patch(&[
        ("pyproject.toml", "[tool.uv.workspace]\nmembers = ['*']\n"),
        ("core/pyproject.toml", &project("core", "'mcp<2'")),
        ("core/src/core/__init__.py", APP),
        ("cli/pyproject.toml", &project("cli", "'core'")),
        ("cli/main.py", "from core import app\napp.settings.port = 81\n"),
    ]);
    result.assert_has("core/src/core/_mcp_compat.py", "class _HttpSettings");
}

#[test]
fn scripts_are_packages_of_their_own() {
    let block = "# /// script\n# dependencies = [\"mcp<2\"]\n# ///\n";
    let result =
        patch(&[("a.py", &format!("{block}{APP}")), ("b.py", &format!("{block}{KEYED_ON_SESSION}")), ("c/c.py", APP)]);
    assert_eq!(result.statuses(), [("a.py", Migrated), ("b.py", Held), ("c", Migrated)]);
    result.assert_has("a.py", "# dependencies = [\"mcp>=2.1,<3\"]");
    assert_eq!(result.packages[2].next_steps, ["pip install \"mcp>=2.1,<3\""]);
}

#[test]
fn requirements_for_tests_belong_to_the_project() {
    let result = patch(&[OLD_MCP, ("a.py", APP), ("tests/requirements.txt", "mcp==1.9\n")]);
    assert_eq!((result.statuses(), result.file("tests/requirements.txt")), (vec![("", Migrated)], "mcp>=2.1,<3\n"));
}

#[test]
fn a_package_of_the_projects_own_called_mcp_is_no_sdk() {
    let result =
        patch(&[("requirements.txt", "mcp-proxy\n"), ("mcp/__init__.py", ""), ("a.py", "from mcp import McpError\n")]);
    assert!(result.packages.is_empty());
}

#[test]
fn a_package_inside_a_folder_of_tests_is_still_a_server() {
    let result = patch(&[("tests/a/requirements.txt", OLD_MCP.1), ("tests/a/a.py", KEYED_ON_SESSION)]);
    assert_eq!(result.statuses(), [("tests/a", Held)]);
}

#[test]
fn what_only_tests_got_through_the_sdk_is_declared_beside_their_runner() {
    let files = [OLD_MCP, ("requirements-dev.txt", "pytest\n"), ("a.py", APP), ("test_a.py", "import httpx\n")];
    let patched = patch(&files);
    assert_eq!(patched.file("requirements-dev.txt"), "pytest\nhttpx>=0.27\n");
    assert!(!patched.file("requirements.txt").contains("httpx"));
}
