use serde_json::{Value, json};

use crate::patch::Status;
use crate::patch::harness::{Patched, patch};

const SERVER: &str = r#"import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
export const build = () => new McpServer({ name: "a", version: "1" });
await build().connect(new StdioServerTransport());
"#;
/// The same server with a hook, which takes a helper.
const HOOKED: &str = r#"import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
const server = new McpServer({ name: "a", version: "1" });
server.server.onclose = stop;
await server.connect(new StdioServerTransport());
"#;
const SDK: &str = "@modelcontextprotocol/sdk";
const NEW: &str = "@modelcontextprotocol/server";

fn manifest(patched: &Patched, path: &str) -> Value {
    serde_json::from_str(patched.file(path)).unwrap()
}

/// The manifest of a one-file server after its migration.
#[track_caller]
fn migrated(before: &Value, others: &[(&str, &str)]) -> Value {
    let patched = patch(&[&[("package.json", format!("{before:#}").as_str()), ("index.mjs", SERVER)], others].concat());
    assert_eq!(patched.statuses(), [("", Status::Migrated)], "{:?}", patched.findings);
    manifest(&patched, "package.json")
}

#[track_caller]
fn assert_held(manifest: &Value, others: &[(&str, &str)], rule: &str) {
    let patched = patch(&[&[("package.json", manifest.to_string().as_str()), ("index.mjs", SERVER)], others].concat());
    assert_eq!(patched.statuses(), [("", Status::Held)], "{manifest}");
    assert!(patched.changed.is_empty() && patched.open_rules().contains(&rule), "{:?}", patched.findings);
}

#[test]
fn the_new_sdk_takes_the_section_and_the_style_of_the_old() {
    assert_eq!(migrated(&json!({"devDependencies": {SDK: "1.20.0"}}), &[]), json!({"devDependencies": {NEW: "2.6.0"}}));
    let library = |name: &str, range: &str| {
        json!({
            "peerDependencies": {name: range},
            "peerDependenciesMeta": {name: {"optional": true}},
            "devDependencies": {name: range},
            "bundleDependencies": [name],
        })
    };
    assert_eq!(migrated(&library(SDK, "latest"), &[]), library(NEW, "^2.6.0"));
}

#[test]
fn zod_keeps_its_major_version_and_node_rises() {
    let after =
        |zod: &str| migrated(&json!({"engines": {"node": ">=18"}, "dependencies": {SDK: "^1", "zod": zod}}), &[]);
    assert_eq!(after("^4.0.5"), json!({"engines": {"node": ">=20"}, "dependencies": {NEW: "^2.6.0", "zod": "^4.2.0"}}));
    assert_eq!(after("^3.23.8")["dependencies"]["zod"], "^3.23.8");
}

#[test]
fn what_came_through_the_old_sdk_is_declared_at_the_major_version_in_use() {
    let lock =
        r#"{"packages": {"node_modules/zod": {"version": "3.24.1"}, "node_modules/express": {"version": "4.21.2"}}}"#;
    let uses = "import 'zod';\nimport 'express';\nimport 'cors';\n";
    let others = [("package-lock.json", lock), ("web.mjs", uses), ("a.test.mjs", "import 'ajv';")];
    assert_eq!(
        migrated(&json!({"dependencies": {SDK: "^1"}}), &others),
        json!({
            "dependencies": {NEW: "^2.6.0", "cors": "^2.8.5", "express": "^4.21.2", "zod": "^3.25.28"},
            "devDependencies": {"ajv": "^8.17.1"},
        })
    );
}

#[test]
fn a_development_dependency_that_production_got_from_the_sdk_moves() {
    let before = json!({"dependencies": {SDK: "^1"}, "devDependencies": {"cors": "^2.8.0", "tsx": "4"}});
    let after = json!({"dependencies": {NEW: "^2.6.0", "cors": "^2.8.0"}, "devDependencies": {"tsx": "4"}});
    assert_eq!(migrated(&before, &[("web.mjs", "import 'cors';")]), after);
}

#[test]
fn the_old_sdk_stays_while_something_needs_it() {
    let lock = json!({"packages": {"node_modules/addon": {"version": "1.0.0", "peerDependencies": {SDK: "^1"}}}});
    let with_peer =
        migrated(&json!({"dependencies": {SDK: "^1", "addon": "1"}}), &[("package-lock.json", &lock.to_string())]);
    let with_override = migrated(&json!({"dependencies": {SDK: "^1"}, "overrides": {SDK: format!("${SDK}")}}), &[]);
    for after in [with_peer, with_override] {
        assert_eq!((&after["dependencies"][SDK], &after["dependencies"][NEW]), (&json!("^1"), &json!("^2.6.0")));
    }
}

#[test]
fn the_helper_module_is_published_with_the_files_that_import_it() {
    let files = |list: Value| {
        let before = json!({"files": list, "dependencies": {SDK: "^1"}}).to_string();
        manifest(&patch(&[("package.json", &before), ("index.mjs", HOOKED)]), "package.json")["files"].take()
    };
    assert_eq!(files(json!(["index.mjs"])), json!(["index.mjs", "mcp-compat.mjs"]));
    assert_eq!(files(json!(["*.mjs"])), json!(["*.mjs"]));
}

#[test]
fn forks_patches_and_conflicting_overrides_hold_the_package() {
    let rule = "dependency-blocks-upgrade";
    let with = |key: &str, value: Value| json!({"dependencies": {SDK: "^1"}, key: value});
    assert_held(&json!({"dependencies": {SDK: "github:me/fork"}}), &[], rule);
    assert_held(&json!({"dependencies": {SDK: "catalog:"}}), &[], rule);
    assert_held(&json!({"dependencies": {}}), &[], rule);
    assert_held(&with("devDependencies", json!({"typescript": "^3.9.0"})), &[("a.ts", "// MCP")], rule);
    assert_held(&with("overrides", json!({"zod": "3.25.76"})), &[], rule);
    assert_held(&with("resolutions", json!({SDK: "npm:@me/fork@1"})), &[], rule);
    assert_held(&with("pnpm", json!({"patchedDependencies": {SDK: "a.patch"}})), &[], rule);
    assert_held(&with("name", json!("a")), &[("patches/@modelcontextprotocol+sdk+1.20.0.patch", "")], rule);
    migrated(&with("overrides", json!({SDK: "1.26.0", "other": {"zod": "3"}, "zod@<3.22": "3.22.3"})), &[]);
}

#[test]
fn a_newly_declared_package_takes_the_range_of_its_override() {
    let before = json!({"dependencies": {SDK: "^1"}, "overrides": {"cors": "2.8.4"}});
    assert_eq!(migrated(&before, &[("web.mjs", "import cors from 'cors';")])["dependencies"]["cors"], "2.8.4");
}

#[test]
fn library_checks_are_skipped_only_where_the_new_declarations_would_fail() {
    let patched = |config: &str| {
        let manifest = json!({"dependencies": {SDK: "^1"}}).to_string();
        let base = ("base.json", r#"{"compilerOptions": {"skipLibCheck": true}}"#);
        let files = [("package.json", manifest.as_str()), ("a.ts", SERVER), ("tsconfig.json", config), base];
        let after = patch(&files).changed.remove("tsconfig.json");
        after.map(|text| serde_json::from_str::<Value>(&text).unwrap()["compilerOptions"]["skipLibCheck"].take())
    };
    for failing in [
        json!({}),
        json!({"target": "ES2020", "module": "NodeNext"}),
        json!({"target": "ES2022", "module": "commonjs", "skipLibCheck": false}),
        json!({"target": "ESNext", "lib": ["ES2021", "DOM"], "esModuleInterop": true}),
    ] {
        assert_eq!(patched(&json!({"compilerOptions": failing}).to_string()), Some(json!(true)), "{failing}");
    }
    for sound in [
        json!({"compilerOptions": {"target": "ES2022", "module": "Node16"}}),
        json!({"compilerOptions": {"lib": ["DOM", "ESNext"], "esModuleInterop": true}}),
        json!({"extends": "./base", "compilerOptions": {}}),
        json!({"extends": "@tsconfig/node20", "compilerOptions": {}}),
    ] {
        assert_eq!(patched(&sound.to_string()), None, "{sound}");
    }
}

#[test]
fn a_server_is_followed_through_a_configured_alias() {
    let main = SERVER
        .replace("await build()", "import { serve } from 'kit/start';\nawait serve(build(), ")
        .replace(", .connect(", ", ");
    let own = "export class Pool { connect(to) { return db.connect(to); } }\n";
    let start = format!("{own}export const serve = (app, to) => app.connect(to);\n");
    let config = r#"{"compilerOptions": {"baseUrl": "lib", "paths": {"kit/*": ["./shared/boot/*"]}}}"#;
    let manifest = json!({"dependencies": {SDK: "^1"}}).to_string();
    let files = [("package.json", manifest.as_str()), ("a.mjs", &main), ("lib/shared/boot/start.mjs", &start)];
    assert_eq!(patch(&files).status(), Status::Held);
    let patched = patch(&[&files[..], &[("jsconfig.json", config)]].concat());
    assert!(patched.file("lib/shared/boot/start.mjs").contains("=> connectStdio(app, to)"));
}

#[test]
fn a_typed_subclass_whose_method_now_clashes_holds_the_package() {
    let class = "import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
export class Kiosk extends McpServer { registerTool(tool: Tool): void {} }";
    assert_held(&json!({"dependencies": {SDK: "1.8.0"}}), &[("kiosk.ts", class)], "sdk-api-changed");
}

#[test]
fn a_converter_that_came_through_the_sdk_keeps_its_locked_release() {
    let locked = |name: &str, version: &str| (format!("node_modules/{name}"), json!({"version": version}));
    let packages = [locked(SDK, "1.20.0"), locked("zod", "3.25.76"), locked("zod-to-json-schema", "3.24.6")];
    let lock = json!({"lockfileVersion": 3, "packages": serde_json::Map::from_iter(packages)}).to_string();
    let files = [("package-lock.json", lock.as_str()), ("list.mjs", "import 'zod-to-json-schema';")];
    assert_eq!(
        migrated(&json!({"dependencies": {SDK: "^1"}}), &files)["dependencies"]["zod-to-json-schema"],
        "^3.24.6"
    );
}

#[test]
fn the_helper_is_imported_as_the_compiler_demands_whatever_the_habit() {
    let (manifest, main) = (json!({"type": "module", "dependencies": {SDK: "^1"}}), format!("import './b';\n{HOOKED}"));
    for (module, import) in [("NodeNext", "./mcp-compat.js\""), ("ESNext", "./mcp-compat\"")] {
        let config = json!({"compilerOptions": {"module": module}}).to_string();
        patch(&[("package.json", &manifest.to_string()), ("a.ts", &main), ("tsconfig.json", &config)])
            .assert_has("a.ts", import);
    }
}

#[test]
fn a_file_that_cannot_be_rewritten_holds_the_package() {
    let page = "<script>import { Client } from '@modelcontextprotocol/sdk/client/index.js'</script>";
    assert_held(&json!({"dependencies": {SDK: "^1"}}), &[("App.vue", page)], "sdk-api-changed");
    assert_held(&json!({"dependencies": {SDK: "^1"}}), &[("pnpm-workspace.yaml", "a: [")], "source-unreadable");
}

#[test]
fn the_sdk_is_never_forced_under_a_framework() {
    let route = ("route.mjs", "import 'mcp-handler';");
    assert_held(&json!({"dependencies": {SDK: "^1", "mcp-handler": "^1.0.0"}}), &[route], "framework-holds-sdk");
    let status = |dependencies: Value, source: &str| {
        let manifest = json!({"dependencies": dependencies}).to_string();
        patch(&[("package.json", &manifest), ("a.ts", source)]).packages.first().map(|package| package.status())
    };
    assert_eq!(status(json!({"fastmcp": "^4.0.0"}), ""), Some(Status::Held));
    assert_eq!(status(json!({"mcp-handler": "^2.1.0"}), ""), Some(Status::Ready));
    assert_eq!(
        status(json!({"agents": "^0.30.0"}), "import 'agents/mcp'; class A extends McpAgent {}"),
        Some(Status::Held)
    );
    assert_eq!(status(json!({"agents": "^0.1.0"}), "import 'agents';"), None);
}

#[test]
fn a_held_member_does_not_block_one_that_shares_its_catalog() {
    let member = json!({"name": "m", "dependencies": {SDK: "catalog:"}}).to_string();
    let files = [
        ("pnpm-workspace.yaml", "packages: ['*']\ncatalog:\n  '@modelcontextprotocol/sdk': ^1.20.0\n"),
        ("a/package.json", &member),
        ("a/index.mjs", SERVER),
        ("b/package.json", &member),
        ("b/index.mjs", &SERVER.replace("await build().connect", "start")),
    ];
    let patched = patch(&files);
    assert_eq!(patched.statuses(), [("a", Status::Migrated), ("b", Status::Held)]);
    assert_eq!(manifest(&patched, "a/package.json")["dependencies"], json!({NEW: "catalog:"}));
    let catalog = patched.file("pnpm-workspace.yaml");
    assert!(catalog.ends_with("sdk': ^1.20.0\n  '@modelcontextprotocol/server': ^2.6.0\n"), "{catalog}");
    assert_eq!(patched.packages[0].next_steps, ["pnpm install"]);
}

#[test]
fn a_server_built_in_one_member_and_started_in_another_moves_as_one() {
    let (core, app) = SERVER.split_at(SERVER.find("await").unwrap());
    let member = |name: &str, other: &str| {
        json!({"name": name, "main": "index.mjs", "dependencies": {SDK: "^1", other: "*"}}).to_string()
    };
    let files = [
        ("package.json", r#"{"workspaces": ["*"]}"#),
        ("app/package.json", &member("app", "core")),
        ("app/index.mjs", &format!("{}\nimport {{ build }} from 'core';\n{app}", SERVER.lines().nth(1).unwrap())),
        ("core/package.json", &member("core", "util")),
        ("core/index.mjs", &format!("import 'util';\n{core}")),
        ("util/package.json", r#"{"name": "util"}"#),
    ];
    let patched = patch(&files);

    assert_eq!(patched.statuses(), [("app", Status::Migrated), ("core", Status::Migrated)]);
}

#[test]
fn a_dependency_of_the_root_changes_there_for_all_who_rely_on_it() {
    let root = json!({"workspaces": ["*"], "dependencies": {SDK: "^1"}}).to_string();
    let files = [("package.json", root.as_str()), ("a/package.json", r#"{"name": "a"}"#), ("a/index.mjs", SERVER)];
    let patched = patch(&files);
    assert_eq!(manifest(&patched, "package.json")["dependencies"], json!({NEW: "^2.6.0"}));
    assert!(!patched.changed.contains_key("a/package.json"));
}

#[test]
fn aliases_and_import_maps_are_replaced() {
    let manifest_text = json!({"dependencies": {"proto": format!("npm:{SDK}@^1")}}).to_string();
    let patched = patch(&[("package.json", &manifest_text), ("a.mjs", &SERVER.replace(SDK, "proto"))]);
    assert_eq!(manifest(&patched, "package.json"), json!({"dependencies": {NEW: "^2.6.0"}}));
    let map = format!("{{\n  // Tools\n  \"imports\": {{\n    \"{SDK}/\": \"npm:/{SDK}@^1.20.0/\",\n  }}\n}}");
    let patched = patch(&[("deno.jsonc", &map), ("a.ts", SERVER)]);
    let expected = format!("{{\n  // Tools\n  \"imports\": {{\n    \"{NEW}\": \"npm:{NEW}@^2.6.0\",\n  }}\n}}");
    assert_eq!(patched.file("deno.jsonc"), expected);
}

#[test]
fn an_image_gets_the_helper_and_its_old_node_is_reported() {
    let manifest = json!({"dependencies": {SDK: "^1"}}).to_string();
    let files = [
        ("package.json", manifest.as_str()),
        ("index.mjs", HOOKED),
        ("Dockerfile", "# FROM node:16\nFROM node:18-alpine\nCOPY index.mjs .\n"),
        ("dev.Dockerfile", "FROM node:22\n"),
        (".nvmrc", "v18.19.0\n"),
    ];
    let patched = patch(&files);
    let old = patched.findings.iter().filter(|finding| finding.rule.id == "runtime-too-old");
    let places: Vec<_> = old.filter_map(|finding| finding.location()).map(|at| (at.path.as_str(), at.line)).collect();
    assert_eq!(places, [(".nvmrc", 1), ("Dockerfile", 2)]);
    assert!(patched.file("Dockerfile").ends_with("COPY index.mjs mcp-compat.mjs ./\n"));
}

#[test]
fn a_project_without_the_sdk_has_no_unit() {
    let patched = patch(&[("package.json", "{"), ("a.js", "// See @modelcontextprotocol/sdk.")]);
    assert!(patched.packages.is_empty());
}
