/** What a map file may hold. docs/maps.md states each. */
export const MAP_LIMITS = {
  cellsPerSide: 2048,
  cells: 2 ** 21,
  blocks: 255,
  highestLevel: 255,
  cellSize: { least: 0.25, most: 8 },
  levelHeight: { least: 0.05, most: 8 },
  /** Metres from the origin, along each axis. */
  reach: 10_000,
  sceneTriangles: 500_000,
  spawns: 1000,
  markers: 10_000,
  props: 100_000,
  nameLength: 64,
} as const;
