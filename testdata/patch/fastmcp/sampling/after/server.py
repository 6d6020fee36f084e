import asyncio
import copy
import dataclasses
import os
import secrets
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

import uvicorn
from fastmcp import Context, FastMCP
from mcp import MCPError, types
from mcp.server import ServerRequestContext
from mcp.types.version import LATEST_HANDSHAKE_VERSION, MODERN_PROTOCOL_VERSIONS

_MAX_PARKED_CALLS = 1000
_PARKED_SECONDS = 600


class _Call:
    """A running handler, which outlives its request while a question is open."""

    def __init__(self, ctx: ServerRequestContext[Any], call_next: Any) -> None:
        self.origin = _origin(ctx)
        self.questions: asyncio.Queue[Any] = asyncio.Queue()
        self.session = copy.copy(ctx.session)
        vars(self.session)["send_request"] = self.ask
        ctx = dataclasses.replace(ctx, session=self.session)
        # fastmcp refuses to ask once it sees a later revision.
        ctx.protocol_version = LATEST_HANDSHAKE_VERSION
        self.task = asyncio.ensure_future(call_next(ctx))
        self.task.add_done_callback(lambda _: self.questions.put_nowait(None))

    async def ask(self, request: Any, result_type: Any, *_: Any, **__: Any) -> Any:
        needed = request.method.split("/")[0]
        offered = getattr(self.session.client_capabilities, needed, None)
        if offered is None or self.task.done():
            raise MCPError(types.INVALID_REQUEST, f"The client offers no {needed}")
        answer = asyncio.get_running_loop().create_future()
        self.questions.put_nowait((request, answer))
        return result_type.model_validate(await answer)


_parked: dict[str, tuple[_Call, asyncio.Future[Any], asyncio.TimerHandle]] = {}


def _origin(ctx: ServerRequestContext[Any]) -> list[Any]:
    """Return what a retry must repeat: the credentials and the request."""
    headers = getattr(ctx.request, "headers", {})
    request = [(ctx.params or {}).get(key) for key in ("name", "uri", "arguments")]
    return [headers.get("authorization"), ctx.method, request]


def _expire(state: str) -> None:
    _parked.pop(state)[0].task.cancel()


def _resume(ctx: ServerRequestContext[Any], state: str) -> _Call:
    if state not in _parked or _parked[state][0].origin != _origin(ctx):
        raise MCPError(types.INVALID_PARAMS, "This question is not open. Call again.")
    responses = (ctx.params or {}).get("inputResponses")
    if not isinstance(responses, dict) or "answer" not in responses:
        raise MCPError(types.INVALID_PARAMS, "The retry has no answer.")
    call, answer, timer = _parked.pop(state)
    timer.cancel()
    # Progress and logs now belong to this request.
    vars(call.session).update(vars(ctx.session))
    if not answer.done():
        answer.set_result(responses["answer"])
    return call


async def ask_by_retry(
    ctx: ServerRequestContext[Any, Any],
    call_next: Callable[[ServerRequestContext[Any, Any]], Awaitable[Any]],
) -> Any:
    """Send a handler's question to a new client, and resume it on the retry."""
    can_retry = ctx.method in ("tools/call", "prompts/get", "resources/read")
    if ctx.protocol_version not in MODERN_PROTOCOL_VERSIONS or not can_retry:
        return await call_next(ctx)
    state = (ctx.params or {}).get("requestState")
    call = _Call(ctx, call_next) if state is None else _resume(ctx, str(state))
    try:
        question = await call.questions.get()
        if question and len(_parked) >= _MAX_PARKED_CALLS:
            raise MCPError(types.INTERNAL_ERROR, "Too many questions are open.")
    except BaseException:
        call.task.cancel()
        raise
    if question is None:
        return call.task.result()
    request, answer = question
    state = secrets.token_urlsafe()
    timer = asyncio.get_running_loop().call_later(_PARKED_SECONDS, _expire, state)
    _parked[state] = (call, answer, timer)
    requests = {"answer": request}
    return types.InputRequiredResult(input_requests=requests, request_state=state)


async def sample(
    ctx: Context,
    messages: str | Sequence[str | types.SamplingMessage],
    max_tokens: int | None = None,
    **options: Any,
) -> Any:
    """Ask the client's model, and return the content of its answer."""
    if getattr(ctx.session.client_capabilities, "sampling", None) is None:
        raise ValueError("Client does not support sampling")
    listed = []
    for message in [messages] if isinstance(messages, str) else messages:
        if isinstance(message, str):
            text = types.TextContent(type="text", text=message)
            listed.append(types.SamplingMessage(role="user", content=text))
        else:
            listed.append(message)
    options.update(max_tokens=max_tokens or 512, related_request_id=ctx.request_id)
    return (await ctx.session.create_message(listed, **options)).content


app = FastMCP("library")
app._mcp_server.middleware.insert(0, ask_by_retry)


@app.resource("shelf://top")
async def top() -> str:
    return "Emma"


@app.tool
async def shelves() -> str:
    return ", ".join({str(resource.uri): resource for resource in await app.list_resources()})


@app.tool
async def summarise(title: str, ctx: Context) -> str:
    answer = await sample(ctx, f"Summarise {title}.", system_prompt="Be brief.")
    return answer.text


if "PORT" in os.environ:
    uvicorn.run(app.http_app(), port=int(os.environ["PORT"]))
else:
    app.run(show_banner=False)
