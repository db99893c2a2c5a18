import { join } from "node:path";
import { expect, test } from "vitest";
import { inspectFile } from "../../host/load/inspect/inspect-file.ts";
import { createLoader } from "../../host/load/workshop/load-workshop.ts";
import { triangle } from "../formats/gltf/support.ts";
import { corpusOf } from "../support/corpus.ts";
import { folderWith } from "../support/workshop.ts";

const inspect = (files, path) => inspectFile({ file: join(folderWith(files), path) }, createLoader());

for (const { name, path, expected } of corpusOf("gltf")) {
  test(`${name} is inspected with all its files found`, async () => {
    const { report, diagnostics } = await inspectFile({ file: path }, createLoader());
    expect([diagnostics, report.value.triangles]).toEqual([[], expected.triangles]);
    expect(report.value.parts.map((part) => part.split("/").at(-1))).toEqual(expected.nodeNames);
  });
}

test("a model reaches the files of its own mod, and no others", async () => {
  const model = triangle();
  const files = { "kites/art/a.GLTF": model.gltf("../a.bin"), "kites/a.bin": model.bin() };
  expect((await inspect({ ...files, "kites/mod.toml": "" }, "kites/art/a.GLTF")).report.value.triangles).toBe(1);
  expect(await inspect({ ...files, "kites/art/mod.toml": "" }, "kites/art/a.GLTF")).toMatchObject({
    diagnostics: [{ severity: "error", code: "outside-mod" }],
  });
});

test.each([
  ["gone.glb", "missing-file"],
  ["a.fbx", "wrong-file-type"],
])("inspecting %s gives %s", async (path, code) => {
  expect(await inspect({ "a.fbx": "" }, path)).toMatchObject({ diagnostics: [{ code }] });
});
