"""Uses the Windows binary for what differs there. It runs on Windows' own Python, under Wine or not.

    try.py BINARY [TEST...]
"""

import ctypes
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(sys.argv.pop(1)).resolve()
SERVER = Path(__file__).resolve().with_name("server.py")
META = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}
# Only a failure waits this long.
PATIENCE = 180


def run(*words: str | Path, expected: int = 0) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(
        [BINARY, *words], capture_output=True, encoding="utf-8", stdin=subprocess.DEVNULL, timeout=PATIENCE
    )
    assert done.returncode == expected, f"{words} exited with {done.returncode}:\n{done.stdout}{done.stderr}"
    return done


def start(*words: str | Path) -> subprocess.Popen[str]:
    return subprocess.Popen([BINARY, *words], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")


def wait_until(holds: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not holds():
        assert time.monotonic() < deadline, f"waited in vain until {what}"
        time.sleep(0.1)


def contents(folder: Path) -> dict[str, bytes]:
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def watch(process_id: int) -> Callable[[], bool]:
    """Tells whether a process has ended. The handle keeps its id from being given to another."""
    synchronize, kernel = 0x100000, ctypes.windll.kernel32
    handle = kernel.OpenProcess(synchronize, False, process_id)
    return lambda: not handle or kernel.WaitForSingleObject(handle, 0) == 0


class InAFolder(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory(prefix="Zoë's work ", ignore_cleanup_errors=True)
        self.addCleanup(scratch.cleanup)
        self.addCleanup(os.chdir, ROOT)
        os.chdir(scratch.name)


class Patch(InAFolder):
    def setUp(self) -> None:
        super().setUp()
        self.project = Path("servers", "example")
        shutil.copytree(ROOT / "testdata/example", self.project)
        source = self.project / "src/index.ts"
        source.write_bytes(source.read_bytes().replace(b"\n", b"\r\n"))
        self.before = contents(self.project)

    def test_reports_have_forward_slashes(self) -> None:
        done = run("patch", self.project, "--emit", r"json:out\report.json", "--emit", r"sarif:out\report.sarif")
        self.assertIn("--- a/servers/example/src/index.ts\n+++ b/servers/example/src/index.ts\n", done.stdout)
        for report in contents(Path("out")).values():
            self.assertIn(b'"servers/example/src/index.ts"', report)
            self.assertNotIn(b"\\\\?", report)
            self.assertNotIn(b"//?/", report)
        self.assertEqual(contents(self.project), self.before)

    def test_write_keeps_line_endings_and_leaves_nothing_behind(self) -> None:
        run("patch", self.project.absolute(), "--write")
        after = contents(self.project)
        self.assertIn(b"@modelcontextprotocol/server", after["src/index.ts"])
        self.assertEqual(after["src/index.ts"].count(b"\n"), after["src/index.ts"].count(b"\r\n"))
        self.assertEqual([name for name in after if ".mcp-migrate" in name], [])
        self.assertEqual(run("patch", self.project).stdout, "")

    def test_a_file_that_is_held_open_undoes_the_write(self) -> None:
        with (self.project / "src/index.ts").open():
            self.assertIn("another program has it open", run("patch", self.project, "--write", expected=2).stderr)
        self.assertEqual(contents(self.project), self.before)

    def test_a_write_below_a_running_one_is_refused(self) -> None:
        # The first run holds its lock for as long as the install waits.
        wait = f'echo. > "{Path("installing").absolute()}" && python -c "import time; time.sleep(3600)"'
        with start("verify", self.project, "--write", "--install", wait, "--", "node", "dist/index.js") as first:
            try:
                wait_until(lambda: Path("installing").exists() or first.poll() is not None, "the install began")
                self.assertIn("is running in", run("patch", ".", "--write", expected=2).stderr)
            finally:
                first.kill()
        run("patch", ".", "--write")

    def test_a_journal_cannot_name_a_file_outside_with_backslashes(self) -> None:
        record = {"path": r"..\outside.ts", "before": None, "after": "0" * 64}
        (self.project / ".mcp-migrate-journal").write_text(json.dumps({"version": 1, "files": [record]}))
        self.assertIn("outside its folder", run("patch", self.project, "--write", expected=2).stderr)


class Servers(InAFolder):
    def setUp(self) -> None:
        super().setUp()
        # As npm installs a command: a batch file, beside a script for other shells.
        Path("bin").mkdir()
        Path("bin/serve").write_text("#!/bin/sh\n")
        Path("bin/serve.cmd").write_text(f'@"{sys.executable}" "{SERVER}" %*\n')
        self.notes = Path("my notes")
        self.notes.mkdir()

    def watch_servers(self) -> list[Callable[[], bool]]:
        return [watch(int(word)) for word in (self.notes / "started").read_text().split()]

    def assert_stopped(self, watches: list[Callable[[], bool]]) -> None:
        self.assertGreater(len(watches), 1)
        wait_until(lambda: all(has_ended() for has_ended in watches), "every process had ended")

    def test_analyze_finds_a_batch_file_on_the_path(self) -> None:
        path = f"PATH={Path('bin').absolute()};{os.environ['PATH']}"
        done = run("analyze", "--timeout", "60s", "--env", path, "--", "serve", self.notes, "legacy", expected=1)
        self.assertIn("server-discover-required", done.stdout)
        self.assertIn('serve "my notes" legacy', done.stderr)
        self.assert_stopped(self.watch_servers())

    def test_a_command_line_keeps_its_backslashes(self) -> None:
        run("analyze", "--timeout", "60s", "--server-command", r'bin\serve ".\my notes" dual')

    def ask(self, bridge: subprocess.Popen[str]) -> None:
        assert bridge.stdin and bridge.stdout
        request = {"jsonrpc": "2.0", "id": "é", "method": "tools/list", "params": {"_meta": META}}
        print(json.dumps(request, ensure_ascii=False), file=bridge.stdin, flush=True)
        answer = json.loads(bridge.stdout.readline())
        self.assertEqual((answer["id"], answer["result"]["resultType"]), ("é", "complete"))

    def test_the_bridge_stops_its_server_when_its_input_ends(self) -> None:
        with start("bridge", "--timeout", "60s", "--", r"bin\serve", self.notes, "legacy") as bridge:
            self.ask(bridge)
            watches = self.watch_servers()
        self.assertEqual(bridge.returncode, 0)
        self.assert_stopped(watches)

    def test_a_bridge_that_is_killed_leaves_no_process(self) -> None:
        with start("bridge", "--timeout", "60s", "--", r"bin\serve", self.notes, "legacy") as bridge:
            self.ask(bridge)
            watches = self.watch_servers()
            # An earlier copy of the server may have been started, to learn its era.
            self.assertFalse(any(has_ended() for has_ended in watches[-2:]))
            bridge.kill()
        self.assert_stopped(watches)


if __name__ == "__main__":
    unittest.main(verbosity=2)
