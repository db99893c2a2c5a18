// The records of a saved world. Mods and archetypes go by name and parts by path, so that a save outlives a change of
// content. Each feature declares its own records, in its saved-forms.ts.
//
//   world       ""            SavedWorld
//   player      <id>          SavedPlayer
//   mod         <mod>         SavedMod
//   timers      <mod>         SavedTimers
//   inbox       <mod>         SavedInbox
//   storage     <mod> "<key>" the stored JSON
//   entities    <page>        SavedEntity[]
//   transforms  <page>        ten 64-bit floats for each of those, little-endian
//   motion      <page>        SavedMotion[], for dynamic bodies
//   undo        ""            SavedUndo, once there has been a rollback
//   shelved     <map> <kind> <key>  any record but storage and undo, of a world on another map than the one last played
//
// An entity's page is its uid divided by 256. Transforms are apart because they change far more often than the rest.
//
// These schemas are the save format, so they use no type of the running code. A key that is optional, or a new kind of
// event, may be added; any other change needs a new version and a migration. The product imports only their types, and
// test/released checks real saves against them.
import * as z from "zod";
import type { Json } from "../../sdk/json.ts";

export const list = <Item extends z.ZodType>(item: Item) => z.array(item).readonly();
export const tuple = <const Items extends [z.ZodType, ...z.ZodType[]]>(...items: Items) => z.tuple(items).readonly();
const [number, text, flag] = [z.number(), z.string(), z.boolean()];
const yes = z.literal(true).exactOptional();
const vec3 = tuple(number, number, number);
const quat = tuple(number, number, number, number);

export const json: z.ZodType<Json> = z.json();

const other = [z.literal([0, 1, 2]), number] as const;
const replyError = z.enum(["absent", "failed", "unanswered", "busy"]).nullable();
const signal = tuple(z.literal("signal"), text, text, json, number, number);
const reply = tuple(z.literal("reply"), number, text, text, json, json, replyError, number);
const formValues = z.record(text, z.union([text, number, flag])).readonly();
/** `GuestEvent` in sdk/abi.ts says what each item means. */
const event = z.union([
  tuple(z.literal("init")),
  tuple(z.literal("start"), z.enum(["new", "reload", "restore", "restart"]), text.nullable(), flag),
  tuple(z.literal(["join", "leave"]), number),
  tuple(z.literal("interact"), number, number, text, vec3, number),
  tuple(z.literal("contact"), number, z.literal([0, 1]), number, ...other),
  tuple(z.literal(["spawn", "despawn"]), number, text.nullable()),
  tuple(z.literal("arrive"), number, z.enum(["wall", "cliff", "water", "leash", "no-path"]).exactOptional()),
  tuple(z.literal("squeeze"), number, number),
  tuple(z.literal("level"), text, flag, text),
  tuple(z.literal("timer"), text, json),
  signal,
  reply,
  tuple(z.literal("action"), number, text, flag, vec3, tuple(...other).nullable()),
  tuple(z.literal("chat"), number, text, text.nullable()),
  tuple(z.literal("ui"), number, text, text.nullable(), formValues.exactOptional()),
  tuple(
    z.literal("after"),
    text,
    z.record(text, json.optional()).readonly(),
    text.nullable(),
    tuple(text, text).nullable(),
    z.record(text, z.strictObject({ from: json, to: json })).readonly(),
  ),
]);

/** What mods have done to other mods' data. `TallyEntry` in sandbox/tally.ts says what the keys mean. */
export type SavedTally = z.infer<typeof tally>;
const tally = list(
  z.strictObject({
    mod: text,
    action: z.enum(["write", "remove", "request", "signal", "despawn"]),
    target: text.nullable(),
    name: text.nullable(),
    count: number,
    tick: number,
  }),
);

/** The rollbacks that have not been undone, latest last: the snapshot taken before each, and its one mod, if any. */
export type SavedUndo = z.infer<typeof undo>;
export const undo = list(z.strictObject({ tick: number, only: text.nullable() }));

export type SavedWorld = z.infer<typeof world>;
const world = z.strictObject({
  /** The map's full name. */
  map: text,
  tick: number,
  seed: number,
  nextUid: number,
  nextTouch: number,
  nextPlayer: number,
  /** Messages between mods that are not delivered yet. Each has its receiver's id, or null for all mods. */
  mail: list(tuple(text.nullable(), z.union([signal, reply]))),
  /** The mods whose records are from this tick. Any other mod's records are from when it last ran. */
  running: list(text),
  /** Players' ids, in the order of joining. */
  present: list(text),
  /** For each archetype that extends other mods' archetypes: those mods. A rollback tells them what came and went. */
  bases: z.record(text, list(text)).exactOptional(),
  tally: tally.exactOptional(),
});

const walk = { x: number, z: number, jump: flag };
const move = z.strictObject({
  type: z.literal("move"),
  sequence: number,
  ...walk,
  hold: flag,
  yaw: number,
  pitch: number,
});
const input = z.strictObject({ forward: number, right: number, jump: flag }).exactOptional();
const color = text.exactOptional();
const field = { label: text, disabled: flag.exactOptional() };
const [someText, someNumber] = [text.exactOptional(), number.exactOptional()];
const options = list(z.union([text, z.strictObject({ value: text, label: text })]));
type SavedItem =
  z.infer<typeof leafItem> | { readonly row: readonly SavedItem[] } | { readonly column: readonly SavedItem[] };
const leafItem = z.union([
  z.strictObject({ text, size: z.enum(["small", "normal", "large", "huge"]).exactOptional(), color }),
  z.strictObject({ image: text, width: number.exactOptional() }),
  z.strictObject({ bar: number, label: text.exactOptional(), color }),
  z.strictObject({ button: text, label: text, disabled: flag.exactOptional() }),
  z.strictObject({ input: text, ...field, value: someText, placeholder: someText, maxLength: someNumber }),
  z.strictObject({ slider: text, ...field, value: someNumber, min: someNumber, max: someNumber, step: someNumber }),
  z.strictObject({ select: text, ...field, value: someText, options }),
  z.strictObject({ checkbox: text, ...field, value: flag.exactOptional() }),
]);
const items: z.ZodType<readonly SavedItem[]> = z.lazy(() =>
  list(z.union([leafItem, z.strictObject({ row: items }), z.strictObject({ column: items })])),
);
// biome-ignore format: as on the screen
const anchor = z.enum(["top-left", "top", "top-right", "left", "center", "right", "bottom-left", "bottom", "bottom-right"]);
const view = z.union([
  z.strictObject({ kind: z.literal("hud"), anchor, items }),
  z.strictObject({ kind: z.literal("panel"), title: text, items }),
]);
const animation = { name: text, loop: flag, speed: number, tick: number };
const lens = { fov: number.exactOptional(), seconds: number.exactOptional() };
const camera = z.union([
  z.strictObject({ mode: z.literal("first"), ...lens }),
  z.strictObject({ mode: z.literal("third"), distance: number.exactOptional(), ...lens }),
  z.strictObject({ mode: z.literal("fixed"), position: vec3, lookAt: vec3, ...lens }),
  z.strictObject({ mode: z.literal("follow"), target: z.union([number, text]), offset: vec3.exactOptional(), ...lens }),
]);
const settings = z.strictObject({
  speed: number.nullable(),
  spawnPoint: vec3.nullable(),
  color: text.nullable(),
  body: number.nullable(),
  camera: camera.exactOptional(),
  frozen: yes,
  animation: z.strictObject(animation).exactOptional(),
});

export type SavedPlayer = z.infer<typeof player>;
const player = z.strictObject({
  number,
  name: text,
  position: vec3,
  velocity: vec3,
  grounded: flag,
  /** `Character.drift`, and the uids of `Character.passing`. */
  drift: vec3.exactOptional(),
  passing: list(number).exactOptional(),
  seat: z.strictObject({ uid: number, offset: vec3, mod: text }).exactOptional(),
  gotOffAt: number.exactOptional(),
  /** `WorldPlayer.moveState`, for a present player. A peer does not send a held move again after a restart. */
  gait: z
    .strictObject({
      moves: list(move),
      held: z.strictObject(walk).nullable(),
      credit: number,
      sequence: number,
      input,
      unseenJump: flag.exactOptional(),
    })
    .exactOptional(),
  yaw: number,
  pitch: number,
  /** Both are by mod. */
  settings: list(tuple(text, settings)),
  views: list(tuple(text, list(tuple(text, view)))),
  /** For each setting that several mods have set: those mods, with the latest last. Otherwise `settings` gives the order. */
  order: list(tuple(text, list(text))).exactOptional(),
});

/** Any other key belongs to a system: see `ModMemory.extras`. */
export type SavedMod = z.infer<typeof mod>;
export const mod = z.strictObject({
  version: text.nullable(),
  /** A version that could not start on this data. A snapshot was taken for it, and the mod has not run since. */
  failedVersion: text.exactOptional(),
  state: text,
  published: text.nullable(),
  random: list(number),
  nextRequest: number,
});

export type SavedTimers = z.infer<typeof timers>;
const remainder = z.strictObject({ every: number, due: number }).exactOptional();
const timers = list(tuple(text, z.strictObject({ due: number, every: number, data: json, remainder })));

export type SavedInbox = z.infer<typeof inbox>;
const inbox = z.strictObject({
  letters: list(event),
  /** For each event in `letters`, the mod that caused it, so that a flood is still blamed on that mod. */
  causes: list(text.nullable()),
  /** The first event of each pair that has not ended: open touches, joins and held keys. */
  open: list(event),
});

const look = { visible: flag.exactOptional(), color: text.nullable().exactOptional(), label: text.exactOptional() };
const orNull = <Shape extends z.ZodRawShape>(shape: Shape) => z.strictObject(shape).nullable().exactOptional();
/** By the component's full name. `ComponentChange` in sdk/component-changes.ts says what the keys mean. */
export const components = z.record(
  text,
  z.strictObject({ has: flag, by: text, fields: list(tuple(text, json, text)) }),
);
const light = z.strictObject({
  kind: z.enum(["point", "spot"]),
  color: text,
  intensity: number,
  range: number,
  offset: vec3,
  direction: vec3,
  angle: number,
});
const fields = z.strictObject({
  ...look,
  light: orNull({ mod: text, value: z.union([light, z.literal(false)]) }),
  particles: orNull({ mod: text, value: text }),
  sound: orNull({ mod: text, value: z.strictObject({ name: text, volume: number }) }),
  animation: orNull(animation),
  attachment: orNull({ to: z.union([number, text]), offset: vec3, rotation: quat }),
  audience: list(text).nullable().exactOptional(),
  journey: orNull({
    to: vec3,
    speed: number,
    face: flag,
    walk: yes,
    navigate: yes,
    target: z.union([number, text]).exactOptional(),
  }),
  expires: number.nullable().exactOptional(),
  gravityScale: number.exactOptional(),
  continuous: flag.exactOptional(),
  group: number.exactOptional(),
  ignoreGroups: list(number).exactOptional(),
  origin: orNull({ spawner: text, rule: text, position: vec3 }),
  components: components.nullable().exactOptional(),
  jointKey: number.nullable().exactOptional(),
  hasWalked: flag.exactOptional(),
});
const pose = { position: vec3.exactOptional(), rotation: quat.exactOptional(), scale: vec3.exactOptional() };

export type SavedEntity = z.infer<typeof entity>;
export const entity = z.strictObject({
  uid: number,
  archetype: text,
  /** The mod that spawned it; null for the host. */
  spawner: text.nullable(),
  /** Despawned, and kept only for the events that still name it. */
  dead: yes,
  /** A creature that was alive. Creatures are never restored, so it is saved as dead, with `on_despawn` still to come. */
  ambient: yes,
  moved: yes,
  /** A player's body, which lasts only while the player has it. */
  worn: yes,
  /** The fields that differ from the default. */
  fields: fields.exactOptional(),
  /** By path. */
  parts: list(tuple(text, z.strictObject({ ...pose, ...look }))).exactOptional(),
  /** By mod: the id and the data, as JSON, that it has given the entity. */
  notes: list(tuple(text, z.strictObject({ id: text, data: text.nullable() }))).exactOptional(),
});

/** A body's uid, velocity and angular velocity. */
export type SavedMotion = z.infer<typeof motion>;
const motion = tuple(number, vec3, vec3);

/** The schemas of the records that are JSON, by kind. */
export const ENGINE_RECORDS = {
  world,
  player,
  mod,
  timers,
  inbox,
  storage: json,
  entities: list(entity),
  motion: list(motion),
};
