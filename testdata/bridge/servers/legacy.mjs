// A server with state on the TypeScript SDK 1.x. Usage: legacy.mjs [http|sse PORT]
// On Streamable HTTP, a request to /forget ends every session.
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { z } from 'zod';

const [mode, port] = process.argv.slice(2);
const say = (text) => ({ content: [{ type: 'text', text }] });

function build() {
  const server = new McpServer({ name: 'legacy', version: '1.0.0' });
  let orders = 0;
  server.registerTool('order', { inputSchema: { text: z.string() } }, async ({ text }) => {
    const number = ++orders;
    const requestedSchema = { type: 'object', properties: { name: { type: 'string' } } };
    const answer = await server.server.elicitInput({ message: `who for ${text}`, requestedSchema });
    return say(`${number}: ${text} for ${answer.content?.name}`);
  });
  server.registerTool('work', {}, async ({ _meta, sendNotification }) => {
    const progressToken = _meta?.progressToken;
    if (progressToken !== undefined) {
      await sendNotification({ method: 'notifications/progress', params: { progressToken, progress: 1 } });
    }
    return say('done');
  });
  server.registerTool('headers', {}, ({ requestInfo }) => say(JSON.stringify(requestInfo?.headers ?? {})));
  return server;
}

const sessions = new Map();

async function streamable(request, response) {
  if (request.url === '/forget') {
    sessions.clear();
    return response.end();
  }
  const id = request.headers['mcp-session-id'];
  if (id && !sessions.has(id)) return response.writeHead(404).end();
  let transport = sessions.get(id);
  if (!transport) {
    transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (opened) => sessions.set(opened, transport),
    });
    await build().connect(transport);
  }
  return transport.handleRequest(request, response);
}

async function sse(request, response) {
  if (request.method === 'GET') {
    const transport = new SSEServerTransport('/messages', response);
    sessions.set(transport.sessionId, transport);
    return build().connect(transport);
  }
  const transport = sessions.get(new URL(request.url, 'http://127.0.0.1').searchParams.get('sessionId'));
  return transport ? transport.handlePostMessage(request, response) : response.writeHead(404).end();
}

if (port) {
  createServer(mode === 'sse' ? sse : streamable).listen(Number(port), '127.0.0.1');
} else {
  await build().connect(new StdioServerTransport());
}
