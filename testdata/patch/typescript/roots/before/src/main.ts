import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { RootsListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";

const say = (text: string) => ({ content: [{ type: "text" as const, text }] });
const server = new McpServer({ name: "files", version: "1.0.0" });
let allowed = ["anywhere"];
let listings = 0;

async function narrow(): Promise<void> {
  const { roots } = await server.server.listRoots();
  allowed = roots.map((root) => root.uri);
  listings += 1;
}

server.server.oninitialized = async () => {
  if (server.server.getClientCapabilities()?.roots) await narrow();
};
server.server.setNotificationHandler(RootsListChangedNotificationSchema, narrow);

server.registerTool("where", {}, async () => say(`${listings} ${allowed.join()}`));
server.registerTool("wipe", {}, async () => {
  const answer = await server.server.elicitInput({
    message: `Wipe ${allowed.join()}?`,
    requestedSchema: { type: "object", properties: { stage: { type: "string" } } },
  });
  return say(answer.action);
});

await server.connect(new StdioServerTransport());
