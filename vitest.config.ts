import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const pathOf = (file: string) => fileURLToPath(new URL(file, import.meta.url));

/** `npm test` leaves these out. Each file gets a process of its own, so tests that mock modules belong here too. */
const SLOW = [
  // Browsers and the fleet.
  "{e2e,fleet}/**/*",
  "web/{browser-store,models,terrain}",
  // Commands and installs.
  "{cli,runtime,bench}/**/*",
  "docs/guides",
  "features/spawners/data/host-only",
  "load/{confined-loader,chosen-map,unneeded-mods,typings/check-types,sharing/pack-mod,sharing/install-mods}",
  "load/registry/{add-mods,bad-registry,format-1,open-packages}",
  "peer/{content-cache,join-session}",
  "server/dev-loop",
  // Hangs and crashes.
  "features/{cameras/lasting,components/replay,events/containment,joints/costs,joints/lasting,seats/seats,maps/objects/build-props}",
  "features/effects/lasting",
  "features/services",
  "load/{load,sharing/workshop-change}",
  "released/released",
  "sandbox/confinement",
  "saves/{rollback,round-trip,store}",
  "server/{find-culprit,recovery,replay,recording/bisect,recording/rehearse}",
  // Heavy load.
  "addons",
  "features/navigation/long-runs",
  "sandbox/mixes",
  "server/clock",
  "server/slow-link",
  "simulation/link-shares",
  // Mocked modules, and what a process loads.
  "features/navigation/loading",
  "simulation/systems",
]
  .map((name) => `test/${name}.test.ts`)
  .concat("workshop/games/**/*.test.ts");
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
        resolve: { alias: { "./simulation-process.ts": pathOf("test/support/shared-simulation.ts") } },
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
