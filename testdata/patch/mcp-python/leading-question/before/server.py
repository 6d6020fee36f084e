from mcp.server.fastmcp import Context, FastMCP
from pydantic import BaseModel

app = FastMCP("shop")
carts: dict[object, list[str]] = {}


class Sure(BaseModel):
    sure: bool


@app.tool()
async def buy(item: str, ctx: Context) -> str:
    answer = await ctx.elicit(f"Buy {item}?", Sure)
    cart = carts.setdefault(ctx.session, [])
    cart.append(item)
    await ctx.session.send_resource_list_changed()
    return f"{len(cart)} {answer.action}"


app.run()
