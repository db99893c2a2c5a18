/** What a world's files may hold. docs/limits.md states each. */
export const LEVEL_LIMITS = {
  fileBytes: 128 * 2 ** 20,
  levelsPerProject: 100_000,
  layersPerLevel: 1000,
  tilesetsPerLevel: 10_000,
  /** The cells in all of a level's tile and IntGrid layers together. This also limits how much is decompressed. */
  cellsPerLevel: 2 ** 24,
  objectsPerLevel: 100_000,
  /** How deep groups, or properties, may be nested. */
  nesting: 64,
  /** Any position or size, in pixels. */
  largestCoordinate: 2 ** 31 - 1,
} as const;
