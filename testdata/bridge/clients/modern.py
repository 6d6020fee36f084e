"""Orders twice, on the Python SDK 2.x, with no fallback. Arguments: a URL, or the command of a stdio server."""

import asyncio
import sys

from mcp import Client, StdioServerParameters, types


async def elicit(_context, _params):
    return types.ElicitResult(action="accept", content={"name": "Ada"})


async def main(target, *args):
    server = target if target.startswith("http") else StdioServerParameters(command=target, args=list(args))
    async with Client(server, elicitation_callback=elicit, mode="2026-07-28") as client:
        await client.list_tools()
        for text in ["tea", "café"]:
            print((await client.call_tool("order", {"text": text})).content[0].text)


asyncio.run(main(*sys.argv[1:]))
