import os

from fastmcp import FastMCP
from fastmcp.server.auth.providers.jwt import StaticTokenVerifier

app = FastMCP("gate", auth=StaticTokenVerifier({"ann": {"client_id": "ann"}}))


@app.tool
async def visit() -> str:
    return "welcome"


app.run("sse", port=int(os.environ["PORT"]), show_banner=False)
