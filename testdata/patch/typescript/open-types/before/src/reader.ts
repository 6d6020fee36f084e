import type { Client } from "@modelcontextprotocol/sdk/client/index.js";

export async function skim(client: Client): Promise<unknown[]> {
  const { contents } = await client.readResource({ uri: "library://book/1" });
  const prompt = await client.getPrompt({ name: "greet" });
  const { resources } = await client.listResources();
  return [
    contents[0].uri,
    contents[0]?.text,
    (contents[0] as { text: string }).text,
    prompt.messages[0].content.text,
    resources.map((book) => book.author),
    resources.length,
  ];
}

export async function texts(client: Client): Promise<string[]> {
  const { messages } = await client.getPrompt({ name: "greet" });
  return messages.map(({ content }) => (content.type === "text" ? content.text : ""));
}
