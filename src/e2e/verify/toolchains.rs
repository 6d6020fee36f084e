//! With nothing but the start command, `verify` finds how to install, patch and build each kind of project.

use super::{calls, verify};
use crate::support::project::Project;
use crate::support::run::run;
use crate::support::testdata;
use crate::support::toolchain::require;

fn source(path: &str) -> String {
    std::fs::read_to_string(testdata(&format!("verify/{path}"))).unwrap()
}

/// Passes, and returns the steps that were shown.
fn passes(project: &Project, arguments: &[&str]) -> String {
    let before = project.tree();
    let output = run(verify(project)
        .env_remove("PORT")
        .env("UV_PYTHON_DOWNLOADS", "never")
        .args(["--calls", &calls()])
        .args(arguments))
    .exits(0);
    assert_ne!(output.json()["changed"], serde_json::json!([]));
    assert_eq!(project.tree(), before);
    output.stderr
}

#[test]
fn a_member_of_an_npm_workspace_starts_by_its_own_command() {
    require!("node", "npm");
    let manifest = source("node/before/package.json")
        .replace("\"dependencies\": {", r#""bin": { "weather-mcp": "server.js" }, "dependencies": { "words": "*","#);
    let project = Project::new(&[
        ("package.json", r#"{"private":true,"workspaces":["packages/*"]}"#),
        (
            "packages/words/package.json",
            r#"{"name":"words","version":"1.0.0","scripts":{"build":"cp source.js index.js"}}"#,
        ),
        ("packages/words/source.js", "module.exports = 1;\n"),
        ("packages/weather/package.json", &manifest),
        ("packages/weather/server.js", &format!("import \"words\";\n{}", source("node/before/server.js"))),
    ]);
    passes(&project, &["--path", "packages/weather", "--", "weather-mcp"]);
}

#[test]
fn a_console_script_runs_on_the_old_sdk_though_its_requirement_is_open() {
    require!("python3", "uv");
    let pyproject = "[project]\nname = \"weather\"\nversion = \"1.0\"\nrequires-python = \">=3.11\"\ndependencies = [\"mcp>=1.10\"]\n\n\
                     [project.scripts]\nweather = \"weather:main\"\n\n\
                     [build-system]\nrequires = [\"hatchling\"]\nbuild-backend = \"hatchling.build\"\n";
    let server = source("python/before/server.py").replace("app.run(", "def main() -> None:\n    app.run(");
    let project = Project::new(&[("pyproject.toml", pyproject), ("weather/__init__.py", &server)]);
    // No such release exists, so the pin has to give way.
    project.write(".python-version", "3.11.999\n");
    passes(&project, &["--", "uv", "run", "weather"]);
}

#[test]
fn a_locked_project_with_no_build_system_still_gets_its_script() {
    require!("python3", "uv");
    let pyproject = "[project]\nname = \"weather\"\nversion = \"1.0\"\nrequires-python = \">=3.11\"\n\
                     dependencies = [\"mcp>=1.10,<2\"]\n\n[project.scripts]\nweather = \"weather:main\"\n";
    let server = source("python/before/server.py").replace("app.run(", "def main() -> None:\n    app.run(");
    let project = Project::new(&[("pyproject.toml", pyproject), ("src/weather/__init__.py", &server)]);
    run(&mut project.command("uv", &["lock"])).exits(0);
    passes(&project, &["--", "weather"]);
}

#[test]
fn a_locked_release_that_the_registry_has_dropped_is_not_blamed_on_the_migration() {
    require!("python3", "uv");
    let registry = Project::new(&[("simple/tide/index.html", "<a href=\"../../tide-1.0-py3-none-any.whl\">tide</a>")]);
    registry.write("tide-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: tide\nVersion: 1.0\n");
    registry.write("tide-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n");
    registry.write("tide-1.0.dist-info/RECORD", "");
    run(&mut registry.command("python3", &["-m", "zipfile", "-c", "tide-1.0-py3-none-any.whl", "tide-1.0.dist-info"]))
        .exits(0);
    let pyproject = format!(
        "[project]\nname = \"weather\"\nversion = \"1.0\"\nrequires-python = \">=3.11\"\n\
         dependencies = [\"mcp>=1.10,<2\", \"tide==1.0\"]\n\n[tool.uv.sources]\ntide = {{ index = \"own\" }}\n\n\
         [[tool.uv.index]]\nname = \"own\"\nurl = \"file://{}\"\nexplicit = true\n",
        registry.path("simple").display()
    );
    let project = Project::new(&[("pyproject.toml", &pyproject), ("server.py", &source("python/before/server.py"))]);
    run(&mut project.command("uv", &["lock"])).exits(0);
    registry.write("simple/tide/index.html", "<a href=\"../../tide-2.0-py3-none-any.whl\">tide</a>");

    let steps = passes(&project, &["--", "python", "server.py"]);
    assert!(steps.contains("beside a locked release that the registry lacks"), "{steps}");
    let written = run(verify(&project).args(["--write", "--", "python", "server.py"])).exits(2);
    assert!(written.stderr.contains("the lock file cannot be refreshed"), "{}", written.stderr);
}

#[test]
fn a_go_module_is_tidied_and_run() {
    require!("go");
    let steps = passes(&Project::from_testdata("verify/go/before"), &["--", "go", "run", "."]);
    assert!(steps.contains("Install the migrated server: go mod tidy"), "{steps}");
}

#[test]
fn the_lock_file_picks_the_package_manager() {
    for (lock, manager) in [("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn"), ("bun.lock", "bun")] {
        let project = Project::from_testdata("verify/node/before");
        project.write(lock, "");
        let output = run(verify(&project).env("PATH", "").args(["--", "node", "server.js"])).exits(2);
        assert!(
            output.stderr.contains(&format!("installed with `{manager}`, which is not on PATH")),
            "{}",
            output.stderr
        );
    }
}
