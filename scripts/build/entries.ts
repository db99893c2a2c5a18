/** What users import, as dist/<name>.js. Each also has a line under "exports" in package.json. */
export const libraryEntries: Entries = {
  index: "host/index.ts",
  sdk: "sdk/index.ts",
  testing: "host/testing/index.ts",
  peer: "host/node-peer/index.ts",
  levels: "host/levels/index.ts",
};

/** What runs as a process or a thread of its own, as dist/<name>.js. */
export const programEntries: Entries = {
  launcher: "host/cli/launcher.ts",
  relaunched: "host/runtime/relaunched.ts",
  cli: "host/cli/entry.ts",
  loader: "host/load/main.ts",
  simulation: "host/simulation/main.ts",
  "mod-test-setup": "host/testing/mod-test-setup.ts",
  "confined-tests": "host/testing/confined-tests-main.ts",
  "inner-loopback": "host/testing/inner-loopback.ts",
  saves: "host/saves/main.ts",
};

/** What every isolate runs before its mod's script. */
export const guestEntries: Entries = { guest: "sdk/runtime/main.ts" };

/** Pages' scripts, as dist/web/<name>.js. The .html and .css files beside each are copied to dist/web/. */
export const webEntries: Entries = { player: "host/web/player/main.ts" };

/** Likewise, but into dist/builder/: a session's host serves all of dist/web/, and has no use for the map builder. */
export const BUILDER_ENTRY = "host/builder/page/main.ts";

/** Into dist/lobby/, for a fleet's nodes. */
export const LOBBY_ENTRY = "host/web/lobby/main.ts";
export const TOKEN_SYNC_ENTRY = "host/web/lobby/token-sync.ts";

export type Entries = Readonly<Record<string, string>>;
