import { randomUUID } from "node:crypto";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import express, { type Request, type Response } from "express";
import { addTools, text } from "./tools.js";

class Service {
  private readonly server = new McpServer({ name: "entry", version: "1.0.0" }, { capabilities: { logging: {} } });
  private readonly transports: Record<string, StreamableHTTPServerTransport> = {};

  constructor() {
    addTools(this.server);
    this.server.registerTool("hidden", {}, () => text("secret")).disable();
    this.server.registerTool("log", {}, async () => {
      await this.server.sendLoggingMessage({ level: "info", data: "called" });
      return text("logged");
    });
  }

  async handle(req: Request, res: Response) {
    const existing = this.transports[req.header("mcp-session-id") ?? ""];
    if (existing) return existing.handleRequest(req, res, req.body);
    if (req.body?.method !== "initialize") return void res.sendStatus(400);
    const transport: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
      sessionIdGenerator: () => randomUUID(),
      onsessioninitialized: (id) => void (this.transports[id] = transport),
    });
    await this.server.connect(transport);
    await transport.handleRequest(req, res, req.body);
  }
}

const service = new Service();
express()
  .post("/mcp", express.json(), (req, res) => service.handle(req, res))
  .listen(Number(process.env.PORT), "127.0.0.1");
