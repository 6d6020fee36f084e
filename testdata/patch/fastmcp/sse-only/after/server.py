import os
from typing import Any

import fastmcp
from fastmcp import FastMCP
from fastmcp.server.auth.providers.jwt import StaticTokenVerifier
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


def with_http(server: fastmcp.FastMCP[Any]) -> fastmcp.FastMCP[Any]:
    """Make the app for HTTP+SSE answer Streamable HTTP too, with the same settings."""
    http_app = server.http_app

    def both(*, path: str | None, **options: Any) -> Starlette:
        path = path or fastmcp.settings.sse_path
        http = http_app(path, **{**options, "transport": "http"})
        return _beside_stream(http, http_app(path, **options), path)

    vars(server)["http_app"] = both
    return server


app = FastMCP("gate", auth=StaticTokenVerifier({"ann": {"client_id": "ann"}}))


@app.tool
async def visit() -> str:
    return "welcome"


with_http(app).run("sse", port=int(os.environ["PORT"]), show_banner=False)
