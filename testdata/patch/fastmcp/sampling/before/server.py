import os

import uvicorn
from fastmcp import Context, FastMCP
from fastmcp.server.middleware import Middleware


class Desk(Middleware):
    async def on_call_tool(self, context, call_next):
        context.fastmcp_context.session.desk = context.message.name
        return await call_next(context)


app = FastMCP("library", middleware=[Desk()])


@app.resource("shelf://top")
async def top() -> str:
    return "Emma"


@app.tool
async def shelves(ctx: Context) -> str:
    return f"{ctx.session.desk}: {sorted(await app.get_resources())}"


@app.tool
async def summarise(title: str, ctx: Context) -> str:
    answer = await ctx.sample(f"Summarise {title}.", system_prompt="Be brief.")
    return answer.text


if "PORT" in os.environ:
    uvicorn.run(app.streamable_http_app(), port=int(os.environ["PORT"]))
else:
    app.run(show_banner=False)
