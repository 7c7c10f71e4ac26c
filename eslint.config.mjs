import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["_build/", ".venv/", "work/"] },
  js.configs.recommended,
  // A page that is opened from disk cannot load modules, so these are plain scripts.
  {
    files: ["tools/static/*.js"],
    languageOptions: { sourceType: "script", globals: globals.browser },
    rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" },
  },
  { files: ["tools/static/worker.js"], languageOptions: { sourceType: "module", globals: globals.worker } },
  { files: ["tools/*.mjs"], languageOptions: { globals: globals.node } },
];
