import type { Vector3 } from "three";
import { scaleAxes, type Vec3, vec } from "../../../../sdk/vectors.ts";
import { getOrCreate } from "../../../formats/multimap.ts";
import { type Pose, transformOf } from "../../../peer/interpolation.ts";

/** A light, an emitter or a looping sound on an entity. */
export interface Source<Value> {
  /** The same for as long as the entity has it. */
  readonly key: string;
  /** The mod whose share it takes. */
  readonly mod: string;
  /** The entity's, which the renderer updates in place. */
  readonly pose: Pose;
  readonly value: Value;
}

/** All the sources of one kind that are in view. */
export class Sources<Value> {
  readonly #byUid = new Map<number, readonly Source<Value>[]>();

  set(uid: number, sources: readonly Source<Value>[]): void {
    if (sources.length > 0) this.#byUid.set(uid, sources);
    else this.#byUid.delete(uid);
  }

  /**
   * At most `count` of those that are within their reach of the eye: each mod's nearest, then each mod's second nearest,
   * and so on. So a mod gets an equal share however many another has, and what it does not need goes to the others.
   */
  pick(eye: Vector3, count: number, reachOf: (value: Value) => number): Source<Value>[] {
    const byMod = new Map<string, { source: Source<Value>; squared: number }[]>();
    for (const sources of this.#byUid.values()) {
      for (const source of sources) {
        const { pose, mod, value } = source;
        const squared = (pose[0] - eye.x) ** 2 + (pose[1] - eye.y) ** 2 + (pose[2] - eye.z) ** 2;
        if (squared > reachOf(value) ** 2) continue;
        const nearest = getOrCreate(byMod, mod, () => []);
        // Only the nearest are kept in order, since a mod may have thousands.
        if (squared >= (nearest[count - 1]?.squared ?? Infinity)) continue;
        nearest.splice(nearest.findLastIndex((each) => each.squared <= squared) + 1, 0, { source, squared });
        if (nearest.length > count) nearest.pop();
      }
    }
    return [...byMod.values()]
      .flatMap((nearest) => nearest.map((each, rank) => ({ ...each, rank })))
      .sort((a, b) => a.rank - b.rank || a.squared - b.squared)
      .slice(0, count)
      .map(({ source }) => source);
  }
}

/** Takes an offset and a direction from an entity's space to the world's. */
export function inWorld(pose: Pose, local: { offset: Vec3; direction: Vec3 }): { position: Vec3; direction: Vec3 } {
  const { position, rotation, scale } = transformOf(pose);
  return {
    position: vec.add(position, vec.rotate(scaleAxes(local.offset, scale), rotation)),
    direction: vec.rotate(local.direction, rotation),
  };
}
