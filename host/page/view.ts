import type { Vec3 } from "../../sdk/vectors.ts";
import type { Clearance } from "../physics/crosshair.ts";
import type { Aim } from "../wire/peer-messages.ts";

/** Where a frame is drawn from. `fov` is vertical, in degrees. */
export interface View extends Aim {
  readonly position: Vec3;
  readonly fov: number;
}

/** A player or an entity, as it is drawn in this frame. */
export interface Subject {
  /** A player's feet, or an entity's origin. */
  readonly position: Vec3;
  /** A player's eye, or the middle of an entity. */
  readonly center: Vec3;
  /** Null while it is too far from upright to have a heading. */
  readonly yaw: number | null;
  /** Passes through the subject and its seat. Null until the page has loaded physics. */
  readonly clearance: Clearance | null;
}

/** What a layer may ask in order to place the camera. */
export interface Surroundings {
  /** The view from the player's eye. */
  readonly own: View;
  /** By an entity's uid or a player's id, or else the page's own player. Undefined while it is not in view. */
  subject(key?: number | string): Subject | undefined;
  /** Has `clearance` meet every solid within this many metres of the player. */
  keepSolidsWithin(metres: number): void;
}
