import os

import uvicorn
from fastmcp import Context, FastMCP

app = FastMCP("library")


@app.resource("shelf://top")
async def top() -> str:
    return "Emma"


@app.tool
async def shelves() -> str:
    return ", ".join(await app.get_resources())


@app.tool
async def summarise(title: str, ctx: Context) -> str:
    answer = await ctx.sample(f"Summarise {title}.", system_prompt="Be brief.")
    return answer.text


if "PORT" in os.environ:
    uvicorn.run(app.streamable_http_app(), port=int(os.environ["PORT"]))
else:
    app.run(show_banner=False)
