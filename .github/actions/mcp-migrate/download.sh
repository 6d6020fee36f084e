#!/usr/bin/env bash
# Installs the binary of the release at RELEASE_URL, if it has one for this runner. A wrong digest is an error.
set -euo pipefail

binary=mcp-migrate
checker=(shasum --algorithm 256)
case "$RUNNER_OS" in
    Linux) system=linux ;;
    macOS) system=darwin ;;
    Windows) system=win32 binary=mcp-migrate.exe checker=(sha256sum) ;;
    *) exit 0 ;;
esac
archive=mcp-migrate-$system-$(tr '[:upper:]' '[:lower:]' <<< "$RUNNER_ARCH").tar.gz
folder=$RUNNER_TEMP/mcp-migrate-install/bin
mkdir -p "$folder"
cd "$folder"

if ! curl --fail --silent --location --retry 2 --remote-name-all "$RELEASE_URL/SHA256SUMS" "$RELEASE_URL/$archive" ||
    [ ! -f SHA256SUMS ] || [ ! -f "$archive" ]; then
    echo "This revision has no released binary for this runner, so it will be built."
    exit 0
fi
if ! grep " $archive\$" SHA256SUMS | "${checker[@]}" --check --status; then
    echo "::error::$archive does not have the digest that the release lists."
    exit 2
fi
tar -xf "$archive" "$binary"
echo "found=true" >> "$GITHUB_OUTPUT"
