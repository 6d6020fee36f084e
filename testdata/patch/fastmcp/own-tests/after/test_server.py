from unittest import IsolatedAsyncioTestCase
from unittest.mock import AsyncMock, Mock, patch

from fastmcp.exceptions import NotFoundError
from fastmcp.server.dependencies import fastmcp_request_ctx

from server import ToolMethods, app, plain


class Calls(IsolatedAsyncioTestCase):
    async def test_a_plain_server(self):
        content = (await plain.call_tool("ring", {})).to_mcp_result()
        self.assertEqual(content[0].text, "rung")

    async def test_an_override(self):
        with patch.object(app, "closed", return_value=[]):
            content = await app._call_tool_mcp("ring", {})
        self.assertEqual(content[0].text, "rung")

    async def test_the_guard(self):
        with (
            patch.object(ToolMethods, "_call_tool_mcp", AsyncMock(return_value="ran")),
            patch.object(app, "_mcp_server"),
        ):
            fastmcp_request_ctx.set(Mock(lifespan_context={"closed": ["ring"]}))
            self.assertEqual(await app._call_tool_mcp("toll", {}), "ran")
            with self.assertRaises(NotFoundError):
                await app._call_tool_mcp("ring", {})
