import contextlib
import json
import os
import threading
import time
import uuid

import uvicorn
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import SkipValidation
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

FAULTS = os.environ.get("FAULTS", "").split(",")
INSTRUCTIONS = "Ask for a city."

# The second positional argument is now the title.
if "instructions" in FAULTS:
    app = MCPServer("weather", INSTRUCTIONS)
else:
    app = MCPServer("weather", instructions=INSTRUCTIONS)
Note = SkipValidation[str] if "validation" in FAULTS else str
calls = 0
# Plain functions now run on several threads.
calls_lock = contextlib.nullcontext() if "shared" in FAULTS else threading.Lock()


@app.tool()
def forecast(city: str) -> str:
    if city == "Atlantis":
        raise (ValueError if "error-text" in FAULTS else ToolError)("no such city")
    return f"Sunny in {city}"


@app.tool()
def remember(note: Note) -> str:
    return "Noted"


def convert(degrees: float) -> float:
    return degrees + 273


def convert_without_signature() -> float:
    return 0


app.add_tool(convert_without_signature if "schema" in FAULTS else convert, name="convert")


@app.tool()
def count() -> int:
    global calls
    with calls_lock:
        seen = calls
        time.sleep(0.1)
        calls = seen + 1
        return calls


@app.tool(structured_output=False)
def ticket() -> str:
    return json.dumps({"id": str(uuid.uuid4()), "queue": "north"})


handle = app.streamable_http_app()
has_met_new_client = False


async def route(scope: Scope, receive: Receive, send: Send) -> None:
    global has_met_new_client
    if scope["type"] != "http":
        return await handle(scope, receive, send)
    is_new = b"mcp-method" in dict(scope["headers"])
    has_met_new_client |= is_new
    if is_new and "origin" in FAULTS:
        scope["headers"] = [header for header in scope["headers"] if header[0] != b"origin"]
    refuses_old = "old-clients" in FAULTS or ("fallback" in FAULTS and has_met_new_client)
    await (Response(status_code=400) if refuses_old and not is_new else handle)(scope, receive, send)


if "PORT" in os.environ:
    uvicorn.run(route, port=int(os.environ["PORT"]))
else:
    app.run()
