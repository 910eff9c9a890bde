import javascript from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default typescript.config(
  {
    files: ["**/*.ts"],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }] },
  },
  {
    files: ["**/*.{js,mjs}"],
    extends: [javascript.configs.recommended],
    // A test runs in Node, and hands functions to the browser.
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
);
