const { z } = require("zod");

module.exports = (target) => {
  target.tool("moor", "Moors a boat", { boat: z.string() }, async ({ boat }, extra) => ({
    content: [{ type: "text", text: `${boat} ${extra?.signal.aborted}` }],
  }));
};
