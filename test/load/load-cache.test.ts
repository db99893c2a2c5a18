import { readdirSync, readFileSync, rmSync, statSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { withLoadCache } from "../../host/load/load-cache.ts";
import { loadWorkshop } from "../../host/load/workshop/load-workshop.ts";
import { folderWith, mod, workshopWith, writeFiles } from "../support/workshop.ts";

let cache: string;

beforeEach(() => {
  cache = folderWith();
  vi.stubEnv("MODYARD_CACHE", cache);
  // Makes every file old enough to be cached.
  vi.spyOn(Date, "now").mockReturnValue(Date.now() + 3_600_000);
});
afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

async function load(request) {
  let isCached = true;
  const loaded = await withLoadCache(request, async () => {
    isCached = false;
    return (await loadWorkshop(request)).loaded;
  });
  return { loaded, isCached };
}

async function isCachedNextTime(request) {
  await load(request);
  return (await load(request)).isCached;
}

const withScript = () =>
  workshopWith(mod("a:m", "", 'export { init } from "./lib/a.ts";', { "lib/a.ts": "export function init() { 1; }" }));

test("a load that nothing has changed gives the same result without the loader, for the same request alone", async () => {
  const workshop = withScript();
  const first = await load({ workshop });
  writeFiles(workshop, { "world.db": "a save" });
  const again = await load({ workshop });
  expect([first.isCached, again.isCached]).toEqual([false, true]);
  expect(again.loaded.content).toEqual(first.loaded.content);
  expect(again.loaded.config).toEqual(first.loaded.config);
  expect([...again.loaded.files.keys()]).toEqual([...first.loaded.files.keys()]);
  expect((await load({ workshop, seed: 7 })).loaded.config.session.seed).toBe(7);
});

test.each(
  Object.entries({
    "an imported file, with its size and time kept": (workshop) => {
      const file = join(workshop, "a/m/lib/a.ts");
      const { atime, mtime } = statSync(file);
      writeFileSync(file, "export function init() { 2; }");
      utimesSync(file, atime, mtime);
    },
    "a new file": (workshop) => writeFiles(workshop, { "a/m/maps/Stray.json": "{}" }),
    "a package": (workshop) => writeFiles(workshop, { "a/m/node_modules/p/index.js": "" }),
    "a removed script": (workshop) => rmSync(join(workshop, "a/m/server.ts")),
    "a new mod": (workshop) => writeFiles(workshop, mod("b:m")),
    "a misplaced mod": (workshop) => writeFiles(workshop, { "b/m/deep/mod.toml": "" }),
    "a committed uninstall": (workshop) => writeFiles(workshop, { ".modyard/committed-1/remove.a.m/.keep": "" }),
    "server.toml": (workshop) => writeFiles(workshop, { "server.toml": '[session]\nname = "new"' }),
  }),
)("the cache notices %s", async (_, change) => {
  const workshop = withScript();
  expect(await isCachedNextTime({ workshop })).toBe(true);
  change(workshop);
  expect((await load({ workshop })).isCached).toBe(false);
});

test("a damaged entry is loaded again, and a cache that cannot be written costs only time", async () => {
  const workshop = withScript();
  await load({ workshop });
  const entry = join(cache, "loads", readdirSync(join(cache, "loads"))[0]);
  const whole = readFileSync(entry, "latin1");
  expect(whole).toContain("function init");
  for (const damaged of [whole.replace("function init", "function exit"), whole.slice(0, -1), ""]) {
    writeFileSync(entry, damaged, "latin1");
    expect((await load({ workshop })).isCached).toBe(false);
  }
  vi.stubEnv("MODYARD_CACHE", entry);
  expect(await isCachedNextTime({ workshop })).toBe(false);
});

test("nothing is cached with an error, a password, a link in a mod, or a file that has just changed", async () => {
  expect(await isCachedNextTime({ workshop: workshopWith(mod("a:m", "", "export {{")) })).toBe(false);
  expect(await isCachedNextTime({ workshop: withScript(), config: { network: { password: "swordfish" } } })).toBe(
    false,
  );
  const linked = withScript();
  symlinkSync(join(linked, "a/m/lib"), join(linked, "a/m/link"), "junction");
  expect(await isCachedNextTime({ workshop: linked })).toBe(false);
  const fresh = withScript();
  vi.spyOn(Date, "now").mockReturnValue(statSync(join(fresh, "a/m/mod.toml")).ctimeMs + 1000);
  expect(await isCachedNextTime({ workshop: fresh })).toBe(false);
  expect(readdirSync(cache)).toEqual([]);
});
