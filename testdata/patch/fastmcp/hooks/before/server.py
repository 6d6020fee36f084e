import os
from contextlib import asynccontextmanager

from fastmcp import Context, FastMCP
from fastmcp.exceptions import NotFoundError
from fastmcp.server.middleware import Middleware

visitors: list[str] = []


class Register(Middleware):
    async def on_initialize(self, context, call_next):
        result = await call_next(context)
        await app.list_tools()
        visitors.append(context.message.params.clientInfo.name)
        return result


class ReadOnly(FastMCP):
    def allows(self, tool) -> bool:
        settings = self._mcp_server.request_context.lifespan_context
        return not (settings["read_only"] and "write" in tool.tags)

    async def _list_tools_mcp(self):
        tools = await self.list_tools()
        return [tool.to_mcp_tool() for tool in tools if self.allows(tool)]

    async def _call_tool_mcp(self, key, arguments):
        tool = await self.get_tool(key)
        if tool is None or not self.allows(tool):
            raise NotFoundError(f"No tool called {key}")
        return await super()._call_tool_mcp(key, arguments)


@asynccontextmanager
async def lifespan(server):
    yield {"read_only": True}


app = ReadOnly("museum", lifespan=lifespan, middleware=[Register()])


@app.tool(tags={"write"})
async def burn() -> str:
    return "burnt"


@app.tool(exclude_args=["unit"])
async def count(unit: str = "visitors") -> str:
    return f"{len(visitors)} {unit}"


@app.tool
async def report() -> str:
    return await count()


@app.tool
async def buy(item: str, ctx: Context) -> str:
    answer = await ctx.elicit(f"Buy {item}?", response_type=None)
    return answer.action


@app.tool
async def rehang(ctx: Context) -> str:
    await ctx.session.send_tool_list_changed()
    return "rehung"


if "PORT" in os.environ:
    app.run("http", show_banner=False, port=int(os.environ["PORT"]))
else:
    app.run(show_banner=False)
