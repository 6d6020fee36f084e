use serde_json::{Value, json};

use crate::support::project::{Project, Tree, read_tree};
use crate::support::testdata;

const PYTHON_SERVER: &str = "from mcp.server.fastmcp import FastMCP\n\nmcp = FastMCP(\"notes\")\nmcp.run()\n";
const GO_SERVER: &str = "package main\n\nimport \"github.com/mark3labs/mcp-go/server\"\n\n\
    func main() {\n\t_ = server.ServeStdio(server.NewMCPServer(\"notes\", \"1\"))\n}\n";

fn pyproject(name: &str) -> String {
    format!("[project]\nname = \"{name}\"\nversion = \"1\"\ndependencies = [\"mcp>=1.9,<2\"]\n")
}

/// Five packages in four languages, one of them with a syntax error.
fn monorepo() -> Project {
    let example = read_tree(&testdata("example")).into_iter().map(|(path, bytes)| (format!("web/{path}"), bytes));
    let project = Project::from_tree(&example.collect::<Tree>());
    project.write("notes/pyproject.toml", pyproject("notes-server"));
    project.write("notes/src/server.py", PYTHON_SERVER);
    project.write("broken/pyproject.toml", pyproject("broken"));
    project.write("broken/server.py", format!("{PYTHON_SERVER}def tool(mcp:\n    mcp.tool(((\n"));
    project.write(
        "gopher/go.mod",
        "module example.com/gopher\n\ngo 1.23\n\nrequire github.com/mark3labs/mcp-go v0.43.0\n",
    );
    project.write("gopher/main.go", GO_SERVER);
    project.write("crab/Cargo.toml", "[package]\nname = \"crab\"\n\n[dependencies]\nrmcp = \"0.8\"\n");
    project
}

fn statuses(report: &Value) -> Vec<String> {
    let row =
        |package: &Value| format!("{} {}", package["path"].as_str().unwrap(), package["status"].as_str().unwrap());
    report["packages"].as_array().unwrap().iter().map(row).collect()
}

#[test]
fn a_held_package_blocks_no_other() {
    let project = monorepo();
    let broken = project.read("broken/server.py");
    let report = project.patch(&["--write"]).exits(1).json();
    assert_eq!(
        statuses(&report),
        ["broken held", "crab unsupported", "gopher migrated", "notes migrated", "web migrated"]
    );
    assert_eq!(project.read("broken/server.py"), broken);
    let again = project.patch(&[]).exits(0).json();
    assert_eq!(again["changed"], json!([]));
    assert_eq!(statuses(&again), ["broken held", "crab unsupported", "gopher ready", "notes ready", "web ready"]);
}

#[test]
fn the_output_does_not_depend_on_the_number_of_threads() {
    let project = monorepo();
    let [one, many] = ["1", "8"].map(|jobs| project.mcp_migrate(&["patch", "--jobs", jobs]).exits(0));
    assert!(one.stdout.contains("+++ b/gopher/go.mod") && one.stderr.contains("NEXT COMMAND"), "{one:?}");
    assert_eq!((one.stdout, one.stderr), (many.stdout, many.stderr));
}

#[test]
fn naming_one_file_moves_its_whole_package_and_no_other() {
    let report = monorepo().mcp_migrate(&["patch", "notes/src/server.py", "--format", "json"]).exits(0).json();
    assert_eq!(statuses(&report), ["notes migrated"]);
    assert!(report["changed"].as_array().unwrap().contains(&json!("notes/pyproject.toml")), "{report}");
    assert!(report["notes"].to_string().contains("outside notes/src/server.py"), "{report}");
}

#[test]
fn packages_are_chosen_by_name_folder_or_pattern() {
    let project = monorepo();
    let chosen = |flags: &[&str]| statuses(&project.patch(flags).exits(0).json());
    assert_eq!(chosen(&["--package", "notes-server", "--package", "web"]), ["notes migrated", "web migrated"]);
    assert_eq!(chosen(&["--include", "*.go"]), ["gopher migrated"]);
    assert_eq!(chosen(&["--exclude", "{broken,crab,gopher,web}"]), ["notes migrated"]);
}

#[test]
fn excluding_a_file_that_must_change_holds_its_package() {
    let output = monorepo().patch(&["--package", "web", "--exclude", "index.ts"]).exits(0);
    assert_eq!((statuses(&output.json()), &output.json()["changed"]), (vec!["web held".to_owned()], &json!([])));
    assert!(output.rules().contains(&"rewrite-withheld".to_owned()));
}

#[test]
fn a_write_ends_with_the_command_that_checks_it() {
    let output = monorepo().mcp_migrate(&["patch", "gopher", "--write"]).exits(0);
    assert!(output.stderr.contains("mcp-migrate analyze --cwd gopher -- go run ."), "{output:?}");
}

#[test]
fn a_package_held_by_its_neighbour_is_told_which() {
    let project = monorepo();
    project.write("notes/pyproject.toml", pyproject("notes-server").replace("[\"mcp", "[\"broken\", \"mcp"));
    let report = project.patch(&["--package", "notes"]).exits(0).json();
    assert_eq!(statuses(&report), ["broken held", "notes held"]);
    assert!(report["notes"].to_string().contains("holds them all: ./broken, ./notes"), "{report}");
}
