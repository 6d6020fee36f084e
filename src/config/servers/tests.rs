use proptest::prelude::*;
use serde_json::json;

use super::*;

fn parsed_in(project: &Path, text: &str) -> anyhow::Result<Vec<Listed>> {
    let environment = [("KEY", "k ${KEY}"), ("MCP_MIGRATE_INPUT_API_KEY", "typed")];
    let environment = environment.map(|(name, value)| (name.to_owned(), value.to_owned())).into();
    parse(text, Variables { project: project.into(), environment, inputs: Default::default() })
}

fn parsed(text: &str) -> anyhow::Result<Vec<Listed>> {
    parsed_in(Path::new("/srv/app"), text)
}

fn only(entry: Value) -> anyhow::Result<Server> {
    let inputs = json!([{"id": "region", "default": "eu"}]);
    parsed(&json!({"inputs": inputs, "servers": {"a": entry}}).to_string()).unwrap().remove(0).server
}

fn words(words: &[&str]) -> Option<Command> {
    Some(Command::Words(words.iter().map(|word| word.to_string()).collect()))
}

#[test]
fn each_client_s_list_is_read_in_its_order() {
    for list in ["mcpServers: LIST", "servers: LIST", "mcp: {servers: LIST}"] {
        let entries =
            r#"{"z": {"command": "node", "args": ["s.js", 3],}, /* off */ "a": {"url": "u", "disabled": true},}"#;
        let listed = parsed(&format!("// mine\n{{{}}}", list.replace("LIST", entries))).unwrap();
        assert_eq!(
            listed.iter().map(|entry| (&*entry.name, entry.is_disabled)).collect::<Vec<_>>(),
            [("z", false), ("a", true)]
        );
        let server = listed[0].server.as_ref().unwrap();
        assert_eq!((&server.command, server.cwd.as_deref()), (&words(&["node", "s.js", "3"]), Some("/srv/app")));
    }
}

#[test]
fn references_are_replaced_once() {
    for (word, expanded) in [
        ("${KEY}", "k ${KEY}"),
        ("a${env:KEY}b", "ak ${KEY}b"),
        ("${UNSET:-x}", "x"),
        ("${workspaceFolder}${/}s.js", "/srv/app/s.js"),
        ("${workspaceFolderBasename}", "app"),
        ("${input:api-key} ${input:region}", "typed eu"),
        ("${OWN} ${shell_variable} ${1} ${open", "${OWN} ${shell_variable} ${1} ${open"),
    ] {
        let server = only(json!({"command": "x", "args": [word], "env": {"OWN": "1"}})).unwrap();
        assert_eq!(server.command, words(&["x", expanded]));
    }
}

#[test]
fn a_faulty_entry_says_what_it_lacks() {
    for (entry, named) in [
        (json!({"url": "${env:UNSET}"}), "the variable UNSET"),
        (json!({"url": "u", "headers": {"A": "${input:pat}"}}), "MCP_MIGRATE_INPUT_PAT"),
        (json!({"command": "${config:python.path}"}), "only the editor knows"),
        (json!({"command": "x", "args": "y"}), "`args` must be an array"),
        (json!({"type": "stdio"}), "no `command` and no `url`"),
        (json!("node"), "must be an object"),
    ] {
        let error = format!("{:#}", only(entry).err().unwrap());
        assert!(error.contains(named), "{error}");
    }
}

#[test]
fn a_file_with_no_server_is_an_error() {
    for text in ["", "{}", "[]", r#"{"mcpServers": {}}"#, r#"{"servers": []}"#, "{\"servers\": {", &"[".repeat(100_000)]
    {
        assert!(parsed(text).is_err(), "{text}");
    }
}

#[test]
fn an_env_file_lies_under_the_entry_s_own_settings() {
    let project = tempfile::tempdir().unwrap();
    std::fs::write(project.path().join(".env"), "# A=0\r\nexport A=\"1 #\"\r\nB=2 # two\r\n").unwrap();
    let text = r#"{"servers": {"a": {"command": "x", "envFile": "${workspaceFolder}/.env", "env": {"B": 3}}}}"#;
    let env = parsed_in(project.path(), text).unwrap().remove(0).server.unwrap().env;
    assert_eq!(json!(env), json!([["A", "1 #"], ["B", "2"], ["B", "3"]]));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_word_is_expanded_or_refused_and_stays_one_word(word in r"(\$\{|\}|:|-|env|input|KEY|é| ){0,8}") {
        if let Ok(server) = only(json!({"command": "x", "args": [word]})) {
            prop_assert!(matches!(server.command, Some(Command::Words(words)) if words.len() == 2));
        }
    }
}
