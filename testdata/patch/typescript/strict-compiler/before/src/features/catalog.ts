import { z } from "zod";

export interface Definition {
  description: string;
  inputSchema?: { title: z.ZodString };
  outputSchema?: { shelf: z.ZodNumber };
}

export const find: Definition = {
  description: "Finds a book",
  inputSchema: { title: z.string() },
  outputSchema: { shelf: z.number() },
};

export const shelves = {
  tool(name: string, description: string, run: () => string): string {
    return `${name} (${description}): ${run()}`;
  },
};
