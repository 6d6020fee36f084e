import { Client, SdkHttpError, SdkError, SdkErrorCode } from "@modelcontextprotocol/client";
import { InMemoryTransport, Server } from "@modelcontextprotocol/server";

export async function askItself(): Promise<string> {
  const inner = new Server({ name: "inner", version: "1.0.0" }, { capabilities: { tools: {} } });
  inner.setRequestHandler("tools/call", async () => {
    await inner.close();
    return { content: [] };
  });
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: "loft", version: "1.0.0" });
  await Promise.all([inner.connect(far), client.connect(near)]);
  try {
    await client.callTool({ name: "any" }, { timeout: 30_000 });
    return "answered";
  } catch (error) {
    if (error instanceof SdkError && error.code === SdkErrorCode.ConnectionClosed) return "closed";
    if (error instanceof SdkHttpError && error.status === 404) return "missing";
    throw error;
  }
}
