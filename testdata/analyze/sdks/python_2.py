"""A correct server on the Python SDK 2.x. Usage: python_2.py [PORT]"""

import sys
from typing import Annotated

from mcp import types
from mcp.server.mcpserver import Context, MCPServer
from pydantic import Field

app = MCPServer("python-2")


@app.tool()
async def echo(text: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Text"})], ctx: Context) -> str:
    """Return the text."""
    await ctx.report_progress(1)
    await ctx.report_progress(2)
    return text


@app.tool()
def greet(ctx: Context) -> str | types.InputRequiredResult:
    """Ask for a name."""
    answer = (ctx.input_responses or {}).get("name")
    if isinstance(answer, types.ElicitResult):
        return f"Hello, {(answer.content or {}).get('name', 'stranger')}"
    form = {"type": "object", "properties": {"name": {"type": "string"}}}
    ask = types.ElicitRequest(params=types.ElicitRequestFormParams(message="Who are you?", requested_schema=form))
    if not (ctx.client_capabilities and ctx.client_capabilities.elicitation):
        return "Hello, stranger"
    return types.InputRequiredResult(input_requests={"name": ask}, request_state="asked")


@app.tool()
async def unlock(ctx: Context) -> str:
    """Add a tool, for everyone."""
    app.add_tool(lambda: "extra", name="extra")
    await ctx.notify_tools_changed()
    return "unlocked"


@app.resource("ref://note")
def note() -> str:
    return "hello"


@app.resource("ref://pages/{number}")
def page(number: str) -> str:
    return number


@app.prompt()
def hello(name: str) -> str:
    return name


if sys.argv[1:]:
    app.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
else:
    app.run()
