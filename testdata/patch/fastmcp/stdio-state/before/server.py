from fastmcp import Context, FastMCP

app = FastMCP("tally")


@app.tool
async def add(ctx: Context) -> str:
    total = (await ctx.get_state("total") or 0) + 1
    await ctx.set_state("total", total)
    return str(total)


@app.tool
async def clear(ctx: Context) -> str:
    await ctx.delete_state("total")
    return "cleared"


if __name__ == "__main__":
    app.run(show_banner=False)
