//! `verify --write` on real installs, with no start command: what it writes can be installed frozen, and runs.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::{Value, json};

use super::{calls, verify};
use crate::support::project::{Project, Tree};
use crate::support::run::{Output, run};
use crate::support::toolchain::require;
use crate::support::{sdk, testdata};

const STDIO_SERVER: &str = r#"import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const server = new McpServer({ name: "weather", version: "1.0.0" });
server.tool("forecast", { city: z.string() }, async ({ city }) => ({
  content: [{ type: "text", text: `Sunny in ${city}` }],
}));
await server.connect(new StdioServerTransport());
"#;
const PYTHON_SERVER: &str = r#"from mcp.server.fastmcp import FastMCP

app = FastMCP("weather")


@app.tool()
def forecast(city: str) -> str:
    return f"Sunny in {city}"


def main() -> None:
    app.run()
"#;
/// A test that no migration can pass.
const PINS_THE_OLD_SDK: &str = r#"import assert from "node:assert";
import { readFileSync } from "node:fs";
import { test } from "node:test";

test("stays on the old SDK", () => {
  assert.match(readFileSync("package.json", "utf8"), /protocol\/sdk/);
});
"#;

fn add_node_server(project: &Project, folder: &str, must_fail: bool) {
    let dependencies = json!({"@modelcontextprotocol/sdk": "1.32.3", "zod": "4.6.7"});
    let mut manifest = json!({"name": folder.replace('/', "-"), "type": "module", "dependencies": dependencies});
    if must_fail {
        manifest["scripts"] = json!({"test": "node --test"});
        project.write(&format!("{folder}/sdk.test.js"), PINS_THE_OLD_SDK);
    }
    project.write(&format!("{folder}/package.json"), format!("{manifest:#}\n"));
    project.write(&format!("{folder}/main.js"), STDIO_SERVER);
}

fn add_python_server(project: &Project, folder: &str, tools: &str) {
    let pyproject = format!(
        "[project]\nname = \"weather\"\nversion = \"1.0\"\nrequires-python = \">=3.11\"\ndependencies = [\"mcp==1.30.0\"]\n\n\
         [project.scripts]\nweather = \"weather:main\"\n\n\
         [build-system]\nrequires = [\"hatchling\"]\nbuild-backend = \"hatchling.build\"\n{tools}"
    );
    project.write(&format!("{folder}/pyproject.toml"), pyproject);
    project.write(&format!("{folder}/weather/__init__.py"), PYTHON_SERVER);
    shell(project, &format!("cd {folder} && uv lock")).exits(0);
}

fn add_go_server(project: &Project, folder: &str) {
    for name in ["go.mod", "main.go"] {
        project
            .write(&format!("{folder}/{name}"), std::fs::read(testdata(&format!("verify/go/before/{name}"))).unwrap());
    }
    shell(project, &format!("cd {folder} && go mod tidy")).exits(0);
}

fn with_tools(command: &mut Command) -> &mut Command {
    let pnpm = sdk::node_modules(&["pnpm@9.15.9"]).join(".bin");
    command.env("PATH", format!("{}:{}", pnpm.display(), std::env::var("PATH").unwrap()));
    command.env_remove("PORT").env("UV_PYTHON_DOWNLOADS", "never").env("npm_config_prefer_offline", "true")
}

fn shell(project: &Project, script: &str) -> Output {
    run(with_tools(&mut project.command("sh", &["-c", script])))
}

fn write(project: &Project) -> Output {
    run(with_tools(&mut verify(project)).args(["--write", "--jobs", "2", "--calls", &calls()]))
}

fn assert_ready(project: &Project, start: &str) {
    let binary = env!("CARGO_BIN_EXE_mcp-migrate");
    let report = shell(project, &format!("'{binary}' analyze --format json --timeout 3m -- {start}")).exits(0).json();
    assert_eq!((&report["verdict"], &report["era"]), (&json!("ready"), &json!("dual")));
}

fn changed(before: &Tree, after: &Tree) -> BTreeSet<String> {
    before.keys().chain(after.keys()).filter(|path| before.get(*path) != after.get(*path)).cloned().collect()
}

fn column(report: &Value, list: &str, field: &str) -> Vec<String> {
    report
        .pointer(list)
        .unwrap()
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row[field].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn an_npm_project_is_formatted_relocked_and_written_as_its_diff_shows() {
    require!("node", "npm", "git");
    let project = Project::from_testdata("example");
    project.write(".prettierrc", "{ \"printWidth\": 60, \"singleQuote\": true }\n");
    let setup =
        "npm install --save-dev --no-audit --no-fund prettier@3.6.2 && npx prettier --write . && rm -r node_modules";
    shell(&project, setup).exits(0);
    let by_hand = "export const identity = [\n  1,   0,\n  0,   1,\n];\n";
    project.write("src/index.ts", format!("{}\n{by_hand}", project.read("src/index.ts")));
    let (before, twin) = (project.tree(), Project::from_tree(&project.tree()));

    let binary = env!("CARGO_BIN_EXE_mcp-migrate");
    let diff = shell(&twin, &format!("'{binary}' verify --format diff --timeout 3m")).exits(0).stdout;
    assert_eq!(twin.tree(), before, "a diff writes nothing");
    let report = write(&project).exits(0).json();

    let files = changed(&before, &project.tree());
    assert_eq!((json!(files), &report["written"]), (report["changed"].clone(), &json!(true)));
    assert!(files.contains("package-lock.json"), "{files:?}");
    assert_eq!(column(&report, "/units/0/checks", "command"), ["tsc --noEmit", "prettier --check ."]);
    let patch_file = Project::new(&[("change.diff", &diff)]);
    shell(&twin, &format!("git apply '{}'", patch_file.path("change.diff").display())).exits(0);
    assert_eq!(changed(&twin.tree(), &project.tree()), BTreeSet::new());

    let source = project.read("src/index.ts");
    assert!(source.ends_with(by_hand), "{source}");
    project.write("src/index.ts", source.replace(&format!("\n{by_hand}"), ""));
    shell(&project, "npm ci --no-audit --no-fund && npx prettier --check . && npm run build").exits(0);
    assert_ready(&project, "node dist/index.js");
}

#[test]
fn imports_are_put_in_the_linters_order_before_the_formatter_runs() {
    require!("node", "npm");
    let project = Project::new(&[
        (".prettierrc", "{}\n"),
        (
            "eslint.config.js",
            "import sort from 'eslint-plugin-simple-import-sort';\n\
             export default [{ plugins: { sort }, rules: { 'sort/imports': ['error', { groups: [['/stdio$'], ['^']] }] } }];\n",
        ),
    ]);
    add_node_server(&project, ".", false);
    let tools = "prettier@3.6.2 eslint@9.39.1 eslint-plugin-simple-import-sort@12.1.1";
    let setup = format!("npm pkg set name=weather && npm install -D --no-audit --no-fund {tools} && npx prettier -w .");
    shell(&project, &setup).exits(0);

    let report = write(&project).exits(0).json();

    assert_eq!(column(&report, "/units/0/checks", "status"), ["passed"; 2]);
    let source = project.read("main.js");
    assert!(source.lines().next().unwrap().ends_with("/server/stdio\";"), "{source}");
}

#[test]
fn in_a_pnpm_workspace_the_lock_file_holds_only_the_member_that_was_proven() {
    require!("node", "npm");
    let project = Project::new(&[
        ("package.json", "{ \"private\": true }\n"),
        ("pnpm-workspace.yaml", "packages:\n  - servers/*\n"),
    ]);
    add_node_server(&project, "servers/good", false);
    add_node_server(&project, "servers/stuck", true);
    shell(&project, "pnpm install --lockfile-only").exits(0);
    let before = project.tree();

    let report = write(&project).exits(1).json();

    assert_eq!(column(&report, "/units", "result"), ["proven", "failed"]);
    let files = changed(&before, &project.tree());
    assert!(files.contains("pnpm-lock.yaml") && !files.iter().any(|file| file.contains("stuck")), "{files:?}");
    shell(&project, "pnpm install --frozen-lockfile && pnpm --filter servers-stuck test").exits(0);
    assert_ready(&project, "node servers/good/main.js");
}

#[test]
fn a_uv_project_is_checked_with_its_own_tools_and_relocked() {
    require!("node", "npm", "python3", "uv");
    let project = Project::new(&[(
        "tests/test_it.py",
        "def test_works():\n    import weather\n\n    assert weather.app\n\n\ndef test_never_did():\n    assert 0\n",
    )]);
    add_python_server(
        &project,
        ".",
        "\n[dependency-groups]\ndev = [\"pytest\", \"ruff\"]\n\n[tool.ruff.format]\nquote-style = \"double\"\n",
    );

    let report = write(&project).exits(0).json();

    assert_eq!(column(&report, "/units/0/checks", "kind"), ["lint", "format", "tests"]);
    assert_eq!(column(&report, "/units/0/checks", "status")[1..], ["passed", "already-failing"]);
    shell(&project, "uv sync --locked && uv run --no-sync ruff format --check").exits(0);
    assert_ready(&project, ".venv/bin/weather");
}

#[test]
fn a_go_module_is_left_tidy() {
    require!("node", "npm", "go");
    let project = Project::new(&[]);
    add_go_server(&project, ".");

    let report = write(&project).exits(0).json();

    assert_eq!(report["comparison"]["transports"], json!(["stdio", "http"]));
    assert_eq!(column(&report, "/units/0/checks", "status"), ["passed"; 3]);
    shell(&project, "go mod tidy -diff && go build -mod=readonly -o weather .").exits(0);
    assert_ready(&project, "./weather");
}

#[test]
fn in_a_mixed_monorepo_the_proven_units_are_written_and_the_failing_one_is_untouched() {
    require!("node", "npm", "python3", "uv", "go");
    let project = Project::new(&[]);
    add_go_server(&project, "go");
    add_node_server(&project, "node", false);
    add_python_server(&project, "python", "");
    add_node_server(&project, "stuck", true);
    shell(&project, "for name in node stuck; do npm install --prefix $name --package-lock-only || exit; done").exits(0);
    let before = project.tree();

    let output = write(&project).exits(1);

    assert_eq!(column(&output.json(), "/units", "result"), ["proven", "proven", "proven", "failed"]);
    let failures: Vec<_> = output.findings().into_iter().filter(|finding| finding["severity"] == "breaking").collect();
    let [failure] = failures.as_slice() else { panic!("{failures:#?}") };
    assert_eq!((&failure["rule"], &failure["server"]), (&json!("tests-regressed"), &json!("stuck")));
    assert_eq!((&failure["source"]["ref"], &failure["source"]["line"]), (&json!("stuck/sdk.test.js"), &json!(5)));
    let files = changed(&before, &project.tree());
    assert!(!files.iter().any(|file| file.starts_with("stuck/")), "{files:?}");
    assert!(
        ["go/go.sum", "node/package-lock.json", "python/uv.lock"].iter().all(|lock| files.contains(*lock)),
        "{files:?}"
    );
    shell(
        &project,
        "(cd go && go mod tidy -diff) && (cd node && npm ci --no-audit) && (cd python && uv sync --locked)",
    )
    .exits(0);
    assert_ready(&project, "node node/main.js");
    assert_ready(&project, "python/.venv/bin/weather");
}
