import type { Client } from "@modelcontextprotocol/client";

export async function skim(client: Client): Promise<unknown[]> {
  const { contents } = await client.readResource({ uri: "library://book/1" });
  const prompt = await client.getPrompt({ name: "greet" });
  const { resources } = await client.listResources();
  return [
    contents[0].uri,
    (contents[0] as Record<string, unknown> | undefined)?.text,
    (contents[0] as { text: string }).text,
    (prompt.messages[0].content as Record<string, unknown>).text,
    resources.map((book) => (book as Record<string, unknown>).author),
    resources.length,
  ];
}

export async function texts(client: Client): Promise<string[]> {
  const { messages } = await client.getPrompt({ name: "greet" });
  return messages.map(({ content }) => (content.type === "text" ? content.text : ""));
}
