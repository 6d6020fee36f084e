//! Worked replacements for the Python findings that need a person.

use crate::finding::Guidance;
use crate::finding::shared_rules::{
    EXPLICIT_STATE_HANDLES, LIST_CHANGED_DELIVERED, LOGGING_DEPRECATED, REQUEST_SCOPED_SERVER_REQUESTS_ONLY,
    ROOTS_DEPRECATED, SAMPLING_DEPRECATED,
};
use crate::patch::rules::{FRAMEWORK_HOLDS_SDK, LEGACY_ENTRY_POINT};

const HEADING: &str = "Python";

pub(in crate::patch) static GUIDANCE: &[Guidance] = &[
    Guidance {
        rule: &REQUEST_SCOPED_SERVER_REQUESTS_ONLY,
        heading: HEADING,
        markdown: r#"In place of `await ctx.elicit("Sure?", Confirm)`, declare the question as a parameter. It works for old and new clients.

```python
from mcp.server.mcpserver import Elicit, ElicitationResult, Resolve

async def confirm() -> Elicit[Confirm]:
    return Elicit("Sure?", Confirm)

@app.tool()
async def delete(answer: Annotated[ElicitationResult[Confirm], Resolve(confirm)]) -> str:
    return answer.action
```

The question is asked before the body runs, so move any condition into the resolver. `Sample` and `ListRoots` replace `create_message` and `list_roots` in the same way."#,
    },
    Guidance {
        rule: &EXPLICIT_STATE_HANDLES,
        heading: HEADING,
        markdown: r#"On `mcp` 2, `ctx.session` is a new object on every request, for old clients too. In place of `carts[ctx.session]`, hand out a key. This runs on both SDKs.

```python
@app.tool()
async def open_cart() -> str:
    cart_id = secrets.token_urlsafe()
    carts[cart_id] = []
    return cart_id

@app.tool()
async def add_item(cart_id: str, item: str) -> int:
    carts[cart_id].append(item)
    return len(carts[cart_id])
```

A stdio server has one client, so a module-level variable is enough there."#,
    },
    Guidance {
        rule: &LIST_CHANGED_DELIVERED,
        heading: HEADING,
        markdown: r#"Keep the call for old clients, and publish the change for new ones.

```python
await ctx.session.send_resource_updated(uri)
await ctx.notify_resource_updated(uri)  # or notify_tools_changed, and so on
```

A low-level server needs its own bus:

```python
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ResourceUpdated

bus = InMemorySubscriptionBus()
server = Server("notes", on_subscriptions_listen=ListenHandler(bus))

await bus.publish(ResourceUpdated(uri=str(uri)))
```"#,
    },
    Guidance {
        rule: &LEGACY_ENTRY_POINT,
        heading: HEADING,
        markdown: r#"Serve Streamable HTTP beside HTTP+SSE, from one app.

```python
http = app.streamable_http_app(host=host)
http.routes.extend(app.sse_app(host=host).routes)
uvicorn.run(http, host=host, port=port)
```

A hand-built `StreamableHTTPServerTransport` serves old clients only. Replace it with `server.streamable_http_app()`."#,
    },
    Guidance {
        rule: &FRAMEWORK_HOLDS_SDK,
        heading: HEADING,
        markdown: r#"Once a release of the dependency runs on `mcp` 2, require both. `patch` then takes that as settled and migrates the source.

```toml
dependencies = ["the-framework>=X", "mcp>=2"]
```"#,
    },
    Guidance {
        rule: &LOGGING_DEPRECATED,
        heading: HEADING,
        markdown: r#"In place of `await ctx.info("indexing")`, log to stderr, and send what the user should see as progress.

```python
logging.getLogger(__name__).info("indexing")
await ctx.report_progress(done, total, "indexing")
```"#,
    },
    Guidance {
        rule: &ROOTS_DEPRECATED,
        heading: HEADING,
        markdown: r#"In place of `await ctx.session.list_roots()`, take the folder as an argument.

```python
@app.tool()
async def search(folder: str, text: str) -> list[str]: ...
```"#,
    },
    Guidance {
        rule: &SAMPLING_DEPRECATED,
        heading: HEADING,
        markdown: r#"In place of `ctx.session.create_message(...)` or `ctx.sample(...)`, call a model's API from the server, or return the material and let the caller's model do the work.

```python
@app.tool()
async def summarise(page: str) -> str:
    return f"Summarise this for the user:\n\n{load(page)}"
```"#,
    },
];
