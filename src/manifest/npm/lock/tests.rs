use super::*;

fn resolved(manager: Manager, text: &str, folder: &str, range: &str) -> Option<String> {
    Lock { manager, text: text.to_owned() }.resolved(folder, "@m/sdk", "@m/sdk", range).map(|found| found.to_string())
}

#[test]
fn npm_prefers_the_copy_nearest_to_the_member() {
    let text = r#"{"packages": {
        "node_modules/other/node_modules/@m/sdk": {"version": "1.1.0"},
        "node_modules/@m/sdk": {"version": "1.17.5"},
        "node_modules/addon": {"version": "1.0.0", "peerDependencies": {"@m/sdk": "^1"}},
        "apps/a/node_modules/@m/sdk": {"version": "1.12.0"}}}"#;
    assert_eq!(resolved(Manager::Npm, text, "apps/a", "^1.0.0").as_deref(), Some("1.12.0"));
    assert_eq!(resolved(Manager::Npm, text, "apps/b", "latest").as_deref(), Some("1.17.5"));
    assert_eq!(resolved(Manager::Npm, text, "", "^1.20.0"), None);
    assert!(Lock { manager: Manager::Npm, text: text.to_owned() }.has_peer("", "addon", "@m/sdk"));
}

#[test]
fn the_first_npm_format_is_read() {
    let text = "{\n  \"dependencies\": {\n    \"@m/sdk\": {\n      \"version\": \"0.6.0\"\n    }\n  }\n}";
    assert_eq!(resolved(Manager::Npm, text, "", "*").as_deref(), Some("0.6.0"));
}

#[test]
fn pnpm_has_a_version_for_each_member() {
    let importer = |folder, version| {
        format!(
            "  {folder}:\n    dependencies:\n      '@m/sdk':\n        specifier: ^1.0.0\n        version: {version}\n\n"
        )
    };
    let text = format!(
        "lockfileVersion: '9.0'\n\nimporters:\n\n{}{}",
        importer(".", "1.9.0"),
        importer("a", "1.25.3(zod@4.2.0)")
    );
    assert_eq!(resolved(Manager::Pnpm, &text, "", "^1.0.0").as_deref(), Some("1.9.0"));
    assert_eq!(resolved(Manager::Pnpm, &text, "a", "^1.0.0").as_deref(), Some("1.25.3"));
    let two_documents = format!("---\nimporters:\n\n  .:\n    configDependencies: {{}}\n\n---\n{text}");
    assert_eq!(resolved(Manager::Pnpm, &two_documents, "", "^1.0.0").as_deref(), Some("1.9.0"));
    let old = "lockfileVersion: 5.4\n\ndependencies:\n  '@m/sdk': 1.4.1_zod@3.24.1\n";
    assert_eq!(resolved(Manager::Pnpm, old, "", "^1.0.0").as_deref(), Some("1.4.1"));
}

#[test]
fn yarn_is_matched_by_range() {
    let classic = "# yarn\n\n\"@m/sdk@^1.0.0\", \"@m/sdk@^1.2.0\":\n  version \"1.4.0\"\n\n\"@m/sdk@^1.20.0\":\n  version \"1.21.0\"\n";
    assert_eq!(resolved(Manager::Yarn, classic, "", "^1.2.0").as_deref(), Some("1.4.0"));
    let berry = "__metadata:\n  version: 8\n\n\"@m/sdk@npm:^1.0.0, @m/sdk@npm:^1.2.0\":\n  version: 1.13.2\n";
    assert_eq!(resolved(Manager::Yarn, berry, "", "^1.2.0").as_deref(), Some("1.13.2"));
}

#[test]
fn bun_and_deno_are_read() {
    let bun = "{\n  \"packages\": {\n    \"@m/sdk\": [\"@m/sdk@1.18.0\", \"\", {}],\n    \"a/@m/sdk\": [\"@m/sdk@1.30.0\", \"\", {}],\n  }\n}";
    assert_eq!(resolved(Manager::Bun, bun, "", "^1.0.0").as_deref(), Some("1.18.0"));
    assert_eq!(resolved(Manager::Bun, bun, "a", "^1.20.0").as_deref(), Some("1.30.0"));
    let deno = r#"{"specifiers": {"npm:@m/sdk@^1.8.0": "1.25.3_zod@4.2.0"}}"#;
    assert_eq!(resolved(Manager::Deno, deno, "", "^1.8.0").as_deref(), Some("1.25.3"));
}
