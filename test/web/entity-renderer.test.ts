import { AnimationClip, BoxGeometry, Group, Mesh, MeshStandardMaterial, Vector3, VectorKeyframeTrack } from "three";
import { expect, test } from "vitest";
import { blankEntity } from "../../host/peer/read-fields.ts";
import { nodeName } from "../../host/web/content/gltf/adapt-nodes.ts";
import { Model } from "../../host/web/content/model.ts";
import { shapeRecipe } from "../../host/web/content/shapes.ts";
import { EntityRenderer } from "../../host/web/render/entity-renderer.ts";
import { ONE, rotationOfYaw, UNTURNED, ZERO } from "../../sdk/vectors.ts";

const BOX = { model: shapeRecipe({ kind: "box", size: ONE }).build(), size: ONE, color: "#808080ff", visible: true };
const near = (numbers) => numbers.map((number) => expect.closeTo(number, 4));

/** Three red nodes, each inside the one before; "rise" lifts the second by 2 m in a second. */
function chain() {
  const material = new MeshStandardMaterial({ color: "#ff0000" });
  const nodes = [0, 1, 2].map((index) =>
    Object.assign(new Mesh(new BoxGeometry(), material), { name: nodeName(index) }),
  );
  nodes[0].add(nodes[1].add(nodes[2]));
  const rise = new VectorKeyframeTrack(`${nodeName(1)}.position`, [0, 1], [0, 0, 0, 0, 2, 0]);
  return { ...BOX, color: null, model: new Model(new Group().add(nodes[0]), [new AnimationClip("rise", 1, [rise])]) };
}

function stage() {
  const [scene, ended] = [new Group(), []];
  const figures = new EntityRenderer(scene, ({ pose }) => ended.push(pose.slice(0, 3)));
  const add = (uid, appearance, fields = {}) => {
    const entity = { ...blankEntity(uid, "a:b/archetype/c"), ...fields };
    figures.add(entity, appearance);
    return entity;
  };
  const frame = (tick, own = { feet: ZERO, yaw: 0 }) => {
    figures.advance(tick);
    return figures.finish(own);
  };
  const placeOf = (node) => scene.getObjectByName(nodeName(node)).getWorldPosition(new Vector3()).toArray();
  return { scene, figures, ended, add, frame, placeOf };
}

test("10,000 movers are one mesh, whose rows keep their places and colours as others go", () => {
  const { scene, figures, add, frame } = stage();
  const colorOf = (uid) => (uid % 2 ? "#ff0000" : "#0000ff");
  const entities = Array.from({ length: 10_000 }, (_, uid) =>
    add(uid, BOX, { position: [uid, 0, 0], color: colorOf(uid) }),
  );
  for (const entity of entities) figures.change(Object.assign(entity, { position: [entity.uid, 3, 0] }), true, 30);
  for (const entity of entities) if (entity.uid % 3 === 0) figures.remove(entity, false);
  frame(28);
  expect(scene.children).toHaveLength(1);
  const [{ count, instanceMatrix, instanceColor }] = scene.children;
  const rows = Array.from({ length: count }, (_, row) => [
    ...instanceMatrix.array.slice(row * 16 + 12, row * 16 + 14),
    instanceColor.getX(row),
  ]);
  const kept = entities.filter(({ uid }) => uid % 3 !== 0);
  expect(rows.sort((a, b) => a[0] - b[0])).toEqual(kept.map(({ uid }) => [uid, 1, uid % 2]));
  expect([frame(30), frame(31)]).toEqual([true, false]);
});

test("a part's colour replaces the instance's for it and its children, alpha too, and no other instance's", () => {
  const { scene, figures, add } = stage();
  const appearance = chain();
  const entity = add(1, appearance, { color: "#00ff00", parts: new Map([[1, { color: "#0000ff33" }]]) });
  add(2, appearance);
  const paints = (copy) =>
    [0, 1, 2]
      .map((node) => scene.children[copy].getObjectByName(nodeName(node)).material)
      .map(({ color, opacity }) => `${color.getHexString()} ${opacity}`);
  expect(paints(0)).toEqual(["00ff00 1", "0000ff 0.2", "0000ff 0.2"]);
  expect(paints(1)).toEqual(["ff0000 1", "ff0000 1", "ff0000 1"]);
  figures.change(Object.assign(entity, { color: null, parts: new Map([[1, { color: null }]]) }), false, 3);
  expect(paints(0)).toEqual(paints(1));
});

test("an instance leaves its batch when a part changes, and the part glides", () => {
  const { scene, figures, add, frame } = stage();
  const appearance = chain();
  const entity = Array.from({ length: 50 }, (_, uid) => add(uid, appearance)).at(-1);
  entity.parts.set(2, { position: [0, 0, 3] });
  figures.change(entity, false, 60);
  frame(59);
  expect(scene.children.filter((child) => child.isInstancedMesh).map(({ count }) => count)).toEqual([41, 41, 41]);
  expect(scene.children.at(-1).getObjectByName(nodeName(2)).position.toArray()).toEqual(near([0, 0, 2]));
});

test.each([
  [true, 0.5],
  [false, 2],
])("a late joiner sees an animation at the frame that its tick gives (looping: %s)", (loop, height) => {
  const { figures, add, frame, placeOf } = stage();
  const entity = add(1, chain(), { animation: { name: "rise", loop, speed: 0.5, tick: 100 } });
  frame(250);
  expect(placeOf(2)).toEqual(near([0, height, 0]));
  figures.change(Object.assign(entity, { animation: null }), false, 253);
  frame(253);
  expect(placeOf(2)).toEqual(near([0, 0, 0]));
});

test("what is attached is drawn with its holder: the predicted player, another's feet, or an entity", () => {
  const { figures, add, frame } = stage();
  const held = (to, offset) => ({ attachment: { to, offset, rotation: UNTURNED } });
  add(5, BOX, held(3, [0, 1, 0]));
  add(1, BOX, held("ada", [0, 0.5, 0]));
  add(2, BOX, { ...held("bob", [0, 0.5, 0]), position: [10, 0.5, 0], rotation: rotationOfYaw(Math.PI) });
  add(3, BOX, held("ada", [0, 1, 2]));
  add(4, BOX, held("bob", [0, 1, 2]));
  const roster = ["ada", "bob"].map((id, index) => [id, { id, name: id, color: null, entity: index + 1 }]);
  figures.setRoster(new Map(roster), "ada");
  frame(0, { feet: [5, 0, 5], yaw: Math.PI / 2 });
  expect([2, 3, 4, 5].map((uid) => figures.all.get(uid).pose.slice(0, 3))).toEqual(
    [
      [10, 0.5, 0],
      [7, 1, 5],
      [10, 1, -2],
      [7, 2, 5],
    ].map(near),
  );
  expect([1, 2].map((uid) => figures.all.get(uid).drawing !== null)).toEqual([false, true]);
});

test("a despawned mover pops where it ended; what was unseen or only went out of view does not", () => {
  const { figures, ended, add, frame } = stage();
  const mover = add(1, BOX);
  figures.change(Object.assign(mover, { position: [3, 0, 0] }), true, 30);
  figures.remove(mover, true);
  figures.remove(add(2, { ...BOX, visible: false }), true);
  figures.remove(add(3, BOX), false);
  frame(29);
  expect(ended).toEqual([]);
  frame(30);
  expect(ended).toEqual([[3, 0, 0]]);
});

test("another player is not drawn around the camera", () => {
  const { scene, figures, add, frame } = stage();
  add(2, chain());
  figures.setRoster(new Map([["bob", { id: "bob", name: "bob", color: null, entity: 2 }]]), "ada");
  const sizeFrom = (feet) => {
    frame(0, { feet, yaw: 0 });
    return scene.children[0].matrix.getMaxScaleOnAxis();
  };
  expect([sizeFrom([0.2, 0, 0]), sizeFrom([1, 0, 0])]).toEqual([0, 1]);
});
