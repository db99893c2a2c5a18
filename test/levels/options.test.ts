import { join } from "node:path";
import { expect, test } from "vitest";
import { Asset, LoaderScope, MapObjectSpawner, MapWorld, MapWorldRuntime, TileMap } from "../../host/levels/index.ts";
import { folderWith } from "../support/workshop.ts";

const scope = new LoaderScope();
const world = new MapWorld({ levels: [{ id: "a", bounds: { x: 0, y: 0, width: 16, height: 16 } }] });
const parts = { world, scope, load: () => new TileMap() };
const TMX = '<map orientation="orthogonal" width="1" height="1" tilewidth="16" tileheight="16"/>';
const project = () => scope.load(Asset.type("tiledWorld", join(folderWith({ "a.tmx": TMX }), "a.tmx")));

test.each([
  ["new LoaderScope", "baseUrl", (more) => new LoaderScope({ name: "a", ...more })],
  ["createScope", "base", (more) => scope.createScope({ name: "a", ...more })],
  ["new MapWorldRuntime", "spawner", (more) => new MapWorldRuntime({ ...parts, ...more })],
  ["loadLevel", "spawn", (more) => new MapWorldRuntime(parts).loadLevel("a", more)],
  ["new MapObjectSpawner", "onUnknown", (more) => new MapObjectSpawner({}, { unknown: "error", ...more })],
  ["spawn", "abort", (more) => new MapObjectSpawner({}).spawn(new TileMap(), undefined, more)],
  ["new TileMap", "tileSize", (more) => new TileMap({ tileWidth: 8, ...more })],
  ["new MapWorld", "title", (more) => new MapWorld({ levels: [], ...more })],
  ["createRuntime", "load", async (more) => (await project()).createRuntime({ scope, ...more })],
])("%s refuses the option %s, and lists those that it knows", async (_, key, call) => {
  await call({});
  await expect(async () => call({ [key]: () => {} })).rejects.toThrow(
    new RegExp(`^there is no key "${key}" in the options; the keys are \\w+, `),
  );
});
