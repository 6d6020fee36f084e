"""Is handed the server, whose class it never names."""

from mcp.server.lowlevel.helper_types import ReadResourceContents
from mcp.types import Resource
from pydantic import AnyUrl

CATALOGUE = AnyUrl("shelf://catalogue/all")


def register(server):
    @server.list_resources()
    async def resources():
        return [Resource(uri=str(CATALOGUE), name="catalogue", mime_type="text/plain")]

    @server.read_resource()
    async def read(uri):
        if uri.host == "cover":
            return [ReadResourceContents(b"\x89PNG", "image/png")]
        if uri.host != "catalogue":
            raise ValueError(f"no shelf called {uri.host}")
        return "Dune, Emma"

    async def subscribe(uri):
        assert uri.scheme == "shelf"

    server.subscribe_resource()(subscribe)
