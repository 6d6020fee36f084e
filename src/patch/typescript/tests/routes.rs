//! Which changes are published to listeners over HTTP, and which HTTP+SSE routes can take new clients.

use super::*;

const DELIVERY: &str = "list-changed-delivered";
const TOOLS_CHANGED: &str = "changes.publish({ kind: \"tools_list_changed\" });";

fn over_http(code: &str) -> Patched {
    let schema = "import { SubscribeRequestSchema } from '@modelcontextprotocol/sdk/types.js';";
    let build = format!("function build() {{\nconst server = new McpServer(info);\n{code}\nreturn server;\n}}");
    patch(&format!("{schema}\nconst watched = new Set();\n{build}\n{}", route(OPEN)))
}

fn tool(body: &str) -> String {
    format!("server.registerTool('a', {{}}, async () => {{\n{body}\n}});")
}

#[test]
fn a_change_is_published_unless_every_request_would_announce_it() {
    let announce = "server.sendToolListChanged();";
    let patched = over_http(&tool(announce));
    patched.shows(TOOLS_CHANGED);
    patched.assert_has("mcp-compat.js", "bus: changes");
    for each in [
        "for (const other of sessions.all) {\nother.server.sendToolListChanged();\n}",
        "sessions.all.forEach((other) => other.server.sendToolListChanged());",
    ] {
        over_http(&tool(each)).shows(&format!("{TOOLS_CHANGED}\n{}", &each[..10]));
    }
    for greeting in [announce.to_owned(), format!("setInterval(() => {{\n{announce}\n}}, 5);")] {
        let patched = over_http(&greeting);
        assert!(!patched.file("a.js").contains("publish") && !patched.file("mcp-compat.js").contains("bus"));
        assert_eq!(patched.open_rules(), [DELIVERY]);
    }
}

#[test]
fn listeners_need_no_handler_that_only_keeps_a_list() {
    let with = |subscribe: &str, update: &str| {
        let handler = format!(
            "server.server.setRequestHandler(SubscribeRequestSchema, ({{ params }}) => {{ {subscribe} return {{}}; }});"
        );
        over_http(&format!(
            "{handler}\n{}",
            tool(&update.replace("SEND", "await server.server.sendResourceUpdated({ uri });"))
        ))
    };
    let (adds, publish) = ("watched.add(params.uri);", "changes.publish({ kind: \"resource_updated\", uri });\nif (");
    with(adds, "if (watched.has(uri)) SEND").shows(publish);
    with(adds, "if (!watched.has(uri)) return;\nSEND").shows(publish);
    with(adds, "for (const uri of watched) {\nSEND\n}").is(Status::Partial, DELIVERY);
    with("startWatching(params.uri);", "SEND").is(Status::Partial, DELIVERY);
    let refusing =
        with("if (isSecret(params.uri)) throw new Error('no'); watched.add(params.uri);", "if (watched.has(uri)) SEND");
    refusing.is(Status::Partial, DELIVERY);
    assert!(!refusing.file("a.js").contains("publish"));
}

const SSE: &str = "app.get('/sse', guard, async (req, res) => {
BEFORE
const transport = new SSEServerTransport('/messages', res);
sessions[transport.sessionId] = transport;
AFTER
await build().connect(transport);
});
BETWEEN
app.post('/messages', guard, async (req, res) => {
POSTING
await sessions[req.query.sessionId].handlePostMessage(req, res);
});";

fn with_sse(place: &str, code: &str) -> Patched {
    let source = ["BEFORE", "AFTER", "BETWEEN", "POSTING"]
        .iter()
        .fold(SSE.replace(place, code), |text, spare| text.replace(spare, ""));
    let dependencies = r#""@modelcontextprotocol/sdk": "^1.26.0", "express": "^5.0.0""#;
    let prelude: String =
        PRELUDE.split_inclusive('\n').filter(|line| !line.contains("Streamable") && !line.contains("Stdio")).collect();
    patch_with(&Options { add_http: true, ..Options::default() }, dependencies, &format!("{prelude}{BUILD}{source}"))
}

#[test]
fn a_route_for_sse_takes_new_clients_only_behind_all_its_guards() {
    let check = "if (!isKnown(req)) return res.sendStatus(401);";
    with_sse("BEFORE", check).shows(&format!("{check}\nif (isModernRequest("));
    with_sse("BETWEEN", "app.use(express.json());").shows("app.all('/sse', guard,");
    for (place, code) in [
        ("AFTER", check),
        ("POSTING", check),
        ("POSTING", "req.auth = lookUp(req);"),
        ("BETWEEN", "app.use(requireUser);"),
        ("BETWEEN", "app.post('/sse', other);"),
        ("'/messages', guard", "'/messages', guard, second"),
        ("'/messages', res", "'/messages', res, { allowedHosts }"),
        ("BEFORE", "res.flushHeaders();"),
    ] {
        with_sse(place, code).is(Status::Held, "legacy-entry-point");
    }
}
