import { POSITION, ROTATION, TRANSFORM_SIZE } from "../../sdk/abi.ts";
import { defaultFields, type Fields, isDefault, type PartFields } from "../../sdk/fields.ts";
import { type Quat, readQuat, readVec3, type Vec3 } from "../../sdk/vectors.ts";
import type { Archetype } from "../content/content.ts";
import { grown } from "../physics/grown.ts";
import { ChangeList } from "./changes.ts";

/** In place of a mod's index: the host itself. */
export const HOST = -1;

/** Avatars have their own range of uids, because they can be spawned amid a mod's spawns, whose uids are already fixed. */
export const FIRST_AVATAR_UID = 2 ** 41;

export const Flag = {
  alive: 1,
  /** It has moved since it was spawned. */
  moved: 2,
  /** It is a player's body. */
  worn: 4,
  /** It is a player's body that another mod's body has replaced for now, so nobody sees it. */
  covered: 8,
  /** Its archetype has colliders or a body. */
  physical: 16,
  /** It is kept out of the physics step for now, because its mod's bodies take too long. */
  frozen: 32,
  /** Its `attachment` is set. */
  attached: 64,
} as const;

/**
 * Every entity's state, in columns indexed by slot. A despawned entity keeps its slot, readable, until `release`. The
 * columns are replaced as they grow, so do not hold one across an `add`.
 */
export class EntityTable {
  transforms = new Float64Array(256 * TRANSFORM_SIZE);
  uids = new Float64Array(256);
  archetypes = new Int32Array(256);
  /** The index of the mod that spawned it, or `HOST`. */
  owners = new Int16Array(256);
  /** The mod that is charged for it: its owner, unless another mod's patch is why it exists. */
  payers = new Int16Array(256);
  flags = new Uint8Array(256);
  /** Made at the first write: most entities never have any. */
  readonly fields: (Fields | undefined)[] = [];
  /** The changed parts, by index into the scene's nodes. */
  readonly parts: (Map<number, Partial<PartFields>> | undefined)[] = [];

  /** This tick's changes. */
  readonly changes = new ChangeList();
  readonly changedParts = new Map<number, Set<number>>();
  nextUid = 1;

  readonly #registry: readonly Archetype[];
  readonly #slotsByUid = new Map<number, number>();
  readonly #free: number[] = [];
  readonly #defaults = { visible: defaultFields(true), hidden: defaultFields(false) };
  #end = 0;

  constructor(registry: readonly Archetype[]) {
    this.#registry = registry;
  }

  add(uid: number, archetype: number, owner: number, payer: number, transform: ArrayLike<number>, at: number): number {
    const slot = this.#free.pop() ?? this.#end++;
    if (slot >= this.uids.length) this.#grow(slot + 1);
    for (let part = 0; part < TRANSFORM_SIZE; part++) {
      this.transforms[slot * TRANSFORM_SIZE + part] = transform[at + part] as number;
    }
    this.uids[slot] = uid;
    this.archetypes[slot] = archetype;
    this.owners[slot] = owner;
    this.payers[slot] = payer;
    this.flags[slot] = Flag.alive;
    this.fields[slot] = undefined;
    this.parts[slot] = undefined;
    this.#slotsByUid.set(uid, slot);
    if (uid < FIRST_AVATAR_UID) this.nextUid = Math.max(this.nextUid, uid + 1);
    return slot;
  }

  release(slot: number): void {
    this.#slotsByUid.delete(this.uid(slot));
    this.fields[slot] = undefined;
    this.parts[slot] = undefined;
    this.#free.push(slot);
  }

  /** Also finds an entity that is despawned but not yet released. */
  slotOf(uid: number): number | undefined {
    return this.#slotsByUid.get(uid);
  }

  liveSlotOf(uid: number): number | undefined {
    const slot = this.slotOf(uid);
    return slot !== undefined && this.isAlive(slot) ? slot : undefined;
  }

  /** In the order of spawning, with those that are despawned but not yet released. */
  slots(): IterableIterator<number> {
    return this.#slotsByUid.values();
  }

  has(slot: number, flag: number): boolean {
    return ((this.flags[slot] as number) & flag) !== 0;
  }

  setFlag(slot: number, flag: number, on: boolean): void {
    this.flags[slot] = on ? (this.flags[slot] as number) | flag : (this.flags[slot] as number) & ~flag;
  }

  isAlive(slot: number): boolean {
    return this.has(slot, Flag.alive);
  }

  uid(slot: number): number {
    return this.uids[slot] as number;
  }

  owner(slot: number): number {
    return this.owners[slot] as number;
  }

  payer(slot: number): number {
    return this.payers[slot] as number;
  }

  archetype(slot: number): Archetype {
    return this.#registry[this.archetypes[slot] as number] as Archetype;
  }

  /** The archetype that scripts see: for a prop, the one that its own archetype is derived from. */
  family(slot: number): number {
    return this.archetype(slot).family ?? (this.archetypes[slot] as number);
  }

  position(slot: number): Vec3 {
    return readVec3(this.transforms, slot * TRANSFORM_SIZE + POSITION);
  }

  rotation(slot: number): Quat {
    return readQuat(this.transforms, slot * TRANSFORM_SIZE + ROTATION);
  }

  transform(slot: number): Float64Array {
    return this.transforms.subarray(slot * TRANSFORM_SIZE, (slot + 1) * TRANSFORM_SIZE);
  }

  read(slot: number): Readonly<Fields> {
    return this.fields[slot] ?? this.defaults(slot);
  }

  defaults(slot: number): Readonly<Fields> {
    return this.archetype(slot).visible ? this.#defaults.visible : this.#defaults.hidden;
  }

  /** The fields that differ from the default. */
  changedFields(slot: number): Partial<Fields> {
    const defaults = this.defaults(slot);
    const entries = Object.entries(this.fields[slot] ?? {});
    return Object.fromEntries(entries.filter(([name, value]) => !isDefault(name, value, defaults)));
  }

  #grow(slots: number): void {
    this.uids = grown(this.uids, slots);
    this.transforms = grown(this.transforms, this.uids.length * TRANSFORM_SIZE);
    this.archetypes = grown(this.archetypes, slots);
    this.owners = grown(this.owners, slots);
    this.payers = grown(this.payers, slots);
    this.flags = grown(this.flags, slots);
  }
}
