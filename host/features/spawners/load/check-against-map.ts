import type { GameMap, MapGround, SceneAsset } from "../../../content/content.ts";
import { Terrain } from "../../../content/ground/terrain.ts";
import type { Bounds } from "../../../formats/vectors.ts";
import { quote, quoteAll } from "../../../formats/wording.ts";
import type { Spawner } from "../population.ts";
import { regionOf } from "./build-population.ts";
import { blocksIn, canHold } from "./conditions.ts";
import { type Entries, finalValue } from "./entry.ts";

/** Warns of spawners and rules that cannot spawn on the session's map. The fallback flat map is not checked. */
export function checkAgainstMap(entries: Entries, map: GameMap, scenes: readonly SceneAsset[]): void {
  const { ground, name } = map;
  const spawners = [...entries.spawner.values()].filter((spawner) => finalValue(spawner, "enabled"));
  if (ground.kind === "flat" || spawners.length === 0) return;
  const bounds = boundsOf(ground, scenes);
  for (const spawner of spawners) {
    if (!bounds || meets(regionOf(spawner), bounds)) continue;
    const [from, to] = [bounds.min.map(Math.floor), bounds.max.map(Math.ceil)].map((corner) => corner.join(", "));
    spawner.assignments
      .last("shape.min")
      ?.node.warn(
        "off-map",
        `the region of ${quote(spawner.id)} misses the ground of ${name}`,
        `that map's ground lies from (${from}) to (${to}); move the region there, unless it is meant for another map`,
      );
  }

  // Which blocks a world has is known only level by level.
  if (ground.kind === "levels") return;
  const blocks = new Set(ground.kind === "terrain" ? ground.grid.blocks.map((block) => block.name) : []);
  for (const key of new Set(spawners.flatMap((spawner) => finalValue(spawner, "source")))) {
    const rule = entries.rule.get(key);
    const condition = rule && finalValue(rule, "conditions");
    if (!condition || canHold(condition, (block) => blocks.has(block)) || !canHold(condition)) continue;
    const absent = new Set(blocksIn(condition).filter((block) => !blocks.has(block)));
    rule.assignments
      .last("conditions")
      ?.node.warn(
        "never-spawns",
        `${quote(rule.id)} can never spawn anything on ${name}, which has no ${quoteAll(absent, "or")}`,
        blocks.size > 0
          ? `its blocks include ${quoteAll([...blocks].slice(0, 10), "and")}`
          : "a map that is a scene has no blocks, so leave the atom out",
      );
  }
}

function boundsOf(ground: MapGround, scenes: readonly SceneAsset[]): Bounds | null | undefined {
  if (ground.kind === "terrain") return new Terrain(ground.grid).measure();
  if (ground.kind === "scene") return scenes[ground.scene]?.scene.drawnBounds;
  return ground.kind === "levels" ? ground.bounds : null;
}

function meets({ min, max }: Spawner["region"], ground: Bounds): boolean {
  return ([0, 1, 2] as const).every((axis) => max[axis] + 1 > ground.min[axis] && min[axis] <= ground.max[axis]);
}
