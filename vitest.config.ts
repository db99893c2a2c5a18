import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const pathOf = (file: string) => fileURLToPath(new URL(file, import.meta.url));

export default defineConfig({
  resolve: { alias: { "modyard/testing": pathOf("host/testing/index.ts"), "modyard/sdk": pathOf("sdk/index.ts") } },
  // A mod's tsconfig.json is for editors, and may extend a file that has not been generated yet.
  tsconfig: pathOf("tsconfig.json"),
  test: {
    include: ["test/**/*.test.ts", "workshop/**/*.test.ts"],
    globalSetup: "test/support/build-first.ts",
    setupFiles: "host/testing/mod-test-setup.ts",
    pool: "forks",
    // Tests mostly wait for child processes, so the default of one worker fewer than there are cores leaves a core idle.
    maxWorkers: "100%",
    execArgv: ["--no-node-snapshot"],
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
