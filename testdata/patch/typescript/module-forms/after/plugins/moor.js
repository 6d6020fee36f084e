const { z } = require("zod");
const { zod3 } = require("../mcp-compat.js");

module.exports = (target) => {
  target.registerTool("moor", {
    description: "Moors a boat",
    inputSchema: zod3({ boat: z.string() }),
  }, async ({ boat }, extra) => ({
    content: [{ type: "text", text: `${boat} ${extra?.mcpReq?.signal.aborted}` }],
  }));
};
