import { bakeForPeers, packCells } from "../../../content/ground/baked-level.ts";
import { LevelTerrain } from "../../../content/ground/level-terrain.ts";
import type { WorldRect } from "../../../content/ground/world-layout.ts";
import { WORLD_LIMITS } from "../../../content/ground/world-limits.ts";
import type { ModFiles } from "../../../content/loading/mod-files.ts";
import { folderName } from "../../../content/names.ts";
import { type Fault, isError } from "../../../formats/diagnostic.ts";
import { boundsInWorld, type LevelData } from "../../../formats/levels/level-data.ts";
import { openProject, type ProjectData } from "../../../formats/levels/open-project.ts";
import type { MapBounds, MapLevel } from "../../../formats/levels/world-data.ts";
import { didYouMean } from "../../../formats/nearest.ts";
import { findNeighbours } from "../../../formats/tiled/find-neighbours.ts";
import type { Vec3 } from "../../../formats/vectors.ts";
import { quote, quoteAll } from "../../../formats/wording.ts";
import type { DeclaredWorld } from "../declare.ts";
import { placeOnNeighbours } from "./border-objects.ts";
import { NameCheck } from "./name-check.ts";
import { readLevelCells } from "./read-cells.ts";
import { readObjects, toScriptFields } from "./read-objects.ts";
import { readTiles } from "./read-tiles.ts";
import { SourceFiles, WorldFaults } from "./world-files.ts";
import type { LevelSource, WorldSource } from "./world-source.ts";

/** In metres: how far the ground reaches below its lowest top. */
const THICKNESS = 2;

/** Reads one level at a time, and keeps only what is baked of each. */
export async function readWorld(declared: DeclaredWorld, modFiles: ModFiles): Promise<WorldSource> {
  const { id: mod, folder } = modFiles.mod;
  const files = new SourceFiles(modFiles);
  const faults = new WorldFaults(folder);
  const levels: LevelSource[] = [];
  const source = { declared, levels, diagnostics: faults.diagnostics };
  const found = folder.find(declared.file.value);
  if ("code" in found) return faults.add(declared.file.node.diagnose(found)) ?? source;
  const { value: project, diagnostics } = await openProject(found.path, files);
  faults.add(...diagnostics);
  const listed = project && chooseLevels(project, declared, faults);
  if (!project || !listed) return source;

  const names = new NameCheck(declared);
  const ids = new Set(listed.map(({ id }) => id));
  const measured: { id: string; bounds: MapBounds }[] = [];
  for (const level of listed) {
    const before = files.opened.length;
    const { value: data, diagnostics } = await project.readLevel(level.id);
    faults.add(...diagnostics);
    if (!data) continue;
    names.addLevel(data);
    const path = (level.external && files.opened[before]) || found.path;
    const read = readLevel(level, data, project.format, declared, files, folderName(mod));
    if ("code" in read) faults.inLevel({ path, ground: level }, read);
    else {
      levels.push({ ...read, path, neighbours: level.neighbours.map(({ id }) => id).filter((id) => ids.has(id)) });
      measured.push({ id: level.id, bounds: boundsInWorld(level, data) });
    }
  }
  // The neighbours were found from the sizes in the world file, which may be out of date.
  const touching = project.format === "tiled" ? findNeighbours(measured) : undefined;
  for (const [index, found] of touching?.entries() ?? [])
    levels[index] = { ...(levels[index] as LevelSource), neighbours: found.map(({ id }) => id) };
  faults.add(...files.warnings);
  if (!faults.diagnostics.some(isError)) faults.add(...names.diagnose());
  return { ...source, levels: placeOnNeighbours(levels) };
}

function chooseLevels({ worlds }: ProjectData, declared: DeclaredWorld, faults: WorldFaults): MapLevel[] | undefined {
  const { world: named, depth, file, node } = declared;
  const world = named ? worlds.find(({ id, name }) => named.value === name || named.value === id) : worlds[0];
  const all = worlds.map(({ name }) => name);
  if (!world || (!named && worlds.length > 1)) {
    const message = named ? `the file has no world ${quote(named.value)}` : `the file has ${worlds.length} worlds`;
    const hint = didYouMean(named?.value ?? "", all, `choose one with world = ${quoteAll(all.slice(0, 12), "or")}`);
    return faults.add((named ?? file).node.diagnose({ code: "unknown-world", message, hint }));
  }
  const levels = world.levels.filter((level) => (level.depth ?? 0) === depth);
  if (levels.length > WORLD_LIMITS.levels) {
    const message = `this world has ${levels.length} levels, and the limit is ${WORLD_LIMITS.levels}`;
    return faults.add(file.node.diagnose({ code: "map-too-large", message, hint: "join some, or split the world" }));
  }
  if (levels.length > 0) return levels;
  const depths = [...new Set(world.levels.map((level) => level.depth ?? 0))];
  const hint = depths.length > 0 ? `set depth to ${depths.join(" or ")}` : "add one in the editor";
  const message = `this world has no level${depths.length > 0 ? ` at depth ${depth}` : ""}`;
  return faults.add(node.child("depth").diagnose({ code: "empty-world", message, hint }));
}

function readLevel(
  level: MapLevel,
  data: LevelData,
  format: ProjectData["format"],
  declared: DeclaredWorld,
  files: SourceFiles,
  blockSet: string,
): Omit<LevelSource, "path" | "neighbours"> | Fault {
  const { pixelsPerMetre, rules, kinds, spawns, markers } = declared;
  if (data.orientation !== "orthogonal") {
    const message = `it is ${data.orientation}, and a session's ground is made of square cells`;
    return { code: "not-orthogonal", message, hint: "draw it as an orthogonal map; modyard/levels reads it as it is" };
  }
  const { id, name } = level;
  const { x, y, width, height } = boundsInWorld(level, data);
  const area = [x, y, x + width, y + height].map((at) => at / pixelsPerMetre);
  const origin = [(x - data.bounds.x) / pixelsPerMetre, (y - data.bounds.y) / pixelsPerMetre] as const;
  const isShifted = data.bounds.x !== 0 || data.bounds.y !== 0;
  const reach = Math.ceil(Math.max(...area.map(Math.abs)));
  if (reach > WORLD_LIMITS.reach) {
    const message = `it reaches ${reach} m from the origin, and the limit is ${WORLD_LIMITS.reach} m`;
    return { code: "bad-scale", message, hint: "move it nearer, or raise pixels_per_metre in mod.toml" };
  }
  const grid = readLevelCells(data, declared);
  if ("code" in grid) return grid;
  const named = new Set([...kinds.keys(), ...[...spawns, ...markers].map(({ value }) => value)]);
  const tiles = readTiles(data, {
    pixelsPerMetre,
    clipped: format === "ldtk",
    hashOf: ({ path }) => files.hashOfImage(path),
    isIcon: ({ type }) => type !== null && named.has(type),
  });
  if ("code" in tiles) return tiles;
  const { cells, ...size } = grid;
  // Named as a block is, so that a spawn rule can ask for one that the mod declares.
  const shape = { ...size, surfaces: size.surfaces.map((each) => ({ ...each, name: `${blockSet}:${each.name}` })) };
  const bottom = Math.min(0, ...rules.map((rule) => rule.height)) - THICKNESS;
  const ground = {
    id,
    name,
    area: area as unknown as WorldRect,
    ...(isShifted && { origin }),
    bottom,
    ...shape,
    strips: packCells(cells),
  };
  const terrain = new LevelTerrain(ground, cells);
  const objects = readObjects(data, { id, format, terrain, pixelsPerMetre }).filter(({ kind }) => named.has(kind));
  if (objects.length > WORLD_LIMITS.objectsPerLevel) {
    const message = `it has ${objects.length} objects, and the limit is ${WORLD_LIMITS.objectsPerLevel}`;
    return { code: "map-too-large", message, hint: "split it into several levels" };
  }
  const fields = toScriptFields(data.properties, id);
  return { ground, peerFile: bakeForPeers(ground, tiles), objects, fields, middle: middleOf(terrain) };
}

function middleOf(terrain: LevelTerrain): Vec3 | null {
  const { cells, columns, rows } = terrain.grid;
  let [best, least] = [-1, Infinity];
  for (let cell = 0; cell < cells.length; cell++) {
    if (!cells[cell]) continue;
    const away = Math.abs((cell % columns) + 0.5 - columns / 2) + Math.abs(Math.floor(cell / columns) + 0.5 - rows / 2);
    const cost = Math.abs(terrain.yOf(cells[cell] as number)) * 1e9 + away;
    if (cost < least) [best, least] = [cell, cost];
  }
  if (best < 0) return null;
  const [column, row] = [best % columns, Math.floor(best / columns)];
  const x = (terrain.xOf(column) + terrain.xOf(column + 1)) / 2;
  return [x, terrain.yOf(cells[best] as number), (terrain.zOf(row) + terrain.zOf(row + 1)) / 2];
}
