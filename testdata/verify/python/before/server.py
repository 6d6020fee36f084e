import json
import os
import time
import uuid

from mcp.server.fastmcp import FastMCP

app = FastMCP("weather", "Ask for a city.", port=int(os.environ.get("PORT", "0")))
calls = 0


@app.tool()
def forecast(city: str) -> str:
    if city == "Atlantis":
        raise ValueError("no such city")
    return f"Sunny in {city}"


@app.tool()
def remember(note: str) -> str:
    return "Noted"


@app.tool()
def convert(degrees: float) -> float:
    return degrees + 273


@app.tool()
def count() -> int:
    global calls
    seen = calls
    time.sleep(0.1)
    calls = seen + 1
    return calls


@app.tool(structured_output=False)
def ticket() -> str:
    return json.dumps({"id": str(uuid.uuid4()), "queue": "north"})


app.run("streamable-http" if "PORT" in os.environ else "stdio")
