import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MAP_LIMITS } from "../../host/features/maps/file/map-limits.ts";
import { loadLocalMods } from "../../host/load/workshop/load-local-mods.ts";
import { createLoader } from "../../host/load/workshop/load-workshop.ts";
import { packageRoot } from "../../host/runtime/package-paths.ts";
import { GREEN } from "../features/maps/support.ts";
import { glbOf } from "../support/glb.ts";
import { GAMEMODE, loadMods } from "../support/loading.ts";
import { mod, workshopWith } from "../support/workshop.ts";

const json = (more = {}) => JSON.stringify({ ...GREEN, ...more }, null, 1);
const withMap = (id, name, more = {}, manifest = "") =>
  mod(id, manifest, undefined, { [`maps/${name}.json`]: json(more) });
const mapIn = async (mods, request = {}) => (await loadMods(mods, request)).content?.map.name;

test("a map is named in full or bare, by a flag or in server.toml, and that enables its mod", async () => {
  const mods = [withMap("ada:park", "green"), mod("ada:other")];
  const { content, order } = await loadMods(mods, { map: "green", mods: [] });
  expect([content.map.name, content.map.spawns, order]).toEqual([
    "ada:park/map/green",
    [{ position: [0, 0, 0], yaw: 0 }],
    ["ada:park"],
  ]);
  expect(await mapIn(mods, { config: { session: { map: "ada:park/map/green" } } })).toBe("ada:park/map/green");
  expect(await mapIn(mods)).toBe("modyard:greybox/map/flat");
});

test("server.toml's map yields to a --mods that leaves out its mod", async () => {
  const race = withMap("ada:race", "track", {}, `${GAMEMODE}default_map = "track"`);
  const mods = [withMap("ada:park", "green"), mod("ada:other"), race];
  const config = { session: { map: "green" } };
  const { content, order, diagnostics } = await loadMods(mods, { config, mods: ["ada:other"] });
  expect([content.map.name, order, diagnostics]).toEqual(["modyard:greybox/map/flat", ["ada:other"], []]);
  expect(await mapIn(mods, { config, mods: ["ada:race"] })).toBe("ada:race/map/track");
  expect(await mapIn(mods, { config, mods: ["ada:race", "ada:park"] })).toBe("ada:park/map/green");
});

test("a name that is unknown, ambiguous or excluded stops the start, with the remedy", async () => {
  const mods = [withMap("ada:park", "green"), withMap("bob:park", "green")];
  const refusal = async (request) => {
    const { content, diagnostics } = await loadMods(mods, request);
    return [content, ...diagnostics.map(({ code, hint }) => `${code}: ${hint}`)];
  };
  expect(await refusal({ map: "gren" })).toEqual([undefined, 'unknown-map: did you mean "green"?']);
  expect(await refusal({ map: "green" })).toEqual([
    undefined,
    'ambiguous-map: name one in full: "ada:park/map/green" or "bob:park/map/green"',
  ]);
  expect(await refusal({ config: { session: { map: "bob:park/map/green", exclude: ["bob:park"] } } })).toEqual([
    undefined,
    "unknown-map: enable that mod, or choose another map",
  ]);
  expect(await mapIn(mods, { map: "green", mods: ["bob:park"] })).toBe("bob:park/map/green");
});

test("a gamemode's default map yields to the host's, and a gamemode's map chooses it", async () => {
  const race = withMap("ada:race", "track", {}, `${GAMEMODE}default_map = "track"`);
  expect(await mapIn([race, withMap("bob:park", "track")])).toBe("ada:race/map/track");
  expect(await mapIn([race], { map: "flat" })).toBe("modyard:greybox/map/flat");
  const tag = mod("ada:tag", `${GAMEMODE}default_map = "bob:park/map/green"`);
  expect(await mapIn([tag, withMap("bob:park", "green")], { mods: ["ada:tag"] })).toBe("bob:park/map/green");
  expect((await loadMods([race, tag], { map: "track" })).content.gamemode).toBe("ada:race");
  expect((await loadMods([tag], { mods: ["ada:tag"] })).places).toEqual(["unknown-map ada/tag/mod.toml:5:15"]);
});

test("--map outranks the file's exclude, for its mod and what that needs", async () => {
  const mods = [withMap("ada:park", "green", {}, '[needs]\n"ada:trees" = "*"'), mod("ada:trees"), mod("ada:other")];
  const config = { session: { exclude: ["ada:park", "ada:trees", "ada:other"] } };
  const { content, order, diagnostics } = await loadMods(mods, { config, map: "green" });
  expect([content.map.name, order, diagnostics]).toEqual(["ada:park/map/green", ["ada:trees", "ada:park"], []]);
});

test("any mod's default map holds once that mod is asked for, and yields to the gamemode's and the host's", async () => {
  const mods = [
    withMap("ada:town", "square"),
    withMap("ada:park", "green", {}, '[needs]\n"ada:town" = "*"\n[declares]\ndefault_map = "green"'),
    mod("bob:more", '[needs]\n"ada:park" = "*"'),
  ];
  const race = withMap("ada:race", "track", {}, `${GAMEMODE}default_map = "track"`);
  const config = { session: { map: "square" } };
  const { content, diagnostics } = await loadMods(mods);
  expect([content.map.name, diagnostics]).toEqual(["modyard:greybox/map/flat", []]);
  expect(await mapIn(mods, { config, mods: ["ada:park"] })).toBe("ada:park/map/green");
  expect(await mapIn(mods, { config, mods: ["bob:more"] })).toBe("ada:park/map/green");
  expect(await mapIn(mods, { config, mods: ["ada:park", "ada:town"] })).toBe("ada:town/map/square");
  expect(await mapIn(mods, { config: { session: { map: "square", mods: ["ada:park"] } } })).toBe("ada:town/map/square");
  expect(await mapIn([...mods, race], { mods: ["ada:park", "ada:race"] })).toBe("ada:race/map/track");
});

test("every map is checked, and only the one in play stops the start", async () => {
  const mods = [
    withMap("ada:park", "green"),
    withMap("ada:park", "bog", { spawns: [[9, 0]] }),
    withMap("ada:park", "My Map"),
  ];
  const { content, places } = await loadMods(mods, { map: "green" });
  expect(places).toEqual(["no-effect ada/park/maps/My Map.json:1:1", "off-map ada/park/maps/bog.json:20:3"]);
  expect(content.map.name).toBe("ada:park/map/green");
  expect((await loadMods([mod("ada:park", "", undefined, { "Maps/green.json": json() })])).codes).toEqual([
    "letter-case",
  ]);
  expect(await mapIn(mods, { map: "bog" })).toBeUndefined();
});

test("blocks come from the mod that the set names, and players start on dry ground", async () => {
  const keys = {
    blockSet: "hell",
    legend: { l: "lava", g: "greybox:grass" },
    cells: ["llg"],
    heights: ["003"],
    water: 1,
  };
  const lava = mod("bob:hell", '[[declares.block]]\nid = "lava"\ncolor = "#ff4400"');
  const { map } = (await loadMods([withMap("ada:park", "pit", keys), lava], { map: "pit" })).content;
  expect(map.ground.grid.blocks).toEqual([
    { name: "hell:lava", color: 0xff4400ff },
    { name: "greybox:grass", color: 0x5a9e4bff },
  ]);
  expect(map.spawns[0].position).toEqual([1, 1, 0]);
});

test("a map and its scene are hashed for peers, however the map was saved", async () => {
  const text = JSON.stringify({ scene: "../hall.glb", spawns: [[1, 1]], markers: { é: [0, 0] } }, null, 1);
  const modOf = (saved) =>
    mod("ada:park", "", undefined, { "maps/hall.json": saved, "hall.glb": glbOf([{ box: [8, 2, 8] }]) });
  const { content, modOf: find } = await loadMods([modOf(text)], { map: "hall" });
  expect(content.map).toMatchObject({
    ground: { kind: "scene", scene: content.scenes.length - 1 },
    spawns: [{ position: [1, 1, 1] }],
  });
  expect(find("ada:park").files.map(({ path }) => path)).toEqual(["hall.glb", "maps/hall.json", "mod.toml"]);
  const windows = `\ufeff${text.replaceAll("\n", "\r\n")}`;
  for (const saved of [windows, Buffer.from(windows, "utf16le"), Buffer.from(windows, "utf16le").swap16()]) {
    expect((await loadMods([modOf(saved)], { map: "hall" })).content.map).toEqual(content.map);
    const peer = await loadLocalMods({ workshop: workshopWith(modOf(saved)), mods: ["ada:park"] }, createLoader());
    expect(peer.mods[0].hash).toBe(find("ada:park").hash);
  }
  expect((await loadMods([modOf(text.replace("../", ""))])).places).toEqual([
    "missing-file ada/park/maps/hall.json:2:11",
  ]);
});

test("the examples in docs/maps.md load, and it states every limit", async () => {
  const page = readFileSync(join(packageRoot, "docs/maps.md"), "utf8");
  const maps = [...page.matchAll(/```json\n(.*?)```/gs)].map(([, text], index) => [`maps/m${index}.json`, text]);
  const files = { ...Object.fromEntries(maps.slice(0, 2)), "maps/arena.glb": glbOf([{ box: [40, 1, 40] }]) };
  expect((await loadMods([mod("ada:park", "", undefined, files)], { map: "m1" })).codes).toEqual([]);
  const limits = Object.values(MAP_LIMITS).flatMap((limit) =>
    typeof limit === "number" ? limit : Object.values(limit),
  );
  for (const limit of limits) expect(page.split("## Limits")[1]).toContain(` ${limit.toLocaleString("en")} `);
});
