import type { ModLimits } from "../content/config.ts";
import { CROWD, type Footprint } from "./footprint.ts";

export type ColliderLimits = Pick<ModLimits, "colliders" | "collisionTriangles" | "overlaps">;

/** Rescaling rebuilds geometry, at 0.6 ms for a mesh's thousand triangles and 2.4 ms for a hull's. */
const REBUILDS = { trianglesPerTick: 2000, burst: 100_000 } as const;
/** In metres. Rapier's 32-bit floats give out on larger ones. */
export const WIDEST = { dynamic: 1024, other: 524_288 } as const;

/** A limited resource that an instance needs for its colliders. */
export interface Capacity {
  readonly limit: "crowd" | "colliders" | "triangles" | "overlaps" | "size";
  /** The slots that wait for it, oldest first. */
  waiting: Set<number> | null;
}

export interface CrowdCube extends Capacity {
  readonly key: number;
  load: number;
}

/** What one mod's colliders use of its limits. Each mod has its own, so that none can use up another's. */
export class ColliderUsage {
  readonly mod: number;
  readonly limits: ColliderLimits;
  readonly cubes = new Map<number, CrowdCube>();
  /** By block: the summed density of the mod's dense meshes. */
  readonly dense = new Map<number, number>();
  readonly capacities = {
    colliders: capacityOf("colliders"),
    triangles: capacityOf("triangles"),
    overlaps: capacityOf("overlaps"),
    size: capacityOf("size"),
  };
  colliders = 0;
  overlaps = 0;

  #triangles = 0;
  readonly #users = new Map<string, number>();
  readonly #warnedOf = new Set<Capacity["limit"]>();
  #rebuilds: number = REBUILDS.burst;
  #refilledAt = 0;

  constructor(mod: number, limits: ColliderLimits) {
    this.mod = mod;
    this.limits = limits;
  }

  /** The triangles that are not built yet. Instances of one model at one scale share theirs. */
  newTriangles({ triangles }: Footprint): number {
    let sum = 0;
    for (const [key, count] of triangles) if (!this.#users.has(key)) sum += count;
    return sum;
  }

  hasTrianglesFor(footprint: Footprint): boolean {
    return this.#triangles + this.newTriangles(footprint) <= this.limits.collisionTriangles;
  }

  count({ boxes, triangles }: Footprint, sign: 1 | -1): void {
    this.colliders += sign * boxes.length;
    for (const [key, count] of triangles) {
      const before = this.#users.get(key) ?? 0;
      if (before + sign === 0) this.#users.delete(key);
      else this.#users.set(key, before + sign);
      if (before === 0 || before + sign === 0) this.#triangles += sign * count;
    }
  }

  /** The rebuild budget can go into debt, so that a mesh of any size gets its turn. */
  mayRebuild(tick: number): boolean {
    this.#rebuilds = Math.min(REBUILDS.burst, this.#rebuilds + (tick - this.#refilledAt) * REBUILDS.trianglesPerTick);
    this.#refilledAt = tick;
    return this.#rebuilds > 0;
  }

  rebuilt(triangles: number): void {
    this.#rebuilds -= triangles;
  }

  isFirstTime({ limit }: Capacity): boolean {
    return !this.#warnedOf.has(limit) && Boolean(this.#warnedOf.add(limit));
  }

  /** Why an instance has no collider, and the remedy. */
  explain({ limit }: Capacity): string {
    const { colliders, collisionTriangles, overlaps } = this.limits;
    const raise = (key: string): string => `or raise ${key} under [limits] in server.toml`;
    return {
      crowd: `it piles too many colliders in one spot (more than ${CROWD.dynamic} dynamic bodies, ${CROWD.contact} triggers or ${CROWD.plain} solids, and fewer of detailed meshes); spread them out, or use simpler shapes`,
      colliders: `it has its limit of ${colliders} colliders, at one for each mesh of each instance; join the model's meshes, spawn fewer, ${raise("colliders")}`,
      triangles: `it has its limit of ${collisionTriangles} collision triangles, which each model takes again at each scale; use fewer scales or collider = "box", ${raise("collision_triangles")}`,
      overlaps: `its large colliders reach over more than ${overlaps} others; make them smaller or fewer, ${raise("overlaps")}`,
      size: `a collider can be ${WIDEST.other} m wide, and a dynamic body's ${WIDEST.dynamic} m; scale it down`,
    }[limit];
  }
}

function capacityOf(limit: Capacity["limit"]): Capacity {
  return { limit, waiting: null };
}
