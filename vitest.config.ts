import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

export default defineConfig({
  resolve: { alias: { "modyard/testing": fileURLToPath(new URL("host/testing/index.ts", import.meta.url)) } },
  // A mod's tsconfig.json is for editors, and may extend a file that has not been generated yet.
  tsconfig: fileURLToPath(new URL("tsconfig.json", import.meta.url)),
  test: {
    include: ["test/**/*.test.ts", "workshop/**/*.test.ts"],
    globalSetup: "test/support/build-first.ts",
    pool: "forks",
    execArgv: ["--no-node-snapshot"],
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
