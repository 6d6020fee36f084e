//! Holds real output to the schemas in `docs/schemas/`.

use std::path::Path;

use serde_json::Value;

use super::{against_mock, partial_project};
use crate::support::project::{Project, read_tree};
use crate::support::run::mcp_migrate;
use crate::support::toolchain::require;

/// Fails unless `document` fits `NAME.schema.json`, and has no field that the schema leaves out.
#[track_caller]
pub(super) fn assert_valid(name: &str, document: &Value) {
    let mut compiler = boon::Compiler::new();
    compiler.enable_format_assertions();
    for (file, bytes) in read_tree(&Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/schemas")) {
        let mut schema: Value = serde_json::from_slice(&bytes).unwrap();
        close(&mut schema);
        if file == "common.schema.json" {
            // Each report adds its own fields to these.
            schema.as_object_mut().unwrap().remove("unevaluatedProperties");
        }
        compiler.add_resource(&format!("file:///schemas/{file}"), schema).unwrap();
    }
    let mut schemas = boon::Schemas::new();
    let index = compiler.compile(&format!("file:///schemas/{name}.schema.json"), &mut schemas).unwrap();
    if let Err(error) = schemas.validate(document, index) {
        panic!("{error:#}\nin {document:#}");
    }
}

/// The published schemas allow fields that a later release adds. Today's output must need no such allowance.
fn close(schema: &mut Value) {
    match schema {
        Value::Object(members) => {
            members.values_mut().for_each(close);
            if members.contains_key("properties") {
                members.insert("unevaluatedProperties".to_owned(), Value::Bool(false));
            }
        }
        Value::Array(items) => items.iter_mut().for_each(close),
        _ => {}
    }
}

#[test]
fn reports_on_source_fit_their_schemas() {
    let project = partial_project();
    for command in ["patch", "deprecations", "plan", "rules"] {
        assert_valid(command, &project.mcp_migrate(&[command, "--format=json"]).exits(0).json());
    }
    let lines = project.mcp_migrate(&["patch", "--format=jsonl"]).findings();
    assert!(!lines.is_empty());
    lines.iter().for_each(|finding| assert_valid("finding", finding));
}

#[test]
fn reports_on_servers_and_clients_fit_their_schemas() {
    require!("python3");
    let project = partial_project();
    for (command, schema) in [("analyze", "report"), ("deprecations", "deprecations"), ("plan", "plan")] {
        for mode in ["logging", "no-discover"] {
            assert_valid(schema, &against_mock(&project, &[command, "--format=json"], mode).json());
        }
        assert_valid(schema, &mcp_migrate(&[command, "--format=json", "--", "./no-such-server"]).exits(2).json());
    }
    assert_valid("report", &mcp_migrate(&["grade-client", "--format=json", "--", "true"]).exits(2).json());
}

#[test]
fn comparisons_fit_their_schemas() {
    require!("python3", "uv");
    let project = partial_project();
    against_mock(&project, &["analyze", "--save-snapshot=before.json"], "dual").exits(0);
    let compared = against_mock(&project, &["analyze", "--snapshot=before.json", "--format=json"], "bad-schema");
    assert_valid("report", &compared.json());
    let verify = [
        "verify",
        "--install=true",
        "--build=true",
        "--test=true",
        "--format=json",
        "--",
        "python3",
        "server.py",
        "dual",
    ];
    assert_valid("verify", &Project::from_testdata("analyze/mock").mcp_migrate(&verify).json());
}
