"""The HTTP client that version 2 of the SDK removed."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import Any

import httpx2
from mcp.client.streamable_http import streamable_http_client

# The definitions.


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
