"""A small 2026-07-28 server behind OAuth, and its identity provider's metadata, correct unless told otherwise.

Usage: mock.py SETTINGS, with the port in $PORT. SETTINGS is JSON, in which ORIGIN stands for this server's origin:

  challenge   the WWW-Authenticate header
  resource    fields to change in the resource metadata; null removes one
  issuer      the same for the authorization server's metadata
  routes      {path: "resource" | "issuer" | a status | a URL to redirect to}, on top of the usual ones
  tokens      {token: a user's name, or the status that refuses it}; "" is no token and "*" any other
  flaws       any of "public-lists", "shared-handles", "shared-tasks", "shared-state", "local-state", "extra-tool"
  log         a file that gets each request's path and headers
"""

import json
import os
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PORT = int(os.environ["PORT"])
ORIGIN = f"http://127.0.0.1:{PORT}"
SETTINGS = json.loads(sys.argv[1].replace("ORIGIN", ORIGIN))
FLAWS = SETTINGS.get("flaws", [])
TOKENS = {"alice-token": "alice", "bob-token": "bob", "": 401, "*": 401, **SETTINGS.get("tokens", {})}
CHALLENGE = f'Bearer resource_metadata="{ORIGIN}/.well-known/oauth-protected-resource/mcp", scope="notes:read"'
ROUTES = {
    "/.well-known/oauth-protected-resource/mcp": "resource",
    "/.well-known/oauth-authorization-server/idp": "issuer",
    **SETTINGS.get("routes", {}),
}
DOCUMENTS = {
    "resource": {
        "resource": f"{ORIGIN}/mcp",
        "authorization_servers": [f"{ORIGIN}/idp"],
        "scopes_supported": ["notes:read"],
    },
    "issuer": {
        "issuer": f"{ORIGIN}/idp",
        "authorization_endpoint": f"{ORIGIN}/idp/authorize",
        "token_endpoint": f"{ORIGIN}/idp/token",
        "response_types_supported": ["code"],
        "registration_endpoint": f"{ORIGIN}/idp/register",
        "scopes_supported": ["notes:read", "offline_access"],
        "code_challenge_methods_supported": ["S256"],
        "authorization_response_iss_parameter_supported": True,
        "client_id_metadata_document_supported": True,
    },
}


def mint(user, flaw):
    """A value that works only for this user, and on any copy of the server, unless a flaw says otherwise."""
    return f"{'anyone' if flaw in FLAWS else user}@{PORT if 'local-state' in FLAWS else 'any'}"


def call_tool(user, params):
    if params["name"] == "open_basket":
        return {"content": [], "structuredContent": {"basket_id": mint(user, "shared-handles")}}
    if params["name"] == "add_item":
        return {"content": [], "isError": params["arguments"]["basket_id"] != mint(user, "shared-handles")}
    if params["name"] == "export":
        return {"resultType": "task", "taskId": mint(user, "shared-tasks"), "status": "working"}
    if "requestState" not in params:
        return {"resultType": "input_required", "requestState": mint(user, "shared-state")}
    return {"content": [], "isError": params["requestState"] != mint(user, "shared-state")}


def result_of(user, method, params):
    if method == "server/discover":
        return {"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}, "ttlMs": 0, "cacheScope": "public"}
    if method == "tools/list":
        names = ["open_basket", "add_item", "confirm", "export", f"only_{user}"]
        names += ["extra"] if "extra-tool" in FLAWS else []
        tools = [{"name": name, "inputSchema": {"type": "object"}} for name in names]
        return {"tools": tools, "ttlMs": 0, "cacheScope": "public" if "public-lists" in FLAWS else "private"}
    if method == "tasks/get" and params["taskId"] == mint(user, "shared-tasks"):
        return {"taskId": params["taskId"], "status": "working"}
    return call_tool(user, params) if method == "tools/call" else None


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        if "log" in SETTINGS:
            with open(SETTINGS["log"], "a") as log:
                print(self.command, self.path, json.dumps(dict(self.headers)), file=log)

    def reply(self, status, body, **headers):
        data = json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **headers}.items():
            if value:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def do_GET(self):
        route = ROUTES.get(self.path, 404)
        if route in DOCUMENTS:
            fields = {**DOCUMENTS[route], **SETTINGS.get(route, {})}
            self.reply(200, {name: value for name, value in fields.items() if value is not None})
        elif isinstance(route, str):
            self.reply(302, {}, Location=route)
        else:
            self.reply(route, {"error": "no"})

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        user = TOKENS.get(token, TOKENS["*"])
        if isinstance(user, int):
            challenge = {"WWW-Authenticate": SETTINGS.get("challenge", CHALLENGE)}
            return self.reply(user, {"error": f"cannot accept {token}"}, **challenge)
        result = result_of(user, request["method"], request.get("params", {}))
        response = {"jsonrpc": "2.0", "id": request.get("id")}
        if result is None:
            return self.reply(404, {**response, "error": {"code": -32601, "message": "Method not found"}})
        return self.reply(200, {**response, "result": {"resultType": "complete", **result}})


ThreadingHTTPServer(("127.0.0.1", PORT), Handler).serve_forever()
