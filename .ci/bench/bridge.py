#!/usr/bin/env python3
"""CPU for a call, and memory over many calls, of `mcp-migrate bridge` beside mcp-proxy (npm) in one run.

    python3 .ci/bench/bridge.py [CALLS]

It measures the binary that MCP_MIGRATE names, or else target/release/mcp-migrate, and exits 1 if a limit is missed.
Both proxies serve 2026-07-28 over HTTP in front of the same legacy stdio server, which is this file. Only the proxy's
own process is counted. It needs Linux and npm, and installs mcp-proxy into target/bench.
"""

import contextlib
import http.client
import json
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = os.environ.get("MCP_MIGRATE", str(ROOT / "target/release/mcp-migrate"))
PEER, PEER_FOLDER = "mcp-proxy@6.11.8", ROOT / "target/bench/mcp-proxy"
SERVER = [sys.executable, str(Path(__file__).resolve()), "--serve"]

WARM_UP_CALLS, ROUNDS, CALLS_IN_A_ROUND = 300, 5, 400
SOAK_CALLS, SOAK_CLIENTS = 100_000, 4
MOST_CPU_SHARE, MOST_MB, MOST_GROWTH_MB = 1 / 20, 30, 1

KEY = "io.modelcontextprotocol/"
ENVELOPE = {
    KEY + "protocolVersion": "2026-07-28",
    KEY + "clientInfo": {"name": "bench", "version": "1"},
    KEY + "clientCapabilities": {},
}
HEADERS = {
    "Content-Type": "application/json",
    "Accept": "application/json, text/event-stream",
    "MCP-Protocol-Version": "2026-07-28",
    "Mcp-Method": "tools/call",
}


def serve() -> None:
    """`echo` returns its text, `hang` reports progress and never ends, and `cancelled` counts cancellations."""
    cancellations = 0
    for line in sys.stdin:
        request = json.loads(line)
        method, params = request.get("method"), request.get("params", {})
        reply: dict[str, object] = {"id": request.get("id"), "result": {}}
        if method == "notifications/cancelled":
            cancellations += 1
        if "id" not in request:
            continue
        if method == "initialize":
            server = {"name": "bench", "version": "1"}
            reply["result"] = {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": server}
        elif method == "tools/list":
            reply["result"] = {"tools": [{"name": "echo", "inputSchema": {"type": "object"}}]}
        elif method == "tools/call" and params["name"] == "hang":
            progress = {"progressToken": params["_meta"]["progressToken"], "progress": 1}
            reply = {"method": "notifications/progress", "params": progress}
        elif method == "tools/call":
            text = params["arguments"]["text"] if params["name"] == "echo" else str(cancellations)
            reply["result"] = {"content": [{"type": "text", "text": text}]}
        elif method != "ping":
            reply = {"id": request["id"], "error": {"code": -32601, "message": "Method not found"}}
        print(json.dumps({"jsonrpc": "2.0", **reply}), flush=True)


class Proxy:
    def __init__(self, pid: int, port: int) -> None:
        self.pid, self.port = pid, port

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)

    def cpu_seconds(self) -> float:
        """The scheduler counts each thread's time in nanoseconds, where `stat` has only clock ticks."""
        threads = Path(f"/proc/{self.pid}/task").glob("*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9

    def megabytes(self, field: str) -> float:
        lines = Path(f"/proc/{self.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024

    def echo(self, calls: int) -> None:
        with contextlib.closing(self.connect()) as link:
            for number in range(calls):
                body = send(link, "echo", f"call {number}").read()
                if f'"call {number}"'.encode() not in body:
                    sys.exit(f"a call failed: {body[:300]!r}")

    def echo_and_abort(self, calls: int) -> None:
        """Every tenth call is dropped once the server has begun to work on it."""
        for _ in range(calls // 10):
            with contextlib.closing(self.connect()) as link:
                for _ in range(9):
                    if b'"soak"' not in send(link, "echo", "soak").read():
                        sys.exit("a call failed")
                with send(link, "hang", "", progressToken="p") as response:
                    response.readline()


def send(link: http.client.HTTPConnection, name: str, text: str, **meta: str) -> http.client.HTTPResponse:
    params = {"name": name, "arguments": {"text": text}, "_meta": {**ENVELOPE, **meta}}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}).encode()
    link.request("POST", "/mcp", body, {**HEADERS, "Mcp-Name": name})
    return link.getresponse()


@contextlib.contextmanager
def running(command: list[str]) -> Iterator[Proxy]:
    """Starts a proxy whose command ends with the flag that takes its port."""
    with socket.socket() as spare:
        spare.bind(("127.0.0.1", 0))
        port = spare.getsockname()[1]
    quiet = subprocess.DEVNULL
    words = [*command, str(port), "--", *SERVER]
    process = subprocess.Popen(words, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)
    try:
        while True:
            with socket.socket() as knock:
                if knock.connect_ex(("127.0.0.1", port)) == 0:
                    break
            if process.poll() is not None:
                sys.exit(f"{command} exited with status {process.returncode}")
            time.sleep(0.05)
        yield Proxy(process.pid, port)
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def peer_command() -> list[str]:
    program = PEER_FOLDER / "node_modules/.bin/mcp-proxy"
    if not program.exists():
        flags = ["--silent", "--ignore-scripts", "--no-audit", "--no-fund"]
        subprocess.run(["npm", "install", *flags, "--prefix", PEER_FOLDER, PEER], check=True)
    return ["node", str(program), "--host", "127.0.0.1", "--port"]


def cpu_for_a_call(proxies: list[Proxy]) -> list[float]:
    """The proxies take turns, so that a busy moment of the machine costs them alike."""
    for proxy in proxies:
        proxy.echo(WARM_UP_CALLS)
    before = [proxy.cpu_seconds() for proxy in proxies]
    for proxy in proxies * ROUNDS:
        proxy.echo(CALLS_IN_A_ROUND)
    spent = [proxy.cpu_seconds() - start for proxy, start in zip(proxies, before, strict=True)]
    return [seconds / (ROUNDS * CALLS_IN_A_ROUND) for seconds in spent]


def soak(bridge: Proxy, calls: int) -> list[float]:
    """The memory in use after each tenth of the calls."""
    samples = []
    with ThreadPoolExecutor(SOAK_CLIENTS) as clients:
        for _ in range(10):
            list(clients.map(bridge.echo_and_abort, [calls // 10 // SOAK_CLIENTS] * SOAK_CLIENTS))
            samples.append(bridge.megabytes("VmRSS"))
    return samples


def cancellations_seen(bridge: Proxy) -> int:
    time.sleep(1)
    with contextlib.closing(bridge.connect()) as link:
        return int(json.loads(send(link, "cancelled", "").read())["result"]["content"][0]["text"])


def main() -> int:
    step = 100 * SOAK_CLIENTS
    calls = max(step, int(sys.argv[1]) // step * step) if sys.argv[1:] else SOAK_CALLS
    with running([BINARY, "bridge", "--listen"]) as bridge:
        with running(peer_command()) as peer:
            own_cpu, peer_cpu = cpu_for_a_call([bridge, peer])
            print(f"Over {ROUNDS * CALLS_IN_A_ROUND:,} calls, one at a time:")
            for name, proxy, cpu in [("bridge", bridge, own_cpu), (PEER, peer, peer_cpu)]:
                print(f"  {name:18} {cpu * 1e3:6.3f} ms of CPU a call, {proxy.megabytes('VmHWM'):6.1f} MB at peak")
        samples = soak(bridge, calls)
        cancelled, peak = cancellations_seen(bridge), bridge.megabytes("VmHWM")
    print(f"Over {calls:,} calls, a tenth of them aborted, the bridge's memory in MB:")
    print("  " + " ".join(f"{sample:.1f}" for sample in samples))
    growth = samples[-1] - samples[0]
    limits = [
        (own_cpu <= peer_cpu * MOST_CPU_SHARE, f"CPU is 1/{peer_cpu / own_cpu:.1f} of mcp-proxy's (at most 1/20)"),
        (peak < MOST_MB, f"memory peaks at {peak:.1f} MB (under {MOST_MB})"),
        (growth <= MOST_GROWTH_MB, f"memory grows {growth:.1f} MB after the first tenth (at most {MOST_GROWTH_MB})"),
        (cancelled == calls // 10, f"{cancelled:,} of {calls // 10:,} aborts reached the server (all)"),
    ]
    for is_met, text in limits:
        print(f"{'met' if is_met else 'MISSED':7}{text}")
    return 0 if all(is_met for is_met, _ in limits) else 1


if __name__ == "__main__":
    if sys.argv[1:] == ["--serve"]:
        serve()
    else:
        sys.exit(main())
