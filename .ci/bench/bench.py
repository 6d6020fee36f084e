#!/usr/bin/env python3
"""CPU time and peak memory of mcp-migrate, beside other tools doing comparable work in the same run.

    python3 .ci/bench/bench.py [analyze|patch]

It builds the release binary, and installs the other tools into target/bench. `patch` needs npm and ripgrep.
"""

import os
import shutil
import socket
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TOOLS = ROOT / "target/bench"
BINARY = ROOT / "target/release/mcp-migrate"
PYTHON_PEERS = ["jbt-mcpcheck==0.1.1", "ast-grep-cli==0.51.3"]
CODEMOD = "@modelcontextprotocol/codemod@2.3.1"
RUNS = 5

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    wall_seconds: float
    peak_mb: float


def run_once(command: Command) -> Cost:
    started = time.monotonic()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode not in (0, 1):
        sys.exit(f"{command[0]} exited with {child.returncode}")
    peak_unit = 1024 * 1024 if sys.platform == "darwin" else 1024
    return Cost(usage.ru_utime + usage.ru_stime, time.monotonic() - started, usage.ru_maxrss / peak_unit)


def measure(job: str, tool: str, command: Command) -> Cost:
    """Prints and returns the median times and the highest peak."""
    runs = [run_once(command) for _ in range(RUNS)]
    cost = Cost(
        statistics.median(run.cpu_seconds for run in runs),
        statistics.median(run.wall_seconds for run in runs),
        max(run.peak_mb for run in runs),
    )
    print(f"| {job} | {tool} | {cost.cpu_seconds * 1000:.0f} | {cost.wall_seconds * 1000:.0f} | {cost.peak_mb:.0f} |")
    return cost


def wait_for(port: int) -> None:
    for _ in range(200):
        with socket.socket() as attempt:
            if attempt.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)
    sys.exit("the test server did not start")


def bench_analyze() -> list[str]:
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        port = placeholder.getsockname()[1]
    url = f"http://127.0.0.1:{port}/mcp"
    server = subprocess.Popen([sys.executable, ROOT / "testdata/analyze/mock/server.py", "none", str(port)])
    try:
        wait_for(port)
        job = "A healthy HTTP server"
        ours = measure(job, "mcp-migrate analyze", [BINARY, "analyze", "--url", url])
        theirs = measure(job, "jbt-mcpcheck", [TOOLS / "bin/mcpcheck", url])
    finally:
        server.terminate()
        server.wait()
    return [f"analyze: 1/{theirs.cpu_seconds / ours.cpu_seconds:.0f} of jbt-mcpcheck's CPU time"]


def build_trees(scratch: Path) -> None:
    """`dense` is every rewrite fixture side by side; `sparse` is Python's standard library with one server in it."""
    shutil.copytree(ROOT / "testdata/example", scratch / "single", ignore=shutil.ignore_patterns("node_modules"))
    for fixture in (ROOT / "testdata/patch").glob("*/*/before"):
        shutil.copytree(fixture, scratch / "dense" / f"{fixture.parents[1].name}-{fixture.parent.name}")
    for copy in range(10):
        shutil.copytree(scratch / "dense", scratch / "tenfold" / str(copy))
    not_library = shutil.ignore_patterns("site-packages", "__pycache__", "test", "*.so", "*.a")
    shutil.copytree(sysconfig.get_path("stdlib"), scratch / "sparse/lib", ignore=not_library)
    shutil.copytree(scratch / "single", scratch / "sparse/server")


def bench_patch() -> list[str]:
    subprocess.run(["npm", "install", "--silent", "--prefix", TOOLS, "--ignore-scripts", CODEMOD], check=True)
    [codemod] = (TOOLS / "node_modules/.bin").glob("*codemod*")
    ast_grep: Command = [TOOLS / "bin/ast-grep", "run", "--pattern", "$S.connect($T)"]
    peers: list[tuple[str, str, Command]] = [
        ("single", "the official codemod", [codemod, "v1-to-v2", "--dry-run"]),
        ("sparse", "ast-grep", ast_grep),
        ("sparse", "ripgrep", ["rg", "-l", "-e", "modelcontextprotocol", "-e", "import mcp"]),
        ("tenfold", "ast-grep", ast_grep),
    ]
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        build_trees(scratch)
        ours = {
            tree: measure(tree, "mcp-migrate patch", [BINARY, "patch", scratch / tree]).cpu_seconds
            for tree in ("single", "sparse", "dense", "tenfold")
        }
        ratios = [f"patch, tenfold: {ours['tenfold'] / ours['dense']:.2g} times the CPU time of dense"]
        for tree, tool, command in peers:
            theirs = measure(tree, tool, [*command, scratch / tree]).cpu_seconds
            ratios.append(f"patch, {tree}: {ours[tree] / theirs:.2g} times the CPU time of {tool}")
    return ratios


def main() -> None:
    benchmarks = {"analyze": bench_analyze, "patch": bench_patch}
    chosen = sys.argv[1:] or list(benchmarks)
    if not set(chosen) <= set(benchmarks):
        sys.exit(__doc__)
    subprocess.run(["cargo", "build", "--quiet", "--release", "--locked"], cwd=ROOT, check=True)
    subprocess.run([sys.executable, "-m", "venv", TOOLS], check=True)
    subprocess.run([TOOLS / "bin/pip", "install", "--quiet", *PYTHON_PEERS], check=True)
    print("| Input | Tool | CPU ms | Wall ms | Peak MB |\n|---|---|---|---|---|")
    ratios = [ratio for name in chosen for ratio in benchmarks[name]()]
    print("", *ratios, sep="\n")


if __name__ == "__main__":
    main()
