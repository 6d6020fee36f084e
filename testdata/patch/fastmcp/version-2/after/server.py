import os
import sqlite3

import fastmcp
from fastmcp import FastMCP
from fastmcp.prompts import Message
from fastmcp.tools.base import ToolResult
from mcp.types import TextContent

fastmcp.settings.port = int(os.environ.get("PORT", "8000"))
app = FastMCP(
    "orchard",
    "Weights are in kilograms.",
    on_duplicate="error",
)
store = FastMCP("store")
crates = sqlite3.connect(":memory:")


@app.tool(run_in_thread=False)
def weigh(count: int) -> int:
    if count < 0:
        raise ValueError("crates cannot be negative")
    return crates.execute("select ? * 18", (count,)).fetchone()[0]


@app.tool
async def varieties() -> list[object]:
    return ["cox", "gala"]


@store.tool(name="pallet")
async def weigh_pallet() -> ToolResult:
    return ToolResult(f"{weigh(40)} from {sorted({tool.name: tool for tool in await app.list_tools()})[-2:]}")


@app.tool(run_in_thread=False)
def fell() -> str:
    return "felled"


if not (os.getenv("MAY_FELL") == "yes"):
    app.disable(names={"fell"}, components={"tool"})


@store.tool("empty")
async def empty_store() -> str:
    return "emptied"


store.disable(names={"empty"}, components={"tool"})


@app.tool()
async def gate() -> str:
    return "open"


if os.getenv("CLOSED"):
    app.disable(names={"gate"}, components={"tool"})


@app.prompt
async def pick(variety: str):
    name = crates.execute("select upper(?)", (variety,)).fetchone()[0]
    return [Message(role="user", content=TextContent(type="text", text=name))]


app.mount(store, namespace="store")

if __name__ == "__main__":
    app.run("http" if "PORT" in os.environ else "stdio", show_banner=False)
