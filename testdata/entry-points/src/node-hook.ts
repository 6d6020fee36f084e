import http from "node:http";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createServer } from "./tools.js";

http
  .createServer(async (req, res) => {
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined, maxRequestBodySize: 4096 });
    // Some clients call the parameter `text`.
    transport.onmessage = (message) => {
      const given = (message as { params?: { arguments?: Record<string, unknown> } }).params?.arguments;
      if (given?.text) given.word = given.text;
    };
    await createServer().connect(transport);
    await transport.handleRequest(req, res);
  })
  .listen(Number(process.env.PORT), "127.0.0.1");
