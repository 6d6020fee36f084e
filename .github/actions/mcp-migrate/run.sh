#!/usr/bin/env bash
# Runs mcp-migrate as the INPUT_* variables ask, and publishes its reports.
# The exit code becomes an output, so that later steps can upload the reports before the gate fails.
set -euo pipefail

command=${INPUT_COMMAND:-analyze}
case $command in
  analyze | verify | deprecations | plan) arguments=("$command") ;;
  patch) arguments=(patch --check) ;;
  *)
    echo "::error::The command must be analyze, patch, verify, deprecations or plan."
    exit 2
    ;;
esac

# Joined by "=", so that a value that starts with a dash is still a value.
option() {
  if [[ -n $2 ]]; then arguments+=("--$1=$2"); fi
}
option url "${INPUT_URL:-}"
option server-command "${INPUT_SERVER_COMMAND:-}"
option target "${INPUT_TARGET:-}"
option servers "${INPUT_SERVERS:-}"
option path "${INPUT_PATH:-}"
option fail-on "${INPUT_FAIL_ON:-}"
option only "${INPUT_ONLY:-}"
option skip "${INPUT_SKIP:-}"
option baseline "${INPUT_BASELINE:-}"

formats=(json sarif markdown html)
reports=$(mktemp -d "$RUNNER_TEMP/mcp-migrate.XXXXXX")
report() {
  echo "$reports/report.${1/markdown/md}"
}
option format text
for format in "${formats[@]}"; do
  option emit "$format:$(report "$format")"
done
while IFS= read -r line; do
  line=${line%$'\r'}
  if [[ -n $line ]]; then arguments+=("$line"); fi
done <<< "${INPUT_ARGS:-}"

if [[ -n ${INPUT_TOKEN:-} ]]; then export MCP_MIGRATE_TOKEN=$INPUT_TOKEN; fi
unset INPUT_TOKEN
# Bash on Windows would rewrite each argument that looks like a path, or like a list of them.
export MSYS2_ARG_CONV_EXCL='*'

# The report quotes the server and the source, and the runner must not take that text for its commands.
pause=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$pause"
code=0
"${INPUT_BINARY:-$RUNNER_TEMP/mcp-migrate-install/bin/mcp-migrate}" "${arguments[@]}" 2>&1 || code=$?
echo "::$pause::"
if ((code > 2)); then code=2; fi

echo "exit-code=$code" >> "$GITHUB_OUTPUT"
if [[ ! -s $(report json) ]]; then
  echo "## ⚠️ mcp-migrate $command could not run; the step's log says why" >> "$GITHUB_STEP_SUMMARY"
  exit 0
fi
cat "$(report markdown)" >> "$GITHUB_STEP_SUMMARY"
{
  jq -r '"verdict=\(.verdict // "")", "findings=\(.summary.findings)", "breaking=\(.summary.breaking)"' "$(report json)"
  for format in "${formats[@]}"; do
    echo "$format-file=$(report "$format")"
  done
} >> "$GITHUB_OUTPUT"
