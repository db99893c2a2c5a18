import { Header, type PlayerInfo, type PlayerInput } from "./abi.ts";
import { type CameraOf, checkCamera } from "./camera-settings.ts";
import {
  checkBoolean,
  checkColor,
  checkDeclaredFile,
  checkKeys,
  checkName,
  checkNumber,
  checkText,
  checkVector,
  describe,
  describeAll,
  isRecord,
} from "./checks.ts";
import { getComponent, removeComponent, setComponent } from "./components.ts";
import type { ComponentFields, ComponentName, ComponentValues, SoundName } from "./declarations.ts";
import { getPlayerEnvironment, setPlayerEnvironment } from "./environment.ts";
import type { EnvironmentChange } from "./environment-types.ts";
import { FIELD_CHECKS } from "./fields.ts";
import { AVATAR_ANIMATIONS, type SettingName, type SettingValue, TAKES_AUTHORITY } from "./player-settings.ts";
import { isDeliberate, MAX_PLAYER_SPEED, MAX_SAY_LENGTH, MAX_SEAT_OFFSET } from "./rules.ts";
import { adviseOnAssignments } from "./runtime/advice.ts";
import { entityOf, handles } from "./runtime/entities.ts";
import type { EntityHandle } from "./runtime/entity-record.ts";
import { assignedWhole } from "./runtime/read-only.ts";
import { session } from "./runtime/session.ts";
import { emitSound, type SoundOptions } from "./sounds.ts";
import { checkUiView, type Hud, type Panel } from "./ui.ts";
import { directionOf, type Vec3, vec, ZERO } from "./vectors.ts";

/**
 * Where a player sees from. `distance` is in metres behind the player. `offset` is from the target, and turns with its
 * heading.
 *
 * @example
 * const overhead: Camera = { mode: "fixed", position: [0, 20, -10], lookAt: [0, 0, 0], fov: 45, seconds: 2 };
 */
export type Camera = CameraOf<EntityHandle | Player>;

const known = new Map<number, Player>();
let roster = { version: -1, players: [] as Player[] };
let create: (info: PlayerInfo) => Player;
export let numberOfPlayer: (player: Player) => number;

/**
 * A player in the session. One player is always the same object, even after they reconnect.
 *
 * A mod may move a player (`teleport`, `respawn`, `push`, `sit`, `speed`, `spawnPoint`, `body`, `camera`, `frozen`) only on
 * the player's own press, touch, key, command or answer, or while they touch one of its instances. The gamemode may move
 * them at any time. Each mod's settings on a player are its own, and are removed when the player leaves or the mod stops.
 *
 * @example
 * export function on_interact({ player }: InteractEvent) {
 *   player.say(`Up you go, ${player.name}`);
 *   player.push([0, 12, 0]);
 * }
 */
export class Player {
  #info: PlayerInfo;
  #readAt = session().call;

  static {
    adviseOnAssignments("Player", Player.prototype);
    create = (info) => new Player(info);
    numberOfPlayer = (player) => player.#info.number;
  }

  private constructor(info: PlayerInfo) {
    if (typeof info?.number !== "number") throw new TypeError("players are not made with new; Player.all() lists them");
    this.#info = info;
    Object.preventExtensions(this);
  }

  /** Everyone who is connected, in the order of joining. */
  static all(): Player[] {
    const version = session().header[Header.roster] as number;
    if (roster.version !== version) roster = { version, players: session().ask("players").map(playerOf) };
    return [...roster.players];
  }

  /** The connected player with this id. */
  static byId(id: string): Player | undefined {
    checkText(id, "a player's id", Infinity);
    return Player.all().find((player) => player.id === id);
  }

  /** The player's id. It stays the same across reconnects and restarts, and cannot be forged. Key your records by it. */
  get id(): string {
    return this.#info.id;
  }

  /** The name that the player typed. Two players can have the same name. */
  get name(): string {
    return this.#read().name;
  }

  /** Whether server.toml lists the player's id under `admins`. */
  get isAdmin(): boolean {
    return this.#read().isAdmin;
  }

  /** False from the player's `on_leave` on. Anything done to the player after that is ignored, but for components. */
  get connected(): boolean {
    return this.#read().connected;
  }

  /** The position of the player's feet. */
  get position(): Vec3 {
    return [...this.#read().position];
  }

  /** The velocity from gravity, jumps and pushes, in metres a second. Walking and platforms are not included. */
  get velocity(): Vec3 {
    return [...this.#read().velocity];
  }

  get grounded(): boolean {
    return this.#read().grounded;
  }

  /** The player's heading in radians: at 0 they face +z. */
  get yaw(): number {
    return this.#read().yaw;
  }

  /** The position of the player's eye, and the direction from there to what their crosshair is on, with length 1. */
  get aim(): { readonly origin: Vec3; readonly direction: Vec3 } {
    const { number, eye, yaw, pitch, isThirdPerson } = this.#read();
    return { origin: [...eye], direction: isThirdPerson ? session().ask("aim", number) : directionOf(yaw, pitch) };
  }

  /**
   * The walking controls that the player holds now. It also works while they are seated or frozen.
   *
   * @example
   * const { seat, input } = player;
   * if (seat) seat.yaw -= input.right * 0.03;
   */
  get input(): PlayerInput {
    return { ...this.#read().input };
  }

  /** The entity that the player rides, or null. */
  get seat(): EntityHandle | null {
    const { seat } = this.#read();
    const entity = seat && entityOf(seat.uid);
    return entity?.alive ? entity : null;
  }

  /** This mod's factor on the walking speed of 5 m/s. All mods' factors multiply. Setting 1 is always allowed. */
  get speed(): number {
    return this.#read().settings.speed ?? 1;
  }
  set speed(factor: number) {
    this.#set("speed", checkNumber(factor, "speed", 0, MAX_PLAYER_SPEED) === 1 ? null : factor);
  }

  /** Where `respawn()` takes the player; null leaves it to other mods and the map. */
  get spawnPoint(): Vec3 | null {
    const point = this.#read().settings.spawnPoint;
    return point ? [...point] : null;
  }
  set spawnPoint(point: Vec3 | null) {
    this.#set("spawnPoint", point === null ? null : checkVector(point, "spawnPoint"));
  }

  /**
   * What this mod shows the player in place of the world's environment, or null. Keys that are left out follow the world.
   * Only the gamemode may set it, or a mod with the grant `environment`.
   *
   * @example
   * player.environment = { hour: 0, fog: { far: 15 } };
   */
  get environment(): EnvironmentChange | null {
    return getPlayerEnvironment(this.#info.number);
  }
  set environment(value: EnvironmentChange | null) {
    setPlayerEnvironment(this.#info.number, value);
  }

  /** The colour of the player's name, and of their avatar while they have no body. */
  get color(): string | null {
    return this.#read().settings.color ?? null;
  }
  set color(value: string | null) {
    this.#set("color", value === null ? null : checkColor(value));
  }

  /** The entity that others see as the player. It has no collider, and is despawned when replaced or when they leave. */
  get body(): EntityHandle | null {
    const uid = this.#read().settings.body;
    return uid === undefined ? null : entityOf(uid);
  }
  set body(entity: EntityHandle | null) {
    const record = handles.recordOf(entity);
    if (entity !== null && !record?.page) {
      throw new TypeError(`body must be a live entity that this mod spawned, or null, not ${describe(entity)}`);
    }
    this.#set("body", record?.uid ?? null);
  }

  /**
   * This mod's camera for the player. The mod that set one last wins. Null gives it back, and is always allowed. A
   * following camera is given back when its target goes.
   *
   * @example
   * player.camera = { mode: "third", distance: 5 };
   */
  get camera(): Camera | null {
    const { camera } = this.#read().settings;
    const copy = camera && checkCamera(camera);
    if (copy?.mode !== "follow") return copy ? assignedWhole(copy, "player.camera") : null;
    const target = typeof copy.target === "number" ? entityOf(copy.target) : Player.byId(copy.target);
    return target && (target instanceof Player || target.alive)
      ? assignedWhole({ ...copy, target }, "player.camera")
      : null;
  }
  set camera(camera: Camera | null) {
    this.#set("camera", camera === null ? null : checkCamera(camera, keyOfTarget));
  }

  /**
   * Whether this mod keeps the player from walking and jumping. They can move again once no mod does. They still fall,
   * look round and press. Setting false is always allowed.
   *
   * @example
   * player.frozen = true;
   */
  get frozen(): boolean {
    return this.#read().settings.frozen ?? false;
  }
  set frozen(value: boolean) {
    this.#set("frozen", checkBoolean(value, "frozen") || null);
  }

  /**
   * Plays an animation of the player's body, in place of any that is playing. When it ends, or with null, the body idles,
   * walks and jumps by itself again. The default body has "idle", "walk", "jump", "sit", "wave" and "lie". If another
   * mod has given the player a body that lacks the animation, it is not shown.
   *
   * @example
   * player.play("wave");
   */
  play(animation: string | null, options: { loop?: boolean; speed?: number } = {}): void {
    const { loop = false, speed = 1 } = checkKeys(options, "the options", ["loop", "speed"]);
    const { number, connected } = this.#read();
    if (animation !== null && connected) {
      const own = handles.recordOf(this.body)?.archetype.animations ?? AVATAR_ANIMATIONS;
      const names = [...new Set([...own, ...session().ask("bodyAnimations", number)])];
      if (!names.includes(animation)) {
        const remedy = names.length > 0 ? `it has ${describeAll(names)}` : "it has none; export them with its model";
        throw new Error(`the body of ${describe(this.name)} has no animation ${describe(animation)}; ${remedy}`);
      }
    }
    const played = animation === null ? null : { name: animation, loop, speed, tick: session().tick };
    this.#set("animation", FIELD_CHECKS.animation(played));
  }

  /**
   * A copy of one of the player's components, or undefined if they lack it. Components last between visits.
   *
   * @example
   * if (!player.get("health")) player.set("health");
   */
  get<C extends ComponentName>(component: C): ComponentValues<C> | undefined {
    return getComponent(this.id, component) as ComponentValues<C> | undefined;
  }

  /** Sets some of a component's fields, as `Entity.set` does. It also works in `on_leave`. */
  set<C extends ComponentName>(component: C, fields: ComponentFields<C> = {}): void {
    setComponent(this.id, component, fields);
  }

  /** Takes a component off the player, and forgets what was set in it. */
  remove(component: ComponentName): void {
    removeComponent(this.id, component);
  }

  /** Puts the player's feet at a position, and turns them if a yaw is given. */
  teleport(position: Vec3, options: { yaw?: number } = {}): void {
    const to = checkVector(position, "position");
    const { yaw } = checkKeys(options, "the options", ["yaw"]);
    const turn = yaw === undefined ? null : checkNumber(yaw, "yaw", -1e6, 1e6);
    this.#requireAuthority();
    session().emit(["teleport", this.#info.number, to, turn]);
    this.#info = { ...this.#info, position: to, velocity: ZERO, seat: null };
  }

  /** Teleports the player to their spawn point. */
  respawn(): void {
    this.#requireAuthority();
    session().emit(["teleport", this.#info.number, null, null]);
    this.#info = { ...this.#info, seat: null };
  }

  /**
   * Seats the player on an entity that this mod may change, with their feet at `offset` in the entity's space. They face
   * its front, move and turn with it, and do not walk. They get off by pressing use. For 5 s after that, this does
   * nothing except on their own press, command or click, or for the gamemode.
   *
   * @example
   * export function on_interact({ player, entity }: InteractEvent) {
   *   player.sit(entity, [0, 0.2, 0]);
   * }
   */
  sit(entity: EntityHandle, offset: Vec3 = ZERO): void {
    const record = handles.recordOf(entity);
    if (!record) throw new TypeError(`a seat must be an entity, not ${describe(entity)}; to get off, call stand()`);
    const feet = checkVector(offset, "offset", MAX_SEAT_OFFSET);
    this.#requireAuthority();
    const { number, connected } = this.#info;
    if (!record.mayWrite() || !connected) return;
    for (let held: EntityHandle | Player | null = entity; held; held = held.attachedTo) {
      if (held instanceof Player) throw new Error("a player cannot sit on what a player carries; detach() it first");
    }
    if (!isDeliberate(session().event, number) && !session().ask("maySeat", number)) return;
    session().emit(["sit", record.uid, number, feet]);
    this.#info = { ...this.#info, seat: { uid: record.uid, isOwn: true } };
  }

  /** Takes a seated player to a free place beside their seat. The mod that seated them may do this at any time. */
  stand(): void {
    session().requireHook();
    const { seat, number } = this.#read();
    if (!seat) return;
    if (!seat.isOwn) this.#requireAuthority();
    session().emit(["stand", number]);
    this.#info = { ...this.#info, seat: null };
  }

  /**
   * Adds to the player's velocity, in metres a second.
   *
   * @example
   * player.push(vec.sub([0, 12, 0], player.velocity)); // the same height, however fast they were falling
   */
  push(velocity: Vec3): void {
    const added = checkVector(velocity, "the push", 100);
    this.#requireAuthority();
    session().emit(["push", this.#info.number, added]);
    this.#info = { ...this.#info, velocity: vec.add(this.#info.velocity, added) };
  }

  /** Shows a line of text to this player only. */
  say(text: string): void {
    session().emit(["say", this.#info.number, checkText(text, "what is said", MAX_SAY_LENGTH)]);
  }

  /**
   * Disconnects the player, and shows them the reason. They can join again, unless a hook on "join" denies it. Takes the
   * grant `moderate`.
   *
   * @example
   * if (mods.may("moderate")) player.kick("Idle for ten minutes");
   */
  kick(reason = ""): void {
    const text = checkText(reason, "the reason", MAX_SAY_LENGTH);
    if (!session().ask("may", "moderate")) {
      throw new Error(
        `to kick a player, a mod needs the grant "moderate"; add moderate = "the reason" under [asks] in mod.toml, and have the host run: modyard grant ${session().boot.mod}`,
      );
    }
    session().emit(["kick", this.#info.number, text]);
  }

  /** Plays a sound for this player only. */
  playSound(sound: SoundName, options: SoundOptions = {}): void {
    emitSound(this.#info.number, sound, options);
  }

  /** Shows a HUD, or replaces the one with this id. Showing the same again costs nothing on the wire. */
  showHud(id: string, hud: Hud): void {
    this.#show(id, "hud", hud);
  }

  /** Opens a panel, or replaces the one with this id. `on_ui` is called when the player clicks a button or closes it. */
  showPanel(id: string, panel: Panel): void {
    this.#show(id, "panel", panel);
  }

  /** Takes away the HUD or the panel with this id. */
  hide(id: string): void {
    session().emit(["ui", this.#info.number, checkName(id, "a view's id"), null, null]);
  }

  toString(): string {
    return `Player(${describe(this.name)} ${this.id})`;
  }

  #show(id: string, kind: "hud" | "panel", view: unknown): void {
    if (!isRecord(view)) {
      const example = kind === "hud" ? 'showHud("id", { items' : 'showPanel("id", { title: "Shop", items';
      throw new TypeError(`give an id and then what to show, as in player.${example}: [{ text: "Hello" }] })`);
    }
    const { kind: _, ...checked } = checkUiView(kind, view, (path) =>
      checkDeclaredFile(path, "images", session().boot.images),
    );
    session().emit(["ui", this.#info.number, checkName(id, "a view's id"), kind, checked]);
  }

  #read(): PlayerInfo {
    const current = session();
    if (this.#readAt !== current.call) {
      this.#readAt = current.call;
      this.#info = current.ask("player", this.#info.number) ?? { ...this.#info, connected: false };
    }
    return this.#info;
  }

  #set<Name extends SettingName>(name: Name, value: SettingValue<Name> | null): void {
    if (value !== null && TAKES_AUTHORITY[name]) this.#requireAuthority();
    session().emit(["player", this.#info.number, name, value]);
    const { settings } = this.#read();
    if (value === null) delete settings[name];
    else settings[name] = value;
  }

  #requireAuthority(): void {
    session().requireHook();
    const { number, movable, connected } = this.#read();
    if (movable || !connected || session().actingPlayer === number) return;
    throw new Error(
      `this mod may move ${describe(this.name)}, freeze them or set their camera only on their own press, touch, key, command or click, or while they touch one of its entities; to do so at any time, be the gamemode, or add move_players = "the reason" under [asks] in mod.toml, and have the host run: modyard grant ${session().boot.mod}`,
    );
  }
}

export function playerOf(number: number): Player {
  return known.get(number) ?? adopt(session().ask("player", number) as PlayerInfo);
}

/** Also finds a player who is not connected. */
export function playerWithId(id: string): Player | undefined {
  const info = session().ask("player", id);
  return info ? (known.get(info.number) ?? adopt(info)) : undefined;
}

export function checkPlayer(value: unknown, what: string): Player {
  if (value instanceof Player) return value;
  throw new TypeError(`${what} must be a player, not ${describe(value)}; Player.byId() finds one`);
}

function keyOfTarget(target: unknown): number | string {
  const key = target instanceof Player ? target.id : handles.recordOf(target)?.uid;
  if (key !== undefined) return key;
  throw new TypeError(
    `a camera's target must be an entity or a player, not ${describe(target)}; find one with Entity.byId or Player.byId, or use the mode "fixed" to look at a point`,
  );
}

function adopt(info: PlayerInfo): Player {
  // The host forgets players who have long been away. This cache must too, or an endless session would fill it.
  if (known.size > 20_000) for (const [number, player] of known) if (!player.connected) known.delete(number);
  const player = create(info);
  known.set(info.number, player);
  return player;
}

/**
 * Shows every player a line of text.
 *
 * @example
 * say(`${player.name} wins!`);
 */
export function say(text: string): void {
  session().emit(["say", -1, checkText(text, "what is said", MAX_SAY_LENGTH)]);
}
