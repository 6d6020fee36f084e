// Stands in for Next.js, which sends every path below /api to the route.
import { createServer } from "node:http";
import { POST } from "./dist/api/[transport]/route.js";

createServer(async (req, res) => {
  const options = { method: req.method, headers: req.headers, body: req, duplex: "half" };
  const reply = await POST(new Request(`http://${req.headers.host}${req.url}`, options));
  res.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text());
}).listen(Number(process.env.PORT), "127.0.0.1");
