import { McpServer, ResourceTemplate } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { McpError } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import * as shelf from "./shelf.js";

function createServer(): McpServer {
  const server = new McpServer(
    { name: "bookshelf", version: "1.4.0" },
    { instructions: "Search the shelf before adding a book." },
  );

  server.tool("search_books", "Find books by title or author", { query: z.string() }, async ({ query }) => ({
    content: [{ type: "text", text: JSON.stringify(shelf.search(query)) }],
  }));

  server.tool("add_book", "Add a book to the shelf", { title: z.string(), author: z.string() }, async (book) => ({
    content: [{ type: "text", text: JSON.stringify(shelf.add(book.title, book.author)) }],
  }));

  server.resource("book", new ResourceTemplate("book://{id}", { list: undefined }), async (uri, { id }) => {
    const book = shelf.find(Number(id));
    if (!book) {
      throw new McpError(-32002, `Resource not found: ${uri.href}`);
    }
    return { contents: [{ uri: uri.href, text: `${book.title}, by ${book.author}` }] };
  });

  return server;
}

const server = createServer();
await server.connect(new StdioServerTransport());
