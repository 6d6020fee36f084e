import os
from typing import Any

from mcp.server.auth.provider import AccessToken
from mcp.server.auth.settings import AuthSettings
from mcp.server.mcpserver import MCPServer
from starlette.applications import Starlette
from starlette.types import ASGIApp, Receive, Scope, Send


def _beside_stream(http: Starlette, stream: ASGIApp, path: str) -> Starlette:
    """Keep a POST to the stream's path, and hand all else to the stream's own app."""

    def choose(app: ASGIApp) -> ASGIApp:
        async def serve(scope: Scope, receive: Receive, send: Send) -> None:
            is_post = (scope.get("method"), scope.get("path")) == ("POST", path)
            is_own = is_post or scope["type"] == "lifespan"
            await (app if is_own else stream)(scope, receive, send)

        return serve

    http.add_middleware(choose)
    return http


def with_streamable_http(server: MCPServer[Any]) -> MCPServer[Any]:
    """Make the app for HTTP+SSE answer Streamable HTTP too, with the same settings."""
    sse_app = server.sse_app

    def both(*, sse_path: str, message_path: str, **options: Any) -> Starlette:
        stream = sse_app(sse_path=sse_path, message_path=message_path, **options)
        http = server.streamable_http_app(streamable_http_path=sse_path, **options)
        return _beside_stream(http, stream, sse_path)

    vars(server)["sse_app"] = both
    return server


class Keys:
    async def verify_token(self, token: str) -> AccessToken | None:
        known = AccessToken(token=token, client_id=token, scopes=[])
        return known if token == "ann" else None


auth = AuthSettings(issuer_url="https://keys.invalid", resource_server_url=None)
app = MCPServer("gate", auth=auth, token_verifier=Keys())


@app.tool()
async def visit() -> str:
    return "welcome"


with_streamable_http(app).run("sse", port=int(os.environ["PORT"]))
