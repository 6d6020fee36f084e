import contextlib
import json

import httpx
import mcp.server.stdio
import uvicorn
from mcp import MCPError, types
from mcp.server import InitializationOptions, NotificationOptions
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.applications import Starlette
from starlette.middleware.cors import CORSMiddleware
from starlette.routing import Mount

from . import shelves
from ._mcp_compat import DecoratedServer

LEND = {
    "type": "object",
    "properties": {"title": {"type": "string"}, "days": {"type": "integer", "minimum": 1}},
    "required": ["title"],
}


class Library:
    def __init__(self):
        self.server = DecoratedServer("library", version="2.0", instructions="Lend books by title.")
        self.tools = {}
        for name in ("lend", "stock", "schemas", "who"):
            self.tools[name] = types.Tool(name=name, input_schema=LEND if name == "lend" else {"type": "object"})
        shelves.register(self.server)

        @self.server.list_tools()
        async def list_tools() -> list[types.Tool]:
            return list(self.tools.values())

        @self.server.call_tool()
        async def call_tool(name: str, arguments: dict):
            if name == "stock":
                return {"books": 2, "status": httpx.codes.OK.phrase}
            if name == "schemas":
                dumped = [[tool.input_schema["type"], tool.model_dump(exclude_none=True, by_alias=True)] for tool in self.tools.values()]
                return [types.TextContent(type="text", text=json.dumps(dumped))]
            if name == "who":
                meta = self.server.request_context.meta
                return [types.TextContent(type="text", text=str(meta and meta.get("progress_token")))]
            if arguments["title"] != "Dune":
                raise LookupError("not in the catalogue")
            return [types.TextContent(type="text", text=f"{arguments.get('days', 7)} days")]

        @self.server.list_prompts()
        async def list_prompts() -> list[types.Prompt]:
            return [types.Prompt(name="review")]

        @self.server.get_prompt()
        async def get_prompt(name: str, arguments: dict | None) -> types.GetPromptResult:
            if name != "review":
                raise MCPError(
                    code=types.INVALID_PARAMS,
                    message=f"no prompt called {name}",
                )
            text = types.TextContent(type="text", text="Review it.")
            return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=text)])

        @self.server.completion()
        async def complete(ref, argument, context):
            return types.Completion(values=[argument.value + "une"])

    async def serve_stdio(self):
        capabilities = self.server.get_capabilities(NotificationOptions(), {})
        options = InitializationOptions(
            server_name="library", server_version="2.0", capabilities=capabilities, instructions="Lend books by title."
        )
        async with mcp.server.stdio.stdio_server() as (read, write):
            await self.server.run(read, write, options)

    def serve_http(self, port):
        manager = StreamableHTTPSessionManager(self.server)

        @contextlib.asynccontextmanager
        async def lifespan(app):
            async with manager.run():
                yield

        app = Starlette(routes=[Mount("/", app=manager.handle_request)], lifespan=lifespan)
        app.add_middleware(CORSMiddleware, allow_headers=["Content-Type", "Mcp-Session-Id", "MCP-Protocol-Version", "Mcp-Method", "Mcp-Name"])
        uvicorn.run(app, port=port)
