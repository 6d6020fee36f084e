//! What a project adds around its tools: overrides of the server, hooks on the handshake, and state.

use serde_json::json;

use super::{Installed, assert_same_everywhere, call, observe, text};
use crate::support::client::{Client, Era};
use crate::support::listen::assert_hears_of_new_tools;
use crate::support::project::Project;
use crate::support::run::run;
use crate::support::sdk;
use crate::support::toolchain::require;

const FASTMCP_3: &[&str] = &["fastmcp==3.4.7"];
const FASTMCP_4: &[&str] = &["fastmcp==4.2.10"];
const START: &[&str] = &["server.py"];

#[test]
fn overrides_of_fastmcp_still_hide_and_refuse_a_tool() {
    require!("python3");
    let before = Installed::before("fastmcp/hooks", START, FASTMCP_3);
    let requests = [call("burn", json!({})), call("rehang", json!({}))];
    for pins in [FASTMCP_4, &["fastmcp==4.2.6"]] {
        let after = Installed::after("fastmcp/hooks", START, pins);
        let answers = assert_same_everywhere(&before, &after, &requests);
        assert_eq!((text(&answers[0]), &answers[0]["isError"]), (&json!("No tool called burn"), &json!(true)));
        let listed = after.stdio(Era::Modern).result("tools/list", json!({})).to_string();
        assert!(!listed.contains("burn") && !listed.contains("unit"), "{listed}");
    }
}

#[test]
fn tests_that_call_or_mock_the_private_method_stay_green() {
    require!("python3");
    let (case, start) = ("fastmcp/own-tests", &["-m", "unittest"]);
    for installed in [Installed::before(case, start, FASTMCP_3), Installed::after(case, start, FASTMCP_4)] {
        assert!(run(&mut installed.command()).exits(0).stderr.contains("Ran 3 tests"));
    }
}

#[test]
fn a_hook_on_the_handshake_runs_once_for_each_client() {
    require!("python3");
    let after = Installed::after("fastmcp/hooks", START, FASTMCP_4);
    let assert_count = |client: &mut Client, expected: &str| {
        for tool in ["count", "report"] {
            assert_eq!(text(&client.call(tool, json!({}))), expected);
        }
    };
    for era in [Era::Legacy, Era::Modern] {
        assert_count(&mut after.stdio(era), "1 visitors");
    }
    let server = after.serve();
    let connect = |token: &str, era| Client::http(&server.url("/mcp"), &[("Authorization", token)], era);
    let mut ann = connect("Bearer ann", Era::Modern);
    assert_count(&mut ann, "1 visitors");
    assert_count(&mut connect("Bearer bob", Era::Legacy), "2 visitors");
    assert_count(&mut connect("Bearer cat", Era::Modern), "3 visitors");
    assert_count(&mut ann, "3 visitors");
    assert_hears_of_new_tools(&server.url("/mcp"), || drop(ann.call("rehang", json!({}))));
}

#[test]
fn a_question_with_no_fields_is_accepted_or_declined() {
    require!("python3");
    let after = Installed::after("fastmcp/hooks", START, FASTMCP_4);
    let (mut old, mut new) = (after.stdio(Era::Answering), after.stdio(Era::Modern));
    for action in ["accept", "decline"] {
        assert_eq!(text(&old.call("buy", json!({ "item": action }))), action);
        let mut params = super::questions::buy("tea");
        let asked = new.result("tools/call", params.clone());
        assert_eq!(asked["inputRequests"]["answer"]["params"]["requestedSchema"]["properties"], json!({}));
        params["requestState"] = asked["requestState"].clone();
        params["inputResponses"] = json!({ "answer": { "action": action } });
        assert_eq!(text(&new.result("tools/call", params)), action);
    }
}

#[test]
fn on_stdio_state_lasts_as_long_as_the_process() {
    require!("python3");
    let requests = ["add", "add", "clear", "add"].map(|tool| call(tool, json!({})));
    let expected = observe(Installed::before("fastmcp/stdio-state", START, FASTMCP_3).stdio(Era::Legacy), &requests);
    assert_eq!([text(&expected["answers"][1]), text(&expected["answers"][3])], ["2", "1"]);
    let after = Installed::after("fastmcp/stdio-state", START, FASTMCP_4);
    for era in [Era::Legacy, Era::Modern] {
        assert_eq!(observe(after.stdio(era), &requests), expected, "{era:?}");
    }

    // Whoever later serves it over HTTP does not share one client's state with the next.
    after.project.write("server.py", after.project.read("server.py").replace("run(", "run('http', port=PORT, "));
    after
        .project
        .write("server.py", format!("import os\nPORT = int(os.environ['PORT'])\n{}", after.project.read("server.py")));
    let server = after.serve();
    for era in [Era::Legacy, Era::Modern, Era::Legacy] {
        assert_eq!(text(&Client::http(&server.url("/mcp"), &[], era).call("add", json!({}))), "1");
    }
}

#[test]
fn an_override_passes_a_call_and_its_context_to_another_server() {
    require!("python3");
    let after = Installed::after("mcp-python/dispatcher", START, sdk::PYTHON_MODERN);
    for era in [Era::Legacy, Era::Modern] {
        let mut client = after.stdio(era);
        for expected in ["call 0", "call 1"] {
            assert_eq!(text(&client.call("rehang", json!({}))), expected);
        }
    }
    let server = after.serve();
    let mut client = Client::http(&server.url("/mcp"), &[], Era::Modern);
    assert_hears_of_new_tools(&server.url("/mcp"), || drop(client.call("rehang", json!({}))));
}

#[test]
fn the_old_methods_of_fastmcp_still_serve_and_list() {
    require!("python3");
    let after = Installed::after("fastmcp/sampling", START, FASTMCP_4);
    let server = after.serve();
    for era in [Era::Legacy, Era::Modern] {
        for mut client in [after.stdio(era), Client::http(&server.url("/mcp"), &[], era)] {
            assert_eq!(text(&client.call("shelves", json!({}))), "shelf://top");
        }
    }
}

#[test]
fn a_server_with_background_tasks_starts_once_their_loss_is_accepted() {
    require!("python3");
    let project = Project::from_testdata("patch/fastmcp/stdio-state/before");
    let tool = "@app.tool(task=True)\nasync def slow() -> str:\n    return 'done'\n";
    project.write("server.py", format!("from fastmcp import FastMCP\napp = FastMCP('a')\n{tool}app.run()\n"));
    project.patch(&["--write", "--accept", "tasks-core-to-extension"]);
    let after = Installed { python: project.install_python(&["fastmcp==4.2.8"]), project, start: START };
    for era in [Era::Legacy, Era::Modern] {
        assert_eq!(text(&after.stdio(era).call("slow", json!({}))), "done");
    }
}

#[test]
fn an_api_is_still_called_with_the_callers_credentials() {
    require!("python3");
    let before = Installed::before("fastmcp/openapi", START, &["fastmcp==2.14.7"]);
    let after = Installed::after("fastmcp/openapi", START, FASTMCP_4);
    for (installed, eras) in [(before, &[Era::Legacy][..]), (after, &[Era::Legacy, Era::Modern])] {
        let server = installed.serve();
        for &era in eras {
            for (headers, expected) in [(&[("Authorization", "Bearer ann")][..], "Bearer ann"), (&[], "Bearer server")]
            {
                let answer = Client::http(&server.url("/mcp"), headers, era).call("me", json!({}));
                assert_eq!(answer["structuredContent"]["as"], expected, "{era:?}");
            }
        }
    }
}
