import { CHARACTER } from "../../../physics/character-size.ts";
import type { EntityTable } from "../../../world/entity-table.ts";
import type { Body } from "../mesh/body.ts";
import type { Walker } from "./walker.ts";

/** In metres: the gap at which a walker begins to step aside. */
export const LOOK_AHEAD = 0.8;
/** The share of an overlap that a walker undoes in a tick. */
const PUSH = 0.3;
/** It keeps clear of no more walkers than this in one step. */
const MOST_WALKERS = 8;

/** The things that a walker could touch in a step. */
class Contacts {
  /** For each: the direction to it, and the gap. Only the first `length` numbers count. */
  readonly values: number[] = [];
  length = 0;
  readonly #most: number;

  constructor(most: number) {
    this.#most = most;
  }

  /** When it is full, this takes the place of the last. */
  add(x: number, z: number, gap: number): void {
    if (this.length === this.#most * 3) this.length -= 3;
    this.values[this.length++] = x;
    this.values[this.length++] = z;
    this.values[this.length++] = gap;
  }
}

/** Works out one walker's step from what is near it: `begin`, then `avoid` for each neighbour, then `end`. */
export class Steering {
  /** The step, after `end`. */
  x = 0.5;
  z = 0.5;
  /** Whether anything was in the way. */
  hasTurned = false;
  /** A dynamic body that touches the walker from ahead. */
  blocker: Body | null = null;
  readonly #table: EntityTable;
  #walker!: Walker;
  #headingX = 0.5;
  #headingZ = 0.5;
  #distance = 0.5;
  #pace = 0.5;
  /** How hard it steps aside. */
  #turn = 0.5;
  readonly #walkers = new Contacts(MOST_WALKERS);
  /** Players, dynamic bodies and solids, which it never enters. */
  readonly #firm = new Contacts(Infinity);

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
    this.blocker = null;
    this.#turn = this.#walkers.length = this.#firm.length = 0;
  }

  /** Returns whether the two touch. */
  avoid(other: Body): boolean {
    return isInWay(this.#table, this.#walker.body, other) && this.#steerRound(other, null);
  }

  avoidWalkers(): void {
    for (const other of this.#walker.near) if (other.isUnderWay) this.#steerRound(other.body, other);
  }

  /** `mover` is the walker whose body it is, if that is under way. */
  #steerRound(other: Body, mover: Walker | null): boolean {
    const { body, squeeze, target } = this.#walker;
    const dx = other.x - body.x;
    const dz = other.z - body.z;
    const yields = other.isWalker;
    const clear = other.gapTo(body.x, body.z) - body.rim;
    const overlap = yields ? Math.max(squeeze, mover?.squeeze ?? 0) : 0;
    // At the last it passes right through, or two with their middles in one place would hold each other there for ever.
    const gap = overlap === 1 ? Infinity : clear + overlap * (body.rim + other.reach);
    // Two in the very same place must part in opposite directions.
    const side = dx === 0 && dz === 0 && other.slot < body.slot ? -1 : 1;
    if (gap < this.#pace) (yields ? this.#walkers : this.#firm).add(other.towardsX * side, other.towardsZ * side, gap);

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
    const touches = clear < this.#pace + 0.05;
    if (
      touches &&
      !yields &&
      isInFront &&
      !isTarget &&
      other.slot >= 0 &&
      this.#table.archetype(other.slot).body === "dynamic"
    )
      this.blocker = other;
    return touches;
  }

  /** Only keeps the walker from entering a solid that the mesh does not have yet. It may be standing in it, or on it. */
  keepOut(solid: Body): void {
    const { body } = this.#walker;
    const gap = solid.gapTo(body.x, body.z);
    if (gap > 0 && gap - body.rim < this.#pace && canMeet(this.#table, body, solid))
      this.#firm.add(solid.towardsX, solid.towardsZ, Math.max(0, gap - body.rim));
  }

  end(): void {
    const turn = Math.max(-1.5, Math.min(1.5, this.#turn));
    const length = Math.min(this.#pace, this.#distance) / Math.sqrt(1 + turn * turn);
    this.x = (this.#headingX - this.#headingZ * turn) * length;
    this.z = (this.#headingZ + this.#headingX * turn) * length;
    this.hasTurned = turn !== 0 || this.#walkers.length + this.#firm.length > 0;
    // Twice, because keeping clear of one may lead into another.
    for (let round = 0; round < 2; round++) {
      this.#keepClear(this.#walkers);
      this.#keepClear(this.#firm);
    }
    let scale = Math.min(1, this.#pace / Math.sqrt(this.x * this.x + this.z * this.z));
    // In a wedge between two, the step may still lead into one.
    const { values, length: end } = this.#firm;
    for (let at = 0; at < end; at += 3) {
      const towards = this.x * (values[at] as number) + this.z * (values[at + 1] as number);
      const room = Math.max(0, values[at + 2] as number);
      if (towards > room + 1e-9) scale = Math.min(scale, room / towards);
    }
    this.x *= scale;
    this.z *= scale;
  }

  #keepClear({ values, length }: Contacts): void {
    for (let at = 0; at < length; at += 3) {
      const towardsX = values[at] as number;
      const towardsZ = values[at + 1] as number;
      const gap = values[at + 2] as number;
      const excess = this.x * towardsX + this.z * towardsZ - (gap < 0 ? Math.max(-this.#pace, gap * PUSH) : gap);
      if (excess <= 0) continue;
      this.x -= towardsX * excess;
      this.z -= towardsZ * excess;
    }
  }
}

/** Whether a walker with this body must mind the other. */
export function isInWay(table: EntityTable, body: Body, other: Body): boolean {
  const reach = other.reach + body.rim + LOOK_AHEAD;
  return (other.x - body.x) ** 2 + (other.z - body.z) ** 2 <= reach * reach && canMeet(table, body, other);
}

function canMeet(table: EntityTable, body: Body, other: Body): boolean {
  const step = other.isWalker ? 0 : CHARACTER.stepHeight;
  if (other.slot === body.slot || other.top <= body.feet + step || other.feet >= body.top) return false;
  if (other.slot < 0) return true;
  const own = table.read(body.slot);
  const its = table.read(other.slot);
  return !own.ignoreGroups.includes(its.group) && !its.ignoreGroups.includes(own.group);
}
