"""A correct 2026-07-28 server that uses every feature which a rule judges."""

import base64
import copy
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]
NS = "io.modelcontextprotocol/"
VERSION, CAPABILITIES, TASKS = NS + "protocolVersion", NS + "clientCapabilities", NS + "tasks"
REVISION = "2026-07-28"
STATE = "signed-state"
NAMED = {"tools/call": "name", "prompts/get": "name", "resources/read": "uri"}
TEXT = {"type": "object", "properties": {"text": {"type": "string", "description": "Any text."}}, "required": ["text"]}
FORM = {"method": "elicitation/create", "params": {"message": "Who?", "requestedSchema": TEXT}}
TASK = {"taskId": "t1", "status": "working", "createdAt": "2026-07-28", "lastUpdatedAt": "2026-07-28", "ttlMs": None}


@dataclass
class Request:
    body: Any
    headers: dict[str, str] | None  # with lower-case names; None on stdio
    connection: int
    verb: str = "POST"
    raw_headers: tuple[str, ...] = ()

    def get(self, key: str) -> Any:
        return self.body.get(key) if isinstance(self.body, dict) else None

    def header(self, name: str) -> str | None:
        return (self.headers or {}).get(name)

    @property
    def method(self) -> str:
        return self.get("method") or ""

    @property
    def params(self) -> Json:
        return self.get("params") or {}

    @property
    def meta(self) -> Json:
        return self.params.get("_meta", {})

    @property
    def name(self) -> str:
        """The tool for a call, and otherwise the method."""
        return self.params.get("name", "") if self.method == "tools/call" else self.method


@dataclass
class Reply:
    messages: list[Any]
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    stays_open: bool = False


listeners: dict[Any, Json] = {}  # filters by request id
outbox: list[tuple[Any, Json]] = []  # notifications by listener, for the transport to deliver
unlocked: list[str] = []


def notification(method: str, **params: Any) -> Json:
    return {"jsonrpc": "2.0", "method": "notifications/" + method, "params": params}


def tagged(listener: Any, method: str, **params: Any) -> Json:
    return notification(method, _meta={NS + "subscriptionId": listener}, **params)


def refusal(request: Request, status: int, code: int, **data: Any) -> Reply:
    error = {"code": code, "message": "Refused", "data": data}
    return Reply([{"jsonrpc": "2.0", "id": request.get("id"), "error": error}], status)


def result(request: Request, **fields: Any) -> Reply:
    info = {NS + "serverInfo": {"name": "mock", "version": "1"}}
    body = copy.deepcopy({"resultType": "complete", "_meta": info, **fields})
    return Reply([{"jsonrpc": "2.0", "id": request.get("id"), "result": body}])


def cacheable(request: Request, **fields: Any) -> Reply:
    return result(request, ttlMs=0, cacheScope="private", **fields)


def say(request: Request, text: str, **fields: Any) -> Reply:
    return result(request, content=[{"type": "text", "text": text}], **fields)


def tools() -> list[Json]:
    listed: list[Json] = [
        {"name": name, "description": f"The {name} tool.", "inputSchema": {"type": "object"}}
        for name in ["ask", "echo", "job", "unlock", *unlocked]
    ]
    listed[1].update(inputSchema=copy.deepcopy(TEXT), outputSchema=TEXT)
    listed[1]["inputSchema"]["properties"]["text"]["x-mcp-header"] = "Text"
    return listed


def mirrored(request: Request) -> dict[str, Any]:
    """The headers that the body calls for, not yet encoded."""
    wanted = {"mcp-protocol-version": request.meta.get(VERSION), "mcp-method": request.method}
    if request.method in NAMED:
        wanted["mcp-name"] = request.params.get(NAMED[request.method])
    if request.name == "echo":
        wanted["mcp-param-text"] = request.params.get("arguments", {}).get("text")
    return wanted


def decoded(value: str | None) -> str | None:
    if value and value.startswith("=?base64?"):
        return base64.b64decode(value[9:-2]).decode()
    return value


def serve(request: Request) -> Reply:
    if request.header("origin"):
        return refusal(request, 403, -32600)
    if request.verb != "POST":
        return Reply([], 405)
    if not request.method:
        return refusal(request, 400, -32700 if request.body is None else -32600)
    if "id" not in request.body:
        listeners.pop(request.params.get("requestId"), None)
        return Reply([], 202)
    if VERSION not in request.meta or CAPABILITIES not in request.meta:
        return refusal(request, 400, -32602, supported=[REVISION])
    if request.headers and any(decoded(request.header(name)) != value for name, value in mirrored(request).items()):
        return refusal(request, 400, -32020)
    if request.meta[VERSION] != REVISION:
        return refusal(request, 400, -32022, supported=[REVISION], requested=request.meta[VERSION])
    if request.meta.get(NS + "logLevel", "warning") != "warning":
        return refusal(request, 400, -32602)
    return call(request) if request.method == "tools/call" else dispatch(request)


def dispatch(request: Request) -> Reply:
    params = request.params
    match request.method:
        case "server/discover":
            offered = {"tools": {"listChanged": True}, "prompts": {}, "resources": {}, "extensions": {TASKS: {}}}
            return cacheable(request, supportedVersions=[REVISION], capabilities=offered)
        case "tools/list":
            return cacheable(request, tools=tools())
        case "prompts/list" if "cursor" not in params:
            return cacheable(request, prompts=[{"name": "hello"}], nextCursor="")
        case "prompts/list" if params["cursor"] == "":
            return cacheable(request, prompts=[{"name": "bye"}])
        case "prompts/get" if params["name"] == "hello":
            return result(request, messages=[])
        case "resources/list":
            return cacheable(request, resources=[{"name": "note", "uri": "mock://note"}])
        case "resources/templates/list":
            return cacheable(request, resourceTemplates=[{"name": "page", "uriTemplate": "mock://pages/{id}"}])
        case "resources/read" if params["uri"] == "mock://note":
            return cacheable(request, contents=[{"uri": "mock://note", "text": "hello"}])
        case "subscriptions/listen":
            granted = {kind: True for kind in params["notifications"] if kind == "toolsListChanged"}
            listeners[request.get("id")] = granted
            ack = tagged(request.get("id"), "subscriptions/acknowledged", notifications=dict(granted))
            return Reply([ack], stays_open=True)
        case "tasks/get" | "tasks/cancel" if "extensions" not in request.meta[CAPABILITIES]:
            return refusal(request, 400, -32021, requiredCapabilities={"extensions": {TASKS: {}}})
        case "tasks/get" | "tasks/cancel" if params["taskId"] == "t1":
            return result(request, **(TASK if request.method == "tasks/get" else {}))
        case "prompts/list" | "prompts/get" | "resources/read" | "tasks/get":
            return refusal(request, 200, -32602)
    return refusal(request, 404, -32601)


def call(request: Request) -> Reply:
    params, declared = request.params, request.meta[CAPABILITIES]
    match request.name:
        case "echo" if "text" in params["arguments"]:
            reply = say(request, "echoed", structuredContent=params["arguments"])
            if token := request.meta.get("progressToken"):
                reply.messages[:0] = [notification("progress", progressToken=token, progress=n) for n in (1, 2)]
            return reply
        case "echo":
            return say(request, "`text` is required", isError=True)
        case "ask" if "elicitation" not in declared:
            return refusal(request, 400, -32021, requiredCapabilities={"elicitation": {}})
        case "ask" if params.get("requestState", STATE) != STATE:
            return refusal(request, 200, -32602)
        case "ask" if isinstance(params.get("inputResponses", {}).get("who"), dict):
            return say(request, "answered")
        case "ask":
            return result(request, resultType="input_required", inputRequests={"who": FORM}, requestState=STATE)
        case "job":
            return result(request, resultType="task", **TASK) if "extensions" in declared else say(request, "done")
        case "unlock":
            unlocked[:] = ["zoom"]
            outbox.extend((key, tagged(key, "tools/list_changed")) for key, wants in listeners.items() if wants)
            return say(request, "unlocked")
    return refusal(request, 200, -32602)
