//! Worked replacements for the uses of the SDK that `patch` leaves to a person.

use crate::finding::shared_rules::{
    EXPLICIT_STATE_HANDLES, INITIALIZE_HANDSHAKE_REMOVED, LIST_CHANGED_DELIVERED, REQUEST_SCOPED_SERVER_REQUESTS_ONLY,
    TASKS_CORE_TO_EXTENSION,
};
use crate::finding::{Guidance, Rule};
use crate::patch::rules::{FRAMEWORK_HOLDS_SDK, SDK_API_CHANGED, SDK_PRIVATE_API};

const fn guidance(rule: &'static Rule, markdown: &'static str) -> Guidance {
    Guidance { rule, heading: "TypeScript", markdown }
}

pub(crate) static ALL: &[Guidance] = &[
    guidance(
        &REQUEST_SCOPED_SERVER_REQUESTS_ONLY,
        r#"Return the question in place of awaiting its answer. This form serves old clients too.

```ts
import { inputRequired, inputResponse } from "@modelcontextprotocol/server";

server.registerTool("delete_all", {}, async (context) => {
  // Before: const answer = await server.server.elicitInput(form);
  const answer = inputResponse(context.mcpReq.inputResponses, "confirm");
  if (answer.kind !== "elicit") {
    return inputRequired({ inputRequests: { confirm: inputRequired.elicit(form) } });
  }
  if (answer.action === "accept") await deleteAll();
  return { content: [{ type: "text", text: answer.action }] };
});
```

The handler runs again from the top once the client has answered, so move every side effect below the question.

| Old call | Request | Kind of the answer |
|---|---|---|
| `elicitInput(form)` | `inputRequired.elicit(form)` | `"elicit"` |
| `throw new UrlElicitationRequiredError(…)` | `inputRequired.elicitUrl({ message, url })` | `"elicit"` |
| `createMessage(params)` | `inputRequired.createMessage(params)` | `"sampling"` |
| `listRoots()` | `inputRequired.listRoots()` | `"roots"` |

`ping()` has no replacement. A server on stdio learns that its client is gone when its input closes."#,
    ),
    guidance(
        &INITIALIZE_HANDSHAKE_REMOVED,
        r#"`oninitialized` never fires for new clients. Register tools when the server is built, and read what the client
can do from each request:

```ts
import { CLIENT_CAPABILITIES_META_KEY, type ClientCapabilities } from "@modelcontextprotocol/server";

server.registerTool("summarise", {}, async (context) => {
  const envelope = context.mcpReq.envelope as { [CLIENT_CAPABILITIES_META_KEY]?: ClientCapabilities } | undefined;
  const capabilities = envelope?.[CLIENT_CAPABILITIES_META_KEY] ?? server.server.getClientCapabilities();
  return { content: [{ type: "text", text: capabilities?.elicitation ? "can ask" : "cannot ask" }] };
});
```"#,
    ),
    guidance(
        &EXPLICIT_STATE_HANDLES,
        r#"`context.sessionId` is `undefined` for new clients. Make the key yourself, and have the client pass it back:

```ts
server.registerTool("open_basket", {}, async () => {
  const basket = crypto.randomUUID();
  baskets.set(basket, []);
  return { content: [{ type: "text", text: basket }] };
});

const inputSchema = z.object({ basket: z.string(), item: z.string() });
server.registerTool("add_item", { inputSchema }, async ({ basket, item }) => {
  // Before: baskets.get(extra.sessionId)
  baskets.get(basket)?.push(item);
  return { content: [] };
});
```

Where requests are authenticated, check that the handle belongs to `context.http?.authInfo`."#,
    ),
    guidance(
        &LIST_CHANGED_DELIVERED,
        r#"A `resources/subscribe` handler runs for old clients only, so a list of subscribers that it keeps misses the new ones.
On stdio, send every update to a new client; the SDK drops those that it did not ask for:

```ts
const isNewClient = server.server.getNegotiatedProtocolVersion() === "2026-07-28";
if (isNewClient || subscribed.has(uri)) await server.server.sendResourceUpdated({ uri });
```

Over HTTP, call `notify.resourceUpdated(uri)` on what `createMcpHandler` returned."#,
    ),
    guidance(
        &TASKS_CORE_TO_EXTENSION,
        r#"`server.experimental.tasks` and the stores under `experimental/tasks` are gone. Make the tool a plain one that reports
its progress, remove the `taskStore` option, and run `patch` again:

```ts
server.registerTool("research", { inputSchema: { topic: z.string() } }, async ({ topic }, extra) => {
  const progressToken = extra._meta?.progressToken;
  const report = await research(topic, async (progress) => {
    if (progressToken === undefined) return;
    await extra.sendNotification({ method: "notifications/progress", params: { progressToken, progress } });
  });
  return { content: [{ type: "text", text: report }] };
});
```

Afterwards, work that must outlive a request can move to `@modelcontextprotocol/server/ext/tasks`."#,
    ),
    guidance(
        &SDK_PRIVATE_API,
        r#"Keep what `registerTool` returns in place of reading `_registeredTools`, and give it the schema that you want:

```ts
const tools = new Map<string, RegisteredTool>();
const inputSchema = z.object({ note: z.string() }).strict();
tools.set("add_note", server.registerTool("add_note", { inputSchema }, addNote));

tools.get("add_note")?.update({ callback: withLogging(addNote) });
tools.get("add_note")?.disable();
```

In a test, connect a `Client` through `InMemoryTransport` in place of calling `_requestHandlers`."#,
    ),
    guidance(
        &FRAMEWORK_HOLDS_SDK,
        r#"A package that is handed the server, as in `track(server)`, calls methods that the new SDK no longer has.
Remove the call, run `patch`, and put it back with a release of that package which depends on `@modelcontextprotocol/server`:
for `@modelcontextprotocol/ext-apps` that is 2.0.0 or later. Sentry takes either SDK's server from 10.48.0 on, so upgrade it first and
leave the call."#,
    ),
    guidance(
        &SDK_API_CHANGED,
        r#"| Old | New |
|---|---|
| `toJsonSchemaCompat(schema)` | `z.toJSONSchema(schema, { io: "input" })`, or `zodToJsonSchema(schema)` on zod 3 |
| `new StreamableHTTPError(404, text)` | `new SdkHttpError(SdkErrorCode.ClientHttpNotImplemented, text, { status: 404 })` |
| `IsomorphicHeaders`, `headers["name"]` | `Headers`, `headers.get("name")` |
| `WebSocketClientTransport` | `StreamableHTTPClientTransport` |

Timeouts and closed connections have a class of their own, so a test of several codes becomes two:

```ts
if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout) retry();
else if (error instanceof ProtocolError && error.code === ProtocolErrorCode.InvalidParams) explain();
```"#,
    ),
];
