import type { InferSchema, ToolMetadata } from "xmcp";
import { z } from "zod";

export const schema = { name: z.string() };
export const metadata: ToolMetadata = { name: "echo", description: "Says the name" };

export default function echo({ name }: InferSchema<typeof schema>): string {
  return name;
}
