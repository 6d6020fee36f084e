//! The uses of `mcp-use` and `mcp-nest` that hold a package. `e2e/typescript_routes.rs` runs those that move.

use super::*;

/// The status of a fixture once `old` has become `new` in its files.
fn status_with(files: &[(&str, &str)], (old, new): (&str, &str)) -> Status {
    assert!(files.iter().any(|(_, text)| text.contains(old)), "no file has {old}");
    let changed: Vec<(&str, String)> = files.iter().map(|(path, text)| (*path, text.replace(old, new))).collect();
    harness::patch(&changed.iter().map(|(path, text)| (*path, text.as_str())).collect::<Vec<_>>()).status()
}

macro_rules! fixture {
    ($case:literal: $($path:literal),*) => {
        [$(($path, include_str!(concat!("../../../../testdata/patch/typescript/", $case, "/before/", $path)))),*]
    };
}

#[test]
fn mcp_use_is_held_by_whatever_version_2_changed() {
    let files = fixture!("mcp-use": "package.json", "main.js");
    assert_eq!(status_with(&files, ("^1.34.6", "*")), Status::Migrated);
    for change in [
        ("object, text }", "array, object, text }"),
        ("import { z }", "import { useWidget } from 'mcp-use/react';\nimport { z }"),
        ("version: \"1.0.0\",", "allowedOrigins: ['https://a.example'],"),
        ("async ({ name }) => text(name)", "async (_, ctx) => ctx.elicit(form)"),
        ("{ name: \"echo\",", "{ widget, name: \"echo\","),
        ("text(name));", "text(name)).tool(other, run);"),
        ("server.get(", "server.use("),
        ("await server.listen()", "await serve(server)"),
        ("\"type\": \"module\",", ""),
        ("\"private\": true", "\"scripts\": { \"start\": \"mcp-use start\" }"),
    ] {
        assert_eq!(status_with(&files, change), Status::Held, "{change:?}");
    }
}

#[test]
fn mcp_nest_is_held_by_whatever_version_2_changed() {
    let files = fixture!("mcp-nest": "package.json", "src/main.ts", "src/app.module.ts", "src/tools.ts");
    assert_eq!(status_with(&files, ("guards: [KeyGuard]", "mcpEndpoint: 'rpc'")), Status::Migrated);
    for change in [
        ("transport: McpTransportType.STREAMABLE_HTTP,", ""),
        ("McpTransportType.STREAMABLE_HTTP", "[McpTransportType.STREAMABLE_HTTP, McpTransportType.SSE]"),
        ("guards: [KeyGuard]", "allowUnauthenticatedAccess: true"),
        ("forRoot", "forRootAsync"),
        ("Prompt, Tool }", "Prompt, Tool, ToolGuards }"),
        ("providers: [Tools, ", "providers: ["),
        ("providers: [", "exports: [Tools], providers: ["),
        ("context: Context)", "context: Context, request: Request)"),
        ("context.reportProgress", "context.mcpServer.server.elicitInput"),
        ("  @Prompt(", "  @UseGuards(KeyGuard)\n  @Prompt("),
        ("@Injectable()\nexport class Tools", "@Injectable({ scope })\nexport class Tools"),
        ("await app.listen(", "await app.init("),
        ("^4.3.5", "^3.25.0"),
    ] {
        assert_eq!(status_with(&files, change), Status::Held, "{change:?}");
    }
}
