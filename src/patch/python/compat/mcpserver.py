"""The high-level server. See template.rs."""

import functools
import inspect
import re
from collections.abc import Callable, Mapping
from types import GenericAlias
from typing import Annotated, Any, TypeVar, get_args, get_origin
from urllib.parse import quote

from mcp import MCPError, UrlElicitationRequiredError, types
from mcp.server import ServerRequestContext
from mcp.server.lowlevel.server import LifespanResultT
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import (
    ResourceError,
    ToolError,
    UnexpectedResourceError,
    UnexpectedToolError,
)
from mcp.server.mcpserver.prompts import Prompt
from mcp.server.mcpserver.server import Settings
from mcp.server.transport_security import TransportSecuritySettings
from pydantic import AnyUrl
from starlette.applications import Starlette

from .shared import _Handler, request_ctx

# The definitions.

_Result = TypeVar("_Result")


class _HttpSettings(Settings[Any], extra="allow"):
    """The SDK now takes these where the server is started, not where it is built."""

    host: str = "127.0.0.1"
    port: int = 8000
    sse_path: str = "/sse"
    message_path: str = "/messages/"
    streamable_http_path: str = "/mcp"
    json_response: bool = False
    stateless_http: bool = False
    transport_security: TransportSecuritySettings | None = None


class CompatServer(MCPServer[LifespanResultT]):
    """Keeps what clients relied on in version 1 of the SDK."""

    # if: http
    settings: _HttpSettings

    # end
    # if: http | context
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        # if: http
        own = inspect.signature(MCPServer).parameters
        http = {name: kwargs.pop(name) for name in list(kwargs) if name not in own}
        # end
        super().__init__(*args, **kwargs)
        # if: http
        self.settings = _HttpSettings(**dict(self.settings), **http)
        # end
        # if: host_check
        # Decided here, so that a later change of host leaves the check as it is.
        is_local = self.settings.host in ("127.0.0.1", "localhost", "::1")
        if is_local and self.settings.transport_security is None:
            hosts = ["127.0.0.1:*", "localhost:*", "[::1]:*"]
            origins = [f"http://{host}" for host in hosts]
            self.settings.transport_security = TransportSecuritySettings(
                allowed_hosts=hosts, allowed_origins=origins
            )
        # end
        # if: context
        self.middleware.append(_remember_request)
        # end

    # end
    # if: get_context
    def get_context(self) -> Context[LifespanResultT, Any]:
        return Context(request_context=request_ctx.get(None), mcp_server=self)

    # end
    # if: loose_types
    def tool(self, *args: Any, **kwargs: Any) -> Callable[..., Any]:
        """Leave direct calls of a tool unchecked by type checkers, as they were."""
        return super().tool(*args, **kwargs)

    # end
    # if: sync_tools | dict_results | content_results | plain_results
    def add_tool(self, fn: Any, *args: Any, **kwargs: Any) -> None:
        """Register a tool, to run and to answer as it used to."""
        # if: sync_tools
        if not inspect.iscoroutinefunction(fn):
            fn = _on_event_loop(fn)
        # end
        # if: dict_results | content_results
        signature = inspect.signature(fn, eval_str=True)
        returns = signature.return_annotation
        # end
        # if: dict_results
        # `Dict[K, V]` results reach clients as {"result": ...}. The SDK now does
        # that only for other mappings.
        is_annotated = get_origin(returns) is Annotated
        bare, *notes = get_args(returns) if is_annotated else [returns]
        is_dict = get_origin(bare) is dict and len(get_args(bare)) == 2
        if is_dict and not isinstance(bare, GenericAlias):
            mapping: Any = GenericAlias(Mapping, get_args(bare))
            mapping = Annotated[(mapping, *notes)] if notes else mapping
            fn = _on_event_loop(fn)
            fn.__signature__ = signature.replace(return_annotation=mapping)
        # end
        # if: content_results
        # Content blocks are sent as structured output too, which is now opt-in.
        if kwargs.get("structured_output") is None and _holds_content(returns):
            kwargs["structured_output"] = True
        # end
        # if: plain_results
        # Return annotations are not enforced, as before version 1.10 of the SDK.
        kwargs["structured_output"] = kwargs.get("structured_output") or False
        # end
        super().add_tool(fn, *args, **kwargs)

    # end
    # if: tool_errors | protocol_errors
    async def call_tool(self, name: str, arguments: Any, context: Any = None) -> Any:
        """Tell the caller why a tool failed, which the SDK hides to guard secrets."""
        try:
            return await super().call_tool(name, arguments, context)
        except UnexpectedToolError as exc:
            raise ToolError(f"Error executing tool {name}: {exc.__cause__}") from exc
        # if: protocol_errors
        except UrlElicitationRequiredError:
            raise
        except MCPError as exc:
            raise ToolError(f"Error executing tool {name}: {exc}") from exc
        # end

    # end
    # if: sync_resources
    def resource(self, uri: str, **kwargs: Any) -> Callable[[_Handler], _Handler]:
        add = super().resource(uri, **kwargs)

        def register(fn: _Handler) -> _Handler:
            add(_on_event_loop(fn))
            return fn

        return register

    # end
    # if: resource_errors | templates
    async def read_resource(self, uri: AnyUrl | str, context: Any = None) -> Any:
        """Tell the caller why a resource failed, in the words it has always seen."""
        # if: templates
        uri = await self._quote_values(str(uri))
        # end
        try:
            return await super().read_resource(uri, context)
        except UnexpectedResourceError as exc:
            prefix = f"{exc}: "
            if prefix.startswith("Error creating"):
                prefix = "Error creating resource from template: " * 2
            raise ResourceError(f"{prefix}{exc.__cause__}") from exc

    # end
    # if: templates
    async def _quote_values(self, uri: str) -> str:
        """A `{value}` is any text between slashes, and reaches the handler as sent.

        The SDK would decode it, and refuse one with a character such as `,` or `@`.
        """
        if any(resource.uri == uri for resource in await self.list_resources()):
            return uri
        for template in await self.list_resource_templates():
            fixed = re.split(r"\{\w+\}", template.uri_template)
            if match := re.fullmatch("([^/]+)".join(map(re.escape, fixed)), uri):
                values = [quote(value, safe="") for value in match.groups()]
                return "".join(map("".join, zip(fixed, [*values, ""], strict=True)))
        return uri

    # end
    # if: prompts
    def add_prompt(self, prompt: Prompt) -> None:
        """Run a prompt on the event loop, and tell the caller why it failed."""
        fn = _on_event_loop(prompt.fn)

        @functools.wraps(fn)
        async def render(**arguments: Any) -> Any:
            try:
                return await fn(**arguments)
            except Exception as exc:
                invalid = isinstance(exc, ValueError)
                code = types.INVALID_PARAMS if invalid else types.INTERNAL_ERROR
                text = f"Error rendering prompt {prompt.name}: {exc}"
                raise MCPError(code, text) from exc

        super().add_prompt(prompt.model_copy(update={"fn": render}))

    # end
    # if: http
    def sse_app(self, **kwargs: Any) -> Starlette:
        return self._with_settings(super().sse_app)(**kwargs)

    def streamable_http_app(self, **kwargs: Any) -> Starlette:
        return self._with_settings(super().streamable_http_app)(**kwargs)

    async def run_sse_async(self, **kwargs: Any) -> None:
        await self._with_settings(super().run_sse_async)(**kwargs)

    async def run_streamable_http_async(self, **kwargs: Any) -> None:
        await self._with_settings(super().run_streamable_http_async)(**kwargs)

    def _with_settings(self, method: Callable[..., _Result]) -> Callable[..., _Result]:
        taken = inspect.signature(method).parameters
        options = {name: value for name, value in self.settings if name in taken}
        # if: host_check
        if self.settings.transport_security is None:
            unchecked = TransportSecuritySettings(enable_dns_rebinding_protection=False)
            options["transport_security"] = unchecked
        # end
        return functools.partial(method, **options)

    # end


def _on_event_loop(fn: Callable[..., Any]) -> Any:
    """Keep a plain function off the worker threads, where calls overlap."""

    @functools.wraps(fn)
    async def call(*args: Any, **kwargs: Any) -> Any:
        result = fn(*args, **kwargs)
        return await result if inspect.iscoroutine(result) else result

    return call


def _holds_content(annotation: Any) -> bool:
    blocks = get_args(types.ContentBlock)
    return annotation in blocks or any(map(_holds_content, get_args(annotation)))


async def _remember_request(ctx: ServerRequestContext[Any, Any], call_next: Any) -> Any:
    request_ctx.set(ctx)
    return await call_next(ctx)
