//! A package moves only when everything that it depends on was read, and can move with it.

use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;

use serde_json::Value;

use crate::support::project::Project;

/// A package on the old SDK in each language: its manifest, and a source file that has to change.
const PACKAGES: [[(&str, &str); 2]; 3] = [
    [
        ("package.json", r#"{"type": "module", "dependencies": {"@modelcontextprotocol/sdk": "^1.17.0"}}"#),
        (
            "errors.ts",
            "import { McpError } from \"@modelcontextprotocol/sdk/types.js\";\nexport const error = McpError;\n",
        ),
    ],
    [
        ("requirements.txt", "mcp>=1.10,<2\n"),
        ("server.py", "from mcp.server.fastmcp import FastMCP\n\nFastMCP(\"a\").run()\n"),
    ],
    [
        ("go.mod", "module a\n\ngo 1.25\n\nrequire github.com/modelcontextprotocol/go-sdk v1.0.0\n"),
        (
            "main.go",
            "package main\n\nimport \"github.com/modelcontextprotocol/go-sdk/mcp\"\n\nvar server *mcp.Server\n",
        ),
    ],
];

/// The package in `app`, and a copy of its files in `common`.
fn twins(package: &[(&str, &str)]) -> Project {
    let project = Project::new(&[]);
    for (name, text) in package {
        project.write(&format!("app/{name}"), text);
        project.write(&format!("common/{name}"), text);
    }
    project
}

fn link(project: &Project, path: &str, target: &str) {
    let _ = std::fs::remove_file(project.path(path));
    symlink(target, project.path(path)).unwrap();
}

fn report(project: &Project, path: &str) -> Value {
    project.mcp_migrate(&["patch", path, "--format", "json"]).json()
}

#[track_caller]
fn assert_held(project: &Project, path: &str, reason: &str) {
    let report = report(project, path);
    let packages = report["packages"].as_array().unwrap();
    assert!(!packages.is_empty() && packages.iter().all(|package| package["status"] == "held"), "{report:#}");
    assert!(
        report["findings"].to_string().contains(reason) && report["changed"] == serde_json::json!([]),
        "{report:#}"
    );
}

#[track_caller]
fn assert_migrated(project: &Project, path: &str) {
    let report = report(project, path);
    assert!(report["packages"].as_array().unwrap().iter().all(|package| package["status"] == "migrated"), "{report:#}");
}

#[test]
fn a_linked_manifest_holds_both_packages_that_share_it() {
    for package in &PACKAGES {
        let (project, manifest) = (twins(package), package[0].0);
        assert_migrated(&project, ".");
        link(&project, &format!("app/{manifest}"), &format!("../common/{manifest}"));
        assert_held(&project, "app", "it is a link to `../common/");
        assert_held(&project, ".", "is a link to this file");
    }
}

#[test]
fn linked_source_holds_its_package_when_it_has_to_change() {
    for package in &PACKAGES[..2] {
        let (project, source) = (twins(package), package[1].0);
        std::fs::remove_file(project.path(&format!("common/{}", package[0].0))).unwrap();
        link(&project, "app/shared", "../common");
        assert_held(&project, "app", &format!("it is a link to `../common/{source}`"));
        link(&project, "app/shared", "nowhere");
        link(&project, &format!("app/other_{source}"), &format!("../common/{source}"));
        assert_held(&project, "app", "it is a link to");
        project.write(&format!("common/{source}"), "");
        assert_migrated(&project, "app");
    }
}

#[test]
fn a_second_name_within_a_package_is_edited_once_and_stays_a_link() {
    let project = Project::new(&PACKAGES[1]);
    link(&project, "main.py", "server.py");
    link(&project, "requirements-dev.txt", "requirements.txt");
    link(&project, "loop", ".");
    project.patch(&["--write"]).exits(0);
    assert!(!project.read("main.py").contains("server.fastmcp") && project.path("main.py").is_symlink());
    assert!(
        project.read("requirements-dev.txt").contains("mcp>=2") && project.path("requirements-dev.txt").is_symlink()
    );
}

#[test]
fn what_cannot_be_listed_holds_its_package() {
    for package in &PACKAGES {
        let (project, source) = (twins(package), package[1].0);
        link(&project, &format!("app/gone_{source}"), "../absent");
        assert_held(&project, "app", "is a link that leads nowhere");
        assert_migrated(&project, "common");
        let name = [b"\xff", source.as_bytes()].concat();
        std::fs::write(project.path("common").join(std::ffi::OsStr::from_bytes(&name)), "").unwrap();
        assert_held(&project, "common", "not valid UTF-8");
    }
}

#[test]
fn a_path_out_of_the_project_holds_it_only_when_the_sdk_is_there() {
    let [script, python, go] = &PACKAGES;
    for (package, file, reference) in [
        (script, "index.ts", "export * from \"../common/errors.js\";\n"),
        (script, "tsconfig.json", r#"{"include": ["../common/**/*"], "compilerOptions": {"skipLibCheck": true}}"#),
        (python, "requirements-dev.txt", "-r ../common/requirements.txt\n"),
        (python, "requirements-dev.txt", "-e ../common\n"),
        (go, "go.mod", &format!("{}\nreplace example.com/common => ../common\n", go[0].1)),
    ] {
        let project = twins(package);
        project.write(&format!("app/{file}"), reference);
        assert_held(&project, "app", "which uses the SDK too");
        assert_migrated(&project, ".");
        package.iter().for_each(|(name, _)| project.write(&format!("common/{name}"), ""));
        assert_migrated(&project, "app");
    }
}

#[test]
fn lines_that_end_in_a_carriage_return_are_migrated_and_keep_it() {
    let project = Project::new(&[]);
    for (name, text) in PACKAGES[1] {
        project.write(name, format!("# A first line\n{text}").replace('\n', "\r"));
    }
    project.patch(&["--write"]).exits(0);
    let (requirements, server) = (project.read("requirements.txt"), project.read("server.py"));
    assert!(requirements.contains("\rmcp>=2") && !server.contains("server.fastmcp"), "{server:?}");
    assert!(!requirements.contains('\n') && !server.contains('\n'));
}
