import { expect, test } from "vitest";
import { loadLand, mapOf, sheet, tiledLand } from "../support/tiled-land.ts";
import { mod } from "../support/workshop.ts";
import { floor, room, thing, worldFile, worldToml } from "../support/world.ts";

const FLOOR = floor(8).map((row) => row.replaceAll(".", "1"));
const STRETCHED = { toml: 'kinds = { Pond = { kind = "crate", stretch = true } }' };
const group = (objects) => `<objectgroup>${objects}</objectgroup>`;

test.each([
  ["a polygon", 'x="32" y="16"><polygon points="0,0 48,-16 64,16 -16,8"/>', {}, [3.5, 1, 5, 2]],
  ["a turned polygon", 'x="64" y="16" rotation="90"><polygon points="0,0 64,0 0,32"/>', {}, [3, 3, 4, 2]],
  ["a polyline", 'x="16" y="16"><polyline points="0,0 32,48 64,0"/>', {}, [3, 2.5, 4, 3]],
  ["an ellipse", 'x="16" y="16" width="32" height="64"><ellipse/>', {}, [2, 3, 2, 4]],
  ["a point that once had a size", 'x="16" y="16" width="32" height="64"><point/>', {}, [1, 1, 1, 1]],
  ["a tile, by its tileset's offset", 'gid="1" x="16" y="64">', {}, [1.75, 3, 1, 1]],
  ["a scaled tile", 'gid="1" x="16" y="64" width="64" height="32">', {}, [4, 2, 4, 2]],
  ["a turned tile", 'gid="1" x="16" y="16" rotation="90">', {}, [2, 1.75, 1, 1]],
  ["a centred tile", 'gid="1" x="16" y="64">', { objectalignment: "center" }, [1.25, 3.5, 1, 1]],
  [
    "a fitted tile",
    'gid="1" x="16" y="64" width="64" height="32">',
    { fillmode: "preserve-aspect-fit" },
    [3.5, 2, 4, 2],
  ],
])("%s stands in the middle of where Tiled shows it, and stretches to that", async (_, object, keys, wanted) => {
  const map = mapOf(FLOOR, group(`<object type="Pond" ${object}</object>`), sheet('<tileoffset x="4" y="-8"/>', keys));
  const { levels } = await loadLand(tiledLand([[map, 0, 0]], STRETCHED));
  const [x, , z, , , , , width, , depth] = levels[0].objects[0].transform;
  expect([x, z, width, depth]).toEqual(wanted);
});

test("an object that lies over its level's border stands on the next level's ground", async () => {
  const objects = group('<object type="Pond" x="40" y="8"/><object type="Start" x="40" y="8"/>');
  const maps = [
    [mapOf(["11"], objects), 0, 0],
    [mapOf(["33"]), 2, 0],
  ];
  const { levels, content, diagnostics } = await loadLand(
    tiledLand(maps, { toml: `spawns = "Start"\n${STRETCHED.toml}` }),
  );
  expect(diagnostics).toEqual([]);
  expect(levels[0].objects[0].transform.slice(0, 3)).toEqual([2.5, 0.9, 0.5]);
  expect(content.map.spawns[0].position).toEqual([2.5, 0.4, 0.5]);
});

test.each([8, -8])("a floor that is offset by %i pixels, half a cell, has no hole at its border", async (offset) => {
  const map = mapOf(["11", "11"], "", sheet(), { offsetx: offset, offsety: offset });
  const { levels } = await loadLand(tiledLand([[map, 0, 0]]));
  expect([...levels[0].picture.terrain.grid.cells]).toEqual([1, 1, 1, 1]);
});

test("the fields of a Tiled world's level are its map's properties, with its class's defaults and its references", async () => {
  const properties = '<properties><property name="exit" type="object" value="4"/></properties>';
  const map = mapOf(["1"], properties).replace("<map", '<map class="Cave"');
  const propertyTypes = [{ type: "class", name: "Cave", members: [{ name: "echo", type: "int", value: 2 }] }];
  const files = { "land.tiled-project": JSON.stringify({ propertyTypes }) };
  const { levels } = await loadLand(tiledLand([[map, 0, 0]], { files }));
  expect(levels[0].fields).toEqual({ echo: 2, exit: "0.tmx/4" });
});

test("an LDtk marker goes by its field `name`, else by its id", async () => {
  const flags = [thing("f1", "Flag", [1, 1], { name: "north" }), thing("f2", "Flag", [2, 2], { name: null })];
  const files = { "land.ldtk": worldFile([room("A", [0, 0], flags)]), "stone.png": "" };
  const { content } = await loadLand(mod("a:land", worldToml('markers = "Flag"'), undefined, files));
  expect(content.map.markers.map(({ name }) => name)).toEqual(["north", "a/f2"]);
});
