//! Worked replacements for the entry points that `patch` leaves to a person.

use crate::finding::Guidance;
use crate::patch::rules::{LEGACY_ENTRY_POINT, SHARED_SERVER_INSTANCE};

pub(crate) static ALL: &[Guidance] = &[
    Guidance {
        rule: &LEGACY_ENTRY_POINT,
        heading: "TypeScript",
        markdown: r#"On stdio, or any other transport that holds one connection, pass a factory to `serveStdio`:

```ts
import { serveStdio } from "@modelcontextprotocol/server/stdio";

serveStdio(() => createServer(), { transport });
```

Over HTTP, answer new clients before the session is looked up, and after every check of credentials, Host and Origin:

```ts
import { toNodeHandler, toWebRequest } from "@modelcontextprotocol/node";
import { createMcpHandler, isLegacyRequest } from "@modelcontextprotocol/server";

const modern = toNodeHandler(createMcpHandler(() => createServer(), { legacy: "reject" }));

app.post("/mcp", authenticate, async (req, res) => {
  if (!(await isLegacyRequest(await toWebRequest(req, req.body), req.body))) return modern(req, res, req.body);
  // The existing code for old clients follows.
});
```

If HTTP+SSE is the only transport, add this route on the old SDK, with the checks that guard `/sse`, and run `patch` again:

```ts
app.post("/mcp", authenticate, express.json(), async (req, res) => {
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  res.on("close", () => transport.close());
  await createServer().connect(transport);
  await transport.handleRequest(req, res, req.body);
});
```"#,
    },
    Guidance {
        rule: &SHARED_SERVER_INSTANCE,
        heading: "TypeScript",
        markdown: r#"Make this change on the old SDK, then run `patch` again.

```ts
const notes = new Map<string, string>(); // State stays outside.

function createServer() {
  const server = new McpServer({ name: "notes", version: "1.0.0" });
  registerTools(server, notes); // Handlers that log or notify use this `server`.
  return server;
}

app.post("/mcp", async (req, res) => {
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  await createServer().connect(transport);
  await transport.handleRequest(req, res, req.body);
});
```"#,
    },
];
