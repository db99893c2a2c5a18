import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const pathOf = (file: string) => fileURLToPath(new URL(file, import.meta.url));

/** Tests of browsers, commands, installs, the fleet and crashes, and those that need a process to themselves. */
const SLOW = [
  "{e2e,cli,fleet,runtime}/**/*",
  "load/confined-loader",
  "load/sharing/pack-mod",
  "peer/{content-cache,join-session}",
  "sandbox/confinement",
  "saves/store",
].map((name) => `test/${name}.test.ts`);
const MOD_SETUP = "host/testing/mod-test-setup.ts";

export default defineConfig({
  resolve: { alias: { "modyard/testing": pathOf("host/testing/index.ts"), "modyard/sdk": pathOf("sdk/index.ts") } },
  // A mod's tsconfig.json is for editors, and may extend a file that has not been generated yet.
  tsconfig: pathOf("tsconfig.json"),
  test: {
    globalSetup: "test/support/build-first.ts",
    pool: "forks",
    // Tests mostly wait for child processes, so the default of one worker fewer than there are cores leaves a core idle.
    maxWorkers: "100%",
    execArgv: ["--no-node-snapshot"],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    projects: [
      {
        extends: true,
        test: {
          name: "quick",
          include: ["{test,workshop}/**/*.test.ts"],
          exclude: SLOW,
          isolate: false,
          setupFiles: [MOD_SETUP, "test/support/quick-setup.ts"],
        },
      },
      { extends: true, test: { name: "slow", include: SLOW, setupFiles: MOD_SETUP } },
    ],
  },
});
