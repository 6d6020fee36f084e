import { MCPServer, object, text } from "mcp-use/server";
import { z } from "zod";

const server = new MCPServer({
  name: "greeter",
  version: "1.0.0",
});

server.tool({ name: "echo", schema: z.object({ name: z.string() }) }, async ({ name }) => text(name));
server.resource({ name: "stock", uri: "shop://stock", mimeType: "application/json" }, async () => object({ oats: 2 }));
server.prompt({ name: "greet", schema: z.object({ name: z.string() }) }, async ({ name }) => text(`Greet ${name}`));
server.get("/health", (c) => c.text("ok"));

await server.listen();
