import asyncio
import copy
import dataclasses
import hashlib
import logging
import os
import re
import secrets
from collections.abc import Awaitable, Callable
from contextlib import asynccontextmanager
from contextvars import ContextVar
from typing import Annotated, Any

from fastmcp import Context, FastMCP
from fastmcp.dependencies import Depends
from fastmcp.exceptions import NotFoundError
from fastmcp.server import dependencies
from fastmcp.server.dependencies import fastmcp_request_ctx
from fastmcp.server.middleware import Middleware, MiddlewareContext
from mcp import MCPError, types
from mcp.server import ServerRequestContext
from mcp.types.version import LATEST_HANDSHAKE_VERSION, MODERN_PROTOCOL_VERSIONS
from pydantic import BaseModel, model_validator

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


_served: ContextVar[tuple[Any, Any]] = ContextVar("_served")


class ToolMethods(FastMCP[Any]):
    """Serves tools through the methods that earlier versions of fastmcp called."""

    async def _on_list_tools(self, ctx: Any, params: Any) -> types.ListToolsResult:
        _served.set((ctx, params))
        found = await self._list_tools_mcp()
        if isinstance(found, types.ListToolsResult):
            return found
        return types.ListToolsResult(tools=found)

    async def _list_tools_mcp(self, *args: Any, **kwargs: Any) -> Any:
        result = await super()._on_list_tools(*_served.get())
        return result if args or kwargs else result.tools

    async def _on_call_tool(self, ctx: Any, params: Any) -> Any:
        _served.set((ctx, params))
        try:
            return await self._call_tool_mcp(params.name, params.arguments or {})
        except MCPError:
            raise
        except Exception as exc:
            logging.getLogger(__name__).exception("A tool failed")
            text = types.TextContent(type="text", text=str(exc))
            return types.CallToolResult(content=[text], is_error=True)

    async def _call_tool_mcp(self, key: str, arguments: dict[str, Any]) -> Any:
        ctx, params = _served.get()
        params = params.model_copy(update={"name": key, "arguments": arguments})
        return await super()._on_call_tool(ctx, params)


class NoFields(BaseModel):
    # The user only accepts or declines. A docstring would be shown in the form.
    @model_validator(mode="before")
    @classmethod
    def _allow_no_content(cls, content: Any) -> Any:
        return content or {}


_MAX_GREETED_CLIENTS = 1000
_CREDENTIALS = re.compile("auth|cookie|key|secret|token")
_greetings: dict[str, asyncio.Future[Any]] = {}
_is_greeting = ContextVar("_is_greeting", default=False)


class GreetsNewClients(Middleware):
    """Runs `on_initialize` for a client that has no handshake, too.

    It runs at discovery, or else at the first request with that client's name and
    credentials.
    """

    async def __call__(self, context: MiddlewareContext[Any], call_next: Any) -> Any:
        """Hold a new client's request back until it has been greeted."""
        request = dependencies.fastmcp_request_ctx.get()
        is_new = request and request.protocol_version in MODERN_PROTOCOL_VERSIONS
        if is_new and context.type == "request" and not _is_greeting.get():
            await self._greet(context, request)
        return await super().__call__(context, call_next)

    async def _greet(self, context: MiddlewareContext[Any], request: Any) -> None:
        params = request.session.client_params or types.InitializeRequestParams(
            protocol_version=request.protocol_version,
            capabilities=request.session.client_capabilities,
            client_info=types.Implementation(name="", version=""),
        )
        headers = sorted(getattr(request.request, "headers", {}).items())
        caller = [pair for pair in headers if _CREDENTIALS.search(pair[0])]
        identity = repr([id(self), params.client_info, caller])
        key = hashlib.sha256(identity.encode()).hexdigest()
        if key not in _greetings or context.method == "server/discover":
            if len(_greetings) >= _MAX_GREETED_CLIENTS:
                del _greetings[next(iter(_greetings))]
            message = types.InitializeRequest(params=params)
            hello = context.copy(method="initialize", message=message)
            _greetings[key] = asyncio.ensure_future(self._run_hook(hello))
        try:
            await asyncio.shield(_greetings[key])
        except Exception:
            _greetings.pop(key, None)
            raise

    async def _run_hook(self, hello: MiddlewareContext[Any]) -> None:
        _is_greeting.set(True)
        await self.on_initialize(hello, lambda context: asyncio.sleep(0))


visitors: list[str] = []


class Register(GreetsNewClients):
    async def on_initialize(self, context, call_next):
        result = await call_next(context)
        await app.list_tools()
        visitors.append(context.message.params.client_info.name)
        return result


class ReadOnly(ToolMethods, FastMCP):
    def allows(self, tool) -> bool:
        settings = fastmcp_request_ctx.get().lifespan_context
        return not (settings["read_only"] and "write" in tool.tags)

    async def _list_tools_mcp(self):
        tools = await self.list_tools()
        return [tool.to_mcp_tool() for tool in tools if self.allows(tool)]

    async def _call_tool_mcp(self, key, arguments):
        tool = await self.get_tool(key)
        if tool is None or not self.allows(tool):
            raise NotFoundError(f"No tool called {key}")
        return await super()._call_tool_mcp(key, arguments)


@asynccontextmanager
async def lifespan(server):
    yield {"read_only": True}


app = ReadOnly("museum", lifespan=lifespan, middleware=[Register()])
app._mcp_server.middleware.insert(0, ask_by_retry)


@app.tool(tags={"write"})
async def burn() -> str:
    return "burnt"


@app.tool()
async def count(unit: Annotated[str, Depends(lambda: "visitors")] = "visitors") -> str:
    return f"{len(visitors)} {unit}"


@app.tool
async def report() -> str:
    return await count()


@app.tool
async def buy(item: str, ctx: Context) -> str:
    answer = await ctx.elicit(f"Buy {item}?", response_type=NoFields)
    return answer.action


@app.tool
async def rehang(ctx: Context) -> str:
    await ctx.session.send_tool_list_changed()
    await ctx.fastmcp.notify_tools_changed()
    return "rehung"


if "PORT" in os.environ:
    app.run("http", show_banner=False, port=int(os.environ["PORT"]))
else:
    app.run(show_banner=False)
