# Builds and tries the packages of each platform, and attaches them to the release of a tag.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  package:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15, windows-2025, windows-11-arm]
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: rustup default 1.95 && pip install uv
      - run: bash .ci/package
      - run: python .ci/packaging/try.py target/dist
      - if: runner.os == 'Windows'
        run: |
          tar -xf target/dist/*.tar.gz -C target mcp-migrate.exe
          python .ci/windows/try.py target/mcp-migrate.exe
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.runner }}
          path: target/dist/*

  release:
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      attestations: write
      contents: write
      id-token: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true
      - name: List the checksums
        working-directory: dist
        run: sha256sum -- mcp* > SHA256SUMS
      - uses: actions/attest-build-provenance@v3
        with:
          subject-checksums: dist/SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/*
      - name: Publish the container image
        run: |
          mkdir -p image/amd64 image/arm64
          tar -xf dist/mcp-migrate-linux-x64.tar.gz -C image/amd64
          tar -xf dist/mcp-migrate-linux-arm64.tar.gz -C image/arm64
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$GH_TOKEN"
          docker buildx create --use
          docker buildx build image --file .ci/packaging/Dockerfile --platform linux/amd64,linux/arm64 \
            --provenance true --push --tag "ghcr.io/${GITHUB_REPOSITORY,,}:$GITHUB_REF_NAME"
