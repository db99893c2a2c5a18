const MB = 2 ** 20;

/** What a workshop may hold. docs/limits.md states each. */
export const CONTENT_LIMITS = {
  tomlBytes: 4 * MB,
  scriptBytes: 8 * MB,
  mapBytes: 32 * MB,
  fileBytes: 128 * MB,
  modBytes: 256 * MB,
  sessionBytes: 1024 * MB,
  filesPerMod: 10_000,
  foldersDeep: 32,
  declarationsPerMod: 20_000,
  patchesPerTarget: 8,
  extendsDeep: 16,
  archetypesPerSession: 60_000,
  modsPerSession: 5000,
  nameLength: 64,
  smallestSize: 0.0001,
  largestSize: 100_000,
} as const;
