import type { GameMap, Place } from "../../../content/content.ts";
import { LevelIndex } from "../../../content/ground/level-index.ts";
import { objectId, type WorldRect } from "../../../content/ground/world-layout.ts";
import type { Fault } from "../../../formats/diagnostic.ts";
import { quote } from "../../../formats/wording.ts";
import { MAP_LIMITS } from "../../maps/file/map-limits.ts";
import type { WorldFaults } from "./world-files.ts";
import type { WorldSource } from "./world-source.ts";

/** In metres. A smaller overlap is a rounding error. */
const LEAST_OVERLAP = 1e-6;
const OVER_HOLE: Fault = {
  severity: "warning",
  code: "off-map",
  message: "players start here, and its level has no ground under it",
  hint: 'move it over the ground, or name its cells in "ground" in mod.toml',
};

/** A world's spawn points and markers, which are known whether or not their levels are loaded. */
export function findPlaces(
  { declared, levels }: WorldSource,
  faults: WorldFaults,
): Pick<GameMap, "spawns" | "markers"> | undefined {
  const spawns: Place[] = [];
  const markers = new Map<string, Place & { name: string }>();
  for (const level of levels) {
    for (const object of level.objects) {
      const { id, kind, position, yaw, fields } = object;
      if (declared.spawns.some(({ value }) => value === kind)) {
        spawns.push({ position, yaw });
        if (object.isOverHole) faults.inObject(level, object, OVER_HOLE);
      }
      if (!declared.markers.some(({ value }) => value === kind)) continue;
      const name = object.name || (typeof fields.name === "string" && fields.name) || objectId(level.ground.id, id);
      const message = `the world has a marker ${quote(name)} already`;
      if (markers.has(name)) faults.inObject(level, object, { code: "duplicate-id", message, hint: "rename this one" });
      else markers.set(name, { name, position, yaw });
    }
  }
  for (const [key, count] of [["spawns", spawns.length] as const, ["markers", markers.size] as const]) {
    if (count <= MAP_LIMITS[key]) continue;
    const message = `this world has ${count} ${key}, and the limit is ${MAP_LIMITS[key]}`;
    return faults.add(declared.node.child(key).diagnose({ code: "map-too-large", message, hint: "remove some" }));
  }
  const position = levels.find(({ middle }) => middle)?.middle;
  if (spawns.length === 0 && position) spawns.push({ position, yaw: 0 });
  if (spawns.length > 0) return { spawns, markers: [...markers.values()] };
  const [message, hint] = ["no level of this world has any ground", 'draw some in the layers that "ground" names'];
  return faults.add(declared.node.child("ground").diagnose({ code: "empty-world", message, hint }));
}

/** Warns once for each level that overlaps an earlier one. */
export function warnOfOverlaps({ levels }: WorldSource, faults: WorldFaults): void {
  const outlines = levels.map((level, order) => ({ id: level.ground.id, area: level.ground.area, level, order }));
  const index = new LevelIndex(outlines);
  for (const { area, level, order } of outlines) {
    const inside = area.map((side, at) => side + (at < 2 ? LEAST_OVERLAP : -LEAST_OVERLAP)) as unknown as WorldRect;
    const other = index.touching(inside).find((each) => each.order < order);
    if (!other) continue;
    faults.inLevel(level, {
      severity: "warning",
      code: "overlapping-levels",
      message: `it overlaps ${quote(other.level.ground.name)}, and both lie on one ground plane`,
      hint: "move one of the two in the editor",
    });
  }
}
