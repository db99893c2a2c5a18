import { join } from "node:path";
import { expect, test } from "vitest";
import { findCulprit } from "../../host/server/runner/find-culprit.ts";
import { SimulationEnded } from "../../host/server/runner/simulation-process.ts";
import { replaySession, startSession } from "../../host/testing/index.ts";
import { disabledIn, logsOf } from "../sandbox/support.ts";
import { gridGlb } from "../support/glb.ts";
import { loadMods } from "../support/loading.ts";
import { box, script } from "../support/session.ts";
import { folderWith, mod, workshopWith } from "../support/workshop.ts";

const FINE = gridGlb(400, 8);
const FLOOR = '[[declares.archetype]]\nid = "floor"\nscene = "floor.glb"\n';
const floor = (model, manifest = FLOOR) =>
  mod("t:floor", manifest, script('export function init() { Entity.spawn("floor", { position: [0, 0.3, 20] }); }'), {
    "floor.glb": model,
  });
const town = (model) =>
  mod("t:town", "", undefined, { "maps/m.json": '{ "scene": "m.glb", "spawns": [[0, 1, 0]] }', "maps/m.glb": model });
/** Layer upon layer, each of which meets every triangle, so that the step hangs on a fast machine too. */
const crates = (y: number, z: number) =>
  mod(
    "t:crates",
    box("slab", [8, 0.1, 8], 'body = "dynamic"'),
    script(`export function on_tick({ tick }) {
      if (tick === 70) for (let at = 0; at < 8; at++) Entity.spawn("slab", { position: [0, ${y}, ${z}] });
    }`),
  );
const bystander = mod(
  "t:zz",
  "",
  script(
    'export function on_tick({ tick }) { if ((state.ticks = (state.ticks ?? 0) + 1) !== tick) console.log("lost a tick"); }',
  ),
);

test("a step that hangs on a fine mesh disables the mesh's mod, the save opens again, and the recording repeats", {
  timeout: 240_000,
}, async () => {
  const folder = folderWith();
  const [save, record] = [join(folder, "world.db"), join(folder, "session.rec")];
  const workshop = workshopWith(floor(FINE), crates(0.34, 20), bystander);
  const first = await startSession({ workshop, save, record });
  await first.step(100).finally(() => first.close());
  expect([first.tick, disabledIn(first), logsOf(first, "t:zz")]).toEqual([100, ["t:floor"], []]);
  expect(logsOf(first, "t:floor")).toEqual([
    expect.stringMatching(/^t:floor is disabled: it hung the simulation in the physics step/),
  ]);
  expect(await replaySession(record, { workshop })).toMatchObject({ ticks: 100, differences: [] });

  const second = await startSession({ workshop, save });
  await second.step(30).finally(() => second.close());
  expect(second.tick).toBe(130);
  expect(disabledIn(second).filter((id) => id !== "t:floor")).toEqual([]);
});

test("a patch that hangs the step disables the patching mod, and not the mod that it patches", {
  timeout: 240_000,
}, async () => {
  const patch =
    '[needs]\n"t:floor" = "*"\n[[patches.archetype]]\ntarget = "t:floor/archetype/floor"\nscene = "fine.glb"';
  const mods = [
    floor(gridGlb(1, 8)),
    mod("t:patch", patch, undefined, { "fine.glb": FINE }),
    crates(0.34, 20),
    bystander,
  ];
  const session = await startSession({ workshop: workshopWith(...mods) });
  await session.step(100).finally(() => session.close());
  expect([session.tick, disabledIn(session), logsOf(session, "t:zz")]).toEqual([100, ["t:patch"], []]);
});

test("on a map that is too fine, the mod whose bodies hang the step is disabled", { timeout: 240_000 }, async () => {
  const session = await startSession({ workshop: workshopWith(town(FINE), crates(0.04, 0), bystander), map: "m" });
  await session.step(100).finally(() => session.close());
  expect([session.tick, disabledIn(session), logsOf(session, "t:zz")]).toEqual([100, ["t:crates"], []]);
});

test("check warns of a collision mesh that is too fine, in an archetype or a map", async () => {
  const placesOf = async (files, request = {}) => (await loadMods([files], request)).places;
  const [fine, coarse] = [gridGlb(110, 8), gridGlb(110, 12)];
  expect(await placesOf(floor(fine))).toEqual(["fine-mesh t/floor/mod.toml:5:9"]);
  expect(await placesOf(town(fine), { map: "m" })).toEqual(["fine-mesh t/town/maps/m.json:1:12"]);
  for (const files of [floor(coarse), floor(fine, `${FLOOR}collider = "box"`), floor(fine, `${FLOOR}solid = false`)])
    expect(await placesOf(files)).toEqual([]);
});

test("the search finds a mod that the failure needs, whatever the suspect, and none if it needs none", async () => {
  const ids = Array.from({ length: 16 }, (_, at) => `t:${at}`);
  let trials = 0;
  const search = (fails: (running: (id: string) => boolean) => boolean, suspect?: string) => {
    trials = 0;
    const start = async ({ disabled }) => {
      trials++;
      if (fails((id) => !disabled.includes(id))) throw new SimulationEnded({ mod: null, what: "hung" });
    };
    const spawn = () => ({ start, close: async () => {} });
    return findCulprit(
      { start: { content: { mods: ids.map((id) => ({ id })) }, disabled: [] }, spawn, play: async () => {} },
      suspect,
    );
  };
  for (const id of ids) {
    for (const suspect of [undefined, id, "t:5"]) {
      expect(await search((running) => running(id), suspect)).toBe(id);
      expect(trials).toBeLessThanOrEqual(suspect === id ? 2 : 6);
    }
  }
  const both = (running) => running("t:2") && running("t:9");
  expect([await search(both), await search(both, "t:2")]).toEqual(["t:9", "t:2"]);
  expect([await search(() => true), await search(() => false, "t:3")]).toEqual([null, null]);
});
