// The same tools on the TypeScript SDK v2, for 2026-07-28 clients alone. Usage: modern.mjs [http PORT]
import { createServer } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { McpServer, createMcpHandler, inputRequired } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

const port = process.argv[3];
const say = (text) => ({ content: [{ type: 'text', text }] });
let orders = 0;
let handler;

function build() {
  const server = new McpServer({ name: 'modern', version: '1.0.0' }, { capabilities: { logging: {} } });
  const inputSchema = z.object({ text: z.string().meta({ 'x-mcp-header': 'Text' }) });
  // The effect comes with the answer, so a retry that ran twice would show in the number.
  server.registerTool('order', { inputSchema }, ({ text }, { mcpReq }) => {
    const answer = mcpReq.inputResponses?.name;
    if (answer && mcpReq.requestState() === 'asked') return say(`${++orders}: ${text} for ${answer.content?.name}`);
    const requestedSchema = { type: 'object', properties: { name: { type: 'string' } } };
    const name = inputRequired.elicit({ message: `who for ${text}`, requestedSchema });
    return inputRequired({ inputRequests: { name }, requestState: 'asked' });
  });
  server.registerTool('work', {}, async ({ mcpReq }) => {
    const progressToken = mcpReq._meta?.progressToken;
    if (progressToken !== undefined) {
      await mcpReq.notify({ method: 'notifications/progress', params: { progressToken, progress: 1 } });
    }
    await mcpReq.log('error', 'worked');
    return say('done');
  });
  server.registerTool('change', {}, () => {
    if (handler) handler.notify.toolsChanged();
    else server.sendToolListChanged();
    return say('done');
  });
  return server;
}

if (port) {
  handler = createMcpHandler(build, { legacy: 'reject' });
  createServer(toNodeHandler(handler)).listen(Number(port), '127.0.0.1');
} else {
  serveStdio(build, { legacy: 'reject' });
}
