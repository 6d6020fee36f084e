import os
import sqlite3
from typing import Annotated, Any, Dict

from mcp.server.fastmcp import Context, FastMCP
from mcp.server.session import ServerSession
from mcp.shared.exceptions import McpError
from mcp.types import INVALID_PARAMS, ErrorData, TextContent

app = FastMCP("ferry", "Fares are in pence.", json_response=True)
ledger = sqlite3.connect(":memory:")


@app.tool()
def seats() -> Annotated[Dict[str, int], "by deck"]:
    return {"upper": 40}


@app.tool()
def quote(people: int) -> Dict[str, Any]:
    """The fare for a party."""
    if people < 1:
        raise ValueError("a party is at least one person")
    return {"fare": ledger.execute("select ? * 250", (people,)).fetchone()[0]}


@app.tool()
async def book(day: str, ctx: Context[ServerSession, None]) -> list[TextContent]:
    if day == "sunday":
        raise McpError(ErrorData(code=INVALID_PARAMS, message="no sailings on Sunday"))
    await ctx.info(message="booking")
    same = ctx.fastmcp.get_context().request_id == ctx.request_id
    return [TextContent(type="text", text=f"{day} {same} {ctx.client_id}")]


@app.resource("route://{stops}")
def route(stops: str) -> str:
    if stops == "moon":
        raise KeyError(stops)
    return ledger.execute("select upper(?)", (stops,)).fetchone()[0]


@app.prompt()
def welcome(name: str) -> str:
    if not name:
        raise ValueError("who is it for?")
    return ledger.execute("select 'Welcome, ' || ?", (name,)).fetchone()[0]


@app._mcp_server.subscribe_resource()
async def subscribe(uri) -> None:
    assert uri.scheme == "route"


if __name__ == "__main__":
    if "PORT" in os.environ:
        app.settings.host = "127.0.0.1"
        app.settings.port = int(os.environ["PORT"])
        app.run("streamable-http")
    else:
        app.run()
