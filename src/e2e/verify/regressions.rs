//! In each language, a right migration passes and each planted regression is caught.

use serde_json::json;

use super::{calls, differences, link_node_sdk, rules, verify};
use crate::support::project::Project;
use crate::support::run::{Output, run};
use crate::support::server::free_port;
use crate::support::toolchain::require;
use crate::support::{sdk, testdata};

/// Compares `before/` with `after/` of one language, with these faults planted.
fn compare(language: &str, over_http: bool, faults: &str) -> Output {
    let project = Project::from_testdata(&format!("verify/{language}/after"));
    let mut command = verify(&project);
    command.arg("--base").arg(testdata(&format!("verify/{language}/before")));
    // As an inherited variable, since the value of --env would be masked as a secret.
    command.env("FAULTS", faults).args(["--calls", &calls()]);
    if over_http {
        let port = free_port();
        command.env("PORT", port.to_string()).args(["--url", &format!("http://127.0.0.1:{port}/mcp")]);
    } else {
        command.env_remove("PORT");
    }
    run(match language {
        "node" => command.args(["--install", &link_node_sdk(), "--", "node", "server.js"]),
        "python" => command.args(["--install", &link_python_sdk(), "--", "python", "server.py"]),
        _ => command.args(["--", "./weather"]),
    })
}

/// An `--install` command that adds a cached SDK to the copy's environment, which saves compiling it each time.
fn link_python_sdk() -> String {
    let [old, new] = [sdk::PYTHON_LEGACY, sdk::PYTHON_MODERN].map(|sdk| sdk::python(sdk).with_file_name("../lib"));
    format!(
        "if grep -q mcp==2 requirements.txt; then cache='{}'; else cache='{}'; fi; \
         cd .venv/lib/*/site-packages && echo \"$cache\"/*/site-packages > sdk.pth",
        new.display(),
        old.display()
    )
}

fn passes_a_right_migration(language: &str) {
    let report = compare(language, true, "").exits(0).json();
    let comparison = &report["comparison"];
    assert_eq!((&report["verdict"], &comparison["verdict"]), (&json!("ready"), &json!("same")));
    assert_eq!(comparison["clients"], json!(["old", "new", "fallback"]));
    assert_eq!((&comparison["tools"], &comparison["tools_called"]), (&json!(5), &json!(4)));
    assert_eq!(comparison["set_aside"], json!(["call 5, ticket {}: content[0].text.id"]));
}

fn catches_changed_answers(language: &str) {
    let output = compare(language, false, "schema,validation,error-text,instructions").exits(1);
    assert_eq!(
        differences(&output),
        rules(["manifest-drift", "error-text-lost", "instructions-changed", "validation-lost"])
    );
    assert!(output.stdout.contains("tool `convert`: has lost all its parameters"), "{}", output.stdout);
    assert_eq!(output.json()["verdict"], "ready", "none of these shows in an analysis");
}

fn catches_faults_of_the_new_route(language: &str) {
    let output = compare(language, true, "shared,origin,fallback").exits(1);
    assert!(
        differences(&output).is_superset(&rules(["concurrency-regressed", "fallback-refused", "guard-bypassed"])),
        "{}",
        output.stdout
    );
}

fn catches_dropped_old_clients(language: &str) {
    assert_eq!(differences(&compare(language, true, "old-clients").exits(1)), rules(["old-clients-dropped"]));
}

/// A module of the four tests, for a language that needs these programs.
macro_rules! language {
    ($name:ident, $($program:literal),+) => {
        mod $name {
            use super::require;
            language!(@tests $name, [$($program),+], passes_a_right_migration);
            language!(@tests $name, [$($program),+], catches_changed_answers);
            language!(@tests $name, [$($program),+], catches_faults_of_the_new_route);
            language!(@tests $name, [$($program),+], catches_dropped_old_clients);
        }
    };
    (@tests $name:ident, [$($program:literal),+], $test:ident) => {
        #[test]
        fn $test() {
            require!($($program),+);
            super::$test(stringify!($name));
        }
    };
}

language!(node, "node", "npm");
language!(python, "python3");
language!(go, "go");

#[test]
fn a_shared_instance_fails_the_fallback_on_stdio() {
    require!("node", "npm");
    assert_eq!(differences(&compare("node", false, "shared").exits(1)), rules(["fallback-refused"]));
}
