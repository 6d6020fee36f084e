"""Makes the archive and the npm tarballs from the binary in the wheel, so that all of them carry the same one.

    assemble.py FOLDER
"""

import json
import platform
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COMMAND = "mcp-migrate"
PACKAGE = "mcp-migrate-cli"
NPM = "npm.cmd" if sys.platform == "win32" else "npm"
# As Node names them. The release workflow builds each one.
PLATFORMS = ["linux-x64", "linux-arm64", "darwin-x64", "darwin-arm64", "win32-x64", "win32-arm64"]
PROCESSORS = {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64", "arm64": "arm64"}


def extract_binary(wheel: Path, folder: Path) -> Path:
    binary = folder / (f"{COMMAND}.exe" if sys.platform == "win32" else COMMAND)
    with zipfile.ZipFile(wheel) as archive:
        [name] = [name for name in archive.namelist() if name.endswith(f"/scripts/{binary.name}")]
        binary.write_bytes(archive.read(name))
    binary.chmod(0o755)
    return binary


def pack_npm(manifest: dict[str, object], program: Path, dist: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for file in [program, ROOT / "README.md", ROOT / "LICENSE"]:
            shutil.copy(file, folder)
        Path(folder, "package.json").write_text(json.dumps(manifest, indent=2) + "\n")
        subprocess.run([NPM, "pack", "--silent", "--pack-destination", dist], cwd=folder, check=True)


def main(dist: Path) -> None:
    [wheel] = dist.glob("*.whl")
    version = wheel.name.split("-")[1]
    system, processor = sys.platform, PROCESSORS[platform.machine().lower()]
    shared: dict[str, object] = {"version": version, "license": "MIT"}

    with tempfile.TemporaryDirectory() as folder:
        binary = extract_binary(wheel, Path(folder))
        with tarfile.open(dist / f"{COMMAND}-{system}-{processor}.tar.gz", "w:gz") as archive:
            for file in [binary, ROOT / "README.md", ROOT / "LICENSE"]:
                archive.add(file, file.name)
        carrier: dict[str, object] = {
            "name": f"{PACKAGE}-{system}-{processor}",
            "description": f"The {COMMAND} binary for {system} on {processor}",
            "os": [system],
            "cpu": [processor],
            "preferUnplugged": True,
        }
        pack_npm(carrier | shared, binary, dist)

    launcher: dict[str, object] = {
        "name": PACKAGE,
        "description": "Moves MCP servers to protocol revision 2026-07-28, and proves that nothing broke",
        "bin": {COMMAND: "launcher.cjs"},
        "engines": {"node": ">=18"},
        "optionalDependencies": {f"{PACKAGE}-{name}": version for name in PLATFORMS},
    }
    pack_npm(launcher | shared, Path(__file__).with_name("launcher.cjs"), dist)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
