import { join } from "node:path";
import { expect, test } from "vitest";
import { inspectFile } from "../../host/load/inspect/inspect-file.ts";
import { createLoader } from "../../host/load/workshop/load-workshop.ts";
import { modyardIn } from "../support/command.ts";
import { corpusOf } from "../support/corpus.ts";
import { entityLayer, ldtkEntity, ldtkLevel, ldtkProject } from "../support/ldtk.ts";
import { folderWith } from "../support/workshop.ts";

const inspect = (file: string) => inspectFile({ file }, createLoader());
const project = (externalRelPath: string) =>
  JSON.stringify(ldtkProject([ldtkLevel("Hall", null, { externalRelPath })]));
const hall = JSON.stringify(ldtkLevel("Hall", [entityLayer(ldtkEntity("e", "Chest\u001b[2J"))]));

for (const { name, path, expected } of corpusOf("ldtk")) {
  test(`${name} has the levels and objects that its corpus expects`, async () => {
    const { report, diagnostics } = await inspect(path);
    expect(diagnostics.map(({ code }) => code)).toEqual(expected.missingRefs.map(() => "missing-image"));
    expect(report.value.levels).toHaveLength(expected.levels.length);
    for (const [index, { id, uid, name, bounds, countByKind, samples }] of expected.levels.entries()) {
      const { objects, ...level } = report.value.levels[index];
      const { x, y, w: width, h: height } = bounds;
      expect(level).toEqual({ id: id ?? String(uid), name, bounds: { x, y, width, height } });
      const counts = {};
      for (const { kind } of objects) counts[kind] = (counts[kind] ?? 0) + 1;
      expect(counts).toEqual(countByKind);
      for (const { id, kind, topLeft } of samples) {
        expect(objects).toContainEqual({ id: id ?? expect.any(String), kind, x: topLeft[0], y: topLeft[1] });
      }
    }
  });
}

test("the command prints a project as JSON, or as text that a terminal only shows", () => {
  const modyard = modyardIn(folderWith({ "w.json": project("w/Hall.ldtkl"), "w/Hall.ldtkl": hall }));
  expect(JSON.parse(modyard("inspect", "w.json", "--json").stdout)).toEqual({
    levels: [
      {
        id: "hall",
        name: "Hall",
        bounds: { x: 0, y: 0, width: 32, height: 32 },
        objects: [{ id: "e", kind: "Chest\u001b[2J", x: 16, y: 16 }],
      },
    ],
    diagnostics: [expect.objectContaining({ code: "missing-image", file: "w.json" })],
  });
  expect(modyard("inspect", "w.json").stdout).toContain("Chest\\u001b[2J at [16, 16] (e)");
});

test("a project reaches above its folder, but never out of its mod", async () => {
  const files = { "a/w.ldtk": project("../Hall.ldtkl"), "Hall.ldtkl": hall, "a/stone.png": "" };
  expect(await inspect(join(folderWith(files), "a/w.ldtk"))).toMatchObject({ report: {}, diagnostics: [] });
  const confined = await inspect(join(folderWith({ ...files, "a/mod.toml": "" }), "a/w.ldtk"));
  expect(confined).toEqual({ diagnostics: [expect.objectContaining({ code: "outside-mod" })] });
});

test("JSON that no level editor wrote is refused as such", async () => {
  const { diagnostics } = await inspect(join(folderWith({ "a.json": '{ "name": "a" }' }), "a.json"));
  expect(diagnostics).toMatchObject([{ code: "wrong-file-type" }]);
});
