"""The low-level server, for handlers that keep their decorators. See template.rs."""

import functools
import inspect
import logging
from collections.abc import Awaitable, Callable
from typing import Any

from mcp import UrlElicitationRequiredError, types
from mcp.server import InitializationOptions, ServerRequestContext, lowlevel
from mcp.server.lowlevel.server import LifespanResultT
from pydantic import AnyUrl, BaseModel

from .shared import (
    _Handler,
    _validate,
    request_ctx,
    resource_result,
    shown_errors,
    tool_result,
)

# The definitions.


class DecoratedServer(lowlevel.Server[LifespanResultT]):
    """The low-level server, with handlers registered by decorator."""

    # if: list_tools | call_tool
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._tool_cache: dict[str, types.Tool] = {}

    # end
    # if: request_context
    @property
    def request_context(self) -> ServerRequestContext[LifespanResultT, Any]:
        return request_ctx.get()

    # end
    # if: handshake_options
    async def run(
        self,
        read_stream: Any,
        write_stream: Any,
        initialization_options: InitializationOptions,
        raise_exceptions: bool = False,
    ) -> None:
        """Only old clients see the options. New ones get what the server holds."""
        options = initialization_options
        self.version = self.version or options.server_version
        self.instructions = self.instructions or options.instructions
        await super().run(read_stream, write_stream, options, raise_exceptions)

    # end
    # if: list_tools
    def list_tools(self) -> Callable[[_Handler], _Handler]:
        async def respond(fn: Any, ctx: Any, params: Any) -> types.ListToolsResult:
            # if: paginated
            fn = _with_request(fn, types.ListToolsRequest(params=params))
            # end
            result = await fn()
            if not isinstance(result, types.ListToolsResult):
                result = types.ListToolsResult(tools=result)
                self._tool_cache.clear()
            for tool in result.tools:
                # One schema without this key would fail the whole list.
                tool.input_schema.setdefault("type", "object")
                self._tool_cache[tool.name] = tool
            return result

        return self._decorator("tools/list", types.PaginatedRequestParams, respond)

    # end
    # if: call_tool
    def call_tool(self, validate_input: bool = True) -> Callable[[_Handler], _Handler]:
        """Check the arguments, wrap the result and report failures to the model."""

        async def respond(fn: Any, ctx: Any, params: Any) -> types.CallToolResult:
            arguments = params.arguments or {}
            try:
                listing = self.get_request_handler("tools/list")
                if listing and params.name not in self._tool_cache:
                    await listing.handler(ctx, None)
                tool = self._tool_cache.get(params.name)
                if tool and validate_input:
                    _validate("Input", arguments, tool.input_schema)
                return tool_result(await fn(params.name, arguments), tool)
            except UrlElicitationRequiredError:
                raise
            except Exception as exc:
                logging.getLogger(__name__).exception("A tool failed")
                text = types.TextContent(type="text", text=str(exc))
                return types.CallToolResult(content=[text], is_error=True)

        return self._decorator("tools/call", types.CallToolRequestParams, respond)

    # end
    # if: list_prompts
    def list_prompts(self) -> Callable[[_Handler], _Handler]:
        async def respond(fn: Any, ctx: Any, params: Any) -> types.ListPromptsResult:
            # if: paginated
            fn = _with_request(fn, types.ListPromptsRequest(params=params))
            # end
            result = await fn()
            if isinstance(result, types.ListPromptsResult):
                return result
            return types.ListPromptsResult(prompts=result)

        return self._decorator("prompts/list", types.PaginatedRequestParams, respond)

    # end
    # if: get_prompt
    def get_prompt(self) -> Callable[[_Handler], _Handler]:
        async def respond(fn: Any, ctx: Any, params: Any) -> types.GetPromptResult:
            result = await fn(params.name, params.arguments)
            return types.GetPromptResult.model_validate(result)

        return self._decorator("prompts/get", types.GetPromptRequestParams, respond)

    # end
    # if: list_resources
    def list_resources(self) -> Callable[[_Handler], _Handler]:
        async def respond(fn: Any, ctx: Any, params: Any) -> types.ListResourcesResult:
            # if: paginated
            fn = _with_request(fn, types.ListResourcesRequest(params=params))
            # end
            result = await fn()
            if isinstance(result, types.ListResourcesResult):
                return result
            return types.ListResourcesResult(resources=result)

        return self._decorator("resources/list", types.PaginatedRequestParams, respond)

    # end
    # if: list_resource_templates
    def list_resource_templates(self) -> Callable[[_Handler], _Handler]:
        async def respond(fn: Any, ctx: Any, params: Any) -> types.Result:
            return types.ListResourceTemplatesResult(resource_templates=await fn())

        method = "resources/templates/list"
        return self._decorator(method, types.PaginatedRequestParams, respond)

    # end
    # if: read_resource
    def read_resource(self) -> Callable[[_Handler], _Handler]:
        async def respond(fn: Any, ctx: Any, params: Any) -> types.ReadResourceResult:
            uri = AnyUrl(params.uri)
            return resource_result(str(uri), await fn(uri))

        method = "resources/read"
        return self._decorator(method, types.ReadResourceRequestParams, respond)

    # end
    # if: subscribe_resource
    def subscribe_resource(self) -> Callable[[_Handler], _Handler]:
        async def respond(fn: Any, ctx: Any, params: Any) -> types.EmptyResult:
            await fn(AnyUrl(params.uri))
            return types.EmptyResult()

        method = "resources/subscribe"
        return self._decorator(method, types.SubscribeRequestParams, respond)

    # end
    # if: unsubscribe_resource
    def unsubscribe_resource(self) -> Callable[[_Handler], _Handler]:
        async def respond(fn: Any, ctx: Any, params: Any) -> types.EmptyResult:
            await fn(AnyUrl(params.uri))
            return types.EmptyResult()

        method = "resources/unsubscribe"
        return self._decorator(method, types.UnsubscribeRequestParams, respond)

    # end
    # if: set_logging_level
    def set_logging_level(self) -> Callable[[_Handler], _Handler]:
        async def respond(fn: Any, ctx: Any, params: Any) -> types.EmptyResult:
            await fn(params.level)
            return types.EmptyResult()

        return self._decorator("logging/setLevel", types.SetLevelRequestParams, respond)

    # end
    # if: completion
    def completion(self) -> Callable[[_Handler], _Handler]:
        async def respond(fn: Any, ctx: Any, params: Any) -> types.CompleteResult:
            found = await fn(params.ref, params.argument, params.context)
            return types.CompleteResult(completion=found or types.Completion(values=[]))

        method = "completion/complete"
        return self._decorator(method, types.CompleteRequestParams, respond)

    # end
    # if: progress_notification
    def progress_notification(self) -> Callable[[_Handler], _Handler]:
        def register(fn: _Handler) -> _Handler:
            async def handle(ctx: Any, note: types.ProgressNotificationParams) -> None:
                await fn(note.progress_token, note.progress, note.total, note.message)

            self.add_notification_handler(
                "notifications/progress", types.ProgressNotificationParams, handle
            )
            return fn

        return register

    # end
    def _decorator(
        self,
        method: str,
        params_type: type[BaseModel],
        respond: Callable[[Any, Any, Any], Awaitable[types.Result]],
    ) -> Callable[[_Handler], _Handler]:
        def register(fn: _Handler) -> _Handler:
            async def handle(ctx: ServerRequestContext[Any], params: Any) -> Any:
                # if: request_context
                request_ctx.set(ctx)
                # end
                with shown_errors():
                    return await respond(fn, ctx, params)

            self.add_request_handler(method, params_type, handle)
            return fn

        return register


def _with_request(fn: Any, request: BaseModel) -> Any:
    """A list handler that pages takes the request; others take nothing."""
    for name, parameter in inspect.signature(fn).parameters.items():
        if parameter.default is parameter.empty:
            if parameter.kind is parameter.KEYWORD_ONLY:
                return functools.partial(fn, **{name: request})
            if parameter.kind <= parameter.POSITIONAL_OR_KEYWORD:
                return functools.partial(fn, request)
    return fn
