from fastmcp import FastMCP
from fastmcp.exceptions import NotFoundError
from fastmcp.tools import tool


class Guarded(FastMCP):
    def closed(self) -> list[str]:
        request = self._mcp_server.request_context
        return request.lifespan_context["closed"] if request else []

    async def _call_tool_mcp(self, key, arguments):
        if key in self.closed():
            raise NotFoundError(key)
        return await super()._call_tool_mcp(key, arguments)


@tool(output_schema=None)
async def ring() -> str:
    return "rung"


app = Guarded("belfry", tools=[ring])
plain = FastMCP("chapel", tools=[ring])
