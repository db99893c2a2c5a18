import type { Vec3 } from "../../sdk/vectors.ts";

export type { Quat, Vec3 } from "../../sdk/vectors.ts";

export interface Bounds {
  readonly min: Vec3;
  readonly max: Vec3;
}
