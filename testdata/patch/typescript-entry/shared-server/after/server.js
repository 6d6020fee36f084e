import express from "express";
import { McpServer } from "@modelcontextprotocol/server";
import { NodeStreamableHTTPServerTransport } from "@modelcontextprotocol/node";
import { z } from "zod";
import { isModernRequest, serveModern } from "./mcp-compat.js";

const packets = new Map();

function createBank() {
  const bank = new McpServer({ name: "seed-bank", version: "1.0.0" });

  bank.registerTool("opening_hours", {}, async () => {
    await new Promise((done) => setTimeout(done, 200));
    return { content: [{ type: "text", text: "09:00-16:00" }] };
  });

  bank.registerTool("deposit", { inputSchema: { plant: z.string() } }, async ({ plant }) => {
    packets.set(plant, (packets.get(plant) ?? 0) + 1);
    return { content: [{ type: "text", text: `${packets.get(plant)} of ${plant}` }] };
  });

  return bank;
}

function membersOnly(req, res, next) {
  const key = process.env.MEMBER_KEY;
  if (key && req.get("x-member-key") !== key) return res.sendStatus(401);
  next();
}

const app = express();
app.use(express.json());

app.post("/mcp", membersOnly, async (req, res) => {
  if (isModernRequest(req, req.body)) {
    await serveModern(createBank(), req, res, req.body);
    return;
  }

  const transport = new NodeStreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  res.on("close", () => transport.close());
  await createBank().connect(transport);
  await transport.handleRequest(req, res, req.body);
});

app.listen(Number(process.env.PORT ?? 8410), "127.0.0.1");
