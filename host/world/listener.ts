import type { Fields } from "../../sdk/fields.ts";
import type { OwnerId } from "../physics/owner-id.ts";
import type { WorldPlayer } from "./player.ts";

/** Is told what happens in the world. `by` is a mod's index, or `HOST`. */
export interface WorldListener {
  /** The mod to charge for a new entity, where that may be another than its owner. */
  payerOf?(archetype: number, owner: number): number;
  spawned(slot: number): void;
  despawned(slot: number, by: number): void;
  /** The slot is about to be reused. */
  released(slot: number): void;
  /** Someone other than the mod that spawned it has changed it. */
  changedByOther(slot: number, changes: number): void;
  /** `touch` is the same for a `started` and its `ended`, and is never used again. */
  touched(touch: number, started: boolean, slot: number, other: OwnerId): void;
  /** The player fell off the map and has respawned, turned if there is a `yaw`. */
  fell(player: WorldPlayer, yaw: number | null): void;
  /** A warning for this mod's author, shown once for each `topic`. */
  warn(mod: number, topic: string, message: string): void;
}

/** Hears of changes to entities as they are made, whoever makes them. */
export interface EntityObserver {
  spawned?(slot: number): void;
  fieldChanged?(slot: number, name: keyof Fields): void;
  /** `isUnloaded` says that it has left with its level, and will return with its fields and another uid. */
  despawned?(slot: number, isUnloaded: boolean): void;
  /** The entity's dynamic body has just been made, or is about to be removed. */
  bodyReplaced?(slot: number): void;
  /** The entity has begun or ceased to wait for its colliders, for which a limit left no room. */
  waitChanged?(slot: number): void;
  /** All of this tick's changes are in Rapier, which is about to step. */
  beforePhysics?(zeroTime: boolean): void;
  /** The entity is being written into a checkpoint. */
  saved?(slot: number): void;
}
