import { existsSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../../host/runtime/package-paths.ts";

/** What users import, as dist/<name>.js. Each also has a line under "exports" in package.json. */
export const libraryEntries: Entries = present({
  index: "host/index.ts",
  sdk: "sdk/index.ts",
  testing: "host/testing/index.ts",
  peer: "host/peer/node/index.ts",
});

/** What runs as a process or a thread of its own, as dist/<name>.js. */
export const programEntries: Entries = present({
  launcher: "host/cli/launcher.ts",
  tethered: "host/runtime/tethered.ts",
  cli: "host/cli/main.ts",
  loader: "host/load/main.ts",
  simulation: "host/simulation/main.ts",
  "mod-test-setup": "host/testing/mod-test-setup.ts",
  keeper: "host/saves/main.ts",
});

/** What every isolate runs before its mod's script. */
export const guestEntries: Entries = present({ guest: "sdk/runtime/main.ts" });

/** Pages' scripts, as dist/web/<name>.js. The .html and .css files beside each are copied to dist/web/. */
export const webEntries: Entries = present({ player: "host/web/player/main.ts" });

export type Entries = Readonly<Record<string, string>>;

/** Leaves out the entries that are not written yet. */
function present(entries: Entries): Entries {
  return Object.fromEntries(Object.entries(entries).filter(([, file]) => existsSync(join(packageRoot, file))));
}
