"""Installs what `.ci/package` built, outside the checkout and with no Rust on the path, and uses it.

    try.py FOLDER
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MOCK = [sys.executable, str(ROOT / "testdata/analyze/mock/server.py")]
META = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}

if sys.platform == "win32":
    NPM = "npm.cmd"
    COMMANDS = ["archive/mcp-migrate.exe", "venv/Scripts/mcp-migrate.exe", "node_modules/.bin/mcp-migrate.cmd"]
else:
    NPM = "npm"
    COMMANDS = ["archive/mcp-migrate", "venv/bin/mcp-migrate", "node_modules/.bin/mcp-migrate"]


def run(*words: str | Path, expected: int = 0) -> str:
    done = subprocess.run(words, capture_output=True, encoding="utf-8", stdin=subprocess.DEVNULL, timeout=600)
    assert done.returncode == expected, f"{words} exited with {done.returncode}:\n{done.stdout}{done.stderr}"
    return done.stdout


def stop_bridge(command: Path) -> int:
    """Has one exchange through `bridge`, then stops it with a signal while its input is still open."""
    words = [str(command), "bridge", "--", *MOCK, "legacy"]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as bridge:
        assert bridge.stdin and bridge.stdout
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/list", "params": {"_meta": META}}
        print(json.dumps(request), file=bridge.stdin, flush=True)
        assert json.loads(bridge.stdout.readline())["result"]["resultType"] == "complete"
        if sys.platform == "win32":
            # Windows has no such signal, and its clients close the input.
            bridge.stdin.close()
        else:
            bridge.send_signal(signal.SIGTERM)
        code = bridge.wait(120)
        # The pipe ends only when no process is left behind the launcher.
        assert bridge.stdout.read() == ""
        return code


def main(dist: Path) -> None:
    uv = shutil.which("uv") or sys.exit("uv is not installed")
    folders = os.environ["PATH"].split(os.pathsep)
    os.environ["PATH"] = os.pathsep.join(folder for folder in folders if not shutil.which("cargo", path=folder))

    run(uv, "venv", "--python", sys.executable, "venv")
    run(uv, "pip", "install", "--offline", "--python", "venv", *dist.glob("*.whl"))
    Path("package.json").write_text("{}")
    run(NPM, "install", "--offline", "--ignore-scripts", "--no-audit", *dist.glob("*.tgz"))
    [archive] = dist.glob("*.tar.gz")
    with tarfile.open(archive) as files:
        files.extractall("archive", filter="data")
    shutil.copytree(ROOT / "testdata/example", "example")

    codes = set()
    for command in [Path(name).absolute() for name in COMMANDS]:
        assert "+++ " in run(command, "patch", "example")
        assert "server-discover-required" in run(command, "analyze", "--", *MOCK, "legacy", expected=1)
        run(command, "patch", "missing", expected=2)
        codes.add(stop_bridge(command))
    assert len(codes) == 1, f"a signal ends the installed commands differently: {codes}"
    print("The archive, the wheel and the npm package work.")


if __name__ == "__main__":
    built = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main(built)
