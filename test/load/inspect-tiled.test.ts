import { join } from "node:path";
import { zstdCompressSync } from "node:zlib";
import { expect, test } from "vitest";
import { inspectFile } from "../../host/load/inspect/inspect-file.ts";
import { createLoader } from "../../host/load/workshop/load-workshop.ts";
import { tmx, tsx } from "../formats/tiled/support.ts";
import { modyardIn } from "../support/command.ts";
import { folderWith } from "../support/workshop.ts";

const inspect = (file: string) => inspectFile({ file }, createLoader());

test("the command prints a world's maps where they really lie, whatever size the world gives", () => {
  const cell = zstdCompressSync(Buffer.of(1, 0, 0, 0)).toString("base64");
  const cave = `<layer><data encoding="base64" compression="zstd">
    <chunk x="-2" y="1" width="1" height="1">${cell}</chunk></data></layer>
    <objectgroup><object id="3" gid="1" x="8" y="40"/></objectgroup>`;
  const folder = folderWith({
    "land.world": JSON.stringify({ patterns: [{ regexp: "(\\d)_(\\d)", multiplierX: 100, multiplierY: 100 }] }),
    "cave_1_2.tmx": tmx(cave, { infinite: 1 }),
    "tiles.png": "",
  });
  expect(JSON.parse(modyardIn(folder)("inspect", "land.world", "--json").stdout).levels).toEqual([
    {
      id: "cave_1_2.tmx",
      name: "cave_1_2",
      bounds: { x: 68, y: 216, width: 16, height: 16 },
      objects: [{ id: "3", kind: null, x: 8, y: 24 }],
    },
  ]);
});

test("a map in a mod reads neither a tileset nor a project from outside it", async () => {
  const folder = folderWith({
    "broken.tiled-project": "{",
    "set.tsx": tsx(),
    "a/mod.toml": "",
    "a/map.tmx": tmx("", {}, '<tileset firstgid="1" source="../set.tsx"/>'),
  });
  expect((await inspect(join(folder, "a/map.tmx"))).diagnostics).toMatchObject([{ code: "outside-mod", line: 3 }]);
});
