"""Names that the other parts share."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, TypeVar

from mcp.server import ServerRequestContext

# if: lowlevel | sync_resources
_Handler = TypeVar("_Handler", bound=Callable[..., Any])
# end
# if: context
request_ctx: ContextVar[ServerRequestContext[Any, Any]] = ContextVar("request_ctx")
# end
