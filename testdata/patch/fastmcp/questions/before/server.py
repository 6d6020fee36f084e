import os

from fastmcp import Context, FastMCP
from pydantic import BaseModel

app = FastMCP("shop")
orders: list[str] = []


class Sure(BaseModel):
    sure: bool


async def confirm(ctx: Context, question: str) -> str:
    try:
        return (await ctx.elicit(question, Sure)).action
    except Exception:
        return "failed"


@app.tool
async def buy(item: str, ctx: Context) -> str:
    orders.append(item)
    first = await confirm(ctx, f"Buy {item}?")
    second = await confirm(ctx, "Wrap it?") if first == "accept" else "unasked"
    return f"{orders.count(item)} {first} {second}"


if "PORT" in os.environ:
    app.run("http", show_banner=False, port=int(os.environ["PORT"]))
else:
    app.run(show_banner=False)
