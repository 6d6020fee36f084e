//! The HTML report in a real browser.

use std::path::Path;

use serde_json::{Value, json};

use super::partial_project;
use crate::support::project::Project;
use crate::support::run::run;
use crate::support::testdata;
use crate::support::toolchain::require;

/// What `testdata/reports/probe.html` sees of `report.html`, with the browser in light or dark mode.
fn inspected(project: &Project, is_dark: bool) -> Value {
    std::fs::copy(testdata("reports/probe.html"), project.path("probe.html")).unwrap();
    let profile = tempfile::tempdir().unwrap();
    let mut chromium = project.command("chromium", &["--headless", "--no-sandbox", "--disable-gpu", "--dump-dom"]);
    chromium.args(["--disable-background-networking", "--allow-file-access-from-files"]);
    chromium.arg(format!("--user-data-dir={}", profile.path().display()));
    chromium.arg(format!("--blink-settings=preferredColorScheme={}", u8::from(!is_dark)));
    let page = run(chromium.arg(file_url(&project.path("probe.html")))).exits(0).stdout;
    let seen = page.split_once("<output>").and_then(|(_, rest)| rest.split_once("</output>")).unwrap().0;
    serde_json::from_str(seen).unwrap()
}

fn file_url(path: &Path) -> String {
    url::Url::from_file_path(path).unwrap().into()
}

#[test]
fn the_page_filters_its_rules_and_follows_the_colour_scheme() {
    require!("chromium");
    let project = partial_project();
    let markup = "// </pre></script><img src=x onerror=\"document.title='owned'\">\n";
    project.write("server.js", format!("{markup}{}", project.read("server.js")));
    project.mcp_migrate(&["patch", "--format=html", "--output=report.html"]).exits(0);

    let light = inspected(&project, false);
    assert_eq!((&light["foreignElements"], &light["showsMarkupAsText"]), (&json!(0), &json!(true)));
    assert_eq!(light["headings"], json!(["Packages", "Next", "Rules", "Changes", "Removal timeline"]));
    assert_eq!(light["breakingOnly"], json!(["request-scoped-server-requests-only"]));
    assert_eq!(light["searched"], json!(["roots-deprecated"]));
    assert_ne!(light["addedLine"], light["removedLine"]);
    assert_ne!(light["background"], inspected(&project, true)["background"]);
}
