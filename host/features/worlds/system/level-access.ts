import { checkPoint, checkText, describe, describeAll } from "../../../../sdk/checks.ts";
import { type Level, MAX_HELD_LEVELS } from "../../../../sdk/level.ts";
import { LevelGround } from "../../../content/ground/level-ground.ts";
import type { LevelEntry } from "../../../content/ground/world-layout.ts";
import { didYouMean } from "../../../formats/nearest.ts";
import type { Commands, HostedMod, QueryHandlers } from "../../../sandbox/hosted-mod.ts";

/** An unknown name is compared with at most this many levels, for the suggestion in the error. */
const MOST_COMPARED = 1000;
const NONE: readonly string[] = [];

export const LEVEL_QUERIES: QueryHandlers<"levelIds" | "level" | "levelAt" | "heldLevels"> = {
  levelIds: (mod, onlyLoaded) => {
    const ground = groundOf(mod);
    return onlyLoaded ? [...(ground?.loaded.keys() ?? [])] : (ground?.index.levels.map(({ id }) => id) ?? []);
  },

  level: (mod, key) => infoOf(mod, findLevel(mod, key)),

  levelAt(mod, x, z) {
    const [level] = groundOf(mod)?.index.at(...checkPoint(x, z)) ?? [];
    return level ? infoOf(mod, level) : null;
  },

  heldLevels: heldBy,
};

export const LEVEL_COMMANDS: Commands<"hold"> = {
  hold({ mod }, key, isHeld) {
    const { id } = findLevel(mod, key);
    const others = heldBy(mod).filter((held) => held !== id);
    if (isHeld && others.length >= MAX_HELD_LEVELS) throw new RangeError("it holds its limit of levels");
    const held = isHeld ? [...others, id] : others;
    mod.memory.setExtra("levels", held.length > 0 ? held : undefined);
  },
};

/** The ids of the levels that the mod has asked to hold. The list is replaced when they change. */
export function holdsOf({ memory }: HostedMod): readonly string[] {
  return (memory.extras.levels as string[] | undefined) ?? NONE;
}

/** Throws unless the mod may hold levels. Leaves out the levels that have been removed from the world. */
function heldBy(mod: HostedMod): readonly string[] {
  const { map, gamemode } = mod.host.context.content;
  const [owner] = map.name.split("/");
  if (mod.id === owner || mod.id === gamemode) return holdsOf(mod).filter((id) => groundOf(mod)?.index.get(id));
  throw new Error(`only ${owner}, whose world this is, and the gamemode load and unload levels; send one a signal`);
}

function groundOf({ world }: HostedMod): LevelGround<LevelEntry> | undefined {
  const { ground } = world.physics.map;
  return ground instanceof LevelGround ? ground : undefined;
}

function findLevel(mod: HostedMod, key: unknown): LevelEntry {
  const wanted = checkText(key, "a level's id or name", 1000);
  const index = groundOf(mod)?.index;
  if (!index)
    throw new Error(
      `the map ${mod.world.map.name} has no levels; choose a [[declares.world]] with default_map in mod.toml, or with --map`,
    );
  const found = index.get(wanted) ?? index.levels.find(({ name }) => name === wanted);
  if (found) return found;
  const names = index.levels.slice(0, MOST_COMPARED).map(({ name }) => name);
  throw new Error(
    `there is no level ${describe(wanted)}; ${didYouMean(wanted, names, `there are ${describeAll(names)}`)}`,
  );
}

function infoOf(mod: HostedMod, { id, name, area, neighbours, fields }: LevelEntry): Level {
  const { bounds, loaded } = groundOf(mod) as LevelGround;
  const [min, max] = [[area[0], bounds.min[1], area[1]] as const, [area[2], bounds.max[1], area[3]] as const];
  return { id, name, bounds: { min, max }, neighbours, fields, loaded: loaded.has(id) };
}
