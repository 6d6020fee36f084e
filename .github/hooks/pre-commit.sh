#!/usr/bin/env bash
# Builds this checkout with the dependencies of its lock file, then checks the current folder.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
# In a subshell, so that the checked project's own Rust settings have no say in the build.
(cd "$root" && cargo build --quiet --release --locked --target-dir target)
exec "$root/target/release/mcp-migrate" patch --check "$@"
