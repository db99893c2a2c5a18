import { join } from "node:path";
import { expect, test } from "vitest";
import { load } from "../../host/load/load.ts";
import { mod, workshopWith } from "../support/workshop.ts";

const stray = (before: string, after = "") => Buffer.concat([Buffer.from(before), Buffer.of(0x92), Buffer.from(after)]);
const WORLD = '[[declares.world]]\nid = "w"\nfile = "w.tmx"\npixels_per_metre = 16';

test.each([
  ["a/b/mod.toml", "", stray('[mod]\nversion = "1.0.0" # é')],
  ["a/b/server.ts", "", stray("export function init() {}\n// é")],
  ["a/b/words.json", "", stray('[\n"é', '"]')],
  ["a/b/maps/m.json", "", stray('{\n"name": "é', '"}')],
  ["a/b/data/spawners/s.ron", "", stray("[]\n// é")],
  ["a/b/m.gltf", '[[declares.archetype]]\nid = "m"\nscene = "m.gltf"', stray('{\n"extras": "é', '"}')],
  ["a/b/w.tmx", WORLD, stray("<map>\n<!-- é", " --></map>")],
  ["server.toml", "", stray("[session]\n# é")],
])("one stray byte in %s is an error at its line", async (path, manifest, bytes) => {
  const script = path.endsWith("words.json") ? 'import w from "./words.json"; export const init = () => w;' : "";
  const workshop = workshopWith({ ...mod("a:b", manifest, script), [path]: bytes });
  const { diagnostics } = await load({ workshop, mods: ["a:b"] }).catch((error) => error);
  const found = diagnostics.filter(({ code }) => code === "not-utf-8");
  expect(found).toMatchObject([{ severity: "error", file: join(workshop, path), line: 2 }]);
});
