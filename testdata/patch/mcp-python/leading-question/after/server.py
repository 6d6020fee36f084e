import uuid
from typing import Annotated, Any

from mcp import MCPError, UrlElicitationRequiredError
from mcp.server.mcpserver import Context, Elicit, ElicitationResult, MCPServer, Resolve
from mcp.server.mcpserver.exceptions import ToolError, UnexpectedToolError
from pydantic import BaseModel

# On stdio the process is the session.
SESSION_ID = str(uuid.uuid4())


class CompatServer(MCPServer[Any]):
    """Keeps what clients relied on in version 1 of the SDK."""

    async def call_tool(self, name: str, arguments: Any, context: Any = None) -> Any:
        """Tell the caller why a tool failed, which the SDK hides to guard secrets."""
        try:
            return await super().call_tool(name, arguments, context)
        except UnexpectedToolError as exc:
            raise ToolError(f"Error executing tool {name}: {exc.__cause__}") from exc
        except UrlElicitationRequiredError:
            raise
        except MCPError as exc:
            raise ToolError(f"Error executing tool {name}: {exc}") from exc


app = CompatServer("shop")
carts: dict[object, list[str]] = {}


class Sure(BaseModel):
    sure: bool


def ask_buy(item: str) -> Elicit[Sure]:
    return Elicit(f"Buy {item}?", Sure)


@app.tool()
async def buy(item: str, ctx: Context, answer: Annotated[ElicitationResult[Sure], Resolve(ask_buy)]) -> str:
    cart = carts.setdefault(SESSION_ID, [])
    cart.append(item)
    await ctx.session.send_resource_list_changed()
    await ctx.notify_resources_changed()
    return f"{len(cart)} {answer.action}"


app.run()
