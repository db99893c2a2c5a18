import { CHARACTER } from "../../../physics/character-size.ts";
import type { EntityTable } from "../../../world/entity-table.ts";
import type { Body } from "../mesh/body.ts";
import type { Walker } from "./walker.ts";

/** In metres: the gap at which a walker begins to step aside. */
export const LOOK_AHEAD = 0.8;
/** The share of an overlap that a walker undoes in a tick. */
const PUSH = 0.3;
const MOST_CONTACTS = 8;

/** Works out one walker's step from what is near it: `begin`, then `avoid` for each neighbour, then `end`. */
export class Steering {
  /** The step, after `end`. */
  x = 0.5;
  z = 0.5;
  /** Whether anything was in the way. */
  hasTurned = false;
  readonly #table: EntityTable;
  #walker!: Walker;
  #headingX = 0.5;
  #headingZ = 0.5;
  #distance = 0.5;
  #pace = 0.5;
  /** How hard it steps aside. */
  #turn = 0.5;
  /** For each thing that it could touch in this step: the direction to it, and the gap. */
  readonly #contacts = new Float64Array(MOST_CONTACTS * 3);
  #contactCount = 0;

  constructor(table: EntityTable) {
    this.#table = table;
  }

  /** The walker wants to go to a point this far from it along x and z, by at most `pace` metres. */
  begin(walker: Walker, toX: number, toZ: number, pace: number): void {
    this.#walker = walker;
    this.#distance = Math.sqrt(toX * toX + toZ * toZ);
    this.#headingX = toX / (this.#distance || 1);
    this.#headingZ = toZ / (this.#distance || 1);
    this.#pace = pace;
    this.#turn = this.#contactCount = 0;
  }

  /** `mover` is the walker whose body it is, if that is under way. Returns whether the two touch. */
  avoid(other: Body, mover: Walker | null): boolean {
    const { body, squeeze, target } = this.#walker;
    const dx = other.x - body.x;
    const dz = other.z - body.z;
    if (dx * dx + dz * dz > (other.reach + body.rim + LOOK_AHEAD) ** 2 || !this.#meets(other)) return false;
    const yields = other.isWalker || (other.slot >= 0 && this.#table.archetype(other.slot).body === "dynamic");
    const clear = other.gapTo(body.x, body.z) - body.rim;
    const gap = clear + (yields ? Math.max(squeeze, mover?.squeeze ?? 0) * (body.rim + other.reach) : 0);
    // Two in the very same place must part in opposite directions.
    const side = dx === 0 && dz === 0 && other.slot < body.slot ? -1 : 1;
    if (gap < this.#pace) this.#touch(other.towardsX * side, other.towardsZ * side, gap);

    const ahead = dx * this.#headingX + dz * this.#headingZ;
    const aside = dz * this.#headingX - dx * this.#headingZ;
    const width = other.halfWidthFrom(this.#headingX, this.#headingZ) + body.rim;
    const isTarget = other === target || (other.slot >= 0 && other.slot === target?.slot);
    const isInFront = other.towardsX * this.#headingX + other.towardsZ * this.#headingZ > 0;
    if (isInFront && Math.abs(aside) < width && clear < Math.min(LOOK_AHEAD, this.#distance) && !isTarget) {
      const along = mover && ahead > 0 ? (mover.stepX * this.#headingX + mover.stepZ * this.#headingZ) / this.#pace : 0;
      const urgency = Math.max(0, Math.min(1.5, 1 - along)) * Math.min(1, 1 - clear / LOOK_AHEAD);
      // Those that meet head on both keep to the same hand, and so pass.
      this.#turn += (aside > 0.01 ? -urgency : urgency) * (yields ? 1 - squeeze : 1);
    }
    return clear < this.#pace + 0.05;
  }

  /** Only keeps the walker from entering a solid that the mesh does not have yet. It may be standing in it, or on it. */
  keepOut(solid: Body): void {
    const { body } = this.#walker;
    const gap = solid.gapTo(body.x, body.z);
    if (gap > 0 && gap - body.rim < this.#pace && this.#meets(solid))
      this.#touch(solid.towardsX, solid.towardsZ, Math.max(0, gap - body.rim));
  }

  end(): void {
    const contacts = this.#contacts;
    const turn = Math.max(-1.5, Math.min(1.5, this.#turn));
    const length = Math.min(this.#pace, this.#distance) / Math.sqrt(1 + turn * turn);
    let x = (this.#headingX - this.#headingZ * turn) * length;
    let z = (this.#headingZ + this.#headingX * turn) * length;
    this.hasTurned = turn !== 0 || this.#contactCount > 0;
    // Twice, because keeping clear of one may lead into another.
    for (let round = 0; round < 2; round++) {
      for (let at = 0; at < this.#contactCount * 3; at += 3) {
        const towardsX = contacts[at] as number;
        const towardsZ = contacts[at + 1] as number;
        const gap = contacts[at + 2] as number;
        const excess = x * towardsX + z * towardsZ - (gap < 0 ? Math.max(-this.#pace, gap * PUSH) : gap);
        if (excess <= 0) continue;
        x -= towardsX * excess;
        z -= towardsZ * excess;
      }
    }
    const scale = Math.min(1, this.#pace / Math.sqrt(x * x + z * z));
    this.x = x * scale;
    this.z = z * scale;
  }

  #touch(x: number, z: number, gap: number): void {
    // Players and solids come last, and matter most.
    const at = Math.min(this.#contactCount, MOST_CONTACTS - 1) * 3;
    this.#contactCount = at / 3 + 1;
    this.#contacts[at] = x;
    this.#contacts[at + 1] = z;
    this.#contacts[at + 2] = gap;
  }

  #meets(other: Body): boolean {
    const { body } = this.#walker;
    const step = other.isWalker ? 0 : CHARACTER.stepHeight;
    if (other.slot === body.slot || other.top <= body.feet + step || other.feet >= body.top) return false;
    if (other.slot < 0) return true;
    const own = this.#table.read(body.slot);
    const its = this.#table.read(other.slot);
    return !own.ignoreGroups.includes(its.group) && !its.ignoreGroups.includes(own.group);
  }
}
