import os

import anyio

from .server import Library

if "PORT" in os.environ:
    Library().serve_http(int(os.environ["PORT"]))
else:
    anyio.run(Library().serve_stdio)
