import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default typescript.config(js.configs.recommended, typescript.configs.recommended, {
  languageOptions: { globals: { ...globals.node, ...globals.browser } },
}, {
  files: ["**/*.cjs"],
  rules: { "@typescript-eslint/no-require-imports": "off" },
});
