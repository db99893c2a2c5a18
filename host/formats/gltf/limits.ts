/** What one scene may hold. docs/limits.md states them. */
export const SCENE_LIMITS = {
  /** The length of any one list in the file: nodes, meshes, accessors and so on. */
  listLength: 200_000,
  /** Levels of nodes. three.js walks them by recursion. */
  nesting: 256,
  /** Characters in a node's name, which every path below it repeats. */
  nameLength: 1024,
  /** Counted once for each node and GPU instance that draws them, and again for each morph target in effect. */
  triangles: 20_000_000,
  /** The limit for decoded accessors and buffer views together, and separately for the collision meshes. */
  decodedBytes: 512 * 2 ** 20,
  /** Pixels along a texture's side: the most that common graphics cards take. */
  textureSide: 16_384,
} as const;
