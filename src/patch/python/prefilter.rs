//! Chooses the files to search. One that imports no SDK can still be handed its objects.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::packages::imports_sdk;
use super::rows;
use crate::workspace::File;

/// Text that a rewrite may have to change, even in a test.
const RESPELLED: &str = "FastMCP McpError request_ctx ._mcp_server ._call_tool_mcp mcp.settings. \
    app.settings. server.settings. request_handlers .get_tools( .get_prompts( .get_resources( .get_resource_templates( \
    .fn( .render( resource_metadata= .inputSchema \
    .outputSchema .isError .structuredContent .mimeType OnlyHint tiveHint potentHint WorldHint .uriTemplate \
    .resourceTemplates .nextCursor .serverInfo progressToken inputSchema\", inputSchema', isError\", isError',";

/// Text that registers a handler, starts a server or uses a context.
const SERVING: &str = "Context[ .request_context .get_context( .list_tools( .call_tool( .list_prompts( .get_prompt( \
    .list_resources() .list_resource_templates( .read_resource( subscribe_resource( .set_logging_level( .completion() \
    .progress_notification( .tool( .tool\n mcp.resource( server.resource( app.resource( .prompt( .prompt\n .add_tool( \
    .add_prompt( .add_resource( .mount( _tool_manager _resource_manager _prompt_manager mcp.settings \
    server.settings app.settings .settings.host .settings.port mcp.run server.run( .run(transport http_app( sse_app( \
    ctx.session ctx.info( ctx.client_id ctx.send_ ctx.get_state( ctx.set_state( context.session .elicit \
    allow_headers Allow-Headers notifications/initialized tools/list mcp-session-id Mcp-Session-Id";

static WORDS: LazyLock<[Option<AhoCorasick>; 2]> = LazyLock::new(|| {
    let serving = SERVING.split(' ').map(str::to_owned).chain(rows::spellings());
    [AhoCorasick::new(RESPELLED.split(' ')).ok(), AhoCorasick::new(serving).ok()]
});

pub(super) fn is_worth_reading(file: &File, is_test: bool) -> bool {
    let has =
        |words: &Option<AhoCorasick>| file.text().is_ok_and(|text| words.as_ref().is_none_or(|it| it.is_match(text)));
    // A class of the SDK may come from a neighbour, and a model that is dumped usually has a name that tells.
    let may_use_models = || file.contains("Server(") || (file.contains(".model_dump") && file.contains("tool"));
    imports_sdk(file) || has(&WORDS[0]) || (!is_test && (has(&WORDS[1]) || may_use_models()))
}
