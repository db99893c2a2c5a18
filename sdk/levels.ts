import { checkPoint, checkText } from "./checks.ts";
import type { LevelName } from "./declarations.ts";
import { type Level, MAX_HELD_LEVELS } from "./level.ts";
import { session } from "./runtime/session.ts";

/** The levels that this mod holds, including the changes made in this call. */
let holds: { readonly call: number; readonly ids: Set<string> } | undefined;

/**
 * The levels of a world from LDtk or Tiled. On any other map there are none.
 *
 * @example
 * const [x, , z] = player.position;
 * for (const id of levels.at(x, z)?.neighbours ?? []) levels.load(id);
 */
export const levels = {
  /** The ids of all levels, in the file's order. */
  ids(): string[] {
    return session().ask("levelIds", false);
  },

  /** The ids of the levels that are loaded. */
  loaded(): string[] {
    return session().ask("levelIds", true);
  },

  /** Finds a level by its id or its name. Throws if there is none. */
  get(level: LevelName): Level {
    return session().ask("level", checkText(level, "a level's id or name", 1000));
  },

  /** The level at a point, loaded or not; null if there is none. */
  at(x: number, z: number): Level | null {
    return session().ask("levelAt", ...checkPoint(x, z));
  },

  /**
   * Loads a level wherever the players are, and keeps it loaded until `unload`, across restarts too. `on_level` is called
   * when it has loaded. Only the world's own mod and the gamemode may call this.
   *
   * @example
   * levels.load("Crypt");
   */
  load(level: LevelName): void {
    const { id } = levels.get(level);
    const ids = heldIds();
    if (ids.has(id)) return;
    if (ids.size >= MAX_HELD_LEVELS) {
      throw new RangeError(`this mod holds its limit of ${MAX_HELD_LEVELS} levels; call levels.unload() for some`);
    }
    session().emit(["hold", id, true]);
    ids.add(id);
  },

  /**
   * Undoes this mod's `load`. The level stays loaded while a player is near it or another mod holds it.
   *
   * @example
   * levels.unload("Crypt");
   */
  unload(level: LevelName): void {
    const { id } = levels.get(level);
    if (heldIds().delete(id)) session().emit(["hold", id, false]);
  },
};

function heldIds(): Set<string> {
  session().requireHook();
  const { call } = session();
  if (holds?.call !== call) holds = { call, ids: new Set(session().ask("heldLevels")) };
  return holds.ids;
}
