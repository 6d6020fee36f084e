from collections.abc import Mapping
from typing import Any

from fastmcp import Context, FastMCP
from fastmcp.server import dependencies
from key_value.aio.stores.memory import MemoryStore


class ProcessState(MemoryStore):
    """On stdio the process is the session, so its state outlasts a request."""

    async def get(self, key: str, **options: Any) -> Any:
        return await super().get(_without_session(key), **options)

    async def put(self, key: str, value: Mapping[str, Any], **options: Any) -> None:
        await super().put(_without_session(key), value, **options)

    async def delete(self, key: str, **options: Any) -> Any:
        return await super().delete(_without_session(key), **options)


def _without_session(key: str) -> str:
    """Drop the session's id from a key, unless there may be other clients."""
    ctx = dependencies.get_context()
    return key.removeprefix(ctx.session_id) if ctx.transport == "stdio" else key


app = FastMCP("tally", session_state_store=ProcessState())


@app.tool
async def add(ctx: Context) -> str:
    total = (await ctx.get_state("total") or 0) + 1
    await ctx.set_state("total", total)
    return str(total)


@app.tool
async def clear(ctx: Context) -> str:
    await ctx.delete_state("total")
    return "cleared"


if __name__ == "__main__":
    app.run(show_banner=False)
