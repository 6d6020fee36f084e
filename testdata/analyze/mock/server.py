"""Serves the correct server, with one flaw from flaws.py. Standard library only.

    server.py FLAW [PORT [CERTIFICATE KEY]]     without PORT it speaks stdio

MOCK_LOG names a file that gets a line for each request. Over HTTP, /moved redirects to /mcp, and
/away to the URL in MOCK_AWAY.
"""

import contextlib
import json
import os
import sys
import time
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import correct
from correct import Reply, Request
from flaws import FLAWS

FLAW = sys.argv[1]
streams: dict[Any, Any] = {}


def answer(raw: bytes, request: Request) -> Reply:
    with contextlib.suppress(ValueError):
        request.body = json.loads(raw)
    if path := os.environ.get("MOCK_LOG"):
        with open(path, "a") as log:
            print(request.verb, request.method, request.header("authorization"), file=log)
    if request.get("result") is not None:
        return Reply([], 202)
    return FLAWS[FLAW](request)


def text(message: Any) -> str:
    return message if isinstance(message, str) else json.dumps(message)


def event(message: Any) -> bytes:
    return ((message if isinstance(message, str) else f"data: {text(message)}") + "\r\n\r\n").encode()


def serve_stdio() -> None:
    for line in sys.stdin.buffer:
        reply = answer(line, Request(None, None, os.getpid()))
        for message in [message for _, message in correct.outbox] + reply.messages:
            print(text(message), flush=True)
        correct.outbox.clear()
    if FLAW == "ignores-eof":
        time.sleep(600)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_: Any) -> None:
        pass

    def head(self, status: int, headers: dict[str, str]) -> None:
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def dispatch(self) -> None:
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if location := {"/moved": "/mcp", "/away": os.environ.get("MOCK_AWAY")}.get(self.path):
            return self.head(307, {"Location": location, "Content-Length": "0"})
        headers = {name.lower(): value.strip() for name, value in self.headers.items()}
        request = Request(None, headers, self.client_address[1], self.command, tuple(self.headers))
        reply = answer(raw, request)
        while correct.outbox:
            listener, message = correct.outbox.pop()
            with contextlib.suppress(OSError, ValueError):
                streams[listener].write(event(message))
        if reply.stays_open or any("method" in message for message in reply.messages):
            return self.stream(request, reply)
        body = "".join(map(text, reply.messages)).encode()
        self.head(reply.status, {"Content-Type": "application/json", "Content-Length": str(len(body)), **reply.headers})
        self.wfile.write(body)

    def stream(self, request: Request, reply: Reply) -> None:
        """Chunked, so that the connection outlives the stream."""
        is_compressed = FLAW.startswith("gzip") and "gzip" in self.headers.get("Accept-Encoding", "")
        chunks = Gzipped(self.wfile, request) if is_compressed else Chunks(self.wfile)
        if request.method == "subscriptions/listen":
            streams[request.get("id")] = chunks
        kind = {"Content-Type": "text/event-stream", "X-Accel-Buffering": "no", "Transfer-Encoding": "chunked"}
        self.head(200, kind | ({"Content-Encoding": "gzip"} if is_compressed else {}) | reply.headers)
        for message in reply.messages:
            chunks.write(event(message))
        while reply.stays_open:
            time.sleep(0.2)
            chunks.write(event(": keep-alive"))
        chunks.write(b"")

    do_POST = do_GET = do_DELETE = dispatch


class Chunks:
    def __init__(self, out: Any) -> None:
        self.out = out

    def write(self, data: bytes) -> None:
        self.out.write(b"%x\r\n%s\r\n" % (len(data), data))


class Gzipped(Chunks):
    """Compression that is not flushed holds a subscription's events back, as a careless middleware does."""

    def __init__(self, out: Any, request: Request) -> None:
        super().__init__(out)
        self.packer = zlib.compressobj(wbits=31)
        self.holds_back = FLAW == "gzip-held-back" and request.method == "subscriptions/listen"

    def write(self, data: bytes) -> None:
        if not data:
            super().write(self.packer.flush())
            return super().write(b"")
        packed = self.packer.compress(data) + (b"" if self.holds_back else self.packer.flush(zlib.Z_SYNC_FLUSH))
        if packed:
            super().write(packed)


class Server(ThreadingHTTPServer):
    def handle_error(self, *_: Any) -> None:
        if not isinstance(sys.exc_info()[1], OSError):
            super().handle_error(*_)


def serve_http(port: str, *certificate: str) -> None:
    server = Server(("127.0.0.1", int(port)), Handler)
    if certificate:
        import ssl

        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(*certificate)
        server.socket = context.wrap_socket(server.socket, server_side=True)
    server.serve_forever()


if sys.argv[2:]:
    serve_http(*sys.argv[2:])
else:
    serve_stdio()
