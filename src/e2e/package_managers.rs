//! Patches projects that pnpm, Yarn, Bun and Deno have installed, then runs the printed command and the server.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::client::{Client, Era};
use crate::support::project::Project;
use crate::support::run::run;
use crate::support::sdk;
use crate::support::toolchain::require;

const SERVER: &str = r#"import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const server = new McpServer({ name: "till", version: "1.0.0" });
server.tool("double", { price: z.number() }, async ({ price }) => ({
  content: [{ type: "text", text: String(price * 2) }],
}));
await server.connect(new StdioServerTransport());
"#;
const SDK: &str = "@modelcontextprotocol/sdk";

/// A package manager: the name that `patch` prints, and the words that start it here.
struct Manager {
    name: &'static str,
    launch: Vec<PathBuf>,
}

impl Manager {
    fn on_node(name: &'static str, package: &str, script: &str) -> Self {
        Self { name, launch: vec!["node".into(), sdk::node_modules(&[package]).join(script)] }
    }

    fn command(&self, project: &Project, args: &[&str]) -> Command {
        let mut command = project.command(&self.launch[0], &[]);
        command.args(&self.launch[1..]).args(args);
        // In CI they would refuse to change a lock file.
        command.env_remove("CI").env("YARN_ENABLE_IMMUTABLE_INSTALLS", "false");
        let registry = run(&mut project.command("npm", &["config", "get", "registry"])).stdout;
        command.env("YARN_NPM_REGISTRY_SERVER", registry.trim().trim_end_matches('/'));
        command.env("npm_config_registry", registry.trim());
        command.env("YARN_ENABLE_TELEMETRY", "0").env("DO_NOT_TRACK", "1").env("DENO_NO_UPDATE_CHECK", "1");
        command.env("npm_config_update_notifier", "false");
        command
    }

    fn migrates(&self, files: &[(&str, &str)], start: &[&str]) {
        let project = Project::new(files);
        let ask = |era| Client::stdio(self.command(&project, start), era).call("double", json!({ "price": 21 }));
        run(&mut self.command(&project, &["install"])).exits(0);
        let before = ask(Era::Legacy);
        assert_eq!(before["content"][0]["text"], "42");

        let report = project.patch(&["--write"]).exits(0).json();
        let [package] = &report["packages"].as_array().unwrap()[..] else { panic!("{report:#}") };
        assert_eq!(package["status"], "migrated", "{report:#}");
        for step in package["next_steps"].as_array().unwrap().iter().filter_map(Value::as_str) {
            let words: Vec<_> = step.split(' ').collect();
            assert_eq!(words[0], self.name, "{step}");
            run(&mut self.command(&project, &words[1..])).exits(0);
        }
        for era in [Era::Legacy, Era::FallingBack, Era::Modern] {
            assert_eq!(ask(era), before, "{era:?}");
        }
    }
}

fn manifest(sdk: &str) -> String {
    let dependencies = json!({ SDK: sdk, "zod": "3.25.76" });
    format!("{:#}\n", json!({ "name": "till", "version": "1.0.0", "type": "module", "dependencies": dependencies }))
}

#[test]
fn pnpm_installs_the_new_packages_from_a_catalog() {
    require!("node", "npm");
    let workspace = format!("packages:\n  - servers/*\ncatalog:\n  '{SDK}': 1.32.3\n");
    let files = [
        ("package.json", "{ \"private\": true }\n"),
        ("pnpm-workspace.yaml", &workspace),
        ("servers/till/package.json", &manifest("catalog:")),
        ("servers/till/main.js", SERVER),
    ];
    Manager::on_node("pnpm", "pnpm@9.15.9", "pnpm/bin/pnpm.cjs").migrates(&files, &["node", "servers/till/main.js"]);
}

/// Plug'n'Play refuses any import that a manifest does not declare.
#[test]
fn yarn_finds_every_import_declared() {
    require!("node", "npm");
    let manifest = manifest("1.32.3");
    let files =
        [("package.json", &*manifest), (".yarnrc.yml", "nodeLinker: pnp\n"), ("yarn.lock", ""), ("main.js", SERVER)];
    let yarn = Manager::on_node("yarn", "@yarnpkg/cli-dist@4.18.1", "@yarnpkg/cli-dist/bin/yarn.js");
    yarn.migrates(&files, &["node", "main.js"]);
}

#[test]
fn bun_runs_the_patched_typescript() {
    require!("node", "npm");
    let builds = fs::read_dir(sdk::node_modules(&["bun@1.5.0"]).join("@oven")).unwrap();
    let program = builds.map(|build| build.unwrap().path().join("bin/bun")).min().unwrap();
    let files = [("package.json", &*manifest("1.32.3")), ("main.ts", SERVER)];
    Manager { name: "bun", launch: vec![program] }.migrates(&files, &["main.ts"]);
}

#[test]
fn deno_runs_with_an_import_map_and_with_inline_versions() {
    require!("node", "npm");
    let deno = Manager::on_node("deno", "deno@2.9.6", "deno/bin.cjs");
    let start = ["run", "--allow-env", "main.ts"];
    let map = json!({ "imports": { SDK: format!("npm:{SDK}@1.32.3"), "zod": "npm:zod@3.25.76" } });
    deno.migrates(&[("deno.json", &format!("{map:#}\n")), ("main.ts", SERVER)], &start);
    let inline = SERVER.replace(SDK, &format!("npm:{SDK}@1.32.3")).replace("\"zod\"", "\"npm:zod@3.25.76\"");
    deno.migrates(&[("deno.json", "{}\n"), ("main.ts", &inline)], &start);
}
