"""A server on the Python SDK with bearer tokens, a handle and a round trip.

Usage: sdk_server.py ISSUER serves HTTP on $PORT; with no argument it serves stdio.
"""

import os
import sys
import uuid

from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.auth.provider import AccessToken, TokenVerifier
from mcp.server.auth.settings import AuthSettings
from mcp.server.mcpserver import Context, MCPServer
from mcp.types import InputRequiredResult

PORT = int(os.environ.get("PORT", "0"))
USERS = {"alice-token": "alice", "bob-token": "bob"}
baskets = set()


class Verifier(TokenVerifier):
    async def verify_token(self, token: str) -> AccessToken | None:
        user = USERS.get(token)
        return user and AccessToken(token=token, client_id=user, subject=user, scopes=["notes:read"])


def protection():
    url = f"http://127.0.0.1:{PORT}/mcp"
    scopes = {"required_scopes": ["notes:read"], "scopes_supported": ["notes:read"]}
    settings = AuthSettings(issuer_url=sys.argv[1], resource_server_url=url, **scopes)
    return {"token_verifier": Verifier(), "auth": settings}


def owner():
    token = get_access_token()
    return token and token.subject


server = MCPServer("baskets", version="1.0.0", **(protection() if sys.argv[1:] else {}))


@server.tool()
def open_basket() -> dict[str, str]:
    basket_id = str(uuid.uuid4())
    baskets.add((owner(), basket_id))
    return {"basket_id": basket_id}


@server.tool()
def add_item(basket_id: str) -> str:
    if (owner(), basket_id) not in baskets:
        raise ValueError("There is no such basket.")
    return "Added."


@server.tool()
def confirm(ctx: Context) -> str | InputRequiredResult:
    return "Confirmed." if ctx.request_state else InputRequiredResult(request_state="asked")


if sys.argv[1:]:
    server.run("streamable-http", port=PORT)
else:
    server.run()
