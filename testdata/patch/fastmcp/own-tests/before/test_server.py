from unittest import IsolatedAsyncioTestCase
from unittest.mock import AsyncMock, Mock, patch

from fastmcp import FastMCP
from fastmcp.exceptions import NotFoundError

from server import app, plain


class Calls(IsolatedAsyncioTestCase):
    async def test_a_plain_server(self):
        content = await plain._call_tool_mcp("ring", {})
        self.assertEqual(content[0].text, "rung")

    async def test_an_override(self):
        with patch.object(app, "closed", return_value=[]):
            content = await app._call_tool_mcp("ring", {})
        self.assertEqual(content[0].text, "rung")

    async def test_the_guard(self):
        with (
            patch.object(FastMCP, "_call_tool_mcp", AsyncMock(return_value="ran")),
            patch.object(app, "_mcp_server") as inner,
        ):
            inner.request_context = Mock(lifespan_context={"closed": ["ring"]})
            self.assertEqual(await app._call_tool_mcp("toll", {}), "ran")
            with self.assertRaises(NotFoundError):
                await app._call_tool_mcp("ring", {})
