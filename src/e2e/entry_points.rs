//! Runs patched TypeScript entry points on the real SDK, with clients of both eras.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::support::client::{Client, Era};
use crate::support::project::{Project, Tree, write_tree};
use crate::support::run::{command, run};
use crate::support::server::Server;
use crate::support::toolchain::require;
use crate::support::{fixture, sdk};

const ERAS: [Era; 3] = [Era::Legacy, Era::Modern, Era::FallingBack];
const USER: &[(&str, &str)] = &[("x-user", "ada")];

static BEFORE: LazyLock<PathBuf> = LazyLock::new(|| built(&Project::from_testdata("entry-points")));
static AFTER: LazyLock<PathBuf> = LazyLock::new(|| {
    let project = Project::from_testdata("entry-points");
    let report = project.patch(&["--write"]).exits(0).json();
    assert_eq!(report["packages"][0]["status"], "migrated", "{report:#}");
    assert!(project.read("src/express-fork.ts").contains("serveModern(createServer(user), "));
    assert!(project.read("src/hono-fork.ts").contains("modernResponse(server, "));
    built(&project)
});

/// A folder with the project installed and compiled, with no type error.
fn built(project: &Project) -> PathBuf {
    let sources: Tree = project.tree();
    sdk::cached("entry-points", &format!("{sources:?}"), |folder| {
        project.install_npm();
        run(&mut project.command("node", &["node_modules/typescript/bin/tsc"])).exits(0);
        write_tree(folder, &project.tree());
        let modules = fs::read_link(project.path("node_modules")).unwrap();
        std::os::unix::fs::symlink(modules, folder.join("node_modules")).unwrap();
    })
}

fn node(folder: &Path, entry: &str) -> Command {
    let mut node = command("node", &[&format!("dist/{entry}.js")]);
    node.current_dir(folder);
    node
}

fn start(entry: &str) -> Server {
    Server::start(|_| node(&AFTER, entry))
}

fn text(answer: &Value) -> &str {
    answer["content"][0]["text"].as_str().unwrap_or_else(|| panic!("not a tool result: {answer}"))
}

/// Tool names, and the answers to a good call and a first count.
fn observe(client: &mut Client) -> Value {
    let tools = client.result("tools/list", json!({}))["tools"].take();
    let names: Vec<&Value> = tools.as_array().unwrap().iter().map(|tool| &tool["name"]).collect();
    json!([names, client.call("echo", json!({"word": "a"})), client.call("count", json!({}))])
}

#[test]
fn the_diffs_are_as_recorded() {
    fixture::check_all("typescript-entry");
}

#[test]
fn stdio_gives_every_client_the_old_answers() {
    require!("node", "npm");
    for entry in ["stdio-factory", "stdio-singleton"] {
        let before = observe(&mut Client::stdio(node(&BEFORE, entry), Era::Legacy));
        for era in ERAS {
            assert_eq!(observe(&mut Client::stdio(node(&AFTER, entry), era)), before, "{entry}, {era:?}");
        }
    }
}

/// A hook anywhere in a package decides the form for all of it, so each of these is patched alone.
#[test]
fn the_short_forms_for_one_server_give_every_client_the_old_answers() {
    require!("node", "npm");
    for (entry, form) in
        [("stdio-instance", "serveStdio(() => Object.assign(core, pristine))"), ("stdio-talker", "connectStdio(")]
    {
        let (project, source) = (Project::from_testdata("entry-points"), format!("src/{entry}.ts"));
        for path in project.tree().keys().filter(|path| path.starts_with("src/")) {
            if *path != source && path != "src/tools.ts" {
                fs::remove_file(project.path(path)).unwrap();
            }
        }
        project.patch(&["--write"]).exits(0);
        assert!(project.read(&source).contains(form), "{}", project.read(&source));
        let (before, after) = (observe(&mut Client::stdio(node(&BEFORE, entry), Era::Legacy)), built(&project));
        for era in ERAS {
            assert_eq!(observe(&mut Client::stdio(node(&after, entry), era)), before, "{entry}, {era:?}");
        }
    }
}

#[test]
fn a_server_whose_methods_are_watched_answers_discovery_on_stdio() {
    require!("node", "npm");
    assert!(fs::read_to_string(AFTER.join("src/exported-server.ts")).unwrap().contains("copyable("));
    let before = observe(&mut Client::stdio(node(&BEFORE, "express-imported"), Era::Legacy));
    for era in ERAS {
        assert_eq!(observe(&mut Client::stdio(node(&AFTER, "express-imported"), era)), before, "{era:?}");
    }
}

#[test]
fn a_server_that_is_copied_for_http_serves_stdio_too() {
    require!("node", "npm");
    let on_stdio = |project, era| {
        let mut server = node(project, "express-shared");
        server.arg("--stdio");
        observe(&mut Client::stdio(server, era))
    };
    let before = on_stdio(&BEFORE, Era::Legacy);
    for era in ERAS {
        assert_eq!(on_stdio(&AFTER, era), before, "{era:?}");
    }
}

#[test]
fn stdio_still_fails_at_start_up_and_runs_close_handlers() {
    require!("node", "npm");
    let failed = run(node(&AFTER, "stdio-factory").arg("--misconfigured")).exits(1);
    assert!(failed.stderr.contains("API_KEY is not set"), "{}", failed.stderr);
    run(node(&AFTER, "stdio-singleton").stdin(Stdio::null())).exits(7);
}

#[test]
fn http_gives_every_client_the_old_answers() {
    require!("node", "npm");
    for entry in
        ["express-sessions", "express-shared", "node-raw", "hono-fetch", "class-shared", "express-fork", "hono-fork"]
    {
        let ask = |server: Server, era| observe(&mut Client::http(&server.url("/mcp"), USER, era));
        let before = ask(Server::start(|_| node(&BEFORE, entry)), Era::Legacy);
        for era in [Era::Legacy, Era::Modern] {
            assert_eq!(ask(start(entry), era), before, "{entry}, {era:?}");
        }
    }
}

#[test]
fn concurrent_clients_of_both_eras_get_their_own_replies_and_share_the_state() {
    require!("node", "npm");
    let shared = ["express-shared", "class-shared", "one-transport", "one-fetch-transport"];
    for entry in shared.into_iter().chain(["express-sessions", "node-raw", "hono-fetch", "express-fork", "hono-fork"]) {
        let server = start(entry);
        let url = server.url("/mcp");
        let visit = |number: usize| {
            let mut client = Client::http(&url, USER, ERAS[number % ERAS.len()]);
            assert_eq!(text(&client.call("echo", json!({"word": number.to_string()}))), number.to_string(), "{entry}");
            text(&client.call("count", json!({}))).parse::<usize>().unwrap()
        };
        let mut counts: Vec<usize> = std::thread::scope(|scope| {
            let clients: Vec<_> = (0..18).map(|number| scope.spawn(move || visit(number))).collect();
            clients.into_iter().map(|client| client.join().unwrap()).collect()
        });
        counts.sort_unstable();
        assert_eq!(counts, (1..=18).collect::<Vec<_>>(), "{entry}");
    }
}

#[test]
fn checks_of_credentials_host_and_origin_cover_new_clients() {
    require!("node", "npm");
    let list = |server: &Server, headers: &[(&str, &str)]| {
        Client::http_without_greeting(&server.url("/mcp"), headers).request("tools/list", json!({}))
    };
    let (express, hono) = (start("express-sessions"), start("hono-fetch"));
    assert_eq!(list(&express, &[])["status"], 401);
    assert_eq!(list(&start("express-fork"), &[])["status"], 401);
    let refusal = |server, header| list(server, &[USER[0], header])["error"]["message"].take();
    assert_eq!(refusal(&express, ("host", "other.example")), "Invalid Host header: other.example");
    for server in [&express, &hono] {
        assert_eq!(
            refusal(server, ("origin", "https://other.example")),
            "Invalid Origin header: https://other.example"
        );
        assert_eq!(refusal(server, ("origin", "https://app.example")), Value::Null);
    }
    for user in ["ada", "bob"] {
        let mut client = Client::http(&express.url("/mcp"), &[("x-user", user)], Era::Modern);
        assert_eq!(text(&client.call("whoami", json!({}))), user);
    }
}

#[test]
fn new_clients_leave_no_session_behind() {
    require!("node", "npm");
    let server = start("node-raw");
    let mut old = Client::http(&server.url("/mcp"), &[], Era::Legacy);
    observe(&mut Client::http(&server.url("/mcp"), &[], Era::Modern));
    old.call("echo", json!({"word": "the last reply has closed by now"}));
    assert_eq!(text(&old.call("sessions", json!({}))), "1");
}

#[test]
fn state_between_registrations_stays_shared_and_handlers_can_still_log() {
    require!("node", "npm");
    let (moved, copied) = (start("express-shared"), start("class-shared"));
    for (earlier, era) in ERAS.into_iter().enumerate() {
        let visits = Client::http(&moved.url("/mcp"), &[], era).call("visit", json!({}));
        assert_eq!(text(&visits), (earlier + 1).to_string());
        assert_eq!(text(&Client::http(&copied.url("/mcp"), &[], era).call("log", json!({}))), "logged");
    }
}

#[test]
fn the_helpers_work_as_commonjs_too() {
    require!("node", "npm");
    let project = Project::from_testdata("patch/typescript-entry/commonjs-sessions/before");
    project.patch(&["--write"]).exits(0);
    project.install_npm();
    let node = || project.command("node", &["index.js"]);
    let server = Server::start(|_| node());
    for era in ERAS {
        for mut client in [Client::stdio(node(), era), Client::http(&server.url("/mcp"), &[], era)] {
            assert_eq!(text(&client.call("next", json!({}))), "09:15", "{era:?}");
        }
    }
}

#[test]
fn a_copy_has_the_tools_of_the_old_registration_methods_too() {
    require!("node", "npm");
    let project = Project::from_testdata("patch/typescript-entry/copied-subclass/before");
    project.patch(&["--write"]).exits(0);
    assert!(project.read("index.js").contains("copyOf(server)"));
    project.install_npm();
    let server = Server::start(|_| project.command("node", &["index.js"]));
    for era in ERAS {
        let mut client = Client::http(&server.url("/mcp"), &[], era);
        let times = ["first", "last"].map(|tool| text(&client.call(tool, json!({}))).to_owned());
        assert_eq!(times, ["05:30", "23:50"], "{era:?}");
    }
    let stand_in =
        "import { copyOf } from './mcp-compat.js'; const fake = {}; process.exit(copyOf(fake) === fake ? 0 : 1)";
    assert!(project.command("node", &["--input-type=module", "-e", stand_in]).status().unwrap().success());
}

#[test]
fn a_hook_and_the_body_limit_cover_new_clients() {
    require!("node", "npm");
    let server = start("node-hook");
    for era in [Era::Legacy, Era::Modern] {
        let mut client = Client::http(&server.url("/mcp"), &[], era);
        assert_eq!(text(&client.call("echo", json!({"text": "renamed"}))), "renamed", "{era:?}");
    }
    let large = json!({"name": "echo", "arguments": {"word": "x".repeat(8192)}});
    assert_eq!(Client::http_without_greeting(&server.url("/mcp"), &[]).request("tools/call", large)["status"], 413);
}

#[test]
fn the_mended_helpers_of_an_earlier_release_serve_every_client() {
    require!("node", "npm");
    let project = Project::from_testdata("patch/typescript-entry/earlier-release/before");
    project.patch(&["--write"]).exits(0);
    project.install_npm();
    let node = || project.command("node", &["index.js"]);
    let server = Server::start(|_| node());
    for era in ERAS {
        for mut client in [Client::stdio(node(), era), Client::http(&server.url("/mcp"), &[], era)] {
            assert_eq!(text(&client.call("next", json!({}))), "09:15", "{era:?}");
        }
    }
}
