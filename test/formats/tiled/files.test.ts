import { expect, test } from "vitest";
import { openProject } from "../../../host/formats/levels/open-project.ts";
import { squares } from "../../support/tiled-land.ts";
import { memoryFiles, objectsOf, read, readSound, refusal, tmj, tmx, tsj, tsx } from "./support.ts";

const TWO_BY_THREE = squares(16, [0, 0], [0, 0], [0, 0]);
const unsized = (more = "") =>
  `<tileset firstgid="1" tilewidth="16" tileheight="16" ${more}><image source="a.png"/></tileset>`;

async function readAll(path, files) {
  const { value: project } = await openProject(path, files);
  const outcomes = [];
  for (const { id } of project.worlds[0].levels) outcomes.push(await project.readLevel(id));
  return outcomes;
}

test("an image whose size is not recorded is measured: a sheet's, a tile's own and a layer's", async () => {
  const collection = '<tileset firstgid="7"><tile id="0"><image source="a.png"/></tile></tileset>';
  const body = '<imagelayer><image source="a.png"/></imagelayer><objectgroup><object gid="7" y="48"/></objectgroup>';
  const data = await readSound({ "map.tmx": tmx(body, {}, unsized() + collection), "a.png": TWO_BY_THREE });
  expect(data.tilesets[0]).toMatchObject({ columns: 2, tileCount: 6 });
  const size = { width: 32, height: 48 };
  expect([data.layers[0].image, objectsOf(data)[0]]).toMatchObject([size, { y: 0, ...size }]);
});

test("an image that cannot be measured is warned of", async () => {
  const { diagnostics } = await read({ "map.tmx": tmx("", {}, unsized()), "a.png": "BM" });
  expect(diagnostics).toMatchObject([{ code: "missing-image", line: 3, message: expect.stringContaining("its size") }]);
});

test("an image that many levels share is measured once, and one with a recorded size is not fetched for that", async () => {
  const map = tmx("", {}, unsized() + tsx("", { firstgid: 7 }));
  const maps = ["a.tmx", "b.tmx"].map((fileName) => ({ fileName, width: 32, height: 32 }));
  const files = memoryFiles({
    "w.world": { maps },
    "a.tmx": map,
    "b.tmx": map,
    "a.png": TWO_BY_THREE,
    "tiles.png": "",
  });
  await readAll("w.world", files);
  expect(files.reads).toEqual(["w.world", "a.tmx", "a.png", "b.tmx"]);
});

test.each([
  ["gained a row has more tiles", 2, 2, [], 6],
  ["gained a column keeps its tiles' ids, with a warning", 1, 3, ["resized-image"], 3],
])("a sheet that has %s", async (_, columns, rows, codes, tileCount) => {
  const saved = tsj({
    firstgid: 1,
    columns,
    tilecount: columns * rows,
    imagewidth: columns * 16,
    imageheight: rows * 16,
  });
  const files = memoryFiles({ "map.tmj": tmj([], { tilesets: [saved] }), "tiles.png": TWO_BY_THREE });
  const [{ value, diagnostics }] = await readAll("map.tmj", { ...files, readImage: files.read });
  expect(diagnostics.map(({ code }) => code)).toEqual(codes);
  expect(value.tilesets[0]).toMatchObject({ columns, tileCount, image: { width: 32, height: 48 } });
});

test("a tileset says at what size its tiles are drawn, and how they fill it", async () => {
  const keys = { firstgid: 1, tilerendersize: "grid", fillmode: "preserve-aspect-fit" };
  for (const map of [tmx("", {}, tsx("", keys)), tmj([], { tilesets: [tsj(keys)] })]) {
    const { tilesets } = await readSound({ map });
    expect(tilesets).toMatchObject([{ renderSize: "grid", fillMode: "preserve-aspect-fit" }]);
  }
});

test.each([
  ["game/levels/cave/m.tmx", "game/levels/cave/m.tmx"],
  ["game/all.world", "levels/cave/m.tmx"],
  ["game/worlds/all.world", "../levels/cave/m.tmx"],
])("opened by %s, a file has one path from the map, whichever file names it", async (opened, fileName) => {
  const property = (value) => `<properties><property name="note" type="file" value="${value}"/></properties>`;
  const note = (value) => ({ name: "note", type: "file", value });
  const propertyTypes = [
    { type: "class", name: "Sign", members: [note("levels/notes/a.txt")] },
    { type: "class", name: "Post", members: [{ name: "sign", type: "class", propertyType: "Sign", value: {} }] },
  ];
  const objects = `<object>${property("../notes/a.txt")}</object><object type="Sign"/><object gid="1"/>
    <object template="../../kit/sign.tx"/><object type="Post"/>`;
  const files = memoryFiles({
    [opened]: { maps: [{ fileName }] },
    "game/game.tiled-project": { propertyTypes },
    "game/levels/cave/m.tmx": tmx(
      `<objectgroup>${objects}</objectgroup>`,
      {},
      '<tileset firstgid="1" source="../../kit/t.tsx"/>',
    ),
    "game/kit/sign.tx": `<template><object>${property("../levels/notes/a.txt")}</object></template>`,
    "game/kit/t.tsx": tsx(`<tile id="0">${property("../levels/notes/a.txt")}</tile>`),
  });
  const [{ value }] = await readAll(opened, files);
  const wanted = { note: "../notes/a.txt" };
  expect(objectsOf(value).map(({ properties }) => properties)).toEqual([...Array(4).fill(wanted), { sign: wanted }]);
});

test("an empty map is not taken for JSON", async () => {
  expect(await refusal({ "map.tmx": "\n" })).toMatchObject({ code: "truncated-file", message: "the file is empty" });
});
