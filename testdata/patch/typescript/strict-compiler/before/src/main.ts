import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { InMemoryEventStore } from "@modelcontextprotocol/sdk/examples/shared/inMemoryEventStore.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { z } from "zod";
import { find, shelves } from "#catalog";

class Library extends McpServer {
  constructor() {
    super({ name: "library", version: "1.0.0" });
    this.registerTool("find", find, async ({ title }) => ({
      content: [{ type: "text", text: shelves.tool("find", "by title", () => title) }],
      structuredContent: { shelf: title.length },
    }));
    this.tool("replay", { last: z.string() }, async ({ last }) => {
      const store = new InMemoryEventStore();
      const note = (stream: string, method: string) => store.storeEvent(stream, { jsonrpc: "2.0", method });
      const seen = await note("a", "seen");
      await new Promise((resolve) => setTimeout(resolve, 5));
      await note("b", "other");
      await note("a", last);
      const sent: unknown[] = [];
      const stream = await store.replayEventsAfter(seen, { send: async (_id, message) => void sent.push(message) });
      return { content: [{ type: "text", text: JSON.stringify({ stream, sent }) }] };
    });
  }

  override async connect(transport: Transport): Promise<void> {
    console.error("Connecting");
    await super.connect(transport);
  }
}

const sessions = new Map<string, StreamableHTTPServerTransport>();

if (process.env.PORT) {
  createServer(async (req, res) => {
    const known = sessions.get(String(req.headers["mcp-session-id"]));
    if (known) return known.handleRequest(req, res);
    const transport: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
      sessionIdGenerator: () => randomUUID(),
      eventStore: new InMemoryEventStore(),
      onsessioninitialized: (id) => sessions.set(id, transport),
    });
    await new Library().connect(transport);
    await transport.handleRequest(req, res);
  }).listen(Number(process.env.PORT), "127.0.0.1");
} else {
  await new Library().connect(new StdioServerTransport());
}
