import { expect, test } from "vitest";
import { glbOf } from "../support/glb.ts";
import { labMod, labOf, near } from "../support/lab.ts";
import { box, script, sessionOf, takeLogs } from "../support/session.ts";
import { mod } from "../support/workshop.ts";

const shape = (id: string, fields: string) =>
  `[[declares.archetype]]\nid = "${id}"\nshape = { kind = "${id}", ${fields} }\n`;
const scene = (id: string, more = "") => `[[declares.archetype]]\nid = "${id}"\nscene = "gate.glb"\n${more}\n`;
const GATE = glbOf([
  { name: "hinge", position: [-1, 0, 0], children: [{ name: "leaf", position: [1, 1, 0], box: [2, 2, 0.2] }] },
  { name: "post", position: [-1.5, 1, 0], box: [0.5, 2, 0.5] },
]);

/** How far each face of what stands at [0, 10, 0] is from there, by rays from outside: along x, y and z. */
const MEASURE =
  "return [[1,0,0],[0,1,0],[0,0,1]].map((d) => 9 - (raycast(vec.add([0,10,0], vec.scale(d, 9)), vec.scale(d, -1), { maxDistance: 9 })?.distance ?? 9))";

test("each shape's collider has the full extents that the manifest gives, centred, and scales with the entity", async () => {
  const manifest = [
    shape("box", "size = [1, 2, 3]"),
    shape("sphere", "radius = 1.5"),
    shape("capsule", "radius = 0.5, length = 2"),
    shape("cylinder", "radius = 2, height = 1"),
  ].join("");
  const { run } = await labOf(labMod("test:lab", manifest));
  const measure = async (id: string, more = "") => {
    await run(`kept.it?.despawn(); kept.it = Entity.spawn("${id}", { position: [0, 10, 0], ${more} })`);
    return run(MEASURE);
  };
  expect(await measure("box")).toEqual(near([0.5, 1, 1.5]));
  expect(await measure("sphere")).toEqual(near([1.5, 1.5, 1.5]));
  expect(await measure("capsule")).toEqual(near([0.5, 1.5, 0.5]));
  expect(await measure("cylinder")).toEqual(near([2, 0.5, 2]));
  expect(await measure("box", "yaw: Math.PI / 2")).toEqual(near([1.5, 1, 0.5]));
  expect(await measure("box", "scale: [-2, 1, 2]")).toEqual(near([1, 1, 3]));
  expect(await measure("sphere", "scale: [1, 2, 3]")).toEqual(near([1.5, 3, 4.5]));
  expect(await measure("capsule", "scale: 2")).toEqual(near([1, 3, 1]));
  expect(await measure("cylinder", "scale: [1, 4, 0.5]")).toEqual(near([2, 2, 1]));
});

test("a solid blocks a walker, seen or not, and what is not solid does not", async () => {
  const manifest =
    box("wall", [4, 3, 0.2]) + box("glass", [4, 3, 0.2], "visible = false") + box("mist", [4, 3, 0.2], "solid = false");
  const { session, run } = await labOf(labMod("test:lab", manifest));
  const ada = await session.join("ada");
  const reached = async (code: string) => {
    await ada.teleport([0, 0, 0]);
    await run(`kept.it?.despawn(); kept.it = ${code}`);
    await ada.walkTo([0, 0, 4]);
    return ada.position[2];
  };
  const at = "{ position: [0, 1.5, 2] }";
  expect(await reached(`Entity.spawn("wall", ${at})`)).toBeCloseTo(1.6, 1);
  expect(await reached(`Entity.spawn("glass", ${at})`)).toBeCloseTo(1.6, 1);
  expect(await reached(`Entity.spawn("wall", ${at}); kept.it.visible = false`)).toBeCloseTo(1.6, 1);
  expect(await reached(`Entity.spawn("mist", ${at})`)).toBeCloseTo(4, 1);
});

test("a part reads and writes like an entity, and its collider moves with it", async () => {
  const manifest =
    scene("gate") + scene("hull", 'collider = "hull"') + scene("boxed", 'collider = "box"') + box("plain", [1, 1, 1]);
  const { session, run, heard } = await labOf(labMod("test:lab", manifest, "", { "gate.glb": GATE }));
  const ada = await session.join("ada");
  const reached = async () => {
    await ada.teleport([0, 0, 0]);
    await ada.walkTo([0, 0, 6]);
    return Math.round(ada.position[2] * 10) / 10;
  };
  for (const id of ["gate", "hull", "boxed"]) {
    await run(`kept.gate?.despawn(); kept.gate = Entity.spawn("${id}", { position: [0, 0, 3] })`);
    expect(await reached(), `${id}, shut`).toBe(2.6);
    await run('kept.gate.part("hinge").yaw = -Math.PI / 2');
    expect(await reached(), `${id}, with the leaf's parent turned`).toBe(6);
    await run('kept.gate.part("hinge").yaw = 0; kept.gate.part("leaf").position = [1, 1, 1]');
    expect(await reached(), `${id}, with the leaf moved`).toBe(3.6);
  }

  await run('Object.assign(kept.gate.part("hinge/leaf"), { color: "#F00", visible: false, label: "hi", scale: 2 })');
  const leaf =
    'const p = kept.gate.part("hinge").part("leaf"); return [p.path, p.color, p.visible, p.label, p.scale, p === kept.gate.part("leaf")]';
  expect(await run(leaf)).toEqual(["hinge/leaf", "#ff0000", false, "hi", [2, 2, 2], true]);
  expect(await run('return kept.gate.part("post").position')).toEqual([-1.5, 1, 0]);
  expect(await run('kept.plain = Entity.spawn("plain"); return kept.plain.part("") === kept.plain')).toBe(true);
  await heard();

  await run('kept.gate.part("leef")');
  await run('kept.plain.part("cap")');
  expect(await heard()).toEqual([
    expect.stringContaining('no part "leef"; did you mean "leaf"?'),
    expect.stringContaining("is a shape, so it has no part"),
  ]);
});

test("only the enabled mods' archetypes can be spawned", async () => {
  const spawner = script('export function init() { Entity.spawn("own"); Entity.spawn("test:off/archetype/thing") }');
  const session = await sessionOf(
    [mod("test:on", box("own", [1, 1, 1]), spawner), mod("test:off", box("thing", [1, 1, 1]))],
    { mods: ["test:on"] },
  );

  expect(await session.entities()).toEqual([{ archetype: "test:on/archetype/own", id: "", position: [0, 0, 0] }]);
  expect(takeLogs(session)).toEqual([expect.stringContaining('no mod "test:off" is enabled')]);
});
