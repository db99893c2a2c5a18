import { BakedLevel } from "../../../content/ground/baked-level.ts";
import { LevelIndex } from "../../../content/ground/level-index.ts";
import { distanceTo } from "../../../content/ground/world-layout.ts";
import { addTo } from "../../../formats/multimap.ts";
import type { Vec3 } from "../../../formats/vectors.ts";
import type { LevelObject } from "./read-objects.ts";
import type { LevelSource } from "./world-source.ts";

/** Puts each object that lies outside its own level on the ground of the level that is there. */
export function placeOnNeighbours(levels: readonly LevelSource[]): LevelSource[] {
  const index = new LevelIndex(levels.map(({ ground: { id, area }, peerFile }) => ({ id, area, peerFile })));
  // Grouped by the level that they lie in, so that each level is unpacked once and then freed.
  const outside = new Map<Uint8Array, Vec3[]>();
  for (const { ground, objects } of levels) {
    for (const point of objects.flatMap(({ position, line }) => [position, line.start])) {
      const [level] = distanceTo(ground.area, point[0], point[2]) === 0 ? [] : index.at(point[0], point[2]);
      if (level) addTo(outside, level.peerFile, point);
    }
  }
  const placed = new Map<Vec3, Vec3>();
  for (const [peerFile, points] of outside) {
    const { terrain } = new BakedLevel(peerFile).unpack();
    for (const point of points) {
      const y = terrain.heightAt(point[0], point[2]);
      if (y !== null) placed.set(point, [point[0], y, point[2]]);
    }
  }
  const place = ({ position, line, isOverHole, ...rest }: LevelObject): LevelObject => ({
    ...rest,
    position: placed.get(position) ?? position,
    line: { ...line, start: placed.get(line.start) ?? line.start },
    isOverHole: isOverHole && !placed.has(position),
  });
  return levels.map((level) => ({ ...level, objects: level.objects.map(place) }));
}
