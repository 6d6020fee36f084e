import os
import sqlite3

from fastmcp import FastMCP
from fastmcp.tools.tool import ToolResult
from mcp.types import PromptMessage, TextContent

app = FastMCP(
    "orchard",
    "Weights are in kilograms.",
    port=int(os.environ.get("PORT", "8000")),
    on_duplicate_tools="error",
)
store = FastMCP("store")
crates = sqlite3.connect(":memory:")


@app.tool
def weigh(count: int) -> int:
    if count < 0:
        raise ValueError("crates cannot be negative")
    return crates.execute("select ? * 18", (count,)).fetchone()[0]


@app.tool
async def varieties() -> list:
    return ["cox", "gala"]


@store.tool(name="pallet")
async def weigh_pallet() -> ToolResult:
    return ToolResult(f"{weigh.fn(40)} from {sorted(await app.get_tools())[-2:]}")


@app.tool(enabled=os.getenv("MAY_FELL") == "yes")
def fell() -> str:
    return "felled"


@store.tool("empty", enabled=False)
async def empty_store() -> str:
    return "emptied"


@app.tool(enabled=not os.getenv("CLOSED"))
async def gate() -> str:
    return "open"


@app.prompt
def pick(variety: str):
    name = crates.execute("select upper(?)", (variety,)).fetchone()[0]
    return PromptMessage(role="user", content=TextContent(type="text", text=name))


app.mount(store, prefix="store")

if __name__ == "__main__":
    app.run("http" if "PORT" in os.environ else "stdio", show_banner=False)
