import os

import httpx
from fastmcp import FastMCP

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
app = FastMCP.from_openapi(SPEC, client)
app.run("http", show_banner=False, port=int(os.environ["PORT"]))
