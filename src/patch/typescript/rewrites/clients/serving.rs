//! How new clients reach the unit's server, and on what kind of host.

use crate::patch::typescript::context::{Context, is_product};
use crate::workspace::paths;

const STDIO: [&str; 2] = ["StdioServerTransport", "serveStdio"];
/// HTTP+SSE is not here, because no new client can use it.
const HTTP: [&str; 5] =
    ["HTTPServerTransport", "HTTPTransport", "createMcpHandler", "McpAgent", "createStatefulServer"];

const SERVERLESS_FILES: [&str; 5] = ["vercel.json", "netlify.toml", "serverless.yml", "serverless.ts", "host.json"];
const SERVERLESS_PACKAGES: [&str; 9] = [
    "@azure/functions",
    "@codegenie/serverless-express",
    "@google-cloud/functions-framework",
    "@netlify/functions",
    "@types/aws-lambda",
    "@vercel/node",
    "firebase-functions",
    "next",
    "serverless-http",
];
const WORKER_FILES: [&str; 3] = ["wrangler.toml", "wrangler.json", "wrangler.jsonc"];

pub(crate) fn has_stdio(cx: &Context<'_>) -> bool {
    names_any(cx, &STDIO)
}

/// If so, a process has one client, and is its session.
pub(crate) fn is_stdio_only(cx: &Context<'_>) -> bool {
    has_stdio(cx) && !names_any(cx, &HTTP) && !extends_sse(cx)
}

/// Whether a route for HTTP+SSE takes new clients too, or is about to.
pub(crate) fn extends_sse(cx: &Context<'_>) -> bool {
    (cx.options.add_http || names_any(cx, &["serveModern("]))
        && names_any(cx, &["SSEServerTransport"])
        && !names_any(cx, &HTTP)
}

/// Whether a client's next request may well reach another process.
pub(crate) fn is_serverless(cx: &Context<'_>) -> bool {
    let is_declared = |name: &&str| cx.packages.iter().any(|package| package.declared.contains(*name));
    let is_configured = has_file(cx, &SERVERLESS_FILES) || has_file(cx, &WORKER_FILES);
    !is_stdio_only(cx) && (is_configured || SERVERLESS_PACKAGES.iter().any(is_declared))
}

/// Whether the server may run on Cloudflare Workers, where Node's own modules need a setting.
pub(super) fn may_lack_node(cx: &Context<'_>) -> bool {
    !is_stdio_only(cx) && has_file(cx, &WORKER_FILES)
}

fn names_any(cx: &Context<'_>, names: &[&str]) -> bool {
    cx.program.files_containing(names).into_iter().any(is_product)
}

fn has_file(cx: &Context<'_>, names: &[&str]) -> bool {
    let mut folders = cx.packages.iter().flat_map(|package| paths::ancestors(&package.dir));
    folders.any(|folder| names.iter().any(|name| cx.workspace.exists(&paths::join(folder, name))))
}
