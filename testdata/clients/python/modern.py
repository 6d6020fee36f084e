"""Exercises the grader with the Python SDK that speaks 2026-07-28.

Arguments: a URL, or the command of a stdio server.
"""

import asyncio
import sys

from mcp import Client, StdioServerParameters, types


async def elicit(_context, params):
    if params.mode == "url":
        return types.ElicitResult(action="decline")
    return types.ElicitResult(action="accept", content={"nickname": "Ada", "lucky_number": 7})


async def ignore_progress(*_):
    pass


async def list_all_tools(client):
    page = await client.list_tools()
    tools = list(page.tools)
    while page.next_cursor is not None:
        page = await client.list_tools(cursor=page.next_cursor)
        tools += page.tools
    return tools


async def exercise(client):
    tools = await list_all_tools(client)
    reads = []
    if client.server_capabilities.resources:
        for resource in (await client.list_resources()).resources:
            for _ in range(2):
                result = await client.read_resource(resource.uri)
                reads.append({"uri": resource.uri, "text": result.contents[0].text})
        for prompt in (await client.list_prompts()).prompts:
            await client.get_prompt(prompt.name)

    succeeded = {}
    for tool in tools:
        reported = {
            "echo_schema": {"schema": tool.input_schema},
            "confirm_reads": {"reads": reads},
            "confirm_tools": {"names": [listed.name for listed in tools]},
            "confirm_results": succeeded,
        }
        arguments = reported.get(tool.name, tool.input_schema.get("examples", [{}])[0])
        try:
            print(tool.name, await client.call_tool(tool.name, arguments, progress_callback=ignore_progress))
            succeeded[tool.name] = True
        except Exception as error:  # noqa: BLE001 - some scenarios are meant to fail, each in its own way
            print(tool.name, repr(error))
            succeeded[tool.name] = False


async def main(target, *args):
    server = target if target.startswith("http") else StdioServerParameters(command=target, args=list(args))
    async with Client(server, elicitation_callback=elicit) as client:
        await exercise(client)


asyncio.run(main(*sys.argv[1:]))
