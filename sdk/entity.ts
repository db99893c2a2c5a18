import {
  checkInteger,
  checkKeys,
  checkList,
  checkName,
  checkNumber,
  checkText,
  describe,
  describeAll,
  isRecord,
} from "./checks.ts";
import { getComponent, removeComponent, setComponent } from "./components.ts";
import type {
  AnimationName,
  ArchetypeName,
  ComponentFields,
  ComponentName,
  ComponentValues,
  EntityData,
  InnerPartPath,
  ParticlesName,
  PartPath,
  SoundName,
} from "./declarations.ts";
import type { Light, LoopingSound } from "./effect-settings.ts";
import { lightOf, setEffect } from "./effects.ts";
import { applyOptions, type FindOptions, findEntities, type SpawnOptions } from "./entity-options.ts";
import type { CreatureOrigin } from "./fields.ts";
import { checkJson } from "./json.ts";
import { navigate } from "./navigation.ts";
import { type Part, partOf } from "./part.ts";
import { PlacedEntity } from "./placed-entity.ts";
import { checkPlayer, Player, playerWithId } from "./player.ts";
import { MAX_ATTACHMENT_DEPTH } from "./rules.ts";
import { adviseOnAssignments } from "./runtime/advice.ts";
import { archetypeNamed } from "./runtime/archetypes.ts";
import {
  entityOf,
  findLive,
  handleOf,
  handles,
  nameRecord,
  recordsById,
  retire,
  spawnRecord,
} from "./runtime/entities.ts";
import type { EntityRecord } from "./runtime/entity-record.ts";
import { session } from "./runtime/session.ts";
import { TrackedData } from "./runtime/tracked-data.ts";
import { type Quat, rotationOfYaw, type Vec3, ZERO } from "./vectors.ts";

declare module "./runtime/entity-record.ts" {
  interface Handles {
    entity: Entity;
  }
}

declare const archetypeBrand: unique symbol;

/**
 * An instance of an archetype. A mod can read any entity, and change those that it spawned and instances of its own
 * archetypes. One entity is always the same object, so `===` compares them.
 *
 * @example
 * const balloon = Entity.spawn("balloon", { position: [0, 1, 3] }).setId("red");
 * balloon.part("cap").color = "#ff0000";
 */
export class Entity<A extends ArchetypeName = ArchetypeName> extends PlacedEntity {
  declare readonly [archetypeBrand]?: A;
  readonly #record: EntityRecord;

  static {
    adviseOnAssignments("Entity", Entity.prototype);
    handles.create = (record) => new Entity(record);
    handles.recordOf = (value) => (isRecord(value) && #record in value ? value.#record : undefined);
  }

  private constructor(record: EntityRecord) {
    if (record?.handle !== undefined || typeof record?.refresh !== "function") {
      throw new TypeError('entities are not made with new; use Entity.spawn("archetype")');
    }
    super(record);
    this.#record = record;
    // So that a misspelt property throws instead of vanishing.
    Object.preventExtensions(this);
  }

  /**
   * Spawns an entity. Give the bare id of one of this mod's archetypes, or the full name of an archetype from a mod in
   * `[needs]` or `[wants]`.
   */
  static spawn<A extends ArchetypeName>(archetype: A, options: SpawnOptions = {}): Entity<A> {
    return spawnRecord(archetypeNamed(archetype), (entity) => applyOptions(entity, options)) as Entity<A>;
  }

  /**
   * Spawns an entity with this id, or updates the one that already has it, so it is safe to call in `on_start`. The
   * options `data` and `components` apply only to a new entity. If the id belongs to an entity of another archetype, that
   * is replaced.
   */
  static ensure<A extends ArchetypeName>(id: string, archetype: A, options: SpawnOptions = {}): Entity<A> {
    if (typeof archetype !== "string") {
      throw new TypeError('ensure needs an id and then an archetype, as in Entity.ensure("id", "archetype", options)');
    }
    const existing = Entity.byId(checkName(id, "an id"));
    if (existing?.archetype === archetypeNamed(archetype).name) {
      applyOptions(existing, options, ["data", "components"]);
      session().emit(["place", existing.uid]);
      return existing as Entity<A>;
    }
    const entity = Entity.spawn(archetype, options);
    Entity.byId(id)?.despawn();
    return entity.setId(id);
  }

  /** The live entity to which this mod has given the id. */
  static byId(id: string): Entity | undefined {
    const record = recordsById.get(checkText(id, "an id", Infinity));
    return record && handleOf(record);
  }

  /** The live entity with this uid, whoever spawned it. */
  static byUid(uid: number): Entity | undefined {
    const record = findLive(checkInteger(uid, "a uid", 0, Number.MAX_SAFE_INTEGER));
    return record && handleOf(record);
  }

  /** Finds the live entities of an archetype, or those that match the options, whoever spawned them. Oldest first. */
  static find<A extends ArchetypeName>(query: A | FindOptions<A> = {}): Entity<A>[] {
    return findEntities(query) as Entity<A>[];
  }

  /** The entity's unique number. It is saved with the world, the same for every mod, and never reused. */
  get uid(): number {
    return this.#record.uid;
  }

  /** The id that this mod has given the entity, or "". Each mod has its own ids. */
  get id(): string {
    return this.#record.id;
  }

  /** The full name of the entity's archetype: `author:mod/archetype/<id>`. */
  get archetype(): string {
    return this.#record.archetype.name;
  }

  get alive(): boolean {
    return this.#record.alive;
  }

  /** Whether the entity is drawn. A hidden entity still collides. */
  get visible(): boolean {
    return this.#record.field("visible");
  }
  set visible(value: boolean) {
    this.#record.setField("visible", value);
  }

  /** The only players who can see, press or touch the entity; null for all. A solid entity still blocks everyone. */
  get visibleTo(): readonly Player[] | null {
    return this.#record.field("audience")?.flatMap((id) => playerWithId(id) ?? []) ?? null;
  }
  set visibleTo(players: readonly Player[] | null) {
    const list = players === null ? null : checkList(players, "visibleTo", 256);
    this.#record.setField("audience", list?.map((player) => checkPlayer(player, "each of visibleTo").id) ?? null);
  }

  /** A hex colour such as "#ff8800", with optional alpha. It replaces the base colour; null is the archetype's own. */
  get color(): string | null {
    return this.#record.field("color");
  }
  set color(value: string | null) {
    this.#record.setField("color", value);
  }

  /** Text that floats above the entity. */
  get label(): string {
    return this.#record.field("label");
  }
  set label(value: string) {
    this.#record.setField("label", value);
  }

  /**
   * The entity's light: at first its archetype's. Null is none. Keys that you leave out get their defaults.
   *
   * @example
   * tower.light = { color: "#ffb060", range: 12, offset: [0, 3, 0] };
   * tower.light = { ...tower.light, intensity: 2 };
   */
  get light(): Light | null {
    return lightOf(this.#record);
  }
  set light(value: Partial<Light> | null) {
    setEffect(this.#record, "light", value);
  }

  /**
   * The particles, of those that mod.toml declares, that the entity gives off steadily. Null is none.
   *
   * @example
   * bomb.particles = "smoke";
   */
  get particles(): ParticlesName | null {
    return (this.#record.field("particles")?.value ?? null) as ParticlesName | null;
  }
  set particles(value: ParticlesName | null) {
    setEffect(this.#record, "particles", value);
  }

  /**
   * A sound that mod.toml declares, which loops where the entity is. Null is none.
   *
   * @example
   * lift.sound = "hum.wav";
   * bomb.sound = { name: "fuse.wav", volume: 0.4 };
   */
  get sound(): LoopingSound | null {
    const loop = this.#record.field("sound")?.value as { name: SoundName; volume: number } | undefined;
    return loop ? (loop.volume === 1 ? loop.name : { ...loop }) : null;
  }
  set sound(value: LoopingSound | null) {
    setEffect(this.#record, "sound", value);
  }

  /** This mod's own JSON on the entity, saved with it. Change it in place, at any depth; assigning stores a copy. */
  get data(): EntityData {
    return this.#data().value;
  }
  set data(value: EntityData) {
    if (!isRecord(value)) throw new TypeError(`data must be an object such as { health: 3 }, not ${describe(value)}`);
    this.#data().replace(JSON.parse(JSON.stringify(checkJson(value, "data"))));
  }

  /**
   * A copy of one of the entity's components, or undefined if it lacks it. Give the bare id of one of this mod's, or the
   * full name of one from a mod in `[needs]` or `[wants]`.
   *
   * @example
   * if (entity.get("health")?.current === 0) entity.despawn();
   */
  get<C extends ComponentName>(component: C): ComponentValues<C> | undefined {
    return getComponent(this.#record, component) as ComponentValues<C> | undefined;
  }

  /**
   * Sets some of a component's fields. If the entity lacks the component, it is added with its defaults. A mod may write
   * its own components on any entity, and a dependency's if that has `write = "dependents"`.
   *
   * @example
   * entity.set("health", { current: 20 });
   */
  set<C extends ComponentName>(component: C, fields: ComponentFields<C> = {}): void {
    setComponent(this.#record, component, fields);
  }

  /** Takes a component off the entity, even one that its archetype gives, and forgets what was set in it. */
  remove(component: ComponentName): void {
    removeComponent(this.#record, component);
  }

  /** The name of the animation that was last played, or null. */
  get animation(): string | null {
    return this.#record.field("animation")?.name ?? null;
  }

  /** The spawner and the rule that made this creature; null for any other entity. Creatures are never saved. */
  get origin(): CreatureOrigin | null {
    return this.#record.field("origin");
  }

  get attachedTo(): Entity | Player | null {
    const to = this.#record.field("attachment")?.to;
    return to === undefined ? null : typeof to === "number" ? entityOf(to) : (playerWithId(to) ?? null);
  }

  /** Whether it is an instance of the archetype, or of one that extends it. */
  is<B extends ArchetypeName>(archetype: B): this is Entity<B> {
    const { name, bases } = this.#record.archetype;
    // A wanted mod may be absent, so a full name is compared and not looked up.
    const full = typeof archetype === "string" && archetype.includes(":") ? archetype : archetypeNamed(archetype).name;
    return name === full || bases.includes(full);
  }

  /**
   * Gives the entity an id for this mod, or clears it with "". `Entity.byId()` finds it, and events carry it as `target`.
   * Throws if another entity has that id.
   */
  setId(id: string): this {
    checkText(id, "an id", 200);
    if (!this.alive)
      throw new Error(`entity ${this.uid} has been despawned, so it cannot be given an id; check alive first`);
    nameRecord(this.#record, id);
    return this;
  }

  /** A node of the entity's model, by its name if that is unique, or by a path such as "arm/hand". "" is the entity. */
  part(path: ""): this;
  part(path: PartPath<A> | ""): Part<InnerPartPath<A>>;
  part(path: string): Part | this {
    return path === "" ? this : partOf(this.#record, -1, path);
  }

  /** Plays one of the model's animations for all players, or stops with null. Colliders do not follow animations. */
  play(animation: AnimationName<A> | null, options: { loop?: boolean; speed?: number } = {}): void {
    const { name, animations } = this.#record.archetype;
    if (animation !== null && !animations.includes(animation)) {
      const remedy =
        animations.length > 0 ? `it has ${describeAll(animations)}` : "it has none; export them with its model";
      throw new Error(`${name} has no animation ${describe(animation)}; ${remedy}`);
    }
    const { loop = false, speed = 1 } = checkKeys(options, "the options", ["loop", "speed"]);
    this.#record.setField(
      "animation",
      animation === null ? null : { name: animation, loop, speed, tick: session().tick },
    );
  }

  /**
   * Makes the entity follow another entity, or a player's feet and heading, at `offset` in the holder's space, which
   * scales with the holder. When the holder is gone, the entity stays where it is. It does not collide with a dynamic
   * holder. An entity that a player carries is not solid, and that player cannot touch or press it.
   *
   * @example
   * flag.attach(player, { offset: [0, 2.2, 0] });
   */
  attach(holder: Entity | Player, options: { offset?: Vec3; rotation?: Quat; yaw?: number } = {}): void {
    const { offset = ZERO, rotation, yaw = 0 } = checkKeys(options, "the options", ["offset", "rotation", "yaw"]);
    if (!(holder instanceof Player || holder instanceof Entity)) {
      throw new TypeError(`attach needs an entity or a player, not ${describe(holder)}`);
    }
    if (holder instanceof Player ? !holder.connected : !holder.alive)
      throw new Error(`${holder} is gone, so nothing can be attached`);
    let depth = 0;
    for (let above: Entity | Player | null = holder; above instanceof Entity; above = above.attachedTo) {
      if (above === this) throw new Error("an entity cannot be attached to itself, or to something that it holds");
      if (++depth >= MAX_ATTACHMENT_DEPTH)
        throw new RangeError(`attachments chain ${MAX_ATTACHMENT_DEPTH} deep at most; attach it higher up`);
    }
    const to = holder instanceof Player ? holder.id : holder.uid;
    const turn = rotation ?? rotationOfYaw(checkNumber(yaw, "yaw", -Infinity, Infinity));
    this.#record.setField("attachment", { to, offset, rotation: turn });
  }

  detach(): void {
    this.#record.setField("attachment", null);
  }

  /**
   * Walks the entity to a point, or until it is beside an entity or a player, by a way round walls and other walkers.
   * `on_arrive` is called at the end, with `blockedBy` "no-path" if there is no way. `speed` is as for `walkTo`.
   *
   * @example
   * guard.navigateTo(player, { speed: 3 });
   */
  navigateTo(target: Vec3 | Entity | Player, options: { speed?: number } = {}): void {
    if (target === this)
      throw new TypeError("an entity cannot navigate to itself; give another entity, a player or a point");
    const followed = target instanceof Entity ? target.uid : target instanceof Player ? target.id : undefined;
    navigate(this.#record, target, followed, options);
  }

  /** Removes the entity from the world and ends its touches. It stays readable, and a second call does nothing. */
  despawn(): void {
    if (!this.alive || !this.#record.mayWrite()) return;
    session().emit(["despawn", this.uid]);
    retire(this.#record);
  }

  override toString(): string {
    return `Entity(${this.archetype} #${this.uid}${this.id && ` ${describe(this.id)}`})`;
  }

  #data(): TrackedData {
    const record = this.#record;
    record.data ??= new TrackedData(record.uid, record.bornHere ? null : session().ask("data", record.uid));
    return record.data;
  }
}
