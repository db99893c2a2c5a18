// The records of a saved world. Mods and archetypes go by name and parts by path, so that a save outlives a change of
// content. What is here is the save format: a change needs a new version and a migration.
//
//   world       ""            SavedWorld
//   player      <id>          SavedPlayer
//   mod         <mod>         SavedMod
//   timers      <mod>         [name, Timer][]
//   inbox       <mod>         SavedInbox
//   storage     <mod> "<key>" the stored JSON
//   props       ""            SavedProp[], on a map that has had any
//   spawner     <key>         SpawnerTimers
//   level       <level id>    SavedLevel, then a line for each ObjectChange (streaming/level-changes.ts)
//   level-source <level id>   the baked level (content/ground/baked-level.ts) that its entities were made from
//   entities    <page>        SavedEntity[]
//   transforms  <page>        ten 64-bit floats for each of those, little-endian
//   motion      <page>        [uid, velocity, angular velocity][], for dynamic bodies
//   shelved     <map> <kind> <key>  any of those but storage, of a world on another map than the one last played
//
// An entity's page is its uid divided by 256. Transforms are apart because they change far more often than the rest.

import type { GuestEvent, PlayerSettings } from "../../sdk/abi.ts";
import type { Fields, PartFields } from "../../sdk/fields.ts";
import type { Json } from "../../sdk/json.ts";
import type { UiView } from "../../sdk/ui.ts";
import type { Vec3 } from "../../sdk/vectors.ts";
import type { ModMessage } from "../sandbox/message-router.ts";
import type { Note } from "../sandbox/mod-memory.ts";
import type { Gait } from "../world/player.ts";

export const PAGE_UIDS = 256;

export interface SavedWorld {
  /** In full. */
  readonly map: string;
  readonly tick: number;
  readonly seed: number;
  readonly nextUid: number;
  readonly nextTouch: number;
  readonly nextPlayer: number;
  readonly mail: readonly ModMessage[];
  /** The mods whose records are as of this tick. Any other's are from when it last ran. */
  readonly running: readonly string[];
  /** Players' ids, in the order of joining. */
  readonly present: readonly string[];
}

export interface SavedPlayer {
  readonly number: number;
  readonly name: string;
  readonly position: Vec3;
  readonly velocity: Vec3;
  readonly grounded: boolean;
  /** While she is present: her peer does not send a held move again after a restart. */
  readonly gait?: Gait;
  readonly yaw: number;
  readonly pitch: number;
  readonly settings: readonly (readonly [mod: string, settings: PlayerSettings])[];
  readonly views: readonly (readonly [mod: string, views: [id: string, view: UiView][]])[];
}

/** Any other key is a system's: see `ModMemory.extras`. */
export interface SavedMod {
  readonly version: string | null;
  /** A version that could not start on this data. The save was backed up for it, and the mod has not run since. */
  readonly failedVersion?: string;
  readonly state: string;
  readonly published: string | null;
  readonly random: readonly number[];
  readonly nextRequest: number;
}

export interface SavedInbox {
  readonly letters: readonly GuestEvent[];
  /** For each letter, the mod whose doing it is, so that a flood is still put down to its cause. */
  readonly causes: readonly (string | null)[];
  /** The first of each pair that awaits its second: open touches, joins and held keys. */
  readonly open: readonly GuestEvent[];
}

export interface SavedEntity {
  readonly uid: number;
  readonly archetype: string;
  /** The mod that spawned it; null for the host. */
  readonly spawner: string | null;
  /** It is despawned, and kept only for the events that still name it. */
  readonly dead?: true;
  /** It was a live creature, which is never put back. It is saved as dead, and its `on_despawn` is still owed. */
  readonly ambient?: true;
  readonly moved?: true;
  /** It is a player's body, and lasts only as long as she wears it. */
  readonly worn?: true;
  /** Those that differ from the default. */
  readonly fields?: Partial<Fields>;
  readonly parts?: readonly (readonly [path: string, fields: Partial<PartFields>])[];
  readonly notes?: readonly (readonly [mod: string, note: Note])[];
}

/** An entry of the map as it was last placed. Its entity may have been moved or despawned since. */
export type SavedProp = readonly [key: string, uid: number, kind: string, pose: string];

export interface SavedLevel {
  /** The other levels that some of its objects have been left in. */
  readonly hosts: readonly string[];
  readonly resident?: SavedResident;
}

export interface SavedResident {
  /** Of its "level-source". */
  readonly hash: string;
  /** Mods have been told that it is loaded. */
  readonly announced: boolean;
  /** Of its first objects, as far as they are placed; 0 for one that has no entity. */
  readonly uids: readonly number[];
}

/** How an object differs from what its level says of it. */
export interface ObjectChange extends Pick<SavedEntity, "fields" | "parts"> {
  /** Its archetype's family. The change is void for an object of another. */
  readonly kind: string;
  readonly gone?: true;
  /** From its level's origin. */
  readonly position?: readonly number[];
  readonly rotation?: readonly number[];
  readonly scale?: readonly number[];
  readonly notes?: readonly (readonly [mod: string, change: NoteChange])[];
}

/** Of `data`, each key counts by itself. */
export interface NoteChange {
  readonly id?: string;
  readonly set?: readonly (readonly [key: string, value: Json])[];
  readonly deleted?: readonly string[];
}

export type SavedMotion = readonly [uid: number, velocity: Vec3, angularVelocity: Vec3];

/** An entity's share of its page's three records. */
export interface WholeEntity {
  readonly entity: SavedEntity;
  readonly transform: ArrayLike<number>;
  readonly motion: SavedMotion | undefined;
}

/** What of an entity has no place in today's content: parts that its model lacks, and absent mods' notes. */
export type Leftovers = Required<Pick<SavedEntity, "parts" | "notes">>;

export function pageOf(uid: number): number {
  return Math.floor(uid / PAGE_UIDS);
}

export function encodeJson(value: unknown): Uint8Array {
  return Buffer.from(JSON.stringify(value));
}

export function decodeText(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString();
}

export function decodeJson<T>(bytes: Uint8Array): T {
  return JSON.parse(decodeText(bytes)) as T;
}
