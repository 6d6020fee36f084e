"""The mock server, with a process below it that has left its group and never ends.

    server.py FOLDER MOCK_ARGUMENT...     FOLDER gets the ids of both processes in a file called `started`
"""

import os
import runpy
import subprocess
import sys
from pathlib import Path

MOCK = Path(__file__).resolve().parents[2] / "testdata/analyze/mock"

sleeper = subprocess.Popen(
    [sys.executable, "-c", "import time; time.sleep(3600)"],
    stdin=subprocess.DEVNULL,
    creationflags=subprocess.DETACHED_PROCESS | subprocess.CREATE_NEW_PROCESS_GROUP,
)
with Path(sys.argv.pop(1), "started").open("a") as started:
    print(os.getpid(), sleeper.pid, file=started)
sys.path.insert(0, str(MOCK))
runpy.run_path(str(MOCK / "server.py"))
