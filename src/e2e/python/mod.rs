//! Python: the fixtures, and their output run on the real SDKs.

mod hooks;
mod questions;

use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::client::{Client, Era};
use crate::support::project::Project;
use crate::support::run::{command, run};
use crate::support::server::Server;
use crate::support::toolchain::require;
use crate::support::{fixture, sdk, testdata};

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/queries/python");

#[test]
fn mcp_fixtures() {
    fixture::check_all("mcp-python");
}

#[test]
fn fastmcp_fixtures() {
    fixture::check_all("fastmcp");
}

/// A fixture with an environment that holds what its manifest declares.
struct Installed {
    project: Project,
    python: PathBuf,
    start: &'static [&'static str],
}

impl Installed {
    fn before(case: &str, start: &'static [&'static str], pins: &[&str]) -> Self {
        let project = Project::from_testdata(&format!("patch/{case}/before"));
        Self { python: project.install_python(pins), project, start }
    }

    fn after(case: &str, start: &'static [&'static str], pins: &[&str]) -> Self {
        let project = Project::from_testdata(&format!("patch/{case}/before"));
        assert_eq!(project.patch(&["--write"]).exits(0).json()["packages"][0]["status"], "migrated");
        Self { python: project.install_python(pins), project, start }
    }

    fn command(&self) -> Command {
        let mut command = self.project.command(&self.python, self.start);
        command.env("FASTMCP_CHECK_FOR_UPDATES", "off");
        command
    }

    fn stdio(&self, era: Era) -> Client {
        let mut command = self.command();
        command.env_remove("PORT");
        Client::stdio(command, era)
    }

    fn serve(&self) -> Server {
        Server::start(|_| self.command())
    }
}

/// Drops what the SDKs restyle: nulls, the indentation of JSON in text, and the code of an error, which was 0.
fn comparable(value: Value) -> Value {
    match value {
        Value::Object(mut fields) => {
            fields.retain(|name, value| !value.is_null() && !["code", "data", "_meta"].contains(&name.as_str()));
            fields.into_iter().map(|(name, value)| (name, comparable(value))).collect()
        }
        Value::Array(items) => items.into_iter().map(comparable).collect(),
        Value::String(text) if text.starts_with(['{', '[']) => serde_json::from_str(&text).unwrap_or(text.into()),
        other => other,
    }
}

fn observe(mut client: Client, requests: &[(&str, Value)]) -> Value {
    let listed = client.result("tools/list", json!({}));
    let summary = |tool: &Value| {
        json!([tool["name"], tool["description"], tool["inputSchema"]["required"], tool["outputSchema"]["required"]])
    };
    let tools: Vec<Value> = listed["tools"].as_array().unwrap().iter().map(summary).collect();
    let answers: Vec<Value> = requests.iter().map(|(method, params)| client.answer(method, params.clone())).collect();
    comparable(json!({ "instructions": client.greeting["instructions"], "tools": tools, "answers": answers }))
}

fn call(tool: &str, arguments: Value) -> (&'static str, Value) {
    ("tools/call", json!({ "name": tool, "arguments": arguments }))
}

fn read(uri: &str) -> (&'static str, Value) {
    ("resources/read", json!({ "uri": uri }))
}

fn prompt(name: &str, arguments: Value) -> (&'static str, Value) {
    ("prompts/get", json!({ "name": name, "arguments": arguments }))
}

/// Compares the old server with the new one in both eras, on stdio and over HTTP. Returns the answers.
fn assert_same_everywhere(before: &Installed, after: &Installed, requests: &[(&str, Value)]) -> Value {
    let expected = observe(before.stdio(Era::Legacy), requests);
    let server = after.serve();
    for era in [Era::Legacy, Era::Modern] {
        assert_eq!(observe(after.stdio(era), requests), expected, "{era:?} on stdio");
        assert_eq!(observe(Client::http(&server.url("/mcp"), &[], era), requests), expected, "{era:?} over HTTP");
    }
    expected["answers"].clone()
}

fn text(answer: &Value) -> &Value {
    &answer["content"][0]["text"]
}

#[test]
fn a_lowlevel_package_keeps_validation_wrapping_and_error_text() {
    require!("python3");
    let (case, start) = ("mcp-python/lowlevel-package", &["-m", "library"]);
    let before = Installed::before(case, start, sdk::PYTHON_LEGACY);
    let after = Installed::after(case, start, sdk::PYTHON_MODERN);
    let completion =
        json!({ "ref": { "type": "ref/prompt", "name": "review" }, "argument": { "name": "t", "value": "D" } });
    let requests = [
        call("lend", json!({ "title": "Dune", "days": 0 })),
        call("lend", json!({ "title": "Ulysses" })),
        call("lend", json!({ "title": "Dune" })),
        call("stock", json!({})),
        call("schemas", json!({})),
        ("tools/call", json!({ "name": "who", "_meta": { "progressToken": "p1" } })),
        read("shelf://attic/all"),
        read("shelf://catalogue/all"),
        read("shelf://cover/dune"),
        ("resources/list", json!({})),
        prompt("review", json!({})),
        prompt("sing", json!({})),
        ("completion/complete", completion),
    ];
    let answers = assert_same_everywhere(&before, &after, &requests);
    assert_eq!(text(&answers[0]), "Input validation error: 0 is less than the minimum of 1");
    assert_eq!(text(&answers[1]), "not in the catalogue");
    assert_eq!(answers[3]["structuredContent"]["books"], 2);
    assert_eq!(text(&answers[5]), "p1");
    assert_eq!(answers[6]["error"]["message"], "no shelf called attic");
    assert_eq!(after.stdio(Era::Legacy).answer("resources/subscribe", json!({ "uri": "shelf://a" })), json!({}));
}

#[test]
fn native_handlers_answer_as_the_decorators_did() {
    require!("python3");
    let (case, start) = ("mcp-python/lowlevel-script", &["server.py"]);
    let before = Installed::before(case, start, sdk::PYTHON_LEGACY);
    let after = Installed::after(case, start, sdk::PYTHON_MODERN);
    let rooms = [json!("hall"), json!("attic"), json!(7), json!("vault")];
    let mut requests = Vec::from(rooms.map(|room| call("switch", json!({ "room": room }))));
    requests.extend([
        read("lamp://hall"),
        read("lamp://cellar"),
        prompt("sing", json!({})),
        ("resources/list", json!({})),
    ]);
    let expected = observe(before.stdio(Era::Legacy), &requests);
    assert_eq!(text(&expected["answers"][2]), "Input validation error: 7 is not of type 'string'");
    assert_eq!(expected["answers"][3]["error"]["message"], "the vault is locked");
    for era in [Era::Legacy, Era::Modern] {
        assert_eq!(observe(after.stdio(era), &requests), expected, "{era:?}");
    }
    assert_eq!(after.stdio(Era::Modern).greeting["capabilities"]["tools"]["listChanged"], true);
}

fn ferry_requests() -> Vec<(&'static str, Value)> {
    vec![
        call("quote", json!({ "people": 2 })),
        call("quote", json!({ "people": 0 })),
        call("book", json!({ "day": "sunday" })),
        call("book", json!({ "day": "monday" })),
        read("route://oban,mull%20pier"),
        read("route://moon"),
        prompt("welcome", json!({ "name": "Ann" })),
        prompt("welcome", json!({ "name": "" })),
    ]
}

#[test]
fn a_script_keeps_its_thread_result_shapes_and_error_text() {
    require!("python3");
    let (case, start) = ("mcp-python/fastmcp-script", &["server.py"]);
    let before = Installed::before(case, start, sdk::PYTHON_LEGACY);
    let after = Installed::after(case, start, sdk::PYTHON_MODERN);
    let answers = assert_same_everywhere(&before, &after, &ferry_requests());
    assert_eq!(answers[0]["structuredContent"], json!({ "result": { "fare": 500 } }));
    assert_eq!(text(&answers[1]), "Error executing tool quote: a party is at least one person");
    assert_eq!(answers[2]["isError"], true);
    assert_eq!(answers[4]["contents"][0]["text"], "OBAN,MULL%20PIER");
    assert_eq!(after.stdio(Era::Legacy).answer("resources/subscribe", json!({ "uri": "route://a" })), json!({}));

    let server = after.serve();
    for era in [Era::Legacy, Era::Modern] {
        assert_eq!(Client::refusal(&server.url("/mcp"), &[("Origin", "http://evil.example")], era), Some(403));
    }
}

#[test]
fn the_helper_runs_on_the_oldest_release_that_is_allowed() {
    require!("python3");
    let (case, start) = ("mcp-python/fastmcp-script", &["server.py"]);
    let before = Installed::before(case, start, sdk::PYTHON_LEGACY);
    let after = Installed::after(case, start, &["mcp==2.1.0"]);
    let requests = ferry_requests();
    assert_eq!(observe(after.stdio(Era::Modern), &requests), observe(before.stdio(Era::Legacy), &requests));
}

#[test]
fn a_client_prints_the_same() {
    require!("python3");
    let server = Installed::after("mcp-python/fastmcp-script", &["server.py"], sdk::PYTHON_MODERN);
    let running = server.serve();
    let output = |client: Installed| run(client.command().arg(running.url("/mcp"))).exits(0).stdout.clone();
    let expected = output(Installed::before("mcp-python/client", &["client.py"], &[]));
    assert_eq!(
        expected.trim(),
        r#"["ferry", [["seats", []], ["quote", ["people"]], ["book", ["day"]]], true, true, true]"#
    );
    assert_eq!(output(Installed::after("mcp-python/client", &["client.py"], sdk::PYTHON_MODERN)), expected);
}

#[test]
fn a_fastmcp_2_server_answers_the_same_on_version_4() {
    require!("python3");
    let (case, start) = ("fastmcp/version-2", &["server.py"]);
    let before = Installed::before(case, start, sdk::PYTHON_LEGACY);
    let after = Installed::after(case, start, &["fastmcp==4.2.10"]);
    let requests = [
        call("weigh", json!({ "count": 2 })),
        call("weigh", json!({ "count": -1 })),
        call("store_pallet", json!({})),
        prompt("pick", json!({ "variety": "cox" })),
        call("varieties", json!({})),
        call("gate", json!({})),
    ];
    let answers = assert_same_everywhere(&before, &after, &requests);
    assert_eq!(text(&answers[2]), "720 from ['varieties', 'weigh']");
    for disabled in ["fell", "store_empty"] {
        assert_eq!(after.stdio(Era::Modern).call(disabled, json!({}))["isError"], true);
    }
    assert_eq!(answers[3]["messages"][0]["content"]["text"], "COX");
}

#[test]
fn every_listed_name_is_in_the_new_sdks() {
    require!("python3");
    let check = "import importlib, sys
for module, *names in (line.split() for path in sys.argv[1:] for line in open(path)):
    if names != ['*']:
        found = importlib.import_module(module)
        wrong = [name for name in names if hasattr(found, name.lstrip('-')) == name.startswith('-')]
        assert not wrong, (module, wrong)";
    let python = sdk::python(&["fastmcp==4.2.10", sdk::PYTHON_MODERN[0]]);
    let lists = ["mcp", "fastmcp"].map(|name| format!("{SOURCES}/api/{name}.txt"));
    run(command(python, &["-c", check]).args(lists)).exits(0);
}

#[test]
fn rewritten_files_pass_ruff() {
    require!("python3");
    let ruff = |arguments: &[&str], cases: &[&str]| {
        let mut ruff = command(sdk::python(&["ruff"]), &["-m", "ruff"]);
        ruff.args(arguments).args(["--no-cache", "--isolated"]);
        run(ruff.args(cases.iter().map(|case| testdata(&format!("patch/{case}/after"))))).exits(0);
    };
    let formatted = [
        "mcp-python/lowlevel-script",
        "mcp-python/questions",
        "fastmcp/questions",
        "fastmcp/hooks",
        "fastmcp/stdio-state",
    ];
    let others = ["mcp-python/lowlevel-package", "mcp-python/fastmcp-script", "mcp-python/client", "fastmcp/version-2"];
    ruff(&["check", "--select", "E4,F"], &others);
    ruff(&["check", "--select", "E,F,I"], &formatted);
    ruff(&["format", "--diff"], &formatted);
}
