import { MeshBasicMaterial, Raycaster, Vector3 } from "three";
import { describe, expect, test } from "vitest";
import { chunksOf } from "../../host/features/worlds/page/level-chunks.ts";
import { LevelPicture } from "../../host/features/worlds/page/level-picture.ts";
import { ldtkLevel, tileLayer } from "../support/ldtk.ts";
import { layer, loadLand, mapOf, RED, sheet, squares, tiledLand } from "../support/tiled-land.ts";
import { mod } from "../support/workshop.ts";
import { worldFile } from "../support/world.ts";

/** The tile 7, of 32 by 48 pixels. */
const big = (keys = "", body = "") =>
  `${sheet()}<tileset firstgid="7" ${keys}>${body}<tile id="0"><image source="big.png"/></tile></tileset>`;
const FILES = { "big.png": squares(16, [RED, RED], [RED, RED], [RED, RED]) };
const FLOOR = ["1111", "1111", "1111", "1111"];

const draw = (maps, toml = "") => drawMod(tiledLand(maps, { toml, files: FILES }));
const drawOne = (map, toml = "") => draw([[map, 0, 0]], toml);

async function drawMod(files) {
  const { levels, diagnostics } = await loadLand(files);
  expect(diagnostics).toEqual([]);
  const pictures = levels.map(({ picture }) => new LevelPicture(picture));
  const materials = { plain: new MeshBasicMaterial(), tiles: (name) => new MeshBasicMaterial({ name }) };
  const chunks = pictures.flatMap(chunksOf);
  const groups = chunks.map((chunk) => chunk.build(materials, pictures));
  for (const group of groups) group.updateMatrixWorld();
  const meshes = groups.flatMap(({ children }) => children.slice(1));
  const hitsOf = (origin, direction, objects = meshes) =>
    new Raycaster(new Vector3(...origin), new Vector3(...direction)).intersectObjects(objects);
  /** What a ray meets first, in drawing order: each as the `[x, y]` of the pixel in its image, with the height there. */
  const seen = (origin, direction) =>
    hitsOf(origin, direction)
      .filter(({ distance }, _, [first]) => distance < first.distance + 1e-4)
      .sort((a, b) => a.object.renderOrder - b.object.renderOrder || a.faceIndex - b.faceIndex)
      .flatMap(({ object, face, barycoord, point }) => {
        const { place, source, color } = object.geometry.attributes;
        const at = (axis) =>
          barycoord.dot(new Vector3(...[face.a, face.b, face.c].map((to) => place.getComponent(to, axis))));
        const [x, y, width, height] = source.array.slice(face.a * 4);
        const pixel = [Math.floor(x + (at(0) % 1) * width), Math.floor(y + (at(1) % 1) * height)];
        const tint = [...color.array.slice(face.a * 4, face.a * 4 + 4)];
        return width > 0 ? { pixel, y: Math.round(point.y * 100) / 100 + 0, tint } : [];
      });
  /** Down onto the pixel `[x, y]` of the world. */
  const above = (x, y) => seen([(x + 0.3) / 16, 9, (y + 0.6) / 16], [0, -1, 0]);
  const pixels = (x, y) => above(x, y).map(({ pixel }) => pixel);
  return { chunks, groups, meshes, hitsOf, seen, above, pixels };
}

describe("a tile", () => {
  test("lies on its cell and runs down a wall's sides, and one over a hole is not drawn", async () => {
    const { above, seen } = await drawOne(mapOf(["120"], layer("Deco", ["004"])));
    expect([above(3, 5), above(19, 5), above(35, 5)]).toMatchObject([
      [{ pixel: [3, 5], y: 0 }],
      [{ pixel: [19, 5], y: 2 }],
      [],
    ]);
    const side = (y) => seen([0.5, y, 0.2], [1, 0, 0])[0].pixel;
    expect([side(1.9), side(0.9), side(0.1)]).toEqual([
      [19, 1],
      [19, 1],
      [19, 14],
    ]);
  });

  test("that Tiled has turned clockwise has its bottom left at the top left, and keeps its cell's corner", async () => {
    const turned = layer("Deco", ["0000", "0000", "0000", "7000"]).replace("7", 0xa000_0007);
    const { pixels } = await drawOne(mapOf(FLOOR, turned, big()));
    expect([pixels(0, 32)[1], pixels(47, 63)[1], pixels(0, 31)[1]]).toEqual([[0, 47], [31, 0], undefined]);
  });

  test.each([
    ["at its own size", "", [16, 0, 47, 47]],
    ["at the grid's size", 'tilerendersize="grid"', [16, 32, 31, 47]],
    ["fitted into its cell", 'tilerendersize="grid" fillmode="preserve-aspect-fit"', [19, 32, 29, 47]],
    ["by an offset that is scaled as it is", 'tilerendersize="grid"', [20, 34, 35, 49], '<tileoffset x="8" y="6"/>'],
  ])("is drawn %s", async (_, keys, [left, top, right, bottom], offset = "") => {
    const { pixels } = await drawOne(mapOf(FLOOR, layer("Deco", ["0000", "0000", "0700", "0000"]), big(keys, offset)));
    const inside = [pixels(left, top), pixels(right, bottom)];
    const outside = [pixels(left - 1, top), pixels(right + 1, bottom), pixels(right, bottom + 1)];
    expect([...inside, ...outside].map(({ length }) => length)).toEqual([2, 2, 1, 1, 1]);
  });

  test("that spans several heights lies on each", async () => {
    const { above } = await drawOne(mapOf(["12", "31", "11"], layer("Deco", ["00", "00", "70"]), big()));
    expect([above(4, 4)[1], above(20, 4)[1], above(4, 20)[1]]).toMatchObject([
      { pixel: [4, 4], y: 0 },
      { pixel: [20, 4], y: 2 },
      { pixel: [4, 20], y: 0.4 },
    ]);
  });

  test("shares a mesh with the others of its image, unless that would put it under one that it covers", async () => {
    const grid = big('tilerendersize="grid"');
    expect((await drawOne(mapOf(["171"], "", grid))).meshes).toHaveLength(2);
    const { meshes, pixels } = await drawOne(mapOf(["17"], layer("Deco", ["40"], { offsetx: 8 }), grid));
    expect([meshes.length, pixels(16, 0)]).toEqual([
      3,
      [
        [0, 1],
        [8, 16],
      ],
    ]);
  });
});

describe("tile objects", () => {
  const objects = (body, keys = "") => mapOf(FLOOR, `<objectgroup ${keys}>${body}</objectgroup>`, big());

  test("are scaled, flipped, turned, tinted and faded", async () => {
    const object = `<object gid="${0x8000_0007}" x="16" y="8" width="16" height="24" rotation="90" opacity="0.5"/>`;
    const { above } = await drawOne(objects(object, 'offsetx="2" tintcolor="#ff0000" opacity="0.8"'));
    expect([above(18, 8)[1], above(41, 23)[1], above(17, 8)[1]]).toEqual([
      { pixel: [30, 47], y: 0, tint: [1, 0, 0, expect.closeTo(0.4)] },
      expect.objectContaining({ pixel: [0, 1] }),
      undefined,
    ]);
  });

  test.each([
    [
      "",
      [
        [16, 18],
        [0, 16],
      ],
    ],
    [
      'draworder="index"',
      [
        [0, 16],
        [16, 18],
      ],
    ],
  ])("are drawn from the top down, or as listed (%s)", async (keys, wanted) => {
    const { pixels } = await drawOne(objects('<object gid="4" y="18"/><object gid="5" y="16"/>', keys));
    expect(pixels(0, 2).slice(1)).toEqual(wanted);
  });

  test("are not drawn if they are hidden, or stand for an entity or a marker", async () => {
    const all = ['visible="0"', 'type="Box"', 'type="Flag"', 'type="Bush"'];
    const map = objects(all.map((keys, at) => `<object gid="4" x="${at * 16}" y="16" ${keys}/>`).join(""));
    const { pixels } = await drawOne(map, 'markers = "Flag"\nkinds = { Box = "crate" }');
    expect(all.map((_, at) => pixels(at * 16, 0).length)).toEqual([1, 1, 1, 2]);
  });
});

describe("an image layer", () => {
  const image = (keys) => `<imagelayer ${keys}><image source="big.png"/></imagelayer>`;

  test("lies at its offset, in its place among the layers", async () => {
    const { pixels } = await drawOne(
      mapOf(FLOOR, image('offsetx="5" offsety="-3"') + layer("Deco", ["4000", ...Array(3).fill("0000")])),
    );
    expect([pixels(5, 0), pixels(36, 44).at(-1), pixels(37, 44).length]).toEqual([
      [
        [5, 0],
        [0, 3],
        [5, 16],
      ],
      [31, 47],
      1,
    ]);
  });

  test("repeats both ways along an axis, as far as its level's border", async () => {
    const { pixels } = await draw([
      [mapOf(FLOOR, image('offsetx="40" repeatx="1"')), 0, 0],
      [mapOf(FLOOR), 4, 0],
    ]);
    const wanted = [[24, 0], [23, 0], undefined, undefined];
    expect([pixels(0, 0), pixels(63, 0), pixels(64, 0), pixels(0, 48)].map((all) => all[1])).toEqual(wanted);
  });
});

describe("an animation", () => {
  const frames = (...all) => all.map(([tileid, duration]) => `<frame tileid="${tileid}" duration="${duration}"/>`);
  const animation = (...all) => `<animation>${frames(...all).join("")}</animation>`;

  test("shows each frame for its time, and touches its mesh only when the frame changes", async () => {
    const { chunks, pixels } = await drawOne(
      mapOf(["13"], "", sheet(`<tile id="0">${animation([3, 100], [4, 300])}</tile>`)),
    );
    const [mesh] = chunks[0].animated;
    const at = (milliseconds) => [mesh.animate(milliseconds), pixels(0, 0)[0][0], pixels(16, 0)[0][0]];
    expect([0, 99, 100, 399, 4000].map(at)).toEqual([
      [true, 0, 32],
      [false, 0, 32],
      [true, 16, 32],
      [false, 16, 32],
      [true, 0, 32],
    ]);
  });

  test("goes from one image to another", async () => {
    const second = `<tile id="1"><image source="sheet.png"/>${animation([0, 10], [1, 10])}</tile>`;
    const { chunks, pixels } = await drawOne(mapOf(["8"], "", big('tilerendersize="grid"', second)));
    const at = (milliseconds) => {
      for (const mesh of chunks[0].animated) mesh.animate(milliseconds);
      return pixels(15, 15);
    };
    expect([0, 10].map(at)).toEqual([[[30, 46]], [[45, 31]]]);
  });

  test("ends at a frame that has no duration, and then is no more work than a still tile", async () => {
    const { chunks, pixels } = await drawOne(
      mapOf(["13"], "", sheet(`<tile id="0">${animation([3, 100], [4, 0])}</tile>`)),
    );
    expect([chunks[0].animated, pixels(0, 0)]).toEqual([[], [[16, 16]]]);
  });
});

describe("at a border", () => {
  const ROWS = ["1122", "1211", "3311", "1021"];
  const halves = (rows, shift = 0) =>
    [0, 2].map((x) => [mapOf(rows.map((row) => row.slice(x, x + 2))), x, x ? shift : 0]);
  /** From inside the ground too, so that a buried side counts. */
  const sidesOf = ({ groups, hitsOf, seen }) =>
    [-1, 0.2, 1.3].flatMap((y) =>
      [0.3, 0.8, 1.3, 1.8, 2.3, 2.8, 3.3].flatMap((z) =>
        [1, -1].map((way) => {
          const ray = [
            [2 - way / 2, y, z],
            [way, 0, 0],
          ];
          return [hitsOf(...ray, groups).filter(({ distance }) => distance < 0.6).length, seen(...ray)[0]?.pixel];
        }),
      ),
    );

  test("two levels have just the sides that one would have, with the same pictures", async () => {
    expect(sidesOf(await draw(halves(ROWS)))).toEqual(sidesOf(await drawOne(mapOf(ROWS))));
  });

  test("a side is bare just where the next level leaves it so, though their cells do not line up", async () => {
    const { groups, hitsOf } = await draw(halves(["1220", "1210"], 0.5));
    const isBare = (y, z) => hitsOf([2.4, y, z], [-1, 0, 0], groups).some(({ distance }) => distance < 0.5);
    expect([isBare(-1, 0.4), isBare(1, 0.6), isBare(1, 1.4), isBare(1, 1.6), isBare(-1, 1.6)]).toEqual([
      true,
      false,
      false,
      true,
      false,
    ]);
  });

  test.each([
    [
      "of levels",
      (rows, deco) =>
        [0, 2].map((x) => [
          mapOf(
            rows.map((row) => row.slice(x, x + 2)),
            deco(x, x + 2),
            big(),
          ),
          x,
          0,
        ]),
      1,
    ],
    ["of chunks", (rows, deco) => [[mapOf(rows, deco(0, 34), big()), 0, 0]], 31],
  ])(
    "%s, a large tile goes on over the next floor, and under what is drawn above its layer",
    async (_, mapsOf, column) => {
      const rowsOf = (last, from = 0, to = column + 3) =>
        ["", "", last].map((row) => row.padEnd(column + 3, "0").slice(from, to));
      const deco = (from, to) =>
        layer("Trees", rowsOf(`${"0".repeat(column)}7`, from, to)) +
        layer("Roof", rowsOf(`${"0".repeat(column)}04`, from, to));
      const { pixels } = await draw(
        mapsOf(
          rowsOf("").map((row) => row.replaceAll("0", "1")),
          deco,
        ),
      );
      expect(pixels(column * 16 + 20, 40)).toEqual([
        [4, 8],
        [20, 40],
        [4, 24],
      ]);
    },
  );

  test("LDtk's tiles end, as in the editor, and its background lies under them", async () => {
    const backdrop = { bgRelPath: "big.png", __bgPos: { topLeftPx: [0, 0], scale: [2, 1], cropRect: [8, 8, 12, 32] } };
    const levels = [
      ldtkLevel("A", [tileLayer({ px: [16, 0], t: 1 })], { pxWid: 24, ...backdrop }),
      ldtkLevel("B", [], { worldX: 24 }),
    ];
    const toml = '[[declares.world]]\nid = "land"\nfile = "land.ldtk"\npixels_per_metre = 16';
    const { pixels } = await drawMod(
      mod("a:land", toml, undefined, { ...FILES, "land.ldtk": worldFile(levels), "stone.png": "" }),
    );
    expect([pixels(23, 0), pixels(24, 0)]).toEqual([
      [
        [19, 8],
        [23, 0],
      ],
      [],
    ]);
  });
});
