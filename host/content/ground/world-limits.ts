/** What a world in a session may hold. docs/worlds.md states each. */
export const WORLD_LIMITS = {
  levels: 10_000,
  cellsPerLevel: 2 ** 21,
  tilesPerLevel: 2 ** 20,
  objectsPerLevel: 20_000,
  /** Kinds of ground and wall in one level. */
  surfaces: 255,
  /** Map objects that differ in their fields, size or seed. */
  templates: 20_000,
  /** The size of all baked levels together. The supervisor holds them in memory. */
  bakedBytes: 128 * 2 ** 20,
  /** The size of the stored changes to objects whose levels are not loaded. */
  changesBytes: 64 * 2 ** 20,
  cellSize: { least: 0.125, most: 8 },
  /** Metres from the origin, along each axis. */
  reach: 10_000,
  radius: 2000,
  height: 100,
} as const;
