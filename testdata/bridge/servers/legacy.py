"""A server with state on the Python SDK 1.x. Usage: legacy.py [http|sse PORT]"""

import sys
from collections import Counter

from mcp.server.fastmcp import Context, FastMCP
from pydantic import BaseModel

mode, port = sys.argv[1:] or ("stdio", "0")
app = FastMCP("legacy", host="127.0.0.1", port=int(port), sse_path="/mcp")
orders = Counter()


class Customer(BaseModel):
    name: str


@app.tool()
async def order(text: str, ctx: Context) -> str:
    orders[ctx.session] += 1
    number = orders[ctx.session]
    answer = await ctx.elicit(f"who for {text}", Customer)
    return f"{number}: {text} for {answer.data.name}"


@app.tool()
async def work(ctx: Context) -> str:
    await ctx.report_progress(1)
    return "done"


app.run("streamable-http" if mode == "http" else mode)
