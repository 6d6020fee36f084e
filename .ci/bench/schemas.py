#!/usr/bin/env python3
"""Whether the cost of `analyze` stays in proportion, for each shape of schema that strains it.

    python3 .ci/bench/schemas.py [NAME...]

Each shape runs at a usual size and at ten times that, with a snapshot saved and compared. It builds the release
binary, unless MCP_MIGRATE names one. The figures include the server, which is this script.
"""

import json
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bench import Cost, measure
from growth import check_growth

Json = dict[str, Any]
# A tool's schema, for both its input and its output, and the output that the tool returns.
Shape = tuple[Json, Json]


def doubling_anchors(count: int) -> Shape:
    """Definitions that each apply the next one twice."""
    definitions = {str(n): {"$anchor": f"a{n}", "allOf": [{"$ref": f"#a{n + 1}"}] * 2} for n in range(count)}
    return {"$ref": "#a0", "$defs": {**definitions, "last": {"$anchor": f"a{count}"}}}, {}


def doubling_recursion(depth: int) -> Shape:
    """A schema that applies itself twice at each level of a nested value."""
    value: Json = {}
    for _ in range(depth):
        value = {"next": value}
    return {"properties": {"next": {"allOf": [{"$ref": "#"}] * 2}}}, value


def large_patterns(count: int) -> Shape:
    """Patterns that each compile to megabytes, and that all apply."""
    properties = {f"p{n}": {"pattern": rf"^(\p{{L}}{{1,60}}){{1,3}}{n}$"} for n in range(count)}
    return {"properties": properties}, {name: "a" + name[1:] for name in properties}


def long_pattern(escapes: int) -> Shape:
    """One pattern with very many escapes, in the dialect that checks patterns."""
    properties = {"code": {"pattern": r"\d" * escapes}}
    return {"$schema": "http://json-schema.org/draft-07/schema#", "properties": properties}, {"code": "1" * escapes}


def required_references(count: int) -> Shape:
    """Required properties that each refer to the whole schema."""
    names = [f"p{n}" for n in range(count)]
    return {"required": names, "properties": {name: {"$ref": "#"} for name in names}}, {}


def many_ids(count: int) -> Shape:
    """Properties that each refer to a definition by its `$id`."""
    definitions = {str(n): {"$id": f"urn:part:{n}", "type": "integer"} for n in range(count)}
    properties = {f"p{n}": {"$ref": f"urn:part:{n}"} for n in range(count)}
    return {"properties": properties, "$defs": definitions}, dict.fromkeys(properties, 1)


# Each shape's name, the function that makes it at a given size, and its usual size.
SHAPES: dict[str, tuple[Callable[[int], Shape], int]] = {
    "doubling-anchors": (doubling_anchors, 40),
    "doubling-recursion": (doubling_recursion, 10),
    "large-patterns": (large_patterns, 500),
    "long-pattern": (long_pattern, 1000),
    "required-references": (required_references, 1000),
    "many-ids": (many_ids, 200),
}


def serve(name: str, size: int) -> None:
    schema, output = SHAPES[name][0](size)
    schema["type"] = "object"
    tool = {"name": "t", "inputSchema": schema, "outputSchema": schema, "annotations": {"readOnlyHint": True}}
    results: dict[str, Json] = {
        "server/discover": {"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}},
        "tools/list": {"tools": [tool]},
        "tools/call": {"content": [], "structuredContent": output},
    }
    for line in sys.stdin:
        try:
            request = json.loads(line)
            reply = {"jsonrpc": "2.0", "id": request["id"]}
        except (ValueError, LookupError, TypeError):
            continue
        if result := results.get(request.get("method")):
            reply["result"] = {"resultType": "complete", "ttlMs": 0, "cacheScope": "public", **result}
        else:
            reply["error"] = {"code": -32601, "message": "Method not found"}
        print(json.dumps(reply), flush=True)


def costs_of(name: str, size: int, binary: str | Path) -> list[Cost]:
    with tempfile.TemporaryDirectory() as folder:
        calls, snapshot = Path(folder, "calls.jsonl"), Path(folder, "snapshot.json")
        calls.write_text('{"method": "tools/call", "params": {"name": "t", "arguments": {}}}')
        analyze = [binary, "analyze", "--fail-on", "never", "--allow-mutating-probes", "--calls", calls]
        server = ["--", sys.executable, __file__, "--serve", name, str(size)]
        return [
            measure(f"{name}, `{flag}`", str(size), [*analyze, flag, snapshot, *server])
            for flag in ("--save-snapshot", "--snapshot")
        ]


def main() -> None:
    if sys.argv[1:2] == ["--serve"]:
        serve(sys.argv[2], int(sys.argv[3]))
        return
    check_growth(__doc__, SHAPES, costs_of)


if __name__ == "__main__":
    main()
