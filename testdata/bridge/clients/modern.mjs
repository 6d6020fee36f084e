// Orders twice, on the TypeScript SDK v2, with no fallback. Arguments: a URL, or the command of a stdio server.
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

const [target, ...args] = process.argv.slice(2);
const client = new Client(
  { name: 'modern', version: '1.0.0' },
  { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode: { pin: '2026-07-28' } } },
);
client.setRequestHandler('elicitation/create', () => ({ action: 'accept', content: { name: 'Ada' } }));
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
