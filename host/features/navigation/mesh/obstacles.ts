import { ROTATION } from "../../../../sdk/abi.ts";
import { readQuat } from "../../../../sdk/vectors.ts";
import { getOrCreate } from "../../../formats/multimap.ts";
import type { Bounds } from "../../../formats/vectors.ts";
import { placedBounds } from "../../../physics/extent.ts";
import type { PartPoses } from "../../../physics/layout.ts";
import { MOVES, TRANSFORM_CHANGES } from "../../../world/changes.ts";
import { Flag } from "../../../world/entity-table.ts";
import type { World } from "../../../world/world.ts";
import { Body } from "./body.ts";
import { SolidGrid } from "./solid-grid.ts";
import { keysOf, type Squares, squaresNear } from "./squares.ts";

/** A solid that has not moved for this long goes into the mesh. */
const SETTLE_TICKS = 8;
/** In metres. A wider solid, such as a ferry, stays in the mesh while it moves, because a box round it would fit badly. */
const WIDEST_BODY = 8;
/** In microseconds: following one change of an entity. */
const UPDATE_COST = 0.5;

/** The most of a mod's new solids in one square that walkers heed, and the most of its bodies that other mods' walkers do. */
export const MOST_OF_A_MOD = 256;

/** An entity as it goes into the mesh. It never changes: a new one takes its place. */
export interface Solid {
  readonly uid: number;
  readonly payer: number;
  readonly archetype: number;
  readonly transform: readonly number[];
  readonly parts: PartPoses | undefined;
  readonly bounds: Bounds;
  readonly squares: Squares;
}

/** Hears of each solid that comes, with its slot, and of each that goes. With `isPose`, only a model's parts have moved. */
type SolidListener = (solid: Solid, slot: number | null, isPose: boolean) => void;

interface Entry {
  readonly slot: number;
  readonly payer: number;
  readonly transform: number[];
  solid: Solid | null;
  body: Body | null;
}

/** Sorts the entities that are in a walker's way by square: solids, which go into the mesh, and bodies, to steer round. */
export class Obstacles {
  readonly #world: World;
  readonly #changed: SolidListener;
  readonly #entries = new Map<number, Entry>();
  readonly #solids = new SolidGrid<Solid>();
  /** By square, and then by payer. */
  readonly #bodies = new Map<number, Map<number, Set<Body>>>();
  /** The tick in which each last moved, oldest first. */
  readonly #moving = new Map<Entry, number>();

  /** The slots that have lost or got their colliders in this tick, which is no change of the entity. */
  readonly waitsChanged = new Set<number>();

  /** Begins with the world as it is now. `changed` hears of what happens later. */
  constructor(world: World, changed: SolidListener) {
    this.#world = world;
    this.#changed = () => {};
    for (const slot of world.table.slots()) this.#update(slot, 0);
    this.#changed = changed;
  }

  /** In the order of their uids. */
  solidsIn(column: number, row: number): Solid[] {
    return this.#solids.over(column, row).sort((a, b) => a.uid - b.uid);
  }

  /** By payer, oldest first. */
  bodiesIn(square: number): ReadonlyMap<number, ReadonlySet<Body>> | undefined {
    return this.#bodies.get(square);
  }

  isInMesh(slot: number): boolean {
    return Boolean(this.#entries.get(slot)?.solid);
  }

  /** Call before `table.changes` is cleared. */
  collectChanges(): void {
    const { table, tick, workload } = this.#world;
    const { changes } = table;
    for (const slot of changes.slots) {
      // The crowd follows the moves of those that are under way.
      if (!(changes.of(slot) & ~MOVES) && table.fields[slot]?.journey?.navigate) continue;
      if (this.#update(slot, changes.of(slot))) workload.add(table.payer(slot), UPDATE_COST);
    }
    for (const slot of this.waitsChanged) this.#update(slot, 0);
    if (this.waitsChanged.size > 0) this.waitsChanged.clear();
    for (const [entry, movedAt] of this.#moving) {
      if (tick - movedAt < SETTLE_TICKS) break;
      this.#moving.delete(entry);
      this.#update(entry.slot, 0);
    }
  }

  /** Returns whether the entity is an obstacle. */
  #update(slot: number, changes: number): boolean {
    const { table, colliders } = this.#world;
    const { solid: isSolid, body } = table.archetype(slot);
    const { journey, origin, attachment, hasWalked } = table.read(slot);
    let entry = this.#entries.get(slot);
    const isWalker = hasWalked || origin !== null;
    if (!entry && !isSolid && !isWalker) return false;
    const isThere = isWalker ? table.isAlive(slot) : colliders.instanceOf(slot) !== undefined;
    if (!isThere || table.has(slot, Flag.worn) || (attachment && this.#isCarried(slot))) {
      if (entry) this.#remove(entry);
      return false;
    }
    if (!entry) {
      entry = {
        slot,
        payer: table.payer(slot),
        transform: [...table.transform(slot)],
        solid: null,
        body: null,
      };
      this.#entries.set(slot, entry);
    }
    if (isWalker || body === "dynamic") {
      this.#setSolid(entry, null);
      // The crowd has a finer grid for those that are under way.
      this.#setBody(entry, !journey?.navigate, isWalker);
      return true;
    }
    const hasMoved = changes & TRANSFORM_CHANGES && this.#follow(entry);
    const isBody = (this.#moving.has(entry) || journey !== null) && widthOf(this.#world, slot) <= WIDEST_BODY;
    this.#setBody(entry, isBody);
    if (isBody) this.#setSolid(entry, null);
    else if (!entry.solid || hasMoved || hasOtherPoses(entry.solid, table.parts[slot]))
      this.#setSolid(entry, this.#solidOf(slot), entry.solid !== null && !hasMoved);
    return true;
  }

  /** Returns whether the transform differs from the last. A script may write the same one in every tick. */
  #follow(entry: Entry): boolean {
    const { transforms } = this.#world.table;
    const { transform, slot } = entry;
    let hasMoved = false;
    for (let part = 0; part < transform.length; part++) {
      const value = transforms[slot * transform.length + part] as number;
      hasMoved ||= value !== transform[part];
      transform[part] = value;
    }
    if (hasMoved) {
      this.#moving.delete(entry);
      this.#moving.set(entry, this.#world.tick);
    }
    return hasMoved;
  }

  /** Whether a player or a walker holds it, through any chain of attachments. */
  #isCarried(slot: number): boolean {
    const { table } = this.#world;
    const to = table.read(slot).attachment?.to;
    const holder = typeof to === "number" ? table.slotOf(to) : undefined;
    if (holder === undefined) return typeof to === "string";
    const { hasWalked, origin } = table.read(holder);
    return hasWalked || origin !== null || this.#isCarried(holder);
  }

  #solidOf(slot: number): Solid {
    const { table } = this.#world;
    const transform = [...table.transform(slot)];
    const bounds = placedBounds(boundsOf(this.#world, slot), table.position(slot), readQuat(transform, ROTATION));
    const { min, max } = bounds;
    return {
      ...{
        uid: table.uid(slot),
        payer: table.payer(slot),
        archetype: table.archetypes[slot] as number,
        transform,
        bounds,
      },
      parts: table.parts[slot] && new Map(table.parts[slot]),
      squares: squaresNear([min[0], min[2], max[0], max[2]]),
    };
  }

  #setSolid(entry: Entry, solid: Solid | null, isPose = false): void {
    const old = entry.solid;
    entry.solid = solid;
    if (old) {
      this.#solids.delete(old);
      this.#changed(old, null, isPose);
    }
    if (!solid) return;
    this.#solids.add(solid);
    this.#changed(solid, entry.slot, isPose);
  }

  #setBody(entry: Entry, isBody: boolean, isWalker = false): void {
    const old = entry.body;
    const squares = old?.squares;
    entry.body = isBody ? (old ?? new Body()).follow(this.#world, entry.slot, isWalker) : null;
    if (entry.body?.squares === squares) return;
    const { body, payer } = entry;
    for (const key of squares ? keysOf(squares) : []) {
      const lists = this.#bodies.get(key) as Map<number, Set<Body>>;
      unlist(lists, [payer], old as Body);
      if (lists.size === 0) this.#bodies.delete(key);
    }
    for (const key of body ? keysOf(body.squares) : []) {
      const lists = getOrCreate(this.#bodies, key, () => new Map<number, Set<Body>>());
      list(lists, [payer], body as Body);
    }
  }

  #remove(entry: Entry): void {
    this.#setSolid(entry, null);
    this.#setBody(entry, false);
    this.#moving.delete(entry);
    this.#entries.delete(entry.slot);
  }
}

function list<Item>(lists: Map<number, Set<Item>>, keys: readonly number[], item: Item): void {
  for (const key of keys) getOrCreate(lists, key, () => new Set()).add(item);
}

function unlist<Item>(lists: Map<number, Set<Item>>, keys: readonly number[], item: Item): void {
  for (const key of keys) if (lists.get(key)?.delete(item) && lists.get(key)?.size === 0) lists.delete(key);
}

/** Its colliders' bounds know of moved parts. */
function boundsOf(world: World, slot: number): Bounds {
  return world.colliders.instanceOf(slot)?.bounds ?? world.boundsAt(slot);
}

function widthOf(world: World, slot: number): number {
  const { min, max } = boundsOf(world, slot);
  return Math.max(max[0] - min[0], max[2] - min[2]);
}

/** Whether a part has moved. A new colour or label does not count. */
function hasOtherPoses({ parts: old }: Solid, parts: PartPoses | undefined): boolean {
  for (const [node, { position, rotation, scale }] of parts ?? []) {
    const was = old?.get(node);
    if (position !== was?.position || rotation !== was?.rotation || scale !== was?.scale) return true;
  }
  return false;
}
