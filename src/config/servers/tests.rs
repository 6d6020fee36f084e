use proptest::prelude::*;
use serde_json::json;

use super::*;

fn parsed_in(project: &Path, text: &str) -> anyhow::Result<Vec<Listed>> {
    let environment = [("KEY", "k ${KEY}"), ("MCP_MIGRATE_INPUT_API_KEY", "typed")];
    let environment = environment.map(|(name, value)| (name.to_owned(), value.to_owned())).into();
    entries(&json(text)?, Variables { environment, ..Variables::of_process(project) })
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
    for list in [
        "mcpServers: LIST",
        "servers: LIST",
        "mcp: {servers: LIST}",
        "context_servers: LIST",
        "'amp.mcpServers': LIST",
        "customizations: {vscode: {mcp: {servers: LIST}}}",
    ] {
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
    std::fs::write(
        project.path().join(".env"),
        "# A=0\r\nexport A=\"1 #\"\r\nB=2 # two\r\nC=pa$word and more\r\nstray\r\nD=a#b\r\n",
    )
    .unwrap();
    let text = r#"{"servers": {"a": {"command": "x", "envFile": "${workspaceFolder}/.env", "env": {"B": 3}}}}"#;
    let env = parsed_in(project.path(), text).unwrap().remove(0).server.unwrap().env;
    assert_eq!(json!(env), json!([["A", "1 #"], ["B", "2"], ["C", "pa$word and more"], ["D", "a#b"], ["B", "3"]]));
}

fn read_from(name: &str, text: &str) -> (tempfile::TempDir, anyhow::Result<Vec<Listed>>) {
    let project = tempfile::tempdir().unwrap();
    let path = project.path().join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, text).unwrap();
    (project, read(&path))
}

#[test]
fn each_project_of_claude_code_has_its_servers_started_in_its_folder() {
    let list = json!({"notes": {"command": "x"}, "billing": {"command": "x"}});
    let projects = json!({"/a": {"mcpServers": list, "disabledMcpServers": ["billing"]}, "/b": {"mcpServers": {}}});
    let listed = parsed(&json!({"projects": projects, "mcpServers": {"notes": {"command": "x"}}}).to_string()).unwrap();
    let row = |entry: &Listed| json!([entry.name, entry.server.as_ref().unwrap().cwd, entry.is_disabled]);
    let expected = json!([["notes", "/srv/app", false], ["notes (/a)", "/a", false], ["billing", "/a", true]]);
    assert_eq!(listed.iter().map(row).collect::<Value>(), expected);
}

#[test]
fn a_list_where_no_client_looks_is_named_and_not_started() {
    let listed = parsed(r#"{"backup": {"mcpServers": {"old": {"command": "x"}}}, "labs.mcpServers": true}"#).unwrap();
    assert_eq!(listed.iter().map(|entry| (&*entry.name, entry.is_disabled)).collect::<Vec<_>>(), [("old", true)]);
}

#[test]
fn codex_s_toml_is_read_with_its_own_keys() {
    let text = "[mcp_servers.local]\ncommand = 'node'\nargs = ['s.js']\nenabled = false\n\
        [mcp_servers.web]\nurl = 'u'\nhttp_headers = { A = 'b' }\nbearer_token_env_var = 'PATH'\n";
    let (project, listed) = read_from(".codex/config.toml", text);
    let listed = listed.unwrap();
    let [local, web] = [0, 1].map(|index| listed[index].server.as_ref().unwrap());
    assert_eq!((&local.command, local.cwd.as_deref()), (&words(&["node", "s.js"]), project.path().to_str()));
    let bearer = format!("Bearer {}", std::env::var("PATH").unwrap());
    assert_eq!(json!([listed[0].is_disabled, web.headers]), json!([true, [["A", "b"], ["Authorization", bearer]]]));

    let error = format!("{:#}", read_from("config.toml", "\nkey = swordfish").1.err().unwrap());
    assert!(error.contains("not TOML: line 2") && !error.contains("swordfish"), "{error}");
}

#[test]
fn zed_s_older_entries_are_read_and_an_extension_s_is_named() {
    let list = json!({"old": {"command": {"path": "node", "args": ["s.js"]}}, "added": {"settings": {}}});
    let listed = parsed(&json!({"context_servers": list}).to_string()).unwrap();
    assert_eq!(listed[0].server.as_ref().unwrap().command, words(&["node", "s.js"]));
    assert!(listed[1].server.as_ref().is_err_and(|error| error.to_string().contains("extension")));
}

#[test]
fn only_gemini_expands_a_bare_name() {
    let text = json!({"mcpServers": {"a": {"command": "x", "args": ["$PATH", "$1 pa$unset $"]}}}).to_string();
    for (name, expanded) in
        [(".gemini/settings.json", std::env::var("PATH").unwrap()), (".cursor/mcp.json", "$PATH".into())]
    {
        let (project, listed) = read_from(name, &text);
        let server = listed.unwrap().remove(0).server.unwrap();
        assert_eq!(
            (server.command, server.cwd.as_deref()),
            (words(&["x", &expanded, "$1 pa$unset $"]), project.path().to_str())
        );
    }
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
