// What the host sends a joined peer. A send in which nothing concerns a peer costs it no packet.
//
//   packet    varint tick, section*
//   reset     u8 1, json WorldInfo                   forget the world; all that is in view follows, nearest first
//   cell      u8 2, varint cell, op*, u8 0           a cell's changes, or all of it when the peer has just come near
//   drop      u8 3, varint cell                      the cell is out of view, or is about to be sent whole
//   self      u8 4, OwnState
//   notice    u8 5, json Notice
//   moves     u8 6, varint cell, (skip | move)*, end exact moves, for the members in rising order of index
//   handover  u8 7, varint cell, sized bits          the count, and for each: indices skipped, target, index there
//   near      u8 8, (move | leave)*, (varint uid, move)*, u8 0
//   hold      u8 9, varint cell                      its members stay as they are, with no indices, until it is dropped
//   arrived   u8 10                                  all that was in view at the last reset has been sent
//   paced     u8 11, varint cell, u8 pace, sized bits
//
// A cell is held when the peer's link has no room for its changes. A held member that enters another cell leaves the held one.
//
// A member of a cell has a small index there. Ops come in rising order of it, and each begins with the varint
// 1 + 4 * (indices skipped) + its code:
//
//   update  varint mask, then each field in the mask
//   enter   signed uid, varint archetype, 3 signed for its position in steps of 5 mm, then as update. The uid and the
//           position are less those of the section's last enter
//   leave   u8 1 if it was despawned, 0 if it only went elsewhere
//
// Fields, in this order: its motion (baseline.ts); rotation (turn.ts); scale as 3 f32; each look field as json; parts as json.
//
// A handover's target is a place in the list of the section's targets so far. The place after the last adds a cell to
// the list, and the difference between the two cells' ids follows.
//
// A move has a residual for each axis: how far the position is from what the baseline predicted. An exact move is in bytes
// (move-codes.ts): `upright` or `free` and the rotation, if it turns; then one byte of small residuals, or `large` and 3 signed.
//
// Where much moves, a cell sends its moves only once in `pace` sends, in bits (bits.ts):
//
//   head     the count; for each axis, 4 bits of order and 3 of shift
//   entries  indices skipped; 0, or 1 and a bend (bend.ts); the residuals, as codes that count 2^shift steps
//   turns    for each entry that turns, codes for its `Turn` and the entries skipped, and that rotation; then `Turn.none`
//
// The movers close to a peer are then also in its near list, each with a second baseline. `near` has a move or `leave` for
// each place in that list, and then the movers to append. After `leave`, the last of the list takes that place, and is next.
import type { CameraSetting } from "../../sdk/camera-settings.ts";
import type { EmitOptions, ParticleEffect } from "../../sdk/effect-settings.ts";
import type { EnvironmentState } from "../../sdk/environment-types.ts";
import type { Animation, PartFields } from "../../sdk/fields.ts";
import type { UiView } from "../../sdk/ui.ts";
import type { Vec3 } from "../../sdk/vectors.ts";
import type { Diagnostic } from "../formats/diagnostic.ts";
import type { ByteReader, ByteWriter } from "./bytes.ts";
import type { DevState } from "./dev.ts";

export const Section = {
  reset: 1,
  cell: 2,
  drop: 3,
  self: 4,
  notice: 5,
  moves: 6,
  handover: 7,
  near: 8,
  hold: 9,
  arrived: 10,
  paced: 11,
} as const;
export const Op = { update: 1, enter: 2, leave: 3 } as const;

/** The orders of a handover's codes. */
export const HANDOVER_ORDERS = { count: 3, skipped: 3, target: 1, cell: 4, index: 7 } as const;

export const Mask = {
  /** On `enter`: the entity is moving, and its motion follows. */
  motion: 1,
  rotation: 2,
  /** With `rotation`: it turns about y alone. */
  upright: 4,
  scale: 8,
  parts: 16,
  /** On `enter`: it was spawned just now, and did not merely come into view. */
  spawned: 32,
  /** On `enter`: a static instance that changed cells. A peer that has it, and never held it, keeps its transform. */
  pinned: 64,
  /** The first of the look fields; the others follow in their table's order. */
  look: 128,
} as const;

/** 5 mm, so that a position is within 1 cm whichever way it is rounded. */
export const STEPS_PER_METRE = 200;
export const TICKS_PER_SEND = 3;
/** Each send group encodes all cells again, so a new one is worth its cost only beyond this many peers. */
export const SEND_GROUP_PEERS = 32;
/** In sends: 0.95 s. */
export const SLOWEST_PACE = 19;
/** The host ignores a press that follows the last sooner than this. */
export const TICKS_BETWEEN_PRESSES = 6;

/** The archetype of a player to whom no mod has given a body. Every peer can draw it. */
export const AVATAR_ARCHETYPE = "modyard:player";

/** The parts that differ from the scene, by their node's index in the glTF file. */
export type PartChanges = [fileIndex: number, fields: Partial<PartFields>][];

export interface WorldInfo {
  /** Rises with each reload and restore. */
  readonly epoch: number;
  /** Full names; an instance travels as an index into this. */
  readonly archetypes: readonly string[];
  /** Its full name. Its ground is in the catalog. */
  readonly map: string;
  readonly viewDistance: number;
  readonly actions: readonly {
    readonly mod: string;
    readonly id: string;
    readonly key: string;
    readonly label: string;
  }[];
  readonly commands: readonly { readonly mod: string; readonly name: string; readonly help: string }[];
}

export interface RosterEntry {
  readonly id: string;
  /** Counts the players of this world, in the order of their first visits. */
  readonly number: number;
  readonly name: string;
  readonly color: string | null;
  /** The uid of the entity that stands for them: their body, or their avatar. */
  readonly entity: number;
  readonly seat?: SeatPlace;
  /** From `player.play`. */
  readonly animation?: Animation;
}

/** The uid of the entity that a player rides, and where their feet are in its space. */
export interface SeatPlace {
  readonly uid: number;
  readonly offset: Vec3;
}

/** What is rare enough to travel as JSON. All its text comes from mods or players, so show it as text. */
export type Notice =
  | { readonly type: "roster"; readonly players: readonly RosterEntry[]; readonly left: readonly string[] }
  | { readonly type: "say"; readonly mod: string; readonly text: string }
  | { readonly type: "chat"; readonly id: string; readonly name: string; readonly text: string }
  /** With no position, it sounds the same everywhere. */
  | {
      readonly type: "sound";
      readonly mod: string;
      readonly path: string;
      readonly position: Vec3 | null;
      readonly volume: number;
    }
  /** Until this comes after a reset, nothing is set. */
  | ({ readonly type: "environment" } & EnvironmentState)
  /** Lights may come in this session. */
  | { readonly type: "lights" }
  /** All the particle effects that a mod declares. */
  | { readonly type: "particles"; readonly mod: string; readonly effects: readonly ParticleEffect[] }
  | ({ readonly type: "burst"; readonly mod: string; readonly id: string } & EmitOptions)
  /** A null view hides it. */
  | { readonly type: "ui"; readonly mod: string; readonly id: string; readonly view: UiView | null }
  /** The player was teleported: do not smooth over it, and face this way if a yaw is given. */
  | { readonly type: "teleported"; readonly yaw: number | null }
  | { readonly type: "warning"; readonly text: string }
  | { readonly type: "camera"; readonly camera: CameraSetting }
  | LevelsNotice
  | ({ readonly type: "dev" } & DevState)
  /** From `modyard dev`: what is wrong with the latest edit. An empty list clears it. */
  | { readonly type: "diagnostics"; readonly diagnostics: readonly Diagnostic[] };

/** The levels of a world that have come into the peer's view or left it. With `afresh`, `loaded` is all of them. */
export interface LevelsNotice {
  readonly type: "levels";
  readonly afresh: boolean;
  /** Each is a baked level, served by its hash. */
  readonly loaded: readonly { readonly id: string; readonly hash: string; readonly size: number }[];
  readonly unloaded: readonly string[];
}

/** The peer's own character, exactly enough to predict from. */
export interface OwnState {
  /** The sequence of the last move that is in this state. */
  readonly sequence: number;
  /** The position of the feet. */
  readonly position: Vec3;
  readonly velocity: Vec3;
  readonly grounded: boolean;
  /** The factor on walking speed. */
  readonly speed: number;
  /** The uid of what a press would reach now, or 0. */
  readonly focus: number;
  /** `Character.drift`. This and the rest are left out while they are zero or empty. */
  readonly drift?: Vec3 | undefined;
  /** The sum of the angles by which platforms and seats have turned the player, from -π to π. */
  readonly turned?: number | undefined;
  readonly seat?: SeatPlace | undefined;
  /** `Character.pushed` and `Character.passing`, with uids for keys. */
  readonly pushed?: { readonly key: number; readonly give: number } | undefined;
  readonly passing?: readonly number[] | undefined;
  readonly frozen?: boolean | undefined;
  /** In third person: how far above the eye the line of the crosshair passes. */
  readonly lift?: number | undefined;
}

/** The bits of an `OwnState`'s flags. All but `grounded` and `frozen` say that an optional field follows. */
const Own = { grounded: 1, drift: 2, turned: 4, seat: 8, pushed: 16, passing: 32, frozen: 64, lift: 128 } as const;
const OWN_NAMES = Object.keys(Own) as (keyof typeof Own)[];

export function writeOwnState(out: ByteWriter, state: OwnState): void {
  const { position, velocity, drift, turned, seat, pushed, passing, lift } = state;
  out.varint(state.sequence);
  for (let axis = 0; axis < 3; axis++) out.f32(position[axis] as number);
  for (let axis = 0; axis < 3; axis++) out.f32(velocity[axis] as number);
  out.u8(OWN_NAMES.reduce((flags, name) => flags | (state[name] ? Own[name] : 0), 0));
  out.f32(state.speed);
  out.varint(state.focus);
  for (const value of drift ?? []) out.f32(value);
  if (turned) out.f32(turned);
  if (seat) out.varint(seat.uid);
  for (const value of seat?.offset ?? []) out.f32(value);
  if (pushed) out.varint(pushed.key);
  if (pushed) out.f32(pushed.give);
  for (const uid of passing ? [...passing, 0] : []) out.varint(uid);
  if (lift) out.f32(lift);
}

export function readOwnState(reader: ByteReader): OwnState {
  const vector = (): Vec3 => [reader.f32(), reader.f32(), reader.f32()];
  const uids = (): number[] => {
    const list: number[] = [];
    for (let uid = reader.varint(); uid > 0; uid = reader.varint()) list.push(uid);
    return list;
  };
  const [sequence, position, velocity, flags] = [reader.varint(), vector(), vector(), reader.u8()];
  return {
    ...{ sequence, position, velocity },
    grounded: (flags & Own.grounded) > 0,
    speed: reader.f32(),
    focus: reader.varint(),
    ...(flags & Own.drift && { drift: vector() }),
    ...(flags & Own.turned && { turned: reader.f32() }),
    ...(flags & Own.seat && { seat: { uid: reader.varint(), offset: vector() } }),
    ...(flags & Own.pushed && { pushed: { key: reader.varint(), give: reader.f32() } }),
    ...(flags & Own.passing && { passing: uids() }),
    ...(flags & Own.frozen && { frozen: true }),
    ...(flags & Own.lift && { lift: reader.f32() }),
  };
}

export function writeNotice(out: ByteWriter, notice: Notice): void {
  out.u8(Section.notice);
  out.json(notice);
}
