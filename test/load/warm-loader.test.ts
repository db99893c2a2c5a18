import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { WarmLoader } from "../../host/load/process/warm-loader.ts";
import { LoadMemo } from "../../host/load/workshop/load-memo.ts";
import { loadWorkshop } from "../../host/load/workshop/load-workshop.ts";
import { packageRoot } from "../../host/runtime/package-paths.ts";
import { ModIsolate } from "../../host/sandbox/mod-isolate.ts";
import { IMPORTS, mapText, town } from "../features/maps/objects/support.ts";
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
  expect(second.initHashes.get("a:m")).toBe(first.initHashes.get("a:m"));
  expect(third.initHashes.get("a:m")).not.toBe(first.initHashes.get("a:m"));
});

test("files that have rested are not read again until they change", async () => {
  vi.spyOn(Date, "now").mockReturnValue(Date.now() + 600_000);
  onTestFinished(() => void vi.restoreAllMocks());
  const workshop = workshopWith(mod("a:m", MANIFEST, undefined, { "m.glb": model("doors/door.glb") }));
  const memo = new LoadMemo();
  const files = async () =>
    (await loadWorkshop({ workshop }, { memo })).loaded.content.mods.find(({ id }) => id === "a:m").files;
  const first = await files();
  expect(await files()).toBe(first);
  writeFiles(workshop, { "a/m/m.glb": model("doors/button.glb") });
  expect((await files())[0].size).toBe(model("doors/button.glb").length);
  const before = await files();
  writeFiles(workshop, { "a/m/more/new.txt": "" });
  expect(await files()).not.toBe(before);
});

test("map objects are built again only when their script, their entry or the ground changes", async () => {
  const script = (height) => `${IMPORTS} defineMapObject("post", {
    fields: z.strictObject({ extra: z._default(z.number(), 0) }),
    build: ({ fields, readGroundHeight }) => ({
      collider: { shape: box({ size: [1, ${height} + fields.extra + readGroundHeight(0, 0), 1] }) },
    }),
  });`;
  const post = (extra) => ({ post: { kind: "post", position: [0, 0, 0], fields: { extra } } });
  const workshop = workshopWith(town(script(1), post(0)), mod("a:other", "", "export function init() {}"));
  const memo = new LoadMemo();
  const runs = vi.spyOn(ModIsolate.prototype, "call");
  onTestFinished(() => void vi.restoreAllMocks());
  const after = async (files) => {
    writeFiles(workshop, files);
    runs.mockClear();
    const { content } = (await loadWorkshop({ workshop, map: "green" }, { memo })).loaded;
    const { min, max } = content.archetypes[content.map.props[0].archetype].form.bounds;
    return { height: max[1] - min[1], ran: runs.mock.calls.length > 0 };
  };
  expect(await after({})).toEqual({ height: 1, ran: true });
  expect(await after({ "a/other/server.ts": "export function on_start() {}" })).toEqual({ height: 1, ran: false });
  expect(await after({ "a/town/server.ts": script(2) })).toEqual({ height: 2, ran: true });
  expect(await after({ "a/town/maps/green.json": mapText(post(1)) })).toEqual({ height: 3, ran: true });
  const raised = mapText(post(1), { heights: 3 });
  expect(await after({ "a/town/maps/green.json": raised })).toEqual({ height: 4, ran: true });
});
