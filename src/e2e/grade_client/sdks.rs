//! The official SDKs' clients: the current ones pass, and those from before 2026-07-28 get one cause.

use std::path::Path;

use serde_json::Value;

use super::rules_that;
use crate::support::project::Project;
use crate::support::run::{Output, binary, run};
use crate::support::toolchain::require;
use crate::support::{sdk, testdata};

const NEED_A_SCENARIO: [&str; 7] = [
    "client-version-retry",
    "client-drops-invalid-tool",
    "client-header-retry",
    "client-no-network-ref",
    "client-stream-recovery",
    "client-result-type",
    "client-era-probe",
];

struct SdkClient {
    folder: Project,
    command: Vec<String>,
}

impl SdkClient {
    fn typescript(packages: &[&str], script: &str) -> Self {
        let folder = Project::from_testdata("clients/typescript");
        folder.link_node_modules(packages);
        Self { folder, command: vec!["node".into(), script.into()] }
    }

    fn python(requirements: &[&str], script: &str) -> Self {
        let command = vec![text(&sdk::python(requirements)), script.into()];
        Self { folder: Project::from_testdata("clients/python"), command }
    }

    fn go(module: &str) -> Self {
        Self { folder: Project::new(&[]), command: vec![text(&sdk::go_program(&testdata("clients/go"), module))] }
    }

    fn over_http(&self, flags: &[&str]) -> Output {
        let mut grader = binary();
        grader.args(["grade-client", "--format", "json", "--verbose"]).args(flags).arg("--").args(&self.command);
        run(grader.current_dir(self.folder.root()))
    }

    fn over_stdio(&self) -> Value {
        let mut client = self.folder.command(&self.command[0], &[]);
        client.args(&self.command[1..]).arg(binary().get_program());
        run(client.args(["grade-client", "--stdio", "--format", "json", "--output", "report.json"])).exits(0);
        serde_json::from_str(&self.folder.read("report.json")).unwrap()
    }

    /// `warnings` are the SDK's own departures from the specification.
    fn passes(&self, warnings: &[&str]) {
        let report = self.over_http(&[]).exits(0).json();
        assert_eq!(rules_that("fail", &report), warnings);
        assert_eq!(rules_that("skipped", &report), NEED_A_SCENARIO);

        let report = self.over_stdio();
        assert_eq!(
            (report["verdict"].as_str(), report["transport"].as_str()),
            (Some("ready"), Some("stdio")),
            "{report:#}"
        );
        assert_eq!(rules_that("fail", &report), warnings);
        assert!(rules_that("pass", &report).contains(&"client-mrtr-state-echo"), "{report:#}");

        let report = self.over_http(&["--scenario", "version-retry,invalid-tools,network-ref"]).exits(0).json();
        for rule in ["client-version-retry", "client-drops-invalid-tool", "client-no-network-ref"] {
            assert!(rules_that("pass", &report).contains(&rule), "{rule}: {report:#}");
        }
        let report = self.over_http(&["--scenario", "legacy-invalid-params"]).exits(0).json();
        assert!(report["era"] == "dual" && rules_that("pass", &report).contains(&"client-era-probe"), "{report:#}");
    }

    fn fails_as_legacy(&self) {
        let output = self.over_http(&[]).exits(1);
        let report = output.json();
        assert_eq!((report["verdict"].as_str(), report["era"].as_str()), (Some("not-ready"), Some("legacy")));
        assert_eq!(output.rules(), ["client-no-legacy-traffic"]);
        assert!(report["findings"][0]["message"].as_str().unwrap().contains("opened with `initialize`"));
    }
}

fn text(path: &Path) -> String {
    path.to_str().unwrap().to_owned()
}

#[test]
fn the_current_typescript_client_passes() {
    require!("node", "npm");
    // It caches a read that took a round trip.
    SdkClient::typescript(sdk::NODE_MODERN, "modern.mjs").passes(&["client-cache"]);
}

#[test]
fn the_old_typescript_client_is_legacy() {
    require!("node", "npm");
    SdkClient::typescript(sdk::NODE_LEGACY, "legacy.mjs").fails_as_legacy();
}

#[test]
fn the_current_python_client_passes() {
    require!("python3");
    SdkClient::python(sdk::PYTHON_MODERN, "modern.py").passes(&[]);
}

#[test]
fn the_old_python_client_is_legacy() {
    require!("python3");
    SdkClient::python(sdk::PYTHON_LEGACY, "legacy.py").fails_as_legacy();
}

#[test]
fn the_current_go_client_passes() {
    require!("go");
    SdkClient::go(sdk::GO_SDK_MODERN).passes(&[]);
}

#[test]
fn the_old_go_client_is_legacy() {
    require!("go");
    SdkClient::go(sdk::GO_SDK_LEGACY).fails_as_legacy();
}
