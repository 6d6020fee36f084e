import asyncio
import json
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import Any

import httpx2
from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client


@asynccontextmanager
async def streamablehttp_client(
    url: str,
    headers: dict[str, str] | None = None,
    timeout: float | timedelta = 30,
    sse_read_timeout: float | timedelta = 300,
    terminate_on_close: bool = True,
) -> AsyncIterator[tuple[Any, Any, Callable[[], str | None]]]:
    """Yield the read and write streams, and a function that gives the session id."""
    session_id = None

    async def note_session(response: httpx2.Response) -> None:
        nonlocal session_id
        session_id = response.headers.get("mcp-session-id", session_id)

    def seconds(limit: float | timedelta) -> float:
        return limit.total_seconds() if isinstance(limit, timedelta) else limit

    client = httpx2.AsyncClient(
        headers=headers,
        timeout=httpx2.Timeout(seconds(timeout), read=seconds(sse_read_timeout)),
        follow_redirects=True,
        event_hooks={"response": [note_session]},
    )
    transport = streamable_http_client(
        url, http_client=client, terminate_on_close=terminate_on_close
    )
    async with client, transport as (read, write):
        yield read, write, lambda: session_id


def describe(tool):
    return [tool.name, sorted(tool.input_schema["properties"])]


async def main(url):
    async with streamablehttp_client(url, timeout=timedelta(seconds=60)) as (read, write, session_id):
        async with ClientSession(read, write, read_timeout_seconds=timedelta(minutes=2).total_seconds()) as session:
            hello = await session.initialize()
            tools = [describe(tool) for tool in (await session.list_tools()).tools]
            result = await session.call_tool("quote", {"people": 0})
            has_tools = session.server_capabilities.tools is not None
            print(json.dumps([hello.server_info.name, tools, result.is_error, has_tools, bool(session_id())]))


asyncio.run(main(sys.argv[1]))
