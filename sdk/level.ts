import type { Json } from "./json.ts";
import type { Vec3 } from "./vectors.ts";

export const MAX_HELD_LEVELS = 64;

/**
 * A level of the session's world. This is a snapshot, which does not update.
 *
 * @example
 * const { name, fields }: Level = levels.get("Crypt");
 * player.say(`${name}: ${fields.hint}`);
 */
export interface Level {
  /** The level's id in the editor, which lasts through edits. Its objects have the ids `<id>/<object's id>`. */
  readonly id: string;
  readonly name: string;
  readonly bounds: { readonly min: Vec3; readonly max: Vec3 };
  /** The ids of the neighbouring levels. */
  readonly neighbours: readonly string[];
  /** The level's own fields, as set in the editor. */
  readonly fields: Readonly<Record<string, Json>>;
  /** True when the level's ground and all its objects are in the world. */
  readonly loaded: boolean;
}
