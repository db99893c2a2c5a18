import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { UNWATCHED } from "../../host/content/workshop.ts";
import { LoadMemo } from "../../host/load/load-memo.ts";
import { loadWorkshop } from "../../host/load/load-workshop.ts";
import { WarmLoader } from "../../host/load/warm-loader.ts";
import { packageRoot } from "../../host/runtime/package-paths.ts";
import { mod, workshopWith, writeFiles } from "../support/workshop.ts";

const model = (path: string) => readFileSync(join(packageRoot, "workshop/tutorial", path));
const MANIFEST = `[[declares.archetype]]\nid = "m"\nscene = "m.glb"\n`;

test("a warm loader gives what is unchanged as the same objects, and tells when init or what it uses has changed", async () => {
  const code = (count: number, other: number) => `const COUNT = ${count}; function build() { return COUNT; }
    function tick() { return ${other}; }
    export function init() { build(); console.log("tick", build.tick); } export function on_tick() { tick(); }`;
  const workshop = workshopWith(mod("a:m", MANIFEST, code(1, 1), { "m.glb": model("doors/door.glb") }));
  const loader = new WarmLoader({ workshop });
  onTestFinished(() => loader.close());
  const first = await loader.load();
  writeFiles(workshop, { "a/m/server.ts": code(1, 2) });
  const second = await loader.load();
  writeFiles(workshop, { "a/m/server.ts": code(2, 2) });
  const third = await loader.load();

  expect(second.content.scenes[0]).toBe(first.content.scenes[0]);
  expect([...second.files].map(([hash, bytes]) => bytes === first.files.get(hash))).not.toContain(false);
  expect(second.inits.get("a:m")).toBe(first.inits.get("a:m"));
  expect(third.inits.get("a:m")).not.toBe(first.inits.get("a:m"));
});

test("files that have rested are not read again until they change", async () => {
  vi.spyOn(Date, "now").mockReturnValue(Date.now() + 600_000);
  onTestFinished(() => void vi.restoreAllMocks());
  const workshop = workshopWith(mod("a:m", MANIFEST, undefined, { "m.glb": model("doors/door.glb") }));
  const memo = new LoadMemo();
  const files = async () =>
    (await loadWorkshop({ workshop }, UNWATCHED, null, memo)).loaded.content.mods.find(({ id }) => id === "a:m").files;
  const first = await files();
  expect(await files()).toBe(first);
  writeFiles(workshop, { "a/m/m.glb": model("doors/button.glb") });
  expect((await files())[0].size).toBe(model("doors/button.glb").length);
  const before = await files();
  writeFiles(workshop, { "a/m/more/new.txt": "" });
  expect(await files()).not.toBe(before);
});
