import { expect, test } from "vitest";
import { openProject } from "../../../host/formats/levels/open-project.ts";
import { defaultFiles } from "../../../host/levels/assets/default-files.ts";
import { inspectFile } from "../../../host/load/inspect/inspect-file.ts";
import { createLoader } from "../../../host/load/workshop/load-workshop.ts";
import { corpusOf } from "../../support/corpus.ts";
import { objectsOf } from "./support.ts";

/** Its two tilesets were saved with smaller images than the one that they name. */
const WARNINGS = { "rs-tiled/templates/example.tmx": ["resized-image", "resized-image"] };

function tally(words) {
  const counts = {};
  for (const word of words) counts[word] = (counts[word] ?? 0) + 1;
  return counts;
}

const near = (values) => values.map((value) => expect.closeTo(value, 3));

for (const { name, path, expected } of corpusOf("tiled")) {
  test(`${name} reads as its expected.json says`, async () => {
    const { value: project, diagnostics } = await openProject(path, defaultFiles());
    expect(diagnostics).toEqual([]);
    const { levels } = project.worlds[0];
    expect(levels.map(({ id, name }) => [id, name])).toEqual(expected.levels.map(({ id, name }) => [id, name]));
    const { report } = await inspectFile({ file: path }, createLoader());
    for (const [index, wanted] of expected.levels.entries()) {
      const { value: data, diagnostics } = await project.readLevel(wanted.id);
      expect(diagnostics.map(({ code }) => code)).toEqual(WARNINGS[name] ?? []);
      const { x, y, w, h } = wanted.bounds ?? { x: 0, y: 0, w: 0, h: 0 };
      expect(levels[index].bounds).toEqual({ x, y, width: w, height: h });
      expect([data.orientation, data.tileWidth, data.tileHeight]).toEqual([wanted.orientation, ...wanted.tileSize]);

      const gidSum = ({ tiles, tilesets }) =>
        tiles.reduce((sum, tile, at) => sum + tile + data.tilesets[tilesets[at]].firstGid, 0);
      const tileLayers = data.layers.filter((layer) => layer.kind === "tiles");
      expect(
        tileLayers.map((layer) => ({ name: layer.name, tiles: layer.tiles.length, gidSum: gidSum(layer) })),
      ).toEqual(wanted.tileLayers);

      const objects = objectsOf(data);
      expect(tally(objects.map((object) => object.type ?? ""))).toEqual(wanted.countByKind);
      expect(tally(objects.map((object) => object.kind))).toEqual(wanted.countByShape);
      expect(report.value.levels[index]).toEqual({
        id: wanted.id,
        name: wanted.name,
        bounds: levels[index].bounds,
        objects: objects.map(({ id, type, x, y }) => ({ id, kind: type, x, y })),
      });
      for (const sample of wanted.samples) {
        const object = objects.find(({ id }) => id === String(sample.id));
        expect(object).toMatchObject({ name: sample.name, type: sample.kind || null, kind: sample.shape });
        expect([object.width, object.height, object.rotation]).toEqual(near([...sample.size, sample.rotation]));
        if (sample.topLeft) expect([object.x, object.y]).toEqual(near(sample.topLeft));
      }
    }
  });
}
