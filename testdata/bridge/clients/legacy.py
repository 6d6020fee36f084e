"""Orders twice, on the Python SDK 1.x. Arguments: a URL, or the command of a stdio server."""

import asyncio
import sys

from mcp import ClientSession, StdioServerParameters, stdio_client, types
from mcp.client.streamable_http import streamable_http_client


async def elicit(_context, _params):
    return types.ElicitResult(action="accept", content={"name": "Ada"})


async def main(target, *args):
    if target.startswith("http"):
        transport = streamable_http_client(target)
    else:
        transport = stdio_client(StdioServerParameters(command=target, args=list(args)))
    async with transport as (read, write, *_), ClientSession(read, write, elicitation_callback=elicit) as session:
        await session.initialize()
        await session.list_tools()
        for text in ["tea", "café"]:
            print((await session.call_tool("order", {"text": text})).content[0].text)


asyncio.run(main(*sys.argv[1:]))
