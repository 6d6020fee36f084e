import type {
  GetPromptResult,
  ImageContent,
  Prompt,
  ReadResourceResult,
  Resource,
  ResourceTemplate,
  TextContent,
  Tool,
} from "@modelcontextprotocol/sdk/types.js";

export const shelf: Resource[] = [];
shelf.push({ uri: "library://book/1", name: "Emma", author: "Austen" });

export interface Loan extends Resource {
  due: string;
}

export const page = (uri: string): ReadResourceResult => ({ contents: [{ uri, text: "Once" }] });
export const firstLine = (id: string): string => String(page(id).contents[0].text);

export async function greeting(): Promise<GetPromptResult> {
  return { messages: [{ role: "user", content: { type: "text", text: "Hello", language: "en" } }] };
}

export const overdue = [{ type: "text", text: "Overdue", isError: true }] as TextContent[];
export const lookup: Tool = { name: "lookup", inputSchema: { type: "object" }, annotations: { category: "stock" } };

interface Catalogue {
  prompts: Prompt[];
}
export const catalogue: Catalogue = { prompts: [{ name: "review", arguments: [{ name: "id", type: "string" }] }] };

const describe = (template: ResourceTemplate): string => template.name;
export const described = describe({ uriTemplate: "library://author/{name}", name: "author", parameters: {} });

// It has only the protocol's fields, so its type stays the SDK's.
export const cover: ImageContent = { type: "image", data: "", mimeType: "image/png" };
