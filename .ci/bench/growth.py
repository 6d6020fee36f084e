"""Runs shapes of input at a usual size and at ten times that, and fails when the cost grows out of proportion."""

import os
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

from bench import BINARY, ROOT, Cost

# Ten times the input may cost a little more than ten times as much, because sorting and searching do.
MOST_GROWTH = 15

# Takes a shape's name, a size and the binary, and gives the cost of each command that it runs.
Measure = Callable[[str, int, str | Path], list[Cost]]


def check_growth(usage: str | None, shapes: Mapping[str, tuple[object, int]], costs_of: Measure) -> None:
    """Measures the shapes that the command line names, or else all. Each entry of `shapes` ends in its usual size."""
    chosen = sys.argv[1:] or list(shapes)
    if not set(chosen) <= set(shapes):
        sys.exit(f"{usage}\nThe shapes: {', '.join(shapes)}")
    binary = os.environ.get("MCP_MIGRATE", BINARY)
    if binary == BINARY:
        subprocess.run(["cargo", "build", "--quiet", "--release", "--locked"], cwd=ROOT, check=True)
    print("| Shape | Size | CPU ms | Wall ms | Peak MB |\n|---|---|---|---|---|")
    too_steep = []
    for name in chosen:
        _, size = shapes[name]
        pairs = zip(costs_of(name, size, binary), costs_of(name, 10 * size, binary), strict=True)
        if any(growth(usual, tenfold) > MOST_GROWTH for usual, tenfold in pairs):
            too_steep.append(name)
    if too_steep:
        sys.exit(f"Ten times the input costs over {MOST_GROWTH} times as much: {', '.join(too_steep)}")


def growth(usual: Cost, tenfold: Cost) -> float:
    return max(tenfold.cpu_seconds / usual.cpu_seconds, tenfold.peak_mb / usual.peak_mb)
