import { readdirSync, readFileSync, rmSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { loadWorkshop } from "../../../host/load/workshop/load-workshop.ts";
import { ScriptCache } from "../../../host/sandbox/bundle/script-cache.ts";
import { GAMEMODE } from "../../support/loading.ts";
import { folderWith, mod, workshopWith, writeFiles } from "../../support/workshop.ts";

/** A workshop whose one bundle is cached, with "fresh" changed to "cached" in the entry so that its use shows. */
async function cached() {
  const folder = folderWith();
  const workshop = workshopWith(
    // As the gamemode, so that freeroam's bundle is not cached beside it.
    mod("a:b", GAMEMODE, 'export { init } from "./x";', { "x.js": 'export const init = () => "fresh";' }),
  );
  const load = async (build = "1", where = folder, files = 10) => {
    const { loaded, diagnostics } = await loadWorkshop(
      { workshop },
      { cache: new ScriptCache(where, build, { files, bytes: 2 ** 20 }) },
    );
    const code = loaded.content.mods.find(({ id }) => id === "a:b")?.script.code ?? "";
    return [/fresh|cached|edited/.exec(code)?.[0], ...diagnostics.map(({ code }) => code)];
  };
  await load();
  const entry = join(folder, readdirSync(folder)[0]);
  writeFileSync(entry, readFileSync(entry, "utf8").replace("fresh", "cached"));
  return { folder, workshop, entry, load };
}

test("an unchanged script comes from the cache, but not under another build", async () => {
  const { load } = await cached();
  expect([await load(), await load("2")]).toEqual([["cached"], ["fresh"]]);
});

test.each(["server.ts", "x.js", "x.ts"])("writing %s makes the script bundle again", async (file) => {
  const { load, workshop } = await cached();
  writeFiles(workshop, { [`a/b/${file}`]: 'export const init = () => "edited";' });
  expect(await load()).toEqual(["edited"]);
});

test("the rules for imports hold for a cached script too", async () => {
  const { load, workshop } = await cached();
  const path = join(workshop, "a/b/x.js");
  const copy = join(folderWith({ "x.js": readFileSync(path) }), "x.js");
  rmSync(path);
  symlinkSync(copy, path);
  expect(await load()).toEqual([undefined, "outside-mod"]);
});

test("a warning is given every time", async () => {
  const { load, workshop } = await cached();
  writeFiles(workshop, { "a/b/server.ts": 'export const on_update = () => "edited";' });
  await load();
  expect(await load()).toEqual(["edited", "unknown-hook"]);
});

test("a damaged entry, or a cache that cannot be written, does no harm", async () => {
  const { load, entry } = await cached();
  writeFileSync(entry, "{");
  expect([await load(), await load("1", join(entry, "below-a-file"))]).toEqual([["fresh"], ["fresh"]]);
});

test("past its limit, the cache drops the entry that was used longest ago, however new it is", async () => {
  const { load, folder, entry } = await cached();
  await load("2");
  for (const name of readdirSync(folder)) utimesSync(join(folder, name), 1, name === basename(entry) ? 1 : 2);
  await load("1");
  await load("3", folder, 2);
  expect(readdirSync(folder)).toHaveLength(2);
  expect(await load("1")).toEqual(["cached"]);
});

test("the scripts of the workshop that is loading stay, even past the limit", async () => {
  const { load, folder, workshop } = await cached();
  await load("2");
  writeFiles(workshop, mod("a:c", "", "export function on_start() {}"));
  await load("1", folder, 1);
  expect(readdirSync(folder)).toHaveLength(2);
  expect(await load("1")).toEqual(["cached"]);
});
