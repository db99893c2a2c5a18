import { POSITION, ROTATION, SCALE, TICK_SECONDS, TRANSFORM_SIZE } from "../../sdk/abi.ts";
import { isWithin, MAX_COORDINATE } from "../../sdk/checks.ts";
import { defaultFields, type Fields, LOOK_FIELDS, type PartFields } from "../../sdk/fields.ts";
import { type Quat, readVec3, type Vec3, vec } from "../../sdk/vectors.ts";
import { DEFAULT_LIMITS } from "../content/config.ts";
import type { Archetype, Content, GameMap } from "../content/content.ts";
import { groundOf } from "../content/ground/ground.ts";
import type { Bounds } from "../formats/vectors.ts";
import type { PhysicsInstance } from "../physics/collider-world.ts";
import { ALWAYS_IN_RAPIER } from "../physics/culling/culler.ts";
import type { Instance } from "../physics/instance.ts";
import { Physics } from "../physics/physics.ts";
import { MAX_SUDDEN_STEP } from "../physics/sweep.ts";
import { isPhysical } from "../physics/traits.ts";
import { Attachments } from "./attachments.ts";
import { Change } from "./changes.ts";
import type { ColliderLimits } from "./collider-usage.ts";
import { Colliders, TRAITS } from "./colliders.ts";
import { Contacts } from "./contacts.ts";
import { EntityTable, Flag, HOST } from "./entity-table.ts";
import { Exclusions } from "./exclusions.ts";
import { AVATAR, boundsOfForm } from "./forms.ts";
import { Freezer } from "./freezer.ts";
import type { EntityObserver, WorldListener } from "./listener.ts";
import { Players } from "./players.ts";
import { Schedule } from "./schedule.ts";
import { COST, Workload } from "./workload.ts";
import type { WorldCore } from "./world-core.ts";

/** A body that has fallen this far below the map will never come back. */
const KILL_DEPTH = -1000;
/** A mod with less work than this in a step is no likelier a cause of its failure than any other. */
const LEAST_SUSPECT_MS = 0.25;
const PHYSICAL_FIELDS: ReadonlySet<keyof Fields> = new Set([
  "attachment",
  "gravityScale",
  "continuous",
  "group",
  "ignoreGroups",
]);

/** Entities, players and physics. Every change goes through here, so that all listeners are told of it. */
export class World implements WorldCore {
  tick = 0;
  /** The content's archetypes, and then the avatar. */
  readonly archetypes: readonly Archetype[];
  readonly bounds: readonly Bounds[];
  readonly avatar: number;
  readonly map: GameMap;
  readonly listener: WorldListener;
  readonly table: EntityTable;
  readonly physics: Physics;
  readonly colliders: Colliders;
  readonly contacts: Contacts;
  readonly workload = new Workload();
  readonly freezer: Freezer;
  /** The mods that are held back in this tick, so that the host does not move their entities for them. */
  readonly heldBack = new Set<number>();
  /** How many parts have been changed on the entities that each mod spawned. */
  readonly partCounts = new Map<number, number>();
  readonly attachments: Attachments = new Attachments(this);
  readonly exclusions: Exclusions = new Exclusions(this);
  readonly players: Players = new Players(this);
  readonly observers: EntityObserver[] = [];
  /** The slots of each archetype's live instances. A prop counts for its family. */
  readonly instances: readonly Set<number>[];

  readonly #killY: number;
  readonly #expiries = new Schedule<number>();
  /** The slots despawned in this tick, and in the last. Events that name them may still be queued. */
  #dying: number[] = [];
  #dead: number[] = [];

  constructor(
    content: Pick<Content, "archetypes" | "scenes" | "map">,
    listener: WorldListener,
    limitsOf: (mod: number) => ColliderLimits = () => DEFAULT_LIMITS,
    alwaysInRapier = ALWAYS_IN_RAPIER,
  ) {
    const scenes = content.scenes.map(({ scene }) => scene);
    this.archetypes = [...content.archetypes, AVATAR];
    this.bounds = this.archetypes.map(({ form }) => boundsOfForm(form, scenes));
    this.avatar = content.archetypes.length;
    this.instances = this.archetypes.map(() => new Set());
    this.map = content.map;
    this.listener = listener;
    this.table = new EntityTable(this.archetypes);
    this.physics = new Physics(scenes, groundOf(content.map.ground, scenes), alwaysInRapier);
    this.physics.excludes = this.exclusions.has;
    this.#killY = (this.physics.map.bounds?.min[1] ?? 0) + KILL_DEPTH;
    this.colliders = new Colliders(this, scenes, limitsOf);
    this.freezer = new Freezer(this, this.colliders.limiter);
    this.contacts = new Contacts(this.table, listener);
  }

  /** The transform must be valid. `owner`, like `by` below, is a mod's index or `HOST`. No mod is told of it. */
  spawn(
    archetype: number,
    owner: number,
    transform: ArrayLike<number>,
    at: number,
    uid = this.table.nextUid,
    payer = this.listener.payerOf?.(archetype, owner) ?? owner,
  ): number {
    const slot = this.table.add(uid, archetype, owner, payer, transform, at);
    this.instances[this.table.family(slot)]?.add(slot);
    this.table.setFlag(slot, Flag.physical, isPhysical(this.table.archetype(slot)));
    this.table.changes.mark(slot, Change.spawned);
    this.colliders.note(slot, Change.spawned);
    for (const observer of this.observers) observer.spawned?.(slot);
    this.listener.spawned(slot);
    return slot;
  }

  /** `isUnloaded` is for an object that leaves with its level. */
  despawn(slot: number, by: number, isUnloaded = false): void {
    const { table } = this;
    if (!table.isAlive(slot)) return;
    table.setFlag(slot, Flag.alive, false);
    this.instances[table.family(slot)]?.delete(slot);
    this.contacts.close(slot);
    this.colliders.remove(slot);
    this.freezer.despawned(slot);
    this.attachments.changed(slot, table.read(slot).attachment, null);
    this.attachments.dropAll(table.uid(slot));
    this.#expiries.set(slot, null);
    for (const observer of this.observers) observer.despawned?.(slot, isUnloaded);
    table.changes.mark(slot, Change.despawned);
    this.#dying.push(slot);
    this.listener.despawned(slot, by);
    if (table.has(slot, Flag.worn)) this.players.bodyDespawned(slot);
  }

  /** Call after writing to the entity's transform in the table. */
  moved(slot: number, changes: number, by: number): void {
    if (!this.table.has(slot, Flag.moved)) this.#noteFirstMove(slot);
    this.colliders.note(slot, changes);
    this.#changed(slot, changes, by);
  }

  /** As `moved`, for entities that have moved before, and whose owner has changed only their position. */
  movedByOwner(slots: Int32Array, physicalOnes: Int32Array): void {
    this.table.changes.markAll(slots, Change.position);
    this.colliders.noteShifts(physicalOnes);
  }

  /** Moves an entity on the host's behalf. An unchanged position or rotation does not count as a change. */
  pose(slot: number, position: Vec3, rotation: Quat): void {
    const step = (this.table.fields[slot]?.journey?.speed ?? 0) * TICK_SECONDS;
    if (step > MAX_SUDDEN_STEP && this.table.has(slot, Flag.physical)) {
      const from = this.table.position(slot);
      // The host also puts creatures back where they belong, which is no part of their journey.
      if (vec.distance(from, position) < step * 1.5) this.colliders.movers.travelled(slot, from);
    }
    const changes = this.#write(slot, position, rotation);
    if (changes) this.moved(slot, changes, HOST);
  }

  setField<K extends keyof Fields>(slot: number, name: K, value: Fields[K], by: number): void {
    const { table } = this;
    const before = table.read(slot);
    if (before[name] === value) return;
    const { attachment } = before;
    const fields = table.fields[slot] ?? defaultFields(before.visible);
    table.fields[slot] = fields;
    fields[name] = value;
    table.setFlag(slot, Flag.attached, fields.attachment !== null);

    const look = (LOOK_FIELDS as readonly string[]).indexOf(name);
    this.#changed(slot, look >= 0 ? Change.look << look : name === "audience" ? Change.audience : Change.private, by);
    if (PHYSICAL_FIELDS.has(name)) this.noteTraits(slot);
    if (name === "audience") this.physics.changed();
    if (name === "attachment") this.attachments.changed(slot, attachment, fields.attachment);
    if (name === "expires")
      this.#expiries.set(slot, fields.expires === null ? null : Math.max(fields.expires, this.tick + 1));
    for (const observer of this.observers) observer.fieldChanged?.(slot, name);
  }

  setPart<K extends keyof PartFields>(slot: number, node: number, name: K, value: PartFields[K], by: number): void {
    const { table } = this;
    const parts = table.parts[slot] ?? new Map<number, Partial<PartFields>>();
    const part = parts.get(node) ?? {};
    if (part[name] !== undefined && String(part[name]) === String(value)) return;
    if (!parts.has(node)) this.#countParts(slot, 1);
    table.parts[slot] = parts.set(node, { ...part, [name]: value });
    table.changedParts.set(slot, (table.changedParts.get(slot) ?? new Set<number>()).add(node));
    if (Array.isArray(value)) this.colliders.note(slot, Change.parts);
    this.#changed(slot, Change.parts, by);
  }

  noteTraits(slot: number): void {
    this.colliders.note(slot, TRAITS);
  }

  /** The height of the entity's lowest point above its origin. */
  lowestPoint(slot: number): number {
    const { min } = this.bounds[this.table.archetypes[slot] as number] as Bounds;
    return min[1] * (this.table.transform(slot)[8] as number);
  }

  /** The entity's bounds at its current scale, around its origin and before its rotation. */
  boundsAt(slot: number): Bounds {
    const { min, max } = this.bounds[this.table.archetypes[slot] as number] as Bounds;
    const scale = readVec3(this.table.transforms, slot * TRANSFORM_SIZE + SCALE);
    const corner = (pick: (a: number, b: number) => number): Vec3 => [
      pick(min[0] * scale[0], max[0] * scale[0]),
      pick(min[1] * scale[1], max[1] * scale[1]),
      pick(min[2] * scale[2], max[2] * scale[2]),
    ];
    return { min: corner(Math.min), max: corner(Math.max) };
  }

  /** Whether anyone is here, or anything has changed or had work in this tick. */
  get isActive(): boolean {
    return this.players.present.size > 0 || this.table.changes.slots.length > 0 || this.workload.totalMs > 0;
  }

  get nextExpiry(): number {
    return this.#expiries.first;
  }

  despawnExpired(): void {
    if (this.#expiries.hasDue(this.tick)) for (const slot of this.#expiries.take(this.tick)) this.despawn(slot, HOST);
  }

  /**
   * Steps physics, then characters, so that they see this tick's colliders, and then reports touches. `settled` is called
   * once `workload` covers the step. With `zeroTime`, touches are found but nothing moves.
   */
  step(settled: () => void = () => {}, zeroTime = false): void {
    this.players.prepare();
    if (this.players.present.size > 0) this.workload.add(HOST, this.players.present.size * COST.player);
    this.colliders.settle(zeroTime);
    for (const observer of this.observers) observer.beforePhysics?.(zeroTime);
    settled();
    this.physics.step(this.contacts.onColliders, this.#followBody, zeroTime);
    this.colliders.movers.afterStep(zeroTime);
    this.players.step(zeroTime);
    this.contacts.flush();
  }

  /** The mod to look at first if this tick's physics hangs or crashes, or `HOST`. */
  suspect(): number {
    const heaviest = this.workload.heaviest();
    if (!heaviest || heaviest.bodiesMs + heaviest.otherMs < LEAST_SUSPECT_MS) return HOST;
    const [mesh] = this.colliders.limiter.fineMeshes;
    return mesh !== undefined && heaviest.bodiesMs > 0 ? this.table.payer(mesh) : heaviest.mod;
  }

  isHeldBack(slot: number): boolean {
    return this.heldBack.size > 0 && this.heldBack.has(this.table.payer(slot));
  }

  /** Call when everyone has read this tick's changes. */
  endTick(): void {
    this.table.changes.clear();
    if (this.table.changedParts.size > 0) this.table.changedParts.clear();
    if (this.#dead.length + this.#dying.length === 0) return;
    for (const slot of this.#dead) {
      this.listener.released(slot);
      if (this.table.parts[slot]) this.#countParts(slot, -this.table.parts[slot].size);
      this.table.release(slot);
    }
    this.#dead = this.#dying;
    this.#dying = [];
  }

  close(): void {
    for (const player of this.players.present) player.character?.remove();
    this.physics.free();
  }

  readonly #followBody = ({ key: slot }: PhysicsInstance): void => {
    const instance = this.colliders.instanceOf(slot) as Instance;
    const pose = instance.afterStep();
    const { position, rotation } = pose;
    if (position[1] < this.#killY || ![...position, ...rotation].every((part) => isWithin(part, MAX_COORDINATE))) {
      this.despawn(slot, HOST);
      return;
    }
    this.colliders.movers.stepped(instance, pose);
    const changes = this.#write(slot, position, rotation);
    this.colliders.followed(slot);
    if (!changes) return;
    this.#changed(slot, changes, HOST);
    this.attachments.follow(this.table.uid(slot));
  };

  #write(slot: number, position: Vec3, rotation: Quat): number {
    const { transforms } = this.table;
    let changes = 0;
    for (let part = 0; part < 7; part++) {
      const wanted = (part < ROTATION ? position[part - POSITION] : rotation[part - ROTATION]) as number;
      const value = Math.max(-MAX_COORDINATE, Math.min(MAX_COORDINATE, wanted));
      if (transforms[slot * TRANSFORM_SIZE + part] === value) continue;
      transforms[slot * TRANSFORM_SIZE + part] = value;
      changes |= part < ROTATION ? Change.position : Change.rotation;
    }
    return changes;
  }

  #noteFirstMove(slot: number): void {
    const { table } = this;
    if (table.changes.of(slot) & Change.spawned) return;
    table.setFlag(slot, Flag.moved, true);
    table.changes.mark(slot, Change.private);
    if (table.archetype(slot).contact) this.noteTraits(slot);
  }

  #countParts(slot: number, more: number): void {
    const owner = this.table.owner(slot);
    this.partCounts.set(owner, (this.partCounts.get(owner) ?? 0) + more);
  }

  #changed(slot: number, changes: number, by: number): void {
    this.table.changes.mark(slot, changes);
    if (by === HOST) this.workload.add(this.table.payer(slot), COST.change);
    if (by !== this.table.owner(slot)) this.listener.changedByOther(slot, changes);
  }
}
