"""A client on the Python SDK from before 2026-07-28. Argument: a URL."""

import asyncio
import sys

from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client


async def main(url):
    async with streamable_http_client(url) as (read, write, _), ClientSession(read, write) as session:
        await session.initialize()
        await session.list_tools()


asyncio.run(main(sys.argv[1]))
