import type { Fields } from "../../sdk/fields.ts";
import type { Quat, Vec3 } from "../../sdk/vectors.ts";
import type { Archetype, GameMap } from "../content/content.ts";
import type { Physics } from "../physics/physics.ts";
import type { Contacts } from "./contacts.ts";
import type { EntityTable } from "./entity-table.ts";
import type { EntityObserver, WorldListener } from "./listener.ts";
import type { WorldPlayer } from "./player.ts";
import type { Workload } from "./workload.ts";

/** What the parts of `World` may use of it. `World` documents the members. */
export interface WorldCore {
  readonly tick: number;
  readonly archetypes: readonly Archetype[];
  readonly avatar: number;
  readonly map: GameMap;
  readonly listener: WorldListener;
  readonly table: EntityTable;
  readonly physics: Physics;
  readonly colliders: { readonly limiter: { isLarge(slot: number): boolean } };
  readonly contacts: Contacts;
  readonly workload: Workload;
  readonly heldBack: ReadonlySet<number>;
  readonly players: { byId(id: string): WorldPlayer | undefined };
  readonly attachments: { follow(holder: string): void; dropAll(holder: string): void };
  readonly exclusions: { concerns(slot: number): boolean; has(a: number, b: number): boolean };
  readonly observers: readonly EntityObserver[];
  readonly freezer: { countOf(mod: number): number };
  spawn(archetype: number, owner: number, transform: ArrayLike<number>, at: number, uid?: number): number;
  despawn(slot: number, by: number): void;
  pose(slot: number, position: Vec3, rotation: Quat): void;
  setField<K extends keyof Fields>(slot: number, name: K, value: Fields[K], by: number): void;
  noteTraits(slot: number): void;
  lowestPoint(slot: number): number;
}
