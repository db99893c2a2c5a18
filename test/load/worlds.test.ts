import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { BakedLevel } from "../../host/content/ground/baked-level.ts";
import { WORLD_LIMITS } from "../../host/content/ground/world-limits.ts";
import { checkMap } from "../../host/features/maps/load/check-map.ts";
import { validateMods } from "../../host/load/sharing/validate-mods.ts";
import { createLoader } from "../../host/load/workshop/load-workshop.ts";
import { filesOf } from "../../host/peer/download.ts";
import { Downloads } from "../../host/server/peers/offer.ts";
import { archetype, loadMods } from "../support/loading.ts";
import { mod, workshopWith } from "../support/workshop.ts";
import { infiniteMap, room, TILED_WORLD, thing, tiledWorld, worldFile, worldToml } from "../support/world.ts";

const LAMP = `import { box, defineMapObject, MapObjectPlacement } from "modyard/sdk";
  import * as z from "zod/mini";
  const build = () => ({ collider: { shape: box({ size: [1, 1, 1] }) } });
  defineMapObject("lamp", { fields: z.strictObject({ height: z._default(z.number().check(z.lte(6)), 3) }), build });
  defineMapObject("fence", { placement: MapObjectPlacement.Line, build });`;

const land = (toml, levels, script?, more = {}) =>
  mod("a:land", archetype("chest") + toml, script, { "land.ldtk": worldFile(levels), "stone.png": "", ...more });

function levelsOf({ content, loaded }) {
  return content.map.ground.levels.map(({ hash, peerFile }) => {
    const level = new BakedLevel(loaded.files.get(hash)).unpack();
    const objects = Array.from({ length: level.header.objects }, (_, at) => level.object(at));
    return { terrain: level.terrain, objects, tiles: new BakedLevel(loaded.files.get(peerFile.hash)).readTiles() };
  });
}

const tmx = (
  body,
  attributes = 'orientation="orthogonal"',
) => `<map version="1.10" ${attributes} width="3" height="2" tilewidth="8" tileheight="8">
  <tileset firstgid="1" name="t" tilewidth="8" tileheight="8" tilecount="4" columns="2" spacing="1">
    <image source="t.png" width="17" height="17"/><tile id="3" type="rock"/>
  </tileset>
  <layer id="1" name="Floor" width="3" height="2"><data encoding="csv">1,2,0,1,1,2147483652</data></layer>
  <objectgroup id="2" name="Things">${body}</objectgroup>
</map>`;
const TILED = `${archetype("chest")}[[declares.world]]
id = "land"
file = "maps\\land.world"
pixels_per_metre = 4
ground = { layer = "Floor" }
walls = { layer = "Floor", values = "rock", height = 2 }
markers = "Goal"
kinds = { Chest = { kind = "chest", lift = 1 } }`;
const tiledFiles = (map) => ({
  "maps/land.world": JSON.stringify({
    type: "world",
    maps: [{ fileName: "one.tmx", x: 40, y: -16, width: 24, height: 16 }],
  }),
  "maps/one.tmx": map,
  "maps/t.png": "",
});

test("a Tiled world becomes cells, tiles, markers and objects whose references are ids", async () => {
  const objects = `<object id="1" type="Chest" x="8" y="0" width="8" height="4" rotation="90">
      <properties><property name="next" type="object" value="2"/><property name="code" value="2"/></properties>
    </object><object id="2" name="end" type="Goal" x="20" y="12"><point/></object>`;
  const reading = await loadMods([mod("a:land", TILED, undefined, tiledFiles(tmx(objects)))], { map: "land" });
  expect(reading.diagnostics).toEqual([]);
  const [{ terrain, objects: baked, tiles }] = levelsOf(reading);
  expect([11, 15].flatMap((x) => [-3, -1].map((z) => terrain.heightAt(x, z)))).toEqual([0, 0, null, 2]);
  expect(reading.content.map.markers).toMatchObject([{ name: "end", position: [15, 2, -1] }]);
  const turned = [0, -Math.SQRT1_2, 0, Math.SQRT1_2].map((part) => expect.closeTo(part));
  const data = JSON.stringify({ next: "one.tmx/2", code: "2" });
  expect(baked).toEqual([
    { id: "1", archetype: "a:land/archetype/chest", data, transform: [11.5, 1.5, -3, ...turned, 1, 1, 1] },
  ]);
  expect([[...tiles.xs], [...tiles.ys]]).toEqual([
    [0, 8, 0, 8, 16],
    [0, 0, 8, 8, 8],
  ]);
  const { picture, flips } = tiles.stamps[tiles.stamped[4]];
  expect([tiles.pictures[picture], flips]).toMatchObject([[{ source: [9, 9, 8, 8] }], 1]);
});

test("an infinite map reaches left of its place in the world and above it, and neighbours what it really touches", async () => {
  const files = {
    "maps/land.world": tiledWorld({ "one.tmx": [-64, -32], "two.tmx": [0, 0] }),
    "maps/one.tmx": infiniteMap([[0, 0]]),
    "maps/two.tmx": infiniteMap(
      [
        [-2, -2],
        [0, 0],
      ],
      [-24, -8],
    ),
  };
  const toml = `${archetype("chest")}${TILED_WORLD.replace("land.world", "maps/land.world")}\nkinds = { Chest = "chest" }`;
  const reading = await loadMods([mod("a:land", toml, undefined, files)], { map: "land" });
  expect(reading.diagnostics).toEqual([]);
  expect(reading.content.map.ground.levels).toMatchObject([
    { area: [-4, -2, -2, 0], neighbours: ["two.tmx"] },
    { area: [-2, -2, 2, 2], neighbours: ["one.tmx"] },
  ]);
  const [, { terrain, objects }] = levelsOf(reading);
  expect([-1, 1].flatMap((x) => [-1, 1].map((z) => terrain.heightAt(x, z)))).toEqual([0, null, null, 0]);
  expect(objects[0].transform.slice(0, 3)).toEqual([-1.5, 0.5, -0.5]);
});

test.each(["isometric", "hexagonal"])("an %s map is refused, at the line that says so", async (orientation) => {
  const map = tmx("", `orientation="${orientation}" hexsidelength="4" staggeraxis="y" staggerindex="odd"`);
  const { places, loaded } = await loadMods([mod("a:land", TILED, undefined, tiledFiles(map))], { map: "land" });
  expect([places, loaded]).toEqual([["not-orthogonal a/land/maps/one.tmx:1:21"], null]);
});

test("map objects that are alike share a template, and a line runs along its longer side", async () => {
  const lamps = Array.from({ length: 50 }, (_, at) => thing(`l${at}`, "Lamp", [2, 2], { height: null, note: at }));
  const levels = [room("A", [0, 0], [...lamps, thing("f", "Fence", [8, 8], {}, [1, 6])])];
  const reading = await loadMods([land(worldToml('kinds = { Lamp = "lamp", Fence = "fence" }'), levels, LAMP)], {
    map: "land",
  });
  const { props } = reading.content.map;
  expect(props.map(({ object }) => object.fields)).toEqual([...Array(4).fill({ height: 3 }), {}]);
  expect(props.at(-1).object.placement).toMatchObject({ length: 6 });
  expect(levelsOf(reading)[0].objects.at(-1).transform.slice(0, 5)).toEqual([
    8,
    0,
    5,
    0,
    expect.closeTo(-Math.SQRT1_2),
  ]);
});

test("a fault in any level is reported at its object, and costs the world but not its mod", async () => {
  const levels = [room("A", [0, 0]), room("B", [8, 0], [thing("tall", "Lamp", [2, 2], { height: 9 })])];
  const mods = [land(worldToml('kinds = { Lamp = "lamp" }'), levels, LAMP)];
  const { diagnostics, order } = await loadMods(mods);
  expect(order).toEqual(["a:land"]);
  expect(diagnostics.map(({ code, message, excerpt }) => [code, message, excerpt.text.trim()])).toEqual([
    ["overlapping-levels", expect.stringContaining('the level "B": it overlaps "A"'), '"iid": "b",'],
    ["bad-field", expect.stringMatching(/^the "Lamp" "tall" of the level "B": .*height/), '"iid": "tall",'],
  ]);
  expect((await loadMods(mods, { map: "a:land/map/land" })).loaded).toBe(null);
});

test.each([
  ['"Cells", values = ["wall"]', '"Cell"', "unknown-layer", 'did you mean "Cells"?'],
  ['["wall"]', '"walls"', "unknown-value", 'did you mean "wall"?'],
  ['["wall"]', "7", "no-effect", "it has 1, 2, 3"],
  ['"chest" }', '"chets" }', "unknown-kind", 'did you mean "chest"?'],
  ["{ Chest", "{ Chests", "no-effect", 'did you mean "Chest"?'],
  ['"land.ldtk"', '"lands.ldtk"', "missing-file", 'did you mean "land.ldtk"?'],
  ["= 16", "= 16\ndepth = 2", "empty-world", "set depth to 0"],
  ["= 16", '= 16\nworld = "Other"', "unknown-world", "choose one with world ="],
  ["= 16", "= 16\nunload_radius = 3", "bad-value", "raise it"],
  ["= 16", "= 1000", "bad-scale", "lower pixels_per_metre"],
])("with %s changed to %s, mod.toml gives %s", async (from, to, code, hint) => {
  const toml = worldToml('kinds = { Chest = "chest" }').replace(from, to);
  const { diagnostics } = await loadMods([land(toml, [room("A", [0, 0], [thing("c", "Chest", [1, 1])])])]);
  expect(diagnostics).toMatchObject([{ code, hint: expect.stringContaining(hint) }]);
  expect(diagnostics[0].line).toBeGreaterThan(1);
});

test("a tile's number from the map's data, a start over a hole and a missing image each get the right hint", async () => {
  const toml = `${TILED.replace('"rock"', "4")}\nspawns = "Start"`;
  const { "maps/t.png": _, ...files } = tiledFiles(tmx('<object id="1" type="Start" x="20" y="4"/>'));
  const { diagnostics } = await loadMods([mod("a:land", toml, undefined, { ...files, "maps/t.tsx": "" })]);
  expect(diagnostics.map(({ code, hint }) => [code, hint])).toEqual([
    ["missing-image", expect.stringContaining("add the file there")],
    ["off-map", expect.stringContaining("move it over the ground")],
    ["no-effect", expect.stringContaining("counts from 0: it has 0, 1, 3")],
  ]);
});

test("objects whose kind differs from a named one only in spelling are warned of", async () => {
  const levels = [
    room("A", [0, 0], [thing("a", "Chest", [1, 1]), thing("b", "chest ", [3, 1]), thing("c", "Note", [5, 1])]),
  ];
  const { diagnostics } = await loadMods([land(worldToml('kinds = { Chest = "chest" }'), levels)]);
  expect(diagnostics).toMatchObject([{ severity: "warning", message: expect.stringContaining('the kind "chest "') }]);
});

test("a world's files count for the hash, as people save them, and peers get only its images and baked ground", async () => {
  const levels = (gold) => [room("A", [0, 0], [thing("c", "Chest", [1, 1], { gold })], undefined, { tiled: true })];
  const load = (gold, more = {}) =>
    loadMods([land(worldToml('kinds = { Chest = "chest" }'), levels(gold), undefined, more)], { map: "land" });
  const first = await load(1);
  const { hash } = first.modOf("a:land");
  expect((await load(2)).modOf("a:land").hash).not.toBe(hash);
  const resaved = await load(1, { "land.ldtk": `\ufeff${worldFile(levels(1)).replaceAll("\n", "\r\n")}` });
  expect([resaved.modOf("a:land").hash, resaved.content.map]).toEqual([hash, first.content.map]);

  expect(filesOf([first.modOf("a:land")]).map(({ name }) => name)).toEqual([
    "mod.toml of a:land",
    "stone.png of a:land",
  ]);
  const [level] = first.content.map.ground.levels;
  const offerings = new Downloads(first.loaded, () => {});
  const hashes = [level.peerFile.hash, level.hash, first.modOf("a:land").files[0].hash];
  expect(hashes.map((each) => offerings.file(each) !== undefined)).toEqual([true, false, false]);
});

test("the map commands refuse a world, and packing refuses one that lacks a level", async () => {
  const gone = { ...room("B", [16, 0]), layerInstances: null, externalRelPath: "b.ldtkl" };
  const workshop = workshopWith(land(worldToml(), [room("A", [0, 0]), gone]));
  const { diagnostics } = await checkMap({ workshop, map: "land" }, createLoader());
  expect(diagnostics).toMatchObject([{ code: "not-a-map-file" }]);
  const validation = await validateMods({ workshop, mods: ["a:land"] }, createLoader());
  expect(validation.diagnostics).toMatchObject([{ code: "missing-file", message: expect.stringContaining("b.ldtkl") }]);
});

test("docs/worlds.md states each limit", () => {
  const table = readFileSync("docs/worlds.md", "utf8").split("## Limits")[1];
  for (const [name, limit] of Object.entries({ ...WORLD_LIMITS, cellSize: WORLD_LIMITS.cellSize.least }))
    expect(table, name).toContain(name.endsWith("Bytes") ? ` ${limit / 2 ** 20} MB` : ` ${limit.toLocaleString("en")}`);
});
