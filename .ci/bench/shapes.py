#!/usr/bin/env python3
"""Whether the cost of `patch` grows in proportion to its input, for each shape of project that strains it.

    python3 .ci/bench/shapes.py [NAME...]

Each shape runs at a usual size and at ten times that. It builds the release binary, unless MCP_MIGRATE names one.
"""

import tempfile
from collections.abc import Callable
from pathlib import Path

from bench import Cost, measure
from growth import check_growth

# The text of each file of a project, by its path.
Files = dict[str, str]


def error_code_sites(count: int) -> Files:
    """One file that sends -32002 in many places."""
    site = 'export function read{0}(uri: string) {{\n  throw new McpError(-32002, "Resource not found");\n}}\n'
    sites = "".join(site.format(number) for number in range(count))
    return {"errors.ts": f'import {{ McpError }} from "@modelcontextprotocol/sdk/types.js";\n{sites}'}


PYTHON_SERVER = 'from mcp.server.fastmcp import FastMCP\napp = FastMCP("a")\n'


def python_star_imports(count: int) -> Files:
    """A server that imports every name of its tool modules, which import every name of it."""
    tool = "from server import *\nclass Error{0}(Exception): ...\n@app.tool()\ndef tool{0}(): ...\n"
    tools = {f"tools{number}.py": tool.format(number) for number in range(count)}
    imports = "".join(f"from tools{number} import *\n" for number in range(count))
    return {"requirements.txt": "mcp<2\n", "server.py": PYTHON_SERVER + imports, **tools}


def uv_workspace(count: int) -> Files:
    """Members that share one lock file, which grows with them."""
    entry = '[[package]]\nname = "d{0}"\nversion = "1"\nsdist = {{ url = "{1}" }}\n'
    files = {
        "pyproject.toml": '[tool.uv.workspace]\nmembers = ["p/*"]\n',
        "uv.lock": "".join(entry.format(number, "x" * 1000) for number in range(10 * count)),
    }
    for number in range(count):
        files[f"p/{number}/pyproject.toml"] = f'[project]\nname = "p{number}"\ndependencies = ["mcp<2"]\n'
        files[f"p/{number}/server{number}.py"] = PYTHON_SERVER
    return files


def python_tools(count: int) -> Files:
    """One file with many tools, each of which needs an edit."""
    tool = "@app.tool()\ndef tool{0}(item):\n    return item.inputSchema\n"
    return {"requirements.txt": "mcp<2\n", "server.py": PYTHON_SERVER + "".join(map(tool.format, range(count)))}


NPM_MANIFEST = '"type": "module", "dependencies": {"@modelcontextprotocol/sdk": "^1.17.0", "zod": "^4.2.0"'
NPM_SERVER = """import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { z } from "zod";
export const server = new McpServer({ name: "s", version: "1" });
"""


def npm_route(setup: str, checks: str) -> Files:
    """A package with one server, and one HTTP route that serves it."""
    route = f"""app.post("/mcp", async (req, res) => {{
{checks}  const transport = new StreamableHTTPServerTransport({{ sessionIdGenerator: undefined }});
  await server.connect(transport);
  await transport.handleRequest(req, res, req.body);
}});
"""
    return {"package.json": f"{{{NPM_MANIFEST}}}}}", "index.ts": NPM_SERVER.replace("export ", "") + setup + route}


def shared_server_tools(count: int) -> Files:
    """Many tools on one server that every HTTP request shares."""
    tool = 'server.tool("t{0}", "d", {{ a: z.string() }}, async () => ({{ content: [] }}));\n'
    return npm_route("".join(tool.format(number) for number in range(count)), "")


def route_conditions(count: int) -> Files:
    """Conditions in a route, each of which uses the last one four times."""
    step = "  const c{1} = c{0} && c{0} && c{0} && c{0};\n  if (!c{1}) return;\n"
    return npm_route("", "  const c0 = req.ok;\n" + "".join(step.format(last, last + 1) for last in range(count)))


def npm_member_chain(count: int) -> Files:
    """Members of one workspace, each of which imports the last."""
    files = {"package.json": '{"workspaces": ["m*"]}'}
    for number in range(count):
        files[f"m{number}/package.json"] = f'{{"name": "m{number}", {NPM_MANIFEST}, "m{number - 1}": "*"}}}}'
        source = f"""import {{ StdioServerTransport }} from "@modelcontextprotocol/sdk/server/stdio.js";
import {{ server as last }} from "m{number - 1}";
{NPM_SERVER}await server.connect(new StdioServerTransport());
"""
        files[f"m{number}/index.ts"] = source
    return files


def re_export_circle(count: int) -> Files:
    """Modules that re-export each other in a circle."""
    files = npm_route('import { shape } from "./m0.js";\nserver.tool("t", shape.of, run);\n', "")
    for number in range(count):
        files[f"m{number}.ts"] = "".join(f'export * from "./m{(number + step) % count}.js";\n' for step in (1, 2, 3))
    return files


# Each shape's name, the function that writes it at a given size, and its usual size.
SHAPES: dict[str, tuple[Callable[[int], Files], int]] = {
    "python-star-imports": (python_star_imports, 20),
    "python-tools": (python_tools, 200),
    "uv-workspace": (uv_workspace, 30),
    "error-code-sites": (error_code_sites, 100),
    "shared-server-tools": (shared_server_tools, 500),
    "route-conditions": (route_conditions, 6),
    "npm-member-chain": (npm_member_chain, 60),
    "re-export-circle": (re_export_circle, 100),
}


def costs_of(name: str, size: int, binary: str | Path) -> list[Cost]:
    write, _ = SHAPES[name]
    with tempfile.TemporaryDirectory() as folder:
        for path, text in write(size).items():
            file = Path(folder, path)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
        return [measure(name, str(size), [binary, "patch", folder])]


def main() -> None:
    check_growth(__doc__, SHAPES, costs_of)


if __name__ == "__main__":
    main()
