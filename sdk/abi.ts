// The whole boundary between the host and a mod's isolate.
//
// The host starts the guest runtime once with a `Boot`, then calls it at most once a tick with that tick's events. The
// guest answers with a list of commands, and with what it wrote to its rows. The host applies both only when the call
// has returned. In between, the guest can ask queries. Commands, queries and most events cross as JSON. The header, the
// rows and contact events, which come by the thousand, are shared memory. The limits that both sides check are in
// rules.ts. A mod's `on_before` is a call of its own, made in the middle of the query of the mod that proposes.

import type { ComponentChange, ComponentDefinition, FieldValues } from "./component-changes.ts";
import type { EffectFields, EmitOptions, Light } from "./effect-settings.ts";
import type { EnvironmentChange, EnvironmentEntry } from "./environment-types.ts";
import type { Fields, PartFields } from "./fields.ts";
import type { FormValues } from "./forms.ts";
import type { JointEnd, JointSettings } from "./joint-settings.ts";
import type { Json } from "./json.ts";
import type { Level } from "./level.ts";
import type { Placed } from "./map-objects/declaration.ts";
import type { PlayerSettings, SettingName } from "./player-settings.ts";
import type { Quat, Vec3 } from "./vectors.ts";

export const ABI_VERSION = 2;

export const TICKS_PER_SECOND = 60;
export const TICK_SECONDS = 1 / TICKS_PER_SECOND;

/** A transform is ten numbers, with its parts at these offsets. */
export const POSITION = 0;
export const ROTATION = 3;
export const SCALE = 7;
export const TRANSFORM_SIZE = 10;
export const OFFSETS = { position: POSITION, rotation: ROTATION, scale: SCALE } as const;

/** Which parts of a transform were written. */
export const Wrote = { position: 1, rotation: 2, scale: 4 } as const;

/**
 * Each entity that a mod spawned has a row: its transform, as 64-bit floats. A page is `PAGE_ROWS` of them, then one
 * byte of `Wrote` for each, then one byte that says whether any of those is set.
 */
export const PAGE_ROWS = 1024;
export const PAGE_WROTE_OFFSET = PAGE_ROWS * TRANSFORM_SIZE * 8;
export const PAGE_BYTES = PAGE_WROTE_OFFSET + PAGE_ROWS + 8;

/**
 * A call's contact events pass through a window of 64-bit floats: for each, 1 if it started, the entity's uid, and an
 * `OtherRef`. The first of them are there when the call begins.
 */
export const CONTACT_SIZE = 4;
export const WINDOW_CONTACTS = 256;

/** Indices into the header's 64-bit floats. */
export const Header = {
  tick: 0,
  /** The uid of the call's first spawn; the others follow. */
  nextUid: 1,
  /** Changes when a player comes or goes. */
  roster: 2,
  /** If `on_tick` is due after the events, the ticks since it last ran; otherwise 0. */
  ticks: 3,
  /** 1 to check `state` after every event, to find the one that broke it. */
  checksStateAfterEachEvent: 4,
  /** From the guest: the event that is running, so that the host knows which one it cut off; -1 before the first. */
  event: 5,
  /** From the guest: a `Status`. */
  status: 6,
  /** From the guest, once the script has loaded: a bit for each hook that it exports, in the order of `HOOK_NAMES`. */
  hooks: 7,
  /** How many characters of `data` and of component values this mod has written, on all entities and players. */
  dataSize: 8,
  /** Four words of `Math.random`'s state, in both directions. */
  random: 9,
  /** How many of the mod's entities have no row, because the host spawned them. They count toward its limit. */
  hostSpawned: 13,
  /** 1 when some of the mod's archetypes may have a `spawnCap`. */
  capped: 14,
  size: 15,
} as const;

export const Status = {
  running: 0,
  done: 1,
  /** The call must be undone. The guest has reported the reason instead of commands. */
  failed: 2,
} as const;

export interface GuestLimits {
  readonly entities: number;
  readonly stateKb: number;
  readonly dataKb: number;
  readonly totalDataKb: number;
  readonly storageKb: number;
  readonly timers: number;
  readonly signalsPerTick: number;
  readonly logLinesPerSecond: number;
}

export interface Boot {
  readonly abi: number;
  readonly mod: string;
  readonly gamemode: string;
  readonly limits: GuestLimits;
  readonly settings: Readonly<Record<string, boolean | number | string>>;
  readonly sounds: readonly string[];
  readonly images: readonly string[];
  /** As JSON. */
  readonly state: string;
  /** The entities that the mod spawned in earlier isolates. The host has filled their rows. */
  readonly rows: readonly (readonly [row: number, uid: number, archetype: number])[];
  readonly ids: readonly (readonly [uid: number, id: string, alive: boolean])[];
  readonly timers: readonly string[];
  readonly storageSize: number;
  readonly nextRequest: number;
}

export interface ArchetypeInfo {
  readonly index: number;
  readonly name: string;
  readonly mod: string;
  readonly visible: boolean;
  readonly dynamic: boolean;
  /** The names of the archetypes that it extends. */
  readonly bases: readonly string[];
  /** The indices of the archetypes that extend it. */
  readonly extenders: readonly number[];
  /** Whether the asking mod may spawn it. */
  readonly spawnable: boolean;
  readonly animations: readonly string[];
  readonly light?: Light | undefined;
}

export interface ComponentInfo extends ComponentDefinition {
  readonly index: number;
  /** Whether the asking mod may write it. */
  readonly writable: boolean;
}

export interface EntityInfo {
  readonly archetype: number;
  readonly alive: boolean;
  /** Whether the asking mod may change it. */
  readonly writable: boolean;
  readonly transform: readonly number[];
  /** The fields that differ from the default, apart from `components`. */
  readonly fields: Partial<Fields>;
  readonly parts: readonly (readonly [node: number, fields: Partial<PartFields>])[];
}

export interface PartInfo {
  readonly node: number;
  readonly path: string;
  readonly position: Vec3;
  readonly rotation: Quat;
  readonly scale: Vec3;
  readonly visible: boolean;
}

/**
 * The controls that a player holds. `forward` and `right` are from -1 to 1, and relative to where the player looks.
 *
 * @example
 * const { forward, right, jump }: PlayerInput = player.input;
 */
export interface PlayerInput {
  readonly forward: number;
  readonly right: number;
  readonly jump: boolean;
}

export interface PlayerInfo {
  readonly number: number;
  readonly id: string;
  readonly name: string;
  readonly isAdmin: boolean;
  readonly connected: boolean;
  readonly position: Vec3;
  readonly eye: Vec3;
  readonly velocity: Vec3;
  readonly grounded: boolean;
  readonly yaw: number;
  readonly pitch: number;
  /** Their crosshair is then not on the line of `yaw` and `pitch` from the eye, and `aim` must be asked. */
  readonly isThirdPerson: boolean;
  readonly input: PlayerInput;
  /** `isOwn` if the asking mod seated them. */
  readonly seat: { readonly uid: number; readonly isOwn: boolean } | null;
  /** Whether the asking mod may move them even with no event of theirs. */
  readonly movable: boolean;
  readonly settings: PlayerSettings;
}

export const Other = { map: 0, player: 1, entity: 2 } as const;
/** A player by number, an entity by uid, or the map with 0. */
export type OtherRef = readonly [kind: (typeof Other)[keyof typeof Other], which: number];

export interface FindFilter {
  readonly archetype: number | null;
  readonly near: Vec3 | null;
  readonly within: number;
}

/** Each query's arguments and answer. An `error` is thrown at the author's line. */
export interface Queries {
  archetype(nameOrIndex: string | number): ArchetypeInfo;
  /** Null once the entity has been gone for a tick. */
  entity(uid: number): EntityInfo | null;
  /** Which of these entities are gone. */
  gone(uids: readonly number[]): number[];
  /** Finds only entities with no row here, since the guest already knows the others. */
  find(filter: FindFilter): number[];
  /** While the mod is held back: the most that it may have of this archetype, and why. */
  spawnCap(archetype: number): { most: number; why: string } | null;
  part(archetype: number, under: number, path: string): PartInfo;
  motion(uid: number): [velocity: Vec3, angularVelocity: Vec3];
  /** As JSON. */
  data(uid: number): string | null;
  /** Null if its mod is wanted and absent. */
  component(name: string): ComponentInfo | null;
  /** The values that the archetype gives in place of the defaults. Null if it lacks the component. */
  givenComponent(archetype: number, component: number): FieldValues | null;
  /** `holder` is an entity's uid or a player's id. Null once the host has forgotten the holder. */
  componentChange(holder: number | string, component: number): { change: ComponentChange | null } | null;
  /** Unlike `find`, it finds entities with a row too, but does not test their distance. */
  findWith(component: number, filter: FindFilter): number[];
  players(): number[];
  player(numberOrId: number | string): PlayerInfo | null;
  /** The direction from the player's eye to what their crosshair is on. */
  aim(player: number): Vec3;
  /** The animations of the bodies that other mods have given the player. */
  bodyAnimations(player: number): readonly string[];
  stored(key: string): string | null;
  storedKeys(): string[];
  /** The tick on which the timer is due. */
  timer(name: string): number | null;
  raycast(
    origin: Vec3,
    direction: Vec3,
    length: number,
    ignore: readonly OtherRef[],
  ): { other: OtherRef; part: string; point: Vec3; normal: Vec3; distance: number } | null;
  overlap(center: Vec3, extent: number | Vec3): OtherRef[];
  /** `isFirst` is true for the first of a call. */
  findPath(from: Vec3, to: Vec3, radius: number, isFirst: boolean): PathAnswer;
  map(): MapInfo;
  ground(x: number, z: number): [height: number | null, water: number | null, block: string | null];
  /** The entity's entry in the map, if it is a map object that the asking mod declares. */
  prop(uid: number): { key: string; seed: number; fields: unknown; placement: Placed } | null;
  levelIds(onlyLoaded: boolean): string[];
  level(idOrName: string): Level;
  levelAt(x: number, z: number): Level | null;
  /** The ids of the levels that the asking mod holds. An error if it may not hold levels. */
  heldLevels(): readonly string[];
  jointCount(): number;
  /** The asking mod's joints, each with the uids of its ends unless it sleeps. */
  joints(): [id: string, uids: number[]][];
  /** False for a while after the player got off by themselves. */
  maySeat(player: number): boolean;
  /** What mods have set for this player, or with -1 for the world. */
  environment(player: number): EnvironmentEntry[];
  particleIds(): string[];
  hasMod(mod: string): boolean;
  may(grant: string): boolean;
  /** The host's services that the mod declares. */
  services(): readonly string[];
  /** A declared event that the asking mod may propose. */
  event(name: string): { index: number; isHooked: boolean };
  /** Runs the event's hooks. The only query that does more than read. */
  propose(event: number, data: EventFields): [changes: EventFields | null, denial: Denial | null];
  /** As JSON. */
  published(mod: string): string | null;
}

/**
 * A way, null if there is none, or "not-ready" if the call may build no more tiles. `between` has x, y and z of each corner, in
 * `PATH_UNITS` to a metre: JSON is much faster with whole numbers.
 */
export type PathAnswer = readonly [start: Vec3, between: readonly number[], end: Vec3] | "not-ready" | null;
export const PATH_UNITS = 10_000;

export interface MapInfo {
  readonly name: string;
  readonly bounds: { readonly min: Vec3; readonly max: Vec3 } | null;
  readonly spawns: readonly { readonly position: Vec3; readonly yaw: number }[];
  readonly markers: readonly { readonly name: string; readonly position: Vec3; readonly yaw: number }[];
}

export type EventFields = Readonly<Record<string, Json | undefined>>;
export type EventChanges = Readonly<Record<string, { readonly from: Json; readonly to: Json }>>;
export type Denial = readonly [mod: string, reason: string];

export type QueryAnswer = { readonly value: unknown } | { readonly error: string };

export type StartReason = "new" | "reload" | "restore" | "restart";
export type ReplyError = "absent" | "failed" | "unanswered" | "busy";
/** What ended a walk short of its goal. */
export type Obstacle = "wall" | "cliff" | "water" | "leash" | "no-path";
export type LogLevel = "debug" | "info" | "warn" | "error";

/** `player` is always a player's number, and -1 is nobody. */
export type GuestEvent =
  | readonly ["init"]
  /** With `strict`, a throw undoes the whole call: a migration or a reload must apply wholly or not at all. */
  | readonly ["start", reason: StartReason, previousVersion: string | null, strict: boolean]
  | readonly ["join" | "leave", player: number]
  | readonly ["interact", player: number, uid: number, part: string, point: Vec3, distance: number]
  | readonly ["contact", touch: number, started: 0 | 1, uid: number, ...other: OtherRef]
  | readonly ["spawn" | "despawn", uid: number, by: string | null]
  | readonly ["arrive", uid: number, blockedBy?: Obstacle]
  | readonly ["squeeze", player: number, uid: number]
  | readonly ["level", id: string, loaded: boolean, name: string]
  | readonly ["timer", name: string, data: Json]
  /** `request` is 0 for a plain signal. `player` is the acting player, which the host passes on to the reply. */
  | readonly ["signal", from: string, name: string, data: Json, request: number, player: number]
  | readonly [
      "reply",
      request: number,
      from: string,
      name: string,
      data: Json,
      value: Json,
      error: ReplyError | null,
      player: number,
    ]
  | readonly ["action", player: number, id: string, pressed: boolean, point: Vec3, hit: OtherRef | null]
  | readonly ["chat", player: number, text: string, command: string | null]
  | readonly ["ui", player: number, view: string, button: string | null, values?: FormValues]
  /** `by` is the mod that proposed the event, or null for the host. `changes` are those of the receiver's own hook. */
  | readonly [
      "after",
      name: string,
      data: EventFields,
      by: string | null,
      denial: Denial | null,
      changes: EventChanges,
    ];

/** The exports of a script that the host calls. */
export const HOOK_NAMES = [
  "init",
  "on_start",
  "on_tick",
  "on_join",
  "on_leave",
  "on_interact",
  "on_contact",
  "on_spawn",
  "on_despawn",
  "on_timer",
  "on_signal",
  "on_reply",
  "on_action",
  "on_chat",
  "on_ui",
  "on_arrive",
  "on_level",
  "on_before",
  "on_after",
  "on_squeeze",
] as const;

export type HookName = (typeof HOOK_NAMES)[number];

// Looked up, because a name that is put together is slow to use as a key.
const HOOKS_BY_KIND = Object.fromEntries(HOOK_NAMES.map((name) => [name.replace(/^on_/, ""), name]));

/** The hook that each kind of event calls. */
export function hookOf(kind: GuestEvent[0]): HookName {
  return HOOKS_BY_KIND[kind] as HookName;
}

export type Signal = Extract<GuestEvent, readonly ["signal", ...unknown[]]>;

/** What a call is given. The lists bring the guest's copies up to date, and run no hook. */
export interface CallInput {
  /** In order. A number stands for that many contact events in a row, which are in the contact window. */
  readonly events: readonly (GuestEvent | number)[];
  /** Entities that the mod spawned or gave an id, and that someone else has despawned. */
  readonly gone: readonly number[];
  /** Entities that the mod spawned, and whose fields someone else has changed. */
  readonly stale: readonly number[];
  /** Entities that the mod spawned, each with the indices of its components that someone else has written. */
  readonly rewritten: readonly (readonly [uid: number, ...components: number[]])[];
  /** Objects of levels, which the host has given their ids. */
  readonly named: Boot["ids"];
  /** Timers that have run out. */
  readonly expired: readonly string[];
}

/** What a call of `on_before` is given. `updates` has no events. */
export interface BeforeInput {
  readonly before: readonly [name: string, by: string | null, changeable: readonly string[], data: EventFields];
  readonly updates?: CallInput;
}

export type Command =
  /** Its transform is in the row. */
  | readonly ["spawn", row: number, archetype: number]
  | readonly ["despawn", uid: number]
  | readonly ["transform", uid: number, part: keyof typeof Wrote, value: readonly number[]]
  /** From `Entity.ensure`: send the transform to peers even if the entity is static. */
  | readonly ["place", uid: number]
  | readonly ["field", uid: number, name: keyof Fields, value: unknown]
  | readonly ["part", uid: number, node: number, name: keyof PartFields, value: unknown]
  | readonly ["velocity" | "angularVelocity" | "impulse", uid: number, value: Vec3]
  | readonly ["id", uid: number, id: string]
  | readonly ["data", uid: number, json: string]
  /** `holder` is an entity's uid or a player's id. Null removes the component. */
  | readonly ["component", holder: number | string, component: number, fields: FieldValues | null]
  | readonly ["state", json: string]
  | readonly ["store", key: string, json: string | null]
  | readonly ["timer", name: string, ticks: number, repeat: boolean, data: Json]
  | readonly ["cancel", name: string]
  | readonly ["signal", to: string | null, name: string, data: Json]
  | readonly ["request", to: string, name: string, data: Json, player: number]
  /** `event` is the request's index among the call's events. */
  | readonly ["reply", event: number, value: Json]
  | readonly ["publish", json: string]
  /** This call used `findPath`, so the host keeps the tiles that it searched. */
  | readonly ["keepTiles"]
  /** -1 is the world. */
  | readonly ["environment", player: number, change: EnvironmentChange]
  | readonly ["effect", uid: number, name: keyof EffectFields, value: unknown]
  | readonly ["burst", id: string, options: EmitOptions]
  | readonly ["hold", level: string, isHeld: boolean]
  | readonly ["joint", id: string, a: JointEnd, b: JointEnd | null, settings: JointSettings]
  | readonly ["removeJoint", id: string]
  | readonly ["teleport", player: number, position: Vec3 | null, yaw: number | null]
  | readonly ["push", player: number, velocity: Vec3]
  | readonly ["player", player: number, name: SettingName, value: unknown]
  | readonly ["sit", uid: number, player: number, offset: Vec3]
  | readonly ["stand", player: number]
  | readonly ["kick", player: number, reason: string]
  /** Only from `on_before`, whose other commands are "log" and "threw". `denial` is the reason. */
  | readonly ["decided", changes: EventFields | null, denial: string | null]
  /** For these two, -1 is everyone. */
  | readonly ["say", player: number, text: string]
  | readonly ["sound", player: number, path: string, position: Vec3 | null, volume: number]
  | readonly ["ui", player: number, id: string, kind: "hud" | "panel" | null, view: unknown]
  | readonly ["log", level: LogLevel, text: string]
  /** `event` is an index among the call's events, or -1. */
  | readonly ["threw", event: number, hook: string, message: string, stack: string];

/** JSON from the host. Long text comes as the one item of an array. */
export type HostText = string | [string];

export function parseHostText(text: HostText): unknown {
  return JSON.parse(typeof text === "string" ? text : text[0]);
}

/** What the host lends the guest. Only strings, numbers and shared memory cross. */
export interface HostCalls {
  readonly header: SharedArrayBuffer;
  /** The window of contact events. */
  readonly contacts: SharedArrayBuffer;
  /** Fills the window with the next contact events. */
  moreContacts(): void;
  /** Takes `[name, ...arguments]` and gives a `QueryAnswer`. */
  query(json: string): HostText;
  /** Returns a page of rows, and creates it if it is the next one. */
  page(index: number): SharedArrayBuffer;
  /** The call's commands; or, with `Status.failed`, a `threw` command alone. Left out when there are none. */
  report(json: string): void;
}

/** What the guest runtime's script leaves in the global `guest`. */
export interface Guest {
  /**
   * Returns the function that takes a `CallInput`, or nothing when only `on_tick` is due. Its first call loads the script.
   * For a `BeforeInput` it returns its report. That is quicker than `HostCalls.report`, but a rejected promise loses it.
   */
  start(host: HostCalls, boot: string, script: (...scope: unknown[]) => void): (input?: HostText) => string | undefined;
}

/** The name under which a mod's bundle appears in stack traces. */
export const SCRIPT_FILENAME = "mod:server";
