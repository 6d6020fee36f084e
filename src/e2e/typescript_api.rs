//! Patched TypeScript and JavaScript compiles on the real SDK, and answers every kind of client as it did before.

use std::fs;

use serde_json::{Value, json};

use crate::support::client::{Client, Era};
use crate::support::project::Project;
use crate::support::run::run;
use crate::support::{fixture, testdata, toolchain};

#[test]
fn the_fixtures_give_their_diffs_and_findings() {
    fixture::check_all("typescript");
}

#[test]
fn zod_3_schemas_keep_their_json_and_their_validation() {
    behaves_as_before("registration-zod3");
}

#[test]
fn zod_4_schemas_compile_in_a_commonjs_project() {
    behaves_as_before("registration-zod4");
}

#[test]
fn the_zod_4_of_an_older_release_keeps_its_parameters_in_javascript() {
    behaves_as_before("zod4-inside-zod3");
}

#[test]
fn schemas_of_both_zod_versions_work_side_by_side() {
    behaves_as_before("zod-mixed");
    behaves_as_before("zod-of-another-package");
}

#[test]
fn a_context_is_read_wherever_it_travels() {
    behaves_as_before("handler-context");
}

#[test]
fn low_level_handlers_errors_and_clients_keep_working() {
    behaves_as_before("low-level");
}

#[test]
fn a_client_still_speaks_over_a_web_socket() {
    behaves_as_before("web-socket");
}

#[test]
fn every_form_of_require_loads_one_copy_of_the_sdk() {
    behaves_as_before("module-forms");
}

#[test]
fn re_exports_and_auth_middleware_keep_working() {
    behaves_as_before("barrels-auth-and-mocks");
}

#[test]
fn wrappers_around_registration_keep_working() {
    behaves_as_before("wrapped-registration");
}

#[test]
fn a_server_from_the_first_releases_keeps_its_capabilities_and_its_lax_types() {
    behaves_as_before("early-release");
}

#[test]
fn further_fields_on_the_protocols_objects_still_compile_and_are_still_sent() {
    behaves_as_before("open-types");
}

#[test]
fn a_subclass_keeps_its_own_method_with_a_new_name_of_the_sdk() {
    behaves_as_before("own-register-method");
}

#[test]
fn tests_that_spy_on_registration_still_compile() {
    behaves_as_before("inspected-by-tests");
}

#[test]
fn the_generated_subclass_runs_as_plain_commonjs() {
    behaves_as_before("wrapped-commonjs");
}

#[test]
fn a_strict_compiler_an_example_store_and_a_subclass_keep_working() {
    behaves_as_before("strict-compiler");
}

#[test]
fn narrower_types_compile_and_optional_arguments_still_complete() {
    behaves_as_before("types-and-completion");
}

#[test]
fn the_projects_own_tests_still_pass() {
    toolchain::require!("node", "npm");
    for case in ["vitest-doubles", "vitest-module-mocks"] {
        for project in compare(case) {
            let vitest = ["node_modules/vitest/vitest.mjs", "run", "--no-cache", "--configLoader=runner", "--dir=src"];
            run(&mut project.command("node", &vitest)).exits(0);
        }
    }
}

#[test]
fn a_new_client_that_listens_gets_the_updates_of_its_resources() {
    toolchain::require!("node", "npm");
    let [_, project] = compare("subscriptions");
    let mut client = Client::stdio(project.command("node", &["dist/main.js"]), Era::Modern);
    let post = |client: &mut Client| client.call("post", json!({}))["content"][0]["text"].take();
    let filter = json!({ "notifications": { "resourceSubscriptions": ["board://news"] } });
    let stream = client.request("subscriptions/listen", filter)["params"]["_meta"].take();
    assert_eq!(post(&mut client), "1 watched");
    let updated: Vec<_> = client.notifications().iter().map(|it| (&it["method"], &it["params"]["uri"])).collect();
    assert_eq!(updated, [(&json!("notifications/resources/updated"), &json!("board://news"))]);

    client.notify("notifications/cancelled", json!({ "requestId": stream["io.modelcontextprotocol/subscriptionId"] }));
    assert_eq!(post(&mut client), "0 watched");
}

fn behaves_as_before(case: &str) {
    toolchain::require!("node", "npm");
    compare(case);
}

/// Returns the built project as it was, and as it is after the patch.
fn compare(case: &str) -> [Project; 2] {
    let folder = format!("patch/typescript/{case}");
    let listed = fs::read_to_string(testdata(&folder).join("calls.jsonl")).unwrap();
    let mut calls = vec![json!({ "method": "tools/list" })];
    calls.extend(listed.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));

    let old = Project::from_testdata(&format!("{folder}/before"));
    build(&old);
    let expected = answers(&old, Era::Legacy, &calls);
    assert!(expected.iter().filter(|answer| answer.get("failure").is_none()).count() > 1, "{expected:#?}");

    let new = Project::from_testdata(&format!("{folder}/before"));
    assert_eq!(new.patch(&["--write"]).exits(0).json()["packages"][0]["status"], "migrated");
    build(&new);
    for era in [Era::Legacy, Era::FallingBack, Era::Modern] {
        for ((call, was), now) in calls.iter().zip(&expected).zip(answers(&new, era, &calls)) {
            assert_eq!(&now, was, "a {era:?} client got another answer to {call}");
        }
    }
    [old, new]
}

fn build(project: &Project) {
    project.install_npm();
    if project.path("tsconfig.json").exists() {
        run(&mut project.command("node", &["node_modules/typescript/bin/tsc"])).exits(0);
    }
}

fn answers(project: &Project, era: Era, calls: &[Value]) -> Vec<Value> {
    let manifest: Value = serde_json::from_str(&project.read("package.json")).unwrap();
    let mut client = Client::stdio(project.command("node", &[manifest["main"].as_str().unwrap()]), era);
    let ask = |call: &Value| {
        client.answer(call["method"].as_str().unwrap(), call.get("params").cloned().unwrap_or(json!({})))
    };
    calls.iter().map(ask).map(comparable).collect()
}

/// Drops what the two SDKs word differently whatever the source says.
fn comparable(mut answer: Value) -> Value {
    if answer["isError"] == true || answer.get("error").is_some() {
        return json!({ "failure": answer["error"]["code"] });
    }
    for tool in answer.get_mut("tools").and_then(Value::as_array_mut).into_iter().flatten() {
        tool.as_object_mut().unwrap().remove("execution");
        for schema in tool.as_object_mut().unwrap().values_mut().filter_map(Value::as_object_mut) {
            schema.remove("$schema");
        }
    }
    answer
}
