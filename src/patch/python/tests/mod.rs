//! What each shape of project and of source becomes. `e2e/python.rs` runs such output on the real SDKs.

mod findings;
mod hooks;
mod native;
mod packages;
mod placement;
mod questions;
mod rewrites;
mod rows;

use crate::patch::harness::{patch, patch_with};

const OLD_MCP: (&str, &str) = ("requirements.txt", "mcp>=1.20,<2\n");
const OLD_FASTMCP: (&str, &str) = ("requirements.txt", "fastmcp>=2.12,<3\n");
const APP: &str = "from mcp.server.fastmcp import Context, FastMCP\n\napp = FastMCP(\"a\")\n";
