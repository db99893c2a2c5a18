// A line with a landing at each end. Between them the script hangs a chain of planks, hinged to each other.
import { defineMapObject, Entity, findMapObject, joints, MapObjectPlacement, type Vec3, vec } from "modyard/sdk";
import { bar, block, PLANK, STONE, TIMBER, times } from "../parts.ts";

const PLANKS = 12;
const [WIDTH, DECK, SAG] = [1.4, 0.8, 0.3];
const ROPE = "#d9c08a";

const bridge = defineMapObject("bridge", {
  placement: MapObjectPlacement.Line,
  icon: { glyph: "≡", color: PLANK },
  help: "A rope bridge between two points of the same height.",
  build: ({ placement: { length } }) => ({
    collider: landings(length).map(({ shape, offset }) => ({ shape, offset })),
  }),
  view: ({ placement: { length } }) => [
    landings(length),
    [-WIDTH / 2, WIDTH / 2].map((z) => [
      [0, length].map((x) => block(TIMBER, [0.16, DECK + 1.1, 0.16], [x, (DECK + 1.1) / 2, z])),
      times(PLANKS, (index) => {
        const [[x, y], [nextX, nextY]] = [jointAt(index, length), jointAt(index + 1, length)];
        return [
          bar(ROPE, [x, y + 1], [nextX, nextY + 1], [0.05, 0.05], z),
          block(ROPE, [0.03, 1, 0.03], [(x + nextX) / 2, (y + nextY) / 2 + 0.5, z]),
        ];
      }),
    ]),
  ],
});

/** Two steps up to each end. */
function landings(length: number) {
  const step = (x: number, height: number) => block(STONE, [0.7, height, WIDTH + 0.3], [x, height / 2, 0]);
  return [step(-1.05, DECK / 2), step(-0.35, DECK), step(length + 0.35, DECK), step(length + 1.05, DECK / 2)];
}

/** Where a plank begins, in the bridge's own space. */
function jointAt(index: number, length: number): Vec3 {
  const share = index / PLANKS;
  return [share * length, DECK - 0.05 - 4 * SAG * share * (1 - share), 0];
}

export function hangBridges(): void {
  for (const landing of Entity.find("tutorial:village/object/bridge")) {
    const placed = findMapObject(landing, bridge);
    if (placed) hangPlanks(landing, placed.key, placed.placement.length);
  }
}

function hangPlanks(landing: Entity, key: string, length: number): void {
  const inWorld = (point: Vec3) => vec.add(landing.position, vec.rotate(point, landing.rotation));
  const axis = vec.rotate([0, 0, 1], landing.rotation);
  const hinge = (index: number, a: Entity, b: Entity) =>
    joints.add(`${key}/${index}`, { kind: "hinge", a, b, anchor: inWorld(jointAt(index, length)), axis });
  let last = landing;
  for (let index = 0; index < PLANKS; index++) {
    const [from, to] = [jointAt(index, length), jointAt(index + 1, length)];
    const [yaw, tilt] = [landing.yaw / 2, Math.atan2(to[1] - from[1], to[0] - from[0]) / 2];
    const { sin, cos } = Math;
    const plank = Entity.ensure(`${key}/plank ${index}`, "plank", {
      position: inWorld(vec.lerp(from, to, 0.5)),
      // The bridge's heading, and then the plank's slope.
      rotation: [sin(yaw) * sin(tilt), sin(yaw) * cos(tilt), cos(yaw) * sin(tilt), cos(yaw) * cos(tilt)],
      scale: [vec.distance(from, to) - 0.05, 1, WIDTH],
    });
    hinge(index, plank, last);
    last = plank;
  }
  hinge(PLANKS, last, landing);
}
