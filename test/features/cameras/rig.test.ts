import { expect, test } from "vitest";
import { CameraRig } from "../../../host/features/cameras/page/rig.ts";
import { near } from "../../support/lab.ts";
import { fixedAt } from "./support.ts";

/** A player at the origin who faces +z, with a wall across z at `wall.z`. Frames are 10 ms apart. */
function rigOf({ isMotionReduced = false } = {}) {
  const [rig, wall, subjects] = [new CameraRig(), { z: -100 }, new Map()];
  const own = { position: [0, 1.6, 0], yaw: 0, pitch: 0, fov: 62 };
  const clearance = (origin, [, , z], most) => (z < 0 ? Math.min(most, (wall.z - origin[2]) / z) : most);
  subjects.set(undefined, { position: [0, 0, 0], center: own.position, yaw: 0, clearance });
  const around = { own, subject: (key) => subjects.get(key), keepSolidsWithin() {} };
  let now = 0;
  const show = (camera, ms = 10) => {
    const views = Array.from({ length: ms / 10 }, (_, at) =>
      rig.update(camera, around, now + 10 * at, isMotionReduced),
    );
    now += ms;
    return views.at(-1);
  };
  show({ mode: "first" });
  return { show, own, wall, subjects };
}

test("a wall pulls a third-person camera in at once, and it eases back out", () => {
  const { show, wall } = rigOf();
  const third = { mode: "third" };
  expect(show(third).position).toEqual(near([0, 2.25, -4]));
  wall.z = -1;
  expect(show(third).position[2]).toBeCloseTo(-0.85);
  wall.z = -100;
  expect(show(third).position[2]).toBeGreaterThan(-1.2);
  expect(show(third, 1500).position[2]).toBeCloseTo(-4);
});

test("a camera takes its seconds to get there, unless motion is reduced, and a zoom leaves the look free", () => {
  const camera = { ...fixedAt(10), seconds: 1, fov: 40 };
  expect(rigOf().show(camera, 500)).toMatchObject({ position: near([5, 3.3, 0]), fov: expect.closeTo(51) });
  expect(rigOf({ isMotionReduced: true }).show(camera)).toMatchObject({ position: [10, 5, 0], fov: 40 });
  const { show, own } = rigOf();
  own.yaw = 1;
  expect(show({ mode: "first", fov: 30, seconds: 1 }, 100).yaw).toBe(1);
});

test("a camera that a mod moves in each send glides evenly, and one that it flips cuts three times a second", () => {
  const { show } = rigOf();
  const glide = Array.from({ length: 20 }, (_, send) => show(fixedAt(send), 50).position[0]);
  expect(glide[19] - glide[18]).toBeCloseTo(1);
  expect(glide[19]).toBeGreaterThan(18);
  const flips = Array.from({ length: 100 }, (_, send) => show(fixedAt((send % 2) * 100), 50).position[0]);
  expect(flips.filter((x, at) => at > 0 && Math.abs(x - flips[at - 1]) > 5).length).toBeLessThanOrEqual(15);
});

test("a following camera waits for its target, swings round behind it, and holds still if it goes", () => {
  const { show, own, subjects } = rigOf();
  const camera = { mode: "follow", target: 7, offset: [0, 2, -5] };
  expect(show(camera)).toBe(own);
  subjects.set(7, { position: [20, 0, 0], center: [20, 0, 0], yaw: 0, clearance: null });
  expect(show(camera).position).toEqual(near([20, 2, -5]));
  subjects.get(7).yaw = Math.PI / 2;
  expect(show(camera).yaw).toBeLessThan(0.2);
  expect(show(camera, 2000).position).toEqual(near([15, 2, 0]));
  subjects.delete(7);
  expect(show(camera).position).toEqual(near([15, 2, 0]));
});

test("with reduced motion, a camera that a mod moves in each send still keeps up with it", () => {
  const { show } = rigOf({ isMotionReduced: true });
  const path = Array.from({ length: 20 }, (_, send) => show(fixedAt(send), 50).position[0]);
  for (let send = 15; send < 20; send++) expect(path[send] - path[send - 1]).toBeCloseTo(1);
});
