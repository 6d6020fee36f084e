import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default typescript.config(js.configs.recommended, typescript.configs.recommended, {
  languageOptions: { globals: { ...globals.node, ...globals.browser } },
}, {
  files: ["**/*.cjs"],
  rules: { "@typescript-eslint/no-require-imports": "off" },
}, {
  // The helpers are written into projects that may have the strictest presets.
  files: ["src/patch/**/*.ts"],
  extends: [typescript.configs.strictTypeChecked, typescript.configs.stylisticTypeChecked],
  languageOptions: { parserOptions: { projectService: true } },
  // The subclass needs type parameters only to match the SDK's, and a transport can only be cast to its own class.
  rules: {
    "@typescript-eslint/no-unnecessary-type-parameters": "off",
    "@typescript-eslint/no-unsafe-class-instance-assignment": "off",
  },
}, {
  // These stand in for deprecated members, and are written only for code that already uses one.
  files: ["src/patch/typescript/compat/clients/*.ts"],
  rules: { "@typescript-eslint/no-deprecated": "off" },
});
