use super::{APP, OLD_MCP, patch};

/// The line with which `path` imports the helper; `None` when it holds a copy.
#[track_caller]
fn helper_import(files: &[(&str, &str)], path: &str) -> Option<String> {
    let result = patch(&[&[OLD_MCP], files].concat());
    let line = result.file(path).lines().find(|line| line.contains("_mcp_compat")).map(str::to_owned);
    assert_eq!(line.is_some(), result.changed_paths().iter().any(|path| path.ends_with("/_mcp_compat.py")));
    assert_eq!(line.is_none(), result.file(path).contains("class CompatServer("));
    line
}

#[test]
fn the_helper_is_imported_as_the_file_imports_its_neighbours() {
    let cases = [
        ("from .tools import x\n", "", Some("from ._mcp_compat import CompatServer")),
        ("from pkg.tools import x\n", "", Some("from pkg._mcp_compat import CompatServer")),
        // Only ever imported, by `__init__.py`.
        ("", "", Some("from ._mcp_compat import CompatServer")),
        ("", "if __name__ == '__main__':\n    app.run()\n", None),
        ("from tools import x\n", "if __name__ == '__main__':\n    app.run()\n", None),
        ("try:\n    from .tools import x\nexcept ImportError:\n    from tools import x\n", "", None),
    ];
    for (before, after, expected) in cases {
        let server = format!("{before}{APP}{after}");
        let files = [
            ("src/pkg/__init__.py", "from .server import app"),
            ("src/pkg/tools.py", ""),
            ("src/pkg/server.py", &server),
        ];
        assert_eq!(helper_import(&files, "src/pkg/server.py").as_deref(), expected, "{server}");
    }
}

#[test]
fn a_file_that_is_started_or_shipped_by_name_stands_alone() {
    let package = [("pkg/__init__.py", "from .server import app"), ("pkg/server.py", APP)];
    for other in [("README.md", "Run `mcp dev pkg/server.py`."), ("Dockerfile", "COPY pkg/server.py pkg/\n")] {
        assert_eq!(helper_import(&[&package[..], &[other]].concat(), "pkg/server.py"), None, "{other:?}");
    }
}

#[test]
fn the_import_comes_after_a_change_of_the_path() {
    let server =
        "import sys\nfrom mcp.server import FastMCP\nsys.path.insert(0, '..')\nfrom pkg import tools\nFastMCP('a')\n";
    let result = patch(&[OLD_MCP, ("pkg/tools.py", ""), ("pkg/server.py", server)]);
    result.assert_has("pkg/server.py", "'..')\nfrom pkg import tools\nfrom pkg._mcp_compat import CompatServer");
}

#[test]
fn files_of_one_package_share_one_helper() {
    let server = format!("from . import x\n{APP}");
    let result =
        patch(&[OLD_MCP, ("pkg/__init__.py", ""), ("pkg/a/__init__.py", &server), ("pkg/b/__init__.py", &server)]);
    result.assert_has("pkg/a/__init__.py", "from .._mcp_compat import CompatServer");
    assert_eq!(result.changed_paths()[0], "pkg/_mcp_compat.py");
}

#[test]
fn a_copy_avoids_the_names_of_its_file() {
    let server = "import types\nfrom mcp.server import Server\ns = Server('a')\njson = _validate = 1\n\
        @s.call_tool()\nasync def list(name, arguments): ...\n";
    let result = patch(&[OLD_MCP, ("server.py", server)]);
    for expected in
        ["types as _types", "_json.dumps(", "content=_list(content)", "def _validate_(", "import list as _list"]
    {
        result.assert_has("server.py", expected);
    }
}

#[test]
fn an_optional_import_stays_optional() {
    let result =
        patch(&[OLD_MCP, ("server.py", "def make():\n\tfrom mcp.server import FastMCP\n\treturn FastMCP('a')\n")]);
    assert!(result.file("server.py").lines().skip(1).all(|line| line.is_empty() || line.starts_with('\t')));
}

#[test]
fn a_project_folder_with_the_name_of_a_library_is_not_imported() {
    let server = format!("import yaml\n{APP}");
    let result = patch(&[
        ("src/yaml/pyproject.toml", "[project]\ndependencies = ['mcp<2']\n"),
        ("src/yaml/src/notes/__init__.py", "from .server import app"),
        ("src/yaml/src/notes/server.py", &server),
    ]);
    result.assert_has("src/yaml/src/notes/server.py", "from ._mcp_compat import CompatServer");
}

#[test]
fn the_helper_has_the_licence_and_the_width_of_the_project() {
    let server = format!("# Copyright Ferry Ltd\n# SPDX-License-Identifier: MIT\n\nfrom . import x\n{APP}");
    let files = [OLD_MCP, ("ruff.toml", "line-length = 60\n"), ("pkg/__init__.py", ""), ("pkg/server.py", &server)];
    let result = patch(&files);
    assert!(
        result
            .file("pkg/_mcp_compat.py")
            .starts_with("# Copyright Ferry Ltd\n# SPDX-License-Identifier: MIT\n\n\"\"\"")
    );
    result.assert_has(
        "pkg/_mcp_compat.py",
        "    async def call_tool(\n        self, name: str, arguments: Any, context: Any = None\n    ) -> Any:",
    );
}

#[test]
fn an_earlier_helper_with_an_unstable_member_gets_a_narrower_range() {
    let helper = "# What this project relied on in version 1 of the MCP SDK, on top of version 2.\n\
        from mcp.server import mcpserver\ndef f(self): self.middleware.append(_remember_request)\n";
    let result = patch(&[("requirements.txt", "mcp>=2.1,<3\n"), ("a.py", helper)]);
    assert_eq!((result.file("requirements.txt"), result.changed_paths().len()), ("mcp>=2.1,<2.5\n", 1));
}

#[test]
fn an_earlier_helper_under_an_edited_range_is_reported() {
    let helper = "# What this project relied on in version 1 of the MCP SDK, on top of version 2.\n\
        from mcp.server import mcpserver\ndef f(self): self.middleware.append(_remember_request)\n";
    let open = |range: &str| patch(&[("requirements.txt", range), ("a.py", helper)]).open_rules();
    assert_eq!((open("mcp>=2.2\n"), open("mcp==2.4.1\n")), (vec!["sdk-private-api"], vec![]));
}

#[test]
fn a_test_that_gives_its_own_server_a_port_gets_the_helper() {
    let head = "from mcp.server.fastmcp import FastMCP\n";
    let server = format!("{head}from . import b\napp = FastMCP('a', port=80)\n");
    let own = format!("def test_own():\n    {head}    FastMCP('t', port=81)\n");
    let package = [OLD_MCP, ("p/__init__.py", ""), ("p/b.py", ""), ("p/a.py", &server), ("tests/test_own.py", &own)];
    let other = ("tests/test_a.py", "from p.a import app\n");
    patch(&[&package[..], &[other]].concat()).assert_has("tests/test_own.py", "from p._mcp_compat import CompatServer");
    assert_eq!(patch(&package).open(), ["sdk-api-changed warning tests/test_own.py:3"]);
}

#[test]
fn an_overriding_method_takes_the_class_that_its_base_takes() {
    let module =
        format!("from .tools import Base\n{APP}class Own(Base):\n    def add(self, to: FastMCP) -> FastMCP: ...\n");
    let result = patch(&[OLD_MCP, ("pkg/__init__.py", ""), ("pkg/tools.py", ""), ("pkg/a.py", &module)]);
    result.assert_has("pkg/a.py", "import Context, MCPServer\n");
    result.assert_has("pkg/a.py", "def add(self, to: MCPServer) -> CompatServer:");
}
