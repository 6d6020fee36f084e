# Runs the action from this checkout, as a user's workflow would.
name: Action

on:
  pull_request:
    paths: [".github/**"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  patch:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - id: check
        uses: ./.github/actions/mcp-migrate
        with:
          command: patch
          path: testdata/error-codes/py-dict-reply
          only: resource-not-found-code
          fail-on: never
      - name: Expect the one finding
        env:
          FINDINGS: ${{ steps.check.outputs.findings }}
        run: test "$FINDINGS" = 1
