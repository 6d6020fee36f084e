//! Frameworks and other dependencies that move with the SDK, or hold it.

use serde_json::{Value, json};

use super::*;
use crate::patch::typescript::sdk::OLD_SDK;

fn patch_package(mut manifest: Value, files: &[(&str, &str)]) -> Patched {
    manifest["dependencies"][OLD_SDK] = "^1.26.0".into();
    harness::patch(&[&[("package.json", format!("{manifest:#}").as_str())], files].concat())
}

#[track_caller]
fn migrated_manifest(patched: &Patched) -> Value {
    assert_eq!(patched.status(), Status::Migrated, "{:#?}", patched.open());
    serde_json::from_str(patched.file("package.json")).unwrap()
}

fn patch_handler(name: &str, path: &str, settings: &str) -> Patched {
    let source = format!(
        "import {{ createMcpHandler }} from '{name}';
export const POST = createMcpHandler((server) => server.tool('a', async (extra) => run(extra.authInfo)), {{}}, {settings});\n"
    );
    patch_package(json!({"dependencies": {name: "^1.0.0"}}), &[(path, &source)])
}

#[test]
fn mcp_handler_moves_and_still_answers_at_one_path() {
    let path = "app/api/[transport]/route.ts";
    for name in ["mcp-handler", "@vercel/mcp-adapter"] {
        let patched = patch_handler(name, path, "{ basePath: '/api', verboseLogs: true }");
        let expected = json!({"mcp-handler": "^2.4.0", "@modelcontextprotocol/server": "^2.6.0"});
        assert_eq!(migrated_manifest(&patched)["dependencies"], expected);
        for code in [
            "from 'mcp-handler'",
            "atPath('/api/mcp', ",
            "registerTool(",
            "extra.http?.authInfo",
            "{ verboseLogs: true })",
        ] {
            patched.assert_has(path, code);
        }
    }
    assert!(!patch_handler("mcp-handler", "app/mcp/route.ts", "{}").file("app/mcp/route.ts").contains("atPath"));
    for settings in ["{ redisUrl }", "settings", "{ basePath }"] {
        patch_handler("mcp-handler", path, settings).is(Status::Held, "framework-holds-sdk");
    }
}

#[test]
fn a_framework_that_holds_the_package_does_not_hide_its_other_sites() {
    let source = format!("import 'fastmcp';\n{PRELUDE}{BUILD}{STDIO}build().server.ping();");
    let patched = patch_package(json!({"dependencies": {"fastmcp": "^3.0.0"}}), &[("a.mjs", &source)]);
    patched.is(Status::Held, "framework-holds-sdk");
    patched.is(Status::Held, "request-scoped-server-requests-only");
}

#[test]
fn a_package_that_is_handed_the_server_rises_if_it_can() {
    let sentry = format!(
        "import * as Sentry from '@sentry/node';\n{PRELUDE}{BUILD}Sentry.wrapMcpServerWithSentry(build());\n{STDIO}"
    );
    let with = |range: &str| {
        let dependencies = json!({"@sentry/node": range, "@sentry/cli": "^2.0.0"});
        patch_package(json!({"dependencies": dependencies}), &[("a.mjs", &sentry)])
    };
    let after = &migrated_manifest(&with("^9.40.0"))["dependencies"];
    assert_eq!([&after["@sentry/node"], &after["@sentry/cli"]], ["^10.48.0", "^2.0.0"]);
    with("^8.0.0").is(Status::Held, "framework-holds-sdk");

    let name = "@modelcontextprotocol/ext-apps";
    let apps = format!(
        "import {{ registerAppTool }} from '{name}/server';\n{PRELUDE}{BUILD}{STDIO}
registerAppTool(build(), 'a', {{ inputSchema }}, (input, extra) => run(extra.signal));"
    );
    let with = |zod: &str| patch_package(json!({"dependencies": {name: "^1.1.0", "zod": zod}}), &[("a.mjs", &apps)]);
    assert_eq!(migrated_manifest(&with("^4.2.0"))["dependencies"][name], "^2.0.0");
    with("^4.2.0").assert_has("a.mjs", "extra.mcpReq.signal");
    with("^3.25.0").is(Status::Held, "framework-holds-sdk");
}

#[test]
fn typescript_4_rises_unless_something_needs_it() {
    let source = format!("{PRELUDE}{BUILD}{STDIO}");
    let with = |tools: Value, options: Value| {
        let tsconfig = json!({"compilerOptions": options}).to_string();
        patch_package(json!({"devDependencies": tools}), &[("a.ts", &source), ("tsconfig.json", &tsconfig)])
    };
    let (alone, plain) = (json!({"typescript": "^4.9.5"}), json!({"strict": true}));
    assert_eq!(migrated_manifest(&with(alone.clone(), plain.clone()))["devDependencies"]["typescript"], "^5.9.3");
    with(json!({"typescript": "^4.9.5", "ts-jest": "^28.0.0"}), plain).is(Status::Held, "dependency-blocks-upgrade");
    with(alone, json!({"keyofStringsOnly": true})).is(Status::Held, "dependency-blocks-upgrade");
}

#[test]
fn an_override_that_admits_the_new_zod_rises_with_its_declaration() {
    let manifest = json!({"dependencies": {"zod": "^4.0"}, "overrides": {"zod": "^4.0"}});
    let after = migrated_manifest(&patch_package(manifest, &[("a.mjs", &format!("{PRELUDE}{BUILD}{STDIO}"))]));
    assert_eq!([&after["dependencies"]["zod"], &after["overrides"]["zod"]], ["^4.2.0"; 2]);
}

#[test]
fn an_image_that_copies_one_file_to_a_file_gets_the_helper_too() {
    let source = format!(
        "{PRELUDE}const server = new McpServer(info);\nserver.server.onclose = stop;\n{}",
        STDIO.replace("build()", "server")
    );
    let patched = patch_package(json!({}), &[("a.mjs", &source), ("Dockerfile", "COPY a.mjs /app/a.mjs\n")]);
    assert_eq!(patched.file("Dockerfile"), "COPY a.mjs /app/a.mjs\nCOPY mcp-compat.mjs /app/mcp-compat.mjs\n");
}

#[test]
fn a_package_is_no_better_than_the_one_that_holds_its_server() {
    let member =
        |name: &str, other: &str| json!({"name": name, "dependencies": {OLD_SDK: "^1.26.0", other: "*"}}).to_string();
    let core = format!("{PRELUDE}export {BUILD}build().server.ping();");
    let patched = harness::patch(&[
        ("package.json", r#"{"workspaces": ["*"]}"#),
        ("cli/package.json", &member("cli", "core")),
        ("cli/a.mjs", &format!("import {{ build }} from 'core';\n{PRELUDE}{STDIO}")),
        ("core/package.json", &member("core", "left-pad")),
        ("core/index.mjs", &core),
    ]);
    assert_eq!(patched.statuses(), [("cli", Status::Partial), ("core", Status::Partial)]);
}

fn on_framework(dependencies: Value, source: &str) -> Patched {
    let manifest = serde_json::to_string_pretty(&json!({"dependencies": dependencies})).unwrap();
    harness::patch(&[("package.json", &manifest), ("a.ts", source)])
}

#[test]
fn xmcp_rises_with_its_compiler_unless_the_code_uses_what_changed() {
    let after = migrated_manifest(&on_framework(json!({"xmcp": "^0.6.4"}), "import 'xmcp';"));
    assert_eq!(after["dependencies"], json!({"xmcp": "^1.1.3", "@xmcp-dev/compiler": "^1.1.3"}));
    let asking = on_framework(json!({"xmcp": "^0.6.4"}), "export default (_, extra) => extra.elicit(form);");
    assert_eq!(
        (asking.status(), asking.open()),
        (Status::Held, vec!["framework-holds-sdk breaking a.ts:1".to_owned()])
    );
    on_framework(json!({"xmcp": "^0.6.4", "@xmcp-dev/clerk": "*"}), "import 'xmcp';")
        .is(Status::Held, "framework-holds-sdk");
}

#[test]
fn mastra_is_asked_to_serve_both_eras() {
    let with = |options: &str| {
        let source = format!("import {{ MCPServer }} from '@mastra/mcp';\nnew MCPServer({options});");
        on_framework(json!({"@mastra/mcp": "^1.11.0", "@mastra/core": "^1.50.0"}), &source)
    };
    let patched = with("{ name: 'a', tools }");
    patched.assert_has("a.ts", "{ protocolVersion: '2026-07-28', name: 'a', tools }");
    assert_eq!(
        migrated_manifest(&patched)["dependencies"],
        json!({"@mastra/mcp": "^1.18.0", "@mastra/core": "^1.64.0"})
    );
    for options in ["options", "{ protocolVersion: '2025-11-25' }", "{ tools }).startSSE(route"] {
        with(options).is(Status::Held, "framework-holds-sdk");
    }
}

#[test]
fn code_for_a_removed_api_is_named_and_its_open_range_is_capped() {
    let source = "import { McpModule } from '@rekog/mcp-nest';\nconst imports = [McpModule.forRoot(options)];";
    let patched = on_framework(json!({"@rekog/mcp-nest": "*"}), source);
    assert!(
        patched.status() == Status::Held && patched.open().contains(&"framework-holds-sdk breaking a.ts:2".to_owned())
    );
    patched.assert_has("package.json", "\"<2.0.0\"");
    assert!(on_framework(json!({"@rekog/mcp-nest": "^1.9.0"}), source).changed_paths().is_empty());
}
