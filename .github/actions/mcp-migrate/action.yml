name: mcp-migrate
description: Checks an MCP server, or its source, against protocol revision 2026-07-28.

inputs:
  command:
    description: "`analyze`, `patch` (run with --check), `verify`, `deprecations` or `plan`."
    default: analyze
  url:
    description: The server's Streamable HTTP endpoint.
  server-command:
    description: The command that starts the server. No shell runs it.
  target:
    description: The name of a target in mcp-migrate.toml.
  servers:
    description: A client's list of servers, for `analyze`.
  path:
    description: The source folder, for every command but `analyze`.
  token:
    description: A bearer token for the server. Pass a secret.
  fail-on:
    description: "`breaking`, `deprecated`, `warning` or `never`."
  only:
    description: Comma-separated rules to run.
  skip:
    description: Comma-separated rules to leave out.
  baseline:
    description: A baseline file, so that only new findings fail.
  args:
    description: Further arguments, one on each line. A line is never split, so write `--timeout=30s`.
  working-directory:
    description: The folder to run in.
    default: .
  upload-sarif:
    description: "`true` sends the findings to code scanning. It needs `security-events: write`."
    default: "false"
  category:
    description: The code scanning category. Each run in a workflow needs its own.
    default: mcp-migrate
  binary:
    description: An mcp-migrate that is already installed. Without it, this version is downloaded, or else built and cached.

outputs:
  exit-code:
    description: 0 passed, 1 failed the gate, 2 no verdict.
    value: ${{ steps.run.outputs.exit-code }}
  verdict:
    description: The `verdict` of the JSON report, for the commands that have one.
    value: ${{ steps.run.outputs.verdict }}
  findings:
    description: The number of findings.
    value: ${{ steps.run.outputs.findings }}
  breaking:
    description: The number of breaking findings.
    value: ${{ steps.run.outputs.breaking }}
  json-file:
    description: The path of the JSON report.
    value: ${{ steps.run.outputs.json-file }}
  sarif-file:
    description: The path of the SARIF report.
    value: ${{ steps.run.outputs.sarif-file }}
  markdown-file:
    description: The path of the Markdown report.
    value: ${{ steps.run.outputs.markdown-file }}
  html-file:
    description: The path of the HTML report.
    value: ${{ steps.run.outputs.html-file }}

runs:
  using: composite
  steps:
    - name: Take the released binary
      id: release
      if: inputs.binary == ''
      shell: bash
      env:
        RELEASE_URL: ${{ github.server_url }}/${{ github.action_repository }}/releases/download/${{ github.action_ref }}
      run: bash "$GITHUB_ACTION_PATH/download.sh"

    - name: Identify this version
      id: source
      if: inputs.binary == '' && steps.release.outputs.found != 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH/../../.."
        digest=$(find Cargo.toml Cargo.lock src queries -type f | LC_ALL=C sort | git hash-object --stdin-paths | git hash-object --stdin)
        echo "digest=$digest" >> "$GITHUB_OUTPUT"

    - name: Restore the build
      id: cache
      if: inputs.binary == '' && steps.release.outputs.found != 'true'
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/mcp-migrate-install
        key: mcp-migrate-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}

    - name: Build mcp-migrate
      if: inputs.binary == '' && steps.release.outputs.found != 'true' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH/../../.."
        cargo install --locked --path . --root "$RUNNER_TEMP/mcp-migrate-install"

    # Saved at once, because a job that fails the gate would not save it at its end.
    - name: Save the build
      if: inputs.binary == '' && steps.release.outputs.found != 'true' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/mcp-migrate-install
        key: ${{ steps.cache.outputs.cache-primary-key }}

    # Inputs reach the script as variables, so that none of them can become code.
    - name: Run mcp-migrate
      id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_BINARY: ${{ inputs.binary }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_ONLY: ${{ inputs.only }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_SERVER_COMMAND: ${{ inputs.server-command }}
        INPUT_SERVERS: ${{ inputs.servers }}
        INPUT_SKIP: ${{ inputs.skip }}
        INPUT_TARGET: ${{ inputs.target }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_URL: ${{ inputs.url }}
      run: bash "$GITHUB_ACTION_PATH/run.sh"

    # A run with no verdict is not uploaded: its missing findings would close their alerts.
    - name: Upload to code scanning
      if: inputs.upload-sarif == 'true' && steps.run.outputs.exit-code != '2'
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.run.outputs.sarif-file }}
        category: ${{ inputs.category }}

    - name: Apply the gate
      shell: bash
      env:
        EXIT_CODE: ${{ steps.run.outputs.exit-code }}
      run: exit "$EXIT_CODE"
