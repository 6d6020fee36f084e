// Exercises the grader with the TypeScript SDK that speaks 2026-07-28.
// Arguments: a URL, or the command of a stdio server.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [target, ...args] = process.argv.slice(2);
const client = new Client(
  { name: "typescript-client", version: "1.0.0" },
  { capabilities: { elicitation: { form: {}, url: {} } }, versionNegotiation: { mode: "auto" } },
);
client.setRequestHandler("elicitation/create", ({ params }) =>
  params.mode === "url" ? { action: "decline" } : { action: "accept", content: { nickname: "Ada", lucky_number: 7 } },
);
await client.connect(
  target.startsWith("http")
    ? new StreamableHTTPClientTransport(new URL(target))
    : new StdioClientTransport({ command: target, args }),
);

const offers = client.getServerCapabilities();
const { tools } = await client.listTools();
const reads = [];
for (const { uri } of offers.resources ? (await client.listResources()).resources : []) {
  for (let time = 0; time < 2; time++) {
    reads.push({ uri, text: (await client.readResource({ uri })).contents[0].text });
  }
}
for (const { name } of offers.prompts ? (await client.listPrompts()).prompts : []) {
  await client.getPrompt({ name });
}

const succeeded = {};
for (const { name, inputSchema } of tools) {
  const reported = {
    echo_schema: { schema: inputSchema },
    confirm_reads: { reads },
    confirm_tools: { names: tools.map((tool) => tool.name) },
    confirm_results: succeeded,
  };
  const call = { name, arguments: reported[name] ?? inputSchema.examples?.[0] };
  try {
    console.log(name, JSON.stringify((await client.callTool(call, { onprogress() {} })).content));
    succeeded[name] = true;
  } catch (error) {
    console.log(name, String(error));
    succeeded[name] = false;
  }
}
await client.close();
