//! The TypeScript on the rule pages compiles on the SDK that it is written for, and the one about asking the client runs.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::support::client::{Client, Era};
use crate::support::project::Project;
use crate::support::run::run;
use crate::support::sdk::{NODE_LEGACY, NODE_MODERN};
use crate::support::toolchain::require;

const TOOLS: [&str; 3] = ["typescript@~5.9.0", "@types/node@^20.19.0", "@types/express@^5.0.0"];

/// What the examples leave to the reader. `SDK` is the module that has `McpServer`.
const AROUND: &str = r#"import type * as sdk from "SDK";
import type * as zod from "zod";
import type web from "express";
declare global {
  const McpServer: typeof sdk.McpServer, server: sdk.McpServer, createServer: () => sdk.McpServer, z: typeof zod.z;
  type RegisteredTool = sdk.RegisteredTool;
  const express: typeof web, app: web.Express, authenticate: web.RequestHandler;
  const transport: Parameters<sdk.McpServer["connect"]>[0];
  const baskets: Map<string, string[]>, subscribed: Set<string>, uri: string, error: unknown;
  const form: { message: string; requestedSchema: { type: "object"; properties: {} } };
  const deleteAll: () => Promise<void>, retry: () => void, explain: () => void;
  const addNote: () => { content: [] }, withLogging: <T>(callback: T) => T;
  const registerTools: (server: sdk.McpServer, state: unknown) => void;
  const research: (topic: string, report: (progress: number) => Promise<void>) => Promise<string>;
}
"#;

/// The TypeScript blocks of one rule's page, or of all.
fn examples(page: &str) -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/rules");
    let pages = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let texts =
        pages.filter(|path| path.to_string_lossy().contains(page)).map(|path| fs::read_to_string(path).unwrap());
    let blocks = |text: String| -> Vec<String> {
        text.split("```ts\n").skip(1).map(|rest| rest.split("```").next().unwrap().to_owned()).collect()
    };
    texts.flat_map(blocks).collect()
}

fn compile(examples: &[String], packages: &[&str], module: &str, imports: &str) {
    assert!(examples.len() > 2, "{examples:?}");
    let options = json!({ "strict": true, "noEmit": true, "skipLibCheck": true, "module": "nodenext" });
    let config = json!({ "compilerOptions": options }).to_string();
    let project = Project::new(&[("tsconfig.json", &config), ("around.d.mts", &AROUND.replace("SDK", module))]);
    for (number, example) in examples.iter().enumerate() {
        project.write(&format!("example-{number}.mts"), format!("{imports}\n{example}"));
    }
    project.link_node_modules(&[packages, &TOOLS].concat());
    run(&mut project.command("node", &["node_modules/typescript/bin/tsc"])).exits(0);
}

#[test]
fn the_typescript_examples_compile() {
    require!("node", "npm");
    let is_for_the_old_sdk = |it: &String| it.contains("new StreamableHTTPServerTransport") || it.contains(", extra)");
    let (old, new): (Vec<_>, Vec<_>) = examples("").into_iter().partition(is_for_the_old_sdk);
    let transport =
        "import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';";
    compile(&old, NODE_LEGACY, "@modelcontextprotocol/sdk/server/mcp.js", transport);
    let errors =
        "import { ProtocolError, ProtocolErrorCode, SdkError, SdkErrorCode } from '@modelcontextprotocol/server';";
    compile(&new, NODE_MODERN, "@modelcontextprotocol/server", errors);
}

#[test]
fn the_replacement_for_elicitation_asks_a_new_client_before_it_acts() {
    require!("node", "npm");
    let [example] = &examples("request-scoped-server-requests-only")[..] else { panic!("expected one example") };
    let main = format!(
        r#"import {{ McpServer }} from "@modelcontextprotocol/server";
import {{ serveStdio }} from "@modelcontextprotocol/server/stdio";
const server = new McpServer({{ name: "example", version: "1.0.0" }});
const form = {{ message: "Sure?", requestedSchema: {{ type: "object", properties: {{}} }} }};
const deleteAll = async () => {{}};
{example}
serveStdio(() => server);
"#
    );
    let project = Project::new(&[("main.mjs", &main)]);
    project.link_node_modules(NODE_MODERN);
    let mut client = Client::stdio(project.command("node", &["main.mjs"]), Era::Modern);
    let meta = json!({ "io.modelcontextprotocol/clientCapabilities": { "elicitation": { "form": {} } } });
    let question = client.result("tools/call", json!({ "name": "delete_all", "_meta": meta }));
    assert_eq!(question["inputRequests"]["confirm"]["params"]["message"], "Sure?");
    let responses = json!({ "confirm": { "action": "accept", "content": {} } });
    let answer =
        client.result("tools/call", json!({ "name": "delete_all", "inputResponses": responses, "_meta": meta }));
    assert_eq!(answer["content"][0]["text"], "accept");
}
