"""A 2025-11-25 stdio server that uses what 2026-07-28 took away. Usage: mock.py JOURNAL [QUIRK]

It appends a line to JOURNAL for each thing that a reply cannot prove: a start, an effect, a cancellation.
Its own request ids start at 0, so they collide with a client's. A tool waits until a file named by its `after`
argument exists, which lets a test choose the order of events.

Quirks: `dies` or `ignores` at a request before the handshake; `asks-at-start` for roots; `serial` works on one
request at a time.
"""

import itertools
import json
import os
import queue
import secrets
import sys
import threading
import time

JOURNAL, QUIRK = sys.argv[1], "".join(sys.argv[2:])
URI = "note://one"
FORM = {"type": "object", "properties": {"name": {"type": "string"}}}
CAPABILITIES = {
    "tools": {"listChanged": True},
    "prompts": {"listChanged": True},
    "resources": {"subscribe": True},
    "logging": {},
    "tasks": {"requests": {"tools": {"call": {}}}},
}
EXTRAS = {
    "region": {"inputSchema": {"type": "object", "properties": {"text": {"type": "string", "x-mcp-header": "Text"}}}},
    "report": {"execution": {"taskSupport": "required"}},
}

ids, counter, writing = itertools.count(), itertools.count(1), threading.Lock()
answers, cancellations, subscribed = {}, {}, set()
state = {"client": None, "lingers": False, "visits": 0, "root": "none"}


class Refusal(Exception):
    """A JSON-RPC error: code, message and data."""


def note(line):
    with open(JOURNAL, "a") as journal:
        journal.write(line + "\n")


def send(**message):
    with writing:
        print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def pose(method, **params):
    number = next(ids)
    answers[number] = queue.Queue()
    send(id=number, method=method, params=params)
    return answers[number]


def result_of(question):
    answer = question.get()
    if "result" not in answer:
        raise RuntimeError("the client did not answer")
    return answer["result"]


def ask_name(text):
    if "elicitation" not in state["client"]:
        return "anyone"
    answer = result_of(pose("elicitation/create", message=f"who for {text}", requestedSchema=FORM))
    return answer.get("content", {}).get("name")


def wait_for(path):
    while path and not os.path.exists(path):
        time.sleep(0.01)


def order(text, arguments, **_):
    note(f"effect {text}")
    wait_for(arguments.get("after"))
    name = ask_name(text)
    note(f"answered {text}")
    wait_for(arguments.get("until"))
    return f"{text} for {name} #{secrets.token_hex(4)}"


def optional(text, **_):
    try:
        return ask_name(text)
    except RuntimeError:
        return "nobody"


def impatient(arguments, **_):
    pose("elicitation/create", message="who", requestedSchema=FORM)
    wait_for(arguments["after"])
    return "gave up"


def both(**_):
    name, roots = pose("elicitation/create", message="who for both", requestedSchema=FORM), pose("roots/list")
    return f"{result_of(name)['content']['name']} in {result_of(roots)['roots'][0]['uri']}"


def sample(text, **_):
    for _ in range(2):
        messages = [{"role": "user", "content": {"type": "text", "text": text}}]
        text = result_of(pose("sampling/createMessage", messages=messages, maxTokens=9))["content"]["text"]
    return text


def visit(**_):
    state["visits"] += 1
    if state["visits"] == 1:
        page = {"mode": "url", "elicitationId": "e1", "url": "https://example.test/pay", "message": "Pay"}
        raise Refusal(-32042, "Visit the page", {"elicitations": [page]})
    return f"visit {state['visits']}"


def work(text, params, **_):
    for step, level in enumerate(["debug", "error"], 1):
        if (token := params.get("_meta", {}).get("progressToken")) is not None:
            send(method="notifications/progress", params={"progressToken": token, "progress": step})
        send(method="notifications/message", params={"level": level, "data": text})
    return "done"


def wait(cancelled, arguments, **_):
    if arguments.get("asks"):
        ask_name("wait")
    note("waiting")
    cancelled.wait()
    note("cancelled")


def slow(arguments, **_):
    note("slow")
    wait_for(arguments["after"])
    return "finished"


def change(**_):
    send(method="notifications/prompts/list_changed")
    send(method="notifications/tools/list_changed")
    if URI in subscribed:
        send(method="notifications/resources/updated", params={"uri": URI})
    return "done"


def crash(**_):
    note("crash")
    os._exit(1)


def keep_root(answer):
    state["root"] = answer["result"]["roots"][0]["uri"] if "result" in answer else "refused"


NAMED = [order, optional, impatient, both, sample, visit, work, wait, slow, change, crash]
TOOLS = {
    **{tool.__name__: tool for tool in NAMED},
    "echo": lambda text, **_: text,
    "region": lambda text, **_: text,
    "report": lambda **_: "a task was needed",
    "count": lambda **_: str(next(counter)),
    "params": lambda params, **_: json.dumps(params),
    "root": lambda **_: state["root"],
    "linger": lambda **_: state.update(lingers=True) or str(os.getpid()),
}


def call_tool(params, cancelled):
    if params["name"] not in TOOLS:
        raise Refusal(-32602, "Unknown tool")
    if "task" in params:
        return {"task": {"taskId": "t1", "status": "working"}}
    arguments = params.get("arguments") or {}
    given = {"text": arguments.get("text", ""), "arguments": arguments, "params": params, "cancelled": cancelled}
    try:
        return {"content": [{"type": "text", "text": TOOLS[params["name"]](**given)}]}
    except RuntimeError as fault:
        return {"content": [{"type": "text", "text": str(fault)}], "isError": True}


def result(method, params, cancelled):
    if method == "initialize":
        state["client"] = params["capabilities"]
        server = {"name": "mock", "version": "1.0.0"}
        return {"protocolVersion": params["protocolVersion"], "capabilities": CAPABILITIES, "serverInfo": server}
    match method:
        case "tools/call":
            return call_tool(params, cancelled)
        case "tools/list":
            plain = {"description": "A tool.", "inputSchema": {"type": "object"}}
            return {"tools": [{"name": name, **plain, **EXTRAS.get(name, {})} for name in TOOLS]}
        case "tasks/result":
            return {"content": [{"type": "text", "text": f"result of {params['taskId']}"}]}
        case "prompts/list":
            return {"prompts": []}
        case "prompts/get":
            raise Refusal(-32602, "Unknown prompt")
        case "resources/list":
            return {"resources": [{"uri": URI, "name": "one"}]}
        case "resources/templates/list":
            return {"resourceTemplates": []}
        case "resources/read" if params["uri"] == URI:
            return {"contents": [{"uri": URI, "text": "one"}]}
        case "resources/read":
            raise Refusal(-32002, "Resource not found")
        case "resources/subscribe":
            note("subscribe")
            subscribed.add(params["uri"])
        case "resources/unsubscribe":
            note("unsubscribe")
            subscribed.discard(params["uri"])
        case _ if method not in ("ping", "logging/setLevel"):
            raise Refusal(-32601, "Method not found")
    return {}


def reply(request):
    cancelled = cancellations[request["id"]]
    try:
        outcome = {"result": result(request["method"], request.get("params") or {}, cancelled)}
    except Refusal as refusal:
        outcome = {"error": dict(zip(("code", "message", "data"), refusal.args, strict=False))}
    if not cancelled.is_set():
        send(id=request["id"], **outcome)


def take_requests_in_turn(requests):
    while True:
        reply(requests.get())


def serve():
    note(f"start {os.getpid()}")
    print("A banner that is not JSON, with password=swordfish1", flush=True)
    in_turn = queue.Queue()
    threading.Thread(target=take_requests_in_turn, args=(in_turn,), daemon=True).start()
    for message in map(json.loads, sys.stdin):
        method = message.get("method")
        if state["client"] is None and method == "server/discover" and QUIRK in ("dies", "ignores"):
            if QUIRK == "dies":
                sys.exit(1)
        elif method is None and message["id"] == "start":
            keep_root(message)
        elif method is None:
            answers[message["id"]].put(message)
        elif method == "notifications/initialized" and QUIRK == "asks-at-start":
            send(id="start", method="roots/list")
        elif method == "notifications/cancelled":
            cancellations.get(message["params"]["requestId"], threading.Event()).set()
        elif "id" in message:
            cancellations[message["id"]] = threading.Event()
            if QUIRK == "serial":
                in_turn.put(message)
            elif method == "tools/call":
                threading.Thread(target=reply, args=(message,), daemon=True).start()
            else:
                reply(message)
    time.sleep(600 if state["lingers"] else 0)


serve()
