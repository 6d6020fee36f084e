import asyncio
import json
import sys
from datetime import timedelta

from mcp import ClientSession
from mcp.client.streamable_http import streamablehttp_client


def describe(tool):
    return [tool.name, sorted(tool.inputSchema["properties"])]


async def main(url):
    async with streamablehttp_client(url, timeout=timedelta(seconds=60)) as (read, write, session_id):
        async with ClientSession(read, write, read_timeout_seconds=timedelta(minutes=2)) as session:
            hello = await session.initialize()
            tools = [describe(tool) for tool in (await session.list_tools()).tools]
            result = await session.call_tool("quote", {"people": 0})
            has_tools = session.get_server_capabilities().tools is not None
            print(json.dumps([hello.serverInfo.name, tools, result.isError, has_tools, bool(session_id())]))


asyncio.run(main(sys.argv[1]))
