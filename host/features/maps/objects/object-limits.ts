/** What map objects may cost. docs/map-objects.md states each. */
export const OBJECT_LIMITS = {
  /** For loading the script, and for one prop's `build` or `view`. */
  callMs: 2000,
  colliders: 256,
  collidersPerMap: 200_000,
  fieldsKb: 16,
  viewItems: 4096,
  viewItemsPerMap: 500_000,
  /** Each text in a view costs a texture in every player's browser. */
  texts: 16,
  lights: 16,
  lines: 16,
  lineLength: 200,
} as const;
