import { Entity, type Vec3, vec } from "modyard/sdk";
import type { Place } from "./course.ts";

/** The middle of the kart circuit, which lies behind the lobby. */
export const MIDDLE: Vec3 = [0, 2, -36];
export const HOOPS = 4;
const HALF_WIDTH = 4.5;
const BARRIERS = 36;

/** A place on the track, `laps` round from the start line and `aside` metres to the right of its middle. */
export function onTrack(laps: number, aside = 0): Place {
  const pointAt = (share: number): Vec3 => {
    const angle = share * 2 * Math.PI;
    const radius = 21 - 6 * Math.cos(2 * angle);
    return vec.add(MIDDLE, [radius * Math.sin(angle), 0, radius * Math.cos(angle)]);
  };
  const [x, , z] = vec.normalize(vec.sub(pointAt(laps + 0.001), pointAt(laps - 0.001)));
  return { position: vec.add(pointAt(laps), [-z * aside, 0, x * aside]), yaw: Math.atan2(x, z) };
}

/** Safe to call again, like `buildCourse`. */
export function buildCircuit(): void {
  const slab = (id: string, position: Vec3, scale: Vec3, color: string, yaw = 0): Entity =>
    Entity.ensure(id, "slab", { position, scale, color, yaw });
  slab("deck", vec.add(MIDDLE, [0, -1, 0]), [68, 2, 48], "#565c6b");
  slab("causeway", [0, 1.74, -9.5], [3, 0.5, 5], "#9a6b45");
  for (const x of [-11, 11])
    Entity.ensure(`infield/${x}`, "island", { position: vec.add(MIDDLE, [x, 0.4, 0]), scale: [3, 1, 3] });

  for (const aside of [-HALF_WIDTH, HALF_WIDTH]) {
    for (let index = 0; index < BARRIERS; index++) {
      const [from, to] = [onTrack(index / BARRIERS, aside).position, onTrack((index + 1) / BARRIERS, aside).position];
      const [x, , z] = vec.sub(to, from);
      const middle = vec.add(vec.lerp(from, to, 0.5), [0, 0.25, 0]);
      const color = index % 2 === 0 ? "#ff4f8b" : "#f6f4ee";
      slab(`barrier/${aside}/${index}`, middle, [0.6, 0.5, Math.hypot(x, z)], color, Math.atan2(x, z));
    }
  }
  for (let index = 0; index < HOOPS; index++) {
    const hoop = Entity.ensure(`hoop/${index}`, "gate", { ...onTrack(index / HOOPS), scale: [3.2, 2, 2] });
    hoop.label = index === 0 ? "Karts" : "";
    hoop.part("stripes").color = index === 0 ? "#232838" : "#ff8a3d";
  }
}
