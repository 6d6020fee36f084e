import os
from typing import Any

import httpx
from fastmcp import FastMCP
from fastmcp.server import dependencies


def with_caller_headers(client: Any) -> Any:
    """Call the API with the caller's headers and credentials, ahead of the client's."""

    def forward(request: Any) -> Any:
        sent = dependencies.get_http_headers(include={"authorization", "cookie"})
        for name, value in sent.items():
            if not name.startswith("mcp-"):
                request.headers[name] = value
        return request

    if client.auth is None and not client.base_url.userinfo:
        client.auth = forward
    return client


ME = {"operationId": "me", "responses": {"200": {"description": "The caller."}}}
SPEC = {
    "openapi": "3.0.0",
    "info": {"title": "Club", "version": "1"},
    "paths": {"/me": {"get": ME}},
}


def answer(request: httpx.Request) -> httpx.Response:
    return httpx.Response(200, json={"as": request.headers["authorization"]})


client = httpx.AsyncClient(
    base_url="http://club.test",
    headers={"Authorization": "Bearer server"},
    transport=httpx.MockTransport(answer),
)
app = FastMCP.from_openapi(SPEC, with_caller_headers(client))
app.run("http", show_banner=False, port=int(os.environ["PORT"]))
