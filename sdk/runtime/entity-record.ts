import { type ArchetypeInfo, OFFSETS, TRANSFORM_SIZE, Wrote } from "../abi.ts";
import type { ComponentChange } from "../component-changes.ts";
import { defaultFields, FIELD_CHECKS, type Fields, PART_CHECKS, type PartFields } from "../fields.ts";
import type { Vec3 } from "../vectors.ts";
import { archetypeAt } from "./archetypes.ts";
import { markWritten, type Page } from "./rows.ts";
import { session } from "./session.ts";
import type { TrackedData } from "./tracked-data.ts";

/** The public objects that stand for a record. Their own files add them here, so that imports run one way. */
// biome-ignore lint/suspicious/noEmptyInterface: it is filled by declaration merging
export interface Handles {}
export type EntityHandle = Handles["entity"];

/** What the isolate knows of one component of an entity or a player, and the last call in which that was current. */
export interface KnownChange {
  call: number;
  change: ComponentChange | null;
}

/** Set by the handles' own class, since they keep their row in a private field. */
export const handleRows = { release(_handle: EntityHandle): void {} };

export const IDENTITY_TRANSFORM = new Float64Array([0, 0, 0, 0, 0, 0, 1, 1, 1, 1]);

/** All that the isolate knows of an entity. Its transform is in a shared row if this mod spawned it, else in a copy. */
export class EntityRecord {
  readonly uid: number;
  transforms: Float64Array = IDENTITY_TRANSFORM;
  at = 0;
  /** Null for other mods' entities, and for a despawned one. */
  page: Page | null = null;
  row = -1;
  handle: EntityHandle | undefined;
  id = "";
  /** This isolate spawned it. */
  bornHere = false;
  /** Something other than this mod has written one of its components. */
  changedByOthers = false;
  data: TrackedData | undefined;
  /** By the component's index. */
  components: Map<number, KnownChange> | undefined;
  partHandles: Map<number, Handles["part"]> | undefined;

  #archetype: ArchetypeInfo | undefined;
  #writable = true;
  #goneAt: number | null = null;
  /** The call in which the record was last read from the host. Infinity for this mod's own, until `invalidate`. */
  #readAt = -1;
  #fields: Partial<Fields> | undefined;
  #parts: Map<number, Partial<PartFields>> | undefined;
  #motion: { call: number; velocity: Vec3; angularVelocity: Vec3 } | undefined;

  constructor(uid: number, archetype?: ArchetypeInfo) {
    this.uid = uid;
    this.#archetype = archetype;
  }

  get archetype(): ArchetypeInfo {
    if (!this.#archetype) this.refresh();
    if (!this.#archetype)
      throw new Error(`entity ${this.uid} was despawned before this mod read it; check alive first`);
    return this.#archetype;
  }

  get alive(): boolean {
    if (!this.page) this.refresh();
    return this.#goneAt === null;
  }

  /** Whether it is known to be gone without asking the host. */
  get despawnedHere(): boolean {
    return this.#goneAt !== null;
  }

  /** Call for an entity spawned in this call, of which the host knows nothing more. */
  born(): void {
    this.bornHere = true;
    this.#readAt = Infinity;
    if (this.archetype.dynamic)
      this.#motion = { call: session().call, velocity: [0, 0, 0], angularVelocity: [0, 0, 0] };
  }

  invalidate(): void {
    this.#readAt = -1;
  }

  /** Copies the entity's row, so that it stays readable after the row is freed. */
  died(): void {
    if (this.page) this.transforms = this.transforms.slice(this.at, this.at + TRANSFORM_SIZE);
    this.at = 0;
    this.page = null;
    if (this.handle) handleRows.release(this.handle);
    this.#goneAt ??= session().tick;
  }

  refresh(): void {
    const { call, tick } = session();
    if (this.#readAt >= call) return;
    const info = session().ask("entity", this.uid);
    this.#readAt = this.page || !info?.alive || this.#goneAt !== null ? Infinity : call;
    if (!info?.alive) this.#goneAt ??= info ? tick : -Infinity;
    if (!info) return;
    this.#archetype ??= archetypeAt(info.archetype);
    this.#writable = info.writable;
    this.#fields = info.fields;
    this.#parts = info.parts.length > 0 ? new Map(info.parts) : undefined;
    if (this.row < 0) this.transforms = new Float64Array(info.transform);
  }

  /**
   * False if the entity was despawned within the last tick: events about it are still arriving, and their hooks should
   * not have to check. Throws if it was despawned earlier.
   */
  isAliveForWrite(): boolean {
    session().requireHook();
    if (this.alive) return true;
    if (session().tick - (this.#goneAt as number) <= 1) return false;
    throw new Error(`entity ${this.uid} has been despawned; check alive before changing an entity that you kept`);
  }

  /** As `isAliveForWrite`, and also throws if this mod may not change the entity. */
  mayWrite(): boolean {
    if (!this.isAliveForWrite()) return false;
    this.refresh();
    if (this.#writable) return true;
    throw new Error(
      `this ${this.archetype.name} belongs to another mod. A mod changes what it spawned and instances of its own archetypes or their extensions; send that mod a signal, or ask the host for the grant change_entities_of, under [asks] in mod.toml`,
    );
  }

  /** `value` has been checked. */
  writeTransform(part: keyof typeof Wrote, value: readonly number[]): void {
    if (this.page) markWritten(this.page, this.row, Wrote[part]);
    else if (this.mayWrite()) session().emit(["transform", this.uid, part, value]);
    else return;
    const at = this.at + OFFSETS[part];
    for (let index = 0; index < value.length; index++) this.transforms[at + index] = value[index] as number;
  }

  field<K extends keyof Fields>(name: K): Fields[K] {
    this.refresh();
    const value = this.#fields?.[name];
    return value === undefined ? defaultFields(this.archetype.visible)[name] : value;
  }

  setField<K extends keyof Fields>(name: K, unchecked: unknown): void {
    const value = FIELD_CHECKS[name](unchecked);
    if (!this.mayWrite() || this.#fields?.[name] === value) return;
    this.cacheField(name, value);
    session().emit(["field", this.uid, name, value]);
  }

  /** Notes the value that a command of this call will give the field. */
  cacheField<K extends keyof Fields>(name: K, value: Fields[K]): void {
    this.#fields ??= {};
    this.#fields[name] = value;
  }

  /** Undefined if no script has changed this field of the part. */
  partField<K extends keyof PartFields>(node: number, name: K): PartFields[K] | undefined {
    this.refresh();
    return this.#parts?.get(node)?.[name];
  }

  setPartField(node: number, name: keyof PartFields, unchecked: unknown): void {
    const value = PART_CHECKS[name](unchecked);
    if (!this.mayWrite()) return;
    this.#parts ??= new Map();
    this.#parts.set(node, { ...this.#parts.get(node), [name]: value });
    session().emit(["part", this.uid, node, name, value]);
  }

  motion(): { velocity: Vec3; angularVelocity: Vec3 } {
    const { call } = session();
    if (this.#motion?.call !== call) {
      const [velocity, angularVelocity] = session().ask("motion", this.uid);
      this.#motion = { call, velocity, angularVelocity };
    }
    return this.#motion;
  }
}
