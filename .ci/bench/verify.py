#!/usr/bin/env python3
"""Where the time of `verify --write` goes, on a copy of each project.

    python3 .ci/bench/verify.py [FOLDER...]

With no folder it takes the example of the guide. It needs Linux, and builds the release binary unless MCP_MIGRATE
names one. The run's processes are sampled: time with no child process alive is the tool's own, and any other time
goes to the step that was last announced. It exits 1 if the tool's own share is a tenth or more.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from bench import BINARY, ROOT

SAMPLE_SECONDS = 0.005
MOST_OWN_SHARE = 0.1
OWN = "mcp-migrate"
# What the time goes to, by the first word of a line of progress.
PHASES = {
    "Create": "installs",
    "Install": "installs",
    "Build": "builds",
    "Format": "checks",
    "Check": "checks",
    "Find": "servers",
    "Observe": "servers",
    "Analyze": "servers",
}
COLUMNS = ["installs", "builds", "checks", "servers", OWN]


def has_child(pid: int) -> bool:
    try:
        return any(listing.read_text() for listing in Path(f"/proc/{pid}/task").glob("*/children"))
    except OSError:
        return False


def cpu_seconds(pid: int) -> float:
    """Of the process itself, without its children."""
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def measure(binary: str | Path, project: Path) -> tuple[dict[str, float], float]:
    """The seconds of each phase, and the tool's own processor time."""
    calls = ["--calls", "calls.jsonl"] if (project / "calls.jsonl").exists() else []
    command = [str(binary), "verify", "--write", "--jobs", "1", *calls]
    run = subprocess.Popen(command, cwd=project, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    phase, log = OWN, list[str]()

    def follow() -> None:
        nonlocal phase
        for line in run.stderr or []:
            log.append(line)
            phase = PHASES.get(line.rpartition("] ")[2].split(" ")[0], phase)

    threading.Thread(target=follow, daemon=True).start()
    spent = dict.fromkeys(COLUMNS, 0.0)
    latest, cpu = time.monotonic(), 0.0
    while run.poll() is None:
        cpu, is_waiting, now = cpu_seconds(run.pid), has_child(run.pid), time.monotonic()
        spent[phase if is_waiting else OWN] += now - latest
        latest = now
        time.sleep(SAMPLE_SECONDS)
    if run.returncode > 1:
        sys.exit(f"verify had no verdict on {project.name}:\n{''.join(log[-30:])}")
    return spent, cpu


def main() -> int:
    binary = os.environ.get("MCP_MIGRATE") or BINARY
    if binary == BINARY:
        subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=ROOT, check=True)
    print("| Project | Total |", " | ".join(COLUMNS), "| Its share | Its CPU time |")
    print("|---" * (len(COLUMNS) + 4) + "|")
    worst = 0.0
    for folder in [Path(name).resolve() for name in sys.argv[1:]] or [ROOT / "testdata/example"]:
        with tempfile.TemporaryDirectory() as place:
            spent, cpu = measure(binary, shutil.copytree(folder, Path(place) / folder.name, symlinks=True))
        total = sum(spent.values())
        worst = max(worst, spent[OWN] / total)
        cells = " | ".join(f"{spent[name]:.1f} s" for name in COLUMNS)
        print(f"| {folder.name} | {total:.1f} s | {cells} | {spent[OWN] / total:.1%} | {cpu:.1f} s |")
    return int(worst >= MOST_OWN_SHARE)


if __name__ == "__main__":
    sys.exit(main())
