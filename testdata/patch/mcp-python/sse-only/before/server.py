import os

from mcp.server.auth.provider import AccessToken
from mcp.server.auth.settings import AuthSettings
from mcp.server.fastmcp import FastMCP


class Keys:
    async def verify_token(self, token: str) -> AccessToken | None:
        known = AccessToken(token=token, client_id=token, scopes=[])
        return known if token == "ann" else None


auth = AuthSettings(issuer_url="https://keys.invalid", resource_server_url=None)
app = FastMCP("gate", port=int(os.environ["PORT"]), auth=auth, token_verifier=Keys())


@app.tool()
async def visit() -> str:
    return "welcome"


app.run("sse")
