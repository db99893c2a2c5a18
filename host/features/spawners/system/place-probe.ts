import { type Quat, type Vec3, vec } from "../../../../sdk/vectors.ts";
import type { Bounds } from "../../../formats/vectors.ts";
import type { ColliderHit, Owner } from "../../../physics/collider-world.ts";
import { BLOCKING, CollisionLayer } from "../../../physics/groups.ts";
import { DOWN, isBoxBlocked, isInsideMesh, SIDEWAYS, UP, type UprightBox } from "../../../physics/obstruction.ts";
import { castRay } from "../../../physics/queries.ts";
import type { World } from "../../../world/world.ts";
import { isSteep } from "../../movement/system/plan-segment.ts";
import { FULL_SKY_LIGHT } from "../population.ts";
import { WORK, type WorkCounter } from "./limits.ts";

/** The most light that there is under a roof: less than half, so that `at_least: 8` means open sky. */
const SHADE = 7;
const SKY_METRES = 256;
const MOST_FLOORS = 16;
/** In metres: anything nearer than this to the ground counts as ground. */
const GROUND_GAP = 0.02;

/** Tests a place for a spawner: its floors, sky light and free space. Each test adds its cost to `work`. */
export class PlaceProbe {
  readonly #world: World;
  readonly #work: WorkCounter;
  #taken: { readonly tick: number; readonly boxes: readonly UprightBox[] } = { tick: -1, boxes: [] };

  constructor(world: World, work: WorkCounter) {
    this.#world = world;
    this.#work = work;
  }

  /** Where the map can be stood on, from below `top` down to `bottom`. A glTF map can have several floors. */
  floorsAt(x: number, z: number, top: number, bottom: number): ColliderHit[] {
    const { map } = this.#world.physics;
    const floors: ColliderHit[] = [];
    // A ray from far above would be less exact.
    const start = Math.min(top, (map.bounds?.max[1] ?? 0) + 1);
    for (let y = start, tries = 0; y >= bottom - GROUND_GAP && tries < MOST_FLOORS; tries++) {
      if (map.surfaceAbove([x, y, z]) !== null) break;
      this.#work.done += WORK.query;
      const ray = { origin: [x, y, z], direction: DOWN, length: y - bottom + GROUND_GAP } as const;
      const hit = castRay(this.#world.physics, ray, CollisionLayer.map);
      if (!hit) break;
      // Round off Rapier's 32-bit error, so that a floor at y = 3 belongs to the block at 3.
      const level = Math.round(hit.point[1] * 1e4) / 1e4 + 0;
      if (hit.distance > 0 && !isSteep(hit) && level >= bottom && level < top)
        floors.push({ ...hit, point: [x, level, z] });
      y = level - GROUND_GAP;
    }
    return floors;
  }

  isUnderSky(feet: Vec3): boolean {
    return !this.#findShade(vec.add(feet, [0, GROUND_GAP, 0]), UP, SKY_METRES);
  }

  /** Under a roof, the light is `SHADE` at the edge, and one less for each metre from open sky along x or z. */
  skyLightAt(feet: Vec3): number {
    if (this.isUnderSky(feet)) return FULL_SKY_LIGHT;
    const from = vec.add(feet, [0, 0.6, 0]);
    let light = 0;
    for (const direction of SIDEWAYS) {
      const open = this.#findShade(from, direction, SHADE)?.distance ?? Infinity;
      for (let metres = 1; metres < open && SHADE + 1 - metres > light; metres++)
        if (this.isUnderSky(vec.add(from, vec.scale(direction, metres)))) light = SHADE + 1 - metres;
    }
    return light;
  }

  /** The box that these bounds fill when they stand on the floor; null if the map, a solid or a player is in it. */
  findFreeBox({ min, max }: Bounds, floor: ColliderHit, rotation: Quat, self = -1): UprightBox | null {
    const { physics, tick } = this.#world;
    const [halfX, halfZ] = [Math.max(GROUND_GAP, (max[0] - min[0]) / 2), Math.max(GROUND_GAP, (max[2] - min[2]) / 2)];
    const middle = vec.add(floor.point, vec.rotate([(min[0] + max[0]) / 2, 0, (min[2] + max[2]) / 2], rotation));
    const boxFrom = (lift: number): UprightBox => {
      const half = Math.max(GROUND_GAP, (max[1] - min[1] - lift) / 2);
      return { center: vec.add(middle, [0, lift + half, 0]), half: [halfX, half, halfZ], rotation };
    };
    const box = boxFrom(GROUND_GAP);
    // A creature stands upright on a slope, so one edge of its bounds is in the ground.
    const [nx, ny, nz] = floor.normal;
    const sunk = (Math.hypot(halfX, halfZ) * Math.hypot(nx, nz)) / ny;
    const isOther = (owner: Owner): boolean => {
      this.#work.done += WORK.collider;
      return owner.kind !== "entity" || owner.instance.key !== self;
    };
    this.#work.done += 4 * WORK.query;
    const isTaken =
      (this.#taken.tick === tick && this.#taken.boxes.some((other) => mayMeet(box, other))) ||
      isBoxBlocked(physics, box, CollisionLayer.solid | CollisionLayer.player, isOther) ||
      isBoxBlocked(physics, boxFrom(GROUND_GAP + sunk), CollisionLayer.map) ||
      isInsideMesh(physics, box.center);
    return isTaken ? null : box;
  }

  /** Reserves the box for this tick, because physics sees a new creature only from the next step on. */
  take(box: UprightBox): void {
    const { tick } = this.#world;
    this.#taken = { tick, boxes: this.#taken.tick === tick ? [...this.#taken.boxes, box] : [box] };
  }

  readonly #castsShade = (owner: Owner): boolean => {
    this.#work.done += WORK.collider;
    return owner.kind !== "entity" || !this.#world.table.read(owner.instance.key).origin;
  };

  #findShade(origin: Vec3, direction: Vec3, length: number): ColliderHit | null {
    this.#work.done += WORK.query;
    return castRay(this.#world.physics, { origin, direction, length }, BLOCKING, this.#castsShade);
  }
}

/** Whether the upright cylinders around two boxes overlap. */
function mayMeet(a: UprightBox, b: UprightBox): boolean {
  const [x, y, z] = vec.sub(a.center, b.center);
  const radii = Math.hypot(a.half[0], a.half[2]) + Math.hypot(b.half[0], b.half[2]);
  return Math.abs(y) < a.half[1] + b.half[1] && Math.hypot(x, z) < radii;
}
