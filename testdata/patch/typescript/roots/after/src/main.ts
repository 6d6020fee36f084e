import { McpServer } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { connectStdio, parkQuestions, trackClient, trackRoots } from "./mcp-compat.js";

const say = (text: string) => ({ content: [{ type: "text" as const, text }] });
const server = new McpServer({ name: "files", version: "1.0.0" });
trackClient(server);
trackRoots(server);
parkQuestions(server);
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
server.server.setNotificationHandler("notifications/roots/list_changed", narrow);

server.registerTool("where", {}, async () => say(`${listings} ${allowed.join()}`));
server.registerTool("wipe", {}, async () => {
  const answer = await server.server.elicitInput({
    message: `Wipe ${allowed.join()}?`,
    requestedSchema: { type: "object", properties: { stage: { type: "string" } } },
  });
  return say(answer.action);
});

await connectStdio(server, new StdioServerTransport());
