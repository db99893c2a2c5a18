export type Vec3 = readonly [x: number, y: number, z: number];
export type Quat = readonly [x: number, y: number, z: number, w: number];

export interface Bounds {
  readonly min: Vec3;
  readonly max: Vec3;
}
