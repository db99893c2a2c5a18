import { expect, test } from "vitest";
import { labMod, labOf } from "../support/lab.ts";
import { cube, modelOf, skinnedCube } from "../web/odd-models.ts";

/** A session with `kept.it`, an entity of this model, at [0, 10, 0]. */
async function labWith(build, more = "") {
  const manifest = `[[declares.archetype]]\nid = "it"\nscene = "it.glb"\n${more}`;
  const { run } = await labOf({ ...labMod("test:lab", manifest), "test/lab/it.glb": modelOf(build).glb() });
  await run('kept.it = Entity.spawn("it", { position: [0, 10, 0] })');
  return run;
}

/** How high the model reaches above its origin at each of these x; null where it is not. */
const topsAt = (...xs) =>
  `return [${xs}].map((x) => { const hit = raycast([x, 15, 0], [0, -1, 0], { maxDistance: 9 }); return hit && +(hit.point[1] - 10).toFixed(3); })`;

test("a sphere collider fits a skinned model as it is drawn, and not as it is stored", async () => {
  const run = await labWith((model) => {
    const inverseBindMatrices = model.accessor("MAT4", [50, 0, 0, 0, 0, 50, 0, 0, 0, 0, 50, 0, 0, 0, 0, 1]);
    const skin = model.add("skins", { joints: [1], inverseBindMatrices });
    return [{ scale: [0.02, 0.02, 0.02], children: [1, 2] }, {}, { mesh: model.mesh(skinnedCube(model)), skin }];
  }, 'collider = "sphere"');
  expect(await run(topsAt(0))).toEqual([0.5]);
});

test("a skinned mesh's collider turns and grows with its joint, and stays when its own part moves", async () => {
  const run = await labWith((model) => [
    { name: "body", mesh: model.mesh(skinnedCube(model)), skin: model.add("skins", { joints: [2] }) },
    { name: "hip", children: [2] },
    { name: "knee", translation: [2, 0, 0] },
  ]);
  await run('kept.it.part("body").position = [5, 0, 0]');
  expect(await run(topsAt(2, 5, 7))).toEqual([0.5, null, null]);
  await run('Object.assign(kept.it.part("hip"), { yaw: Math.PI, scale: 2 })');
  expect(await run(topsAt(2, -4))).toEqual([null, 1]);
});

test("a part that the file hides starts with visible false, and collides", async () => {
  const run = await labWith((model) => [
    { name: "lid", children: [1], extensions: { KHR_node_visibility: { visible: false } } },
    { name: "knob", mesh: model.mesh(cube(model)) },
  ]);
  const visibility = 'return ["lid", "knob"].map((path) => kept.it.part(path).visible)';
  expect([await run(visibility), await run(topsAt(0))]).toEqual([[false, true], [0.5]]);
  await run('kept.it.part("lid").visible = true');
  expect(await run(visibility)).toEqual([true, true]);
});
