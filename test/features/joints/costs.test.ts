import { expect, test } from "vitest";
import { JointSet } from "../../../host/features/joints/joint-set.ts";
import { measureJoint } from "../../../host/features/joints/measure.ts";
import { COST } from "../../../host/world/workload.ts";
import { checkJointSettings } from "../../../sdk/joint-settings.ts";
import { UNTURNED, vec, yawOf } from "../../../sdk/vectors.ts";
import { archetypeOf, bareWorld } from "../../support/bare-world.ts";

const ARCHETYPES = [archetypeOf(), archetypeOf({ body: "dynamic" }, [0.9, 0.1, 1])];

function jointsIn(bare) {
  const { world } = bare;
  const set = new JointSet(world);
  world.observers.push({
    fieldChanged: (slot, name) => name === "jointKey" && set.arrived(slot),
    bodyReplaced: (slot) => set.bodyReplaced(slot),
    beforePhysics: (zeroTime) => set.beforePhysics(zeroTime),
  });
  const step = (ticks) => {
    for (let tick = 0; tick < ticks; tick++) {
      bare.step();
      set.afterPhysics();
    }
  };
  const end = (slot) => ({ key: set.keyOf(slot), position: world.table.position(slot), rotation: UNTURNED });
  return { world, set, step, end };
}

test("a body sleeps once its motor has reached its target", () => {
  using bare = bareWorld(ARCHETYPES);
  const { world, set, step, end } = jointsIn(bare);
  const [post, door] = [0, 1].flatMap((kind) => bare.spawn(1, kind, () => [2 * kind, 9, 0]));
  const settings = checkJointSettings({ kind: "hinge", anchor: [1.5, 9, 0], motor: { target: 1 } });
  set.add({ mod: 1, id: "door", saved: measureJoint(settings, end(door), end(post)), slots: null, constraint: null });
  step(240);
  expect([yawOf(world.table.rotation(door)), world.physics.awakeBodies()]).toEqual([expect.closeTo(1, 2), []]);
});

test("a chain is charged to its joints' mod only while it swings, and holds while half of it is frozen", () => {
  using bare = bareWorld(ARCHETYPES);
  const { world, set, step, end } = jointsIn(bare);
  const links = [
    ...bare.spawn(1, 0, () => [0, 9, 0]),
    ...bare.spawn(10, 1, (at) => [at + 1, 9, 0]),
    ...bare.spawn(1, 0, () => [11, 9, 0]),
  ];
  for (let at = 0; at < 11; at++) {
    const settings = checkJointSettings({ kind: "hinge", anchor: [at + 0.5, 9, 0], axis: [0, 0, 1] });
    const saved = measureJoint(settings, end(links[at]), end(links[at + 1]));
    set.add({ mod: 1, id: String(at), saved, slots: null, constraint: null });
  }
  const charged = () => world.workload.loads().find(({ mod }) => mod === 1)?.bodiesMs ?? 0;
  step(5);
  expect(charged()).toBeCloseTo((11 * COST.joint) / 1000);

  expect(world.freezer.freeze(0, 0.5)).toBe(5);
  step(60);
  world.freezer.thaw(0, 5);
  // Bodies have no drag, so a taut chain quivers for a minute or so.
  for (let second = 0; second < 300 && (second === 0 || charged() > 0); second++) step(60);
  const places = links.map((slot) => world.table.position(slot));
  expect(Math.max(...places.slice(1).map((place, at) => vec.distance(place, places[at])))).toBeLessThan(1.05);
  expect([world.physics.awakeBodies().length, charged()]).toEqual([0, 0]);
});
