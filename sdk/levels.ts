import { checkPoint, checkText } from "./checks.ts";
import type { LevelName } from "./declarations.ts";
import { type Level, MAX_HELD_LEVELS } from "./level.ts";
import { session } from "./runtime/session.ts";

/** The host's list as this call has changed it. */
let holds: { readonly call: number; readonly ids: Set<string> } | undefined;

/**
 * The levels of a world from LDtk or Tiled. On any other map there are none.
 *
 * @example
 * const [x, , z] = player.position;
 * for (const id of levels.at(x, z)?.neighbours ?? []) levels.load(id);
 */
export const levels = {
  /** Of all levels, in the file's order. */
  ids(): string[] {
    return session().ask("levelIds", false);
  },

  /** The ids of those that are loaded. */
  loaded(): string[] {
    return session().ask("levelIds", true);
  },

  /** By its id or its name. It throws when there is none. */
  get(level: LevelName): Level {
    return session().ask("level", checkText(level, "a level's id or name", 1000));
  },

  /** The one that lies at a point, loaded or not. */
  at(x: number, z: number): Level | null {
    return session().ask("levelAt", ...checkPoint(x, z));
  },

  /**
   * Loads a level wherever the players are, and keeps it until `unload`, across restarts too. `on_level` tells when it is
   * there. Only the world's own mod and the gamemode may.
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
   * Takes back this mod's `load`. The level stays for as long as a player is near it or another mod holds it.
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
