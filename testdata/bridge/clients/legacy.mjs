// Orders twice, on the TypeScript SDK 1.x. Arguments: a URL, or the command of a stdio server.
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';

const [target, ...args] = process.argv.slice(2);
const client = new Client({ name: 'legacy', version: '1.0.0' }, { capabilities: { elicitation: {} } });
client.setRequestHandler(ElicitRequestSchema, () => ({ action: 'accept', content: { name: 'Ada' } }));
await client.connect(
  target.startsWith('http')
    ? new StreamableHTTPClientTransport(new URL(target))
    : new StdioClientTransport({ command: target, args }),
);
await client.listTools();
for (const text of ['tea', 'café']) {
  console.log((await client.callTool({ name: 'order', arguments: { text } })).content[0].text);
}
await client.close();
