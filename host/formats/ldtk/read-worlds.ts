import { LEVEL_LIMITS } from "../levels/level-limits.ts";
import type { MapLevel, MapLevelNeighbour, MapLevelSide, WorldData } from "../levels/world-data.ts";
import { quote, quoteAll } from "../wording.ts";
import type { LdtkNode } from "./ldtk-node.ts";
import { readLdtkFields } from "./read-fields.ts";

/** The layouts that have no coordinates in the file: the sides on which a level's predecessor and successor lie. */
const LINES: ReadonlyMap<string, readonly [MapLevelSide, MapLevelSide]> = new Map([
  ["LinearHorizontal", ["west", "east"]],
  ["LinearVertical", ["north", "south"]],
]);
const LAYOUTS = ["Free", "GridVania", ...LINES.keys()];

const SIDES: ReadonlyMap<string, MapLevelSide> = new Map([
  ["n", "north"],
  ["e", "east"],
  ["s", "south"],
  ["w", "west"],
  ["ne", "northeast"],
  ["se", "southeast"],
  ["sw", "southwest"],
  ["nw", "northwest"],
  [">", "above"],
  ["<", "below"],
  ["o", "overlap"],
]);

/** A project's worlds, and where each level stands in the file, by id. `name` is for a world that has none. */
export function readWorlds(root: LdtkNode, name: string): { worlds: WorldData[]; nodes: Map<string, LdtkNode> } {
  const listed = root.at("worlds").items();
  if (listed.length === 0 && root.at("levels").isAbsent) root.at("levels").refuse("a list");
  const worldNodes = listed.length > 0 ? listed : [root];
  const count = worldNodes.reduce((sum, world) => sum + world.at("levels").list().length, 0);
  root.limit(count, LEVEL_LIMITS.levelsPerProject, "levels in the project");

  const nodes = new Map<string, LdtkNode>();
  for (const level of worldNodes.flatMap((world) => world.at("levels").items())) {
    const id = levelIdOf(level);
    const duplicate = nodes.get(id);
    if (duplicate) refuseDuplicates(duplicate, level, id);
    nodes.set(id, level);
  }
  const worlds = worldNodes.map((world) => ({
    id: world.at(world === root ? "dummyWorldIid" : "iid").text(world.at("iid").text(name)),
    name: world.at("identifier").text(name),
    levels: readLevels(world),
  }));
  return { worlds, nodes };
}

/** A level's iid, or its uid in files from before LDtk 1.0. */
export function levelIdOf(level: LdtkNode): string {
  return level.at("iid").optionalText() ?? String(level.at("uid").whole());
}

/** The path of a level's own file, as written, if its contents are not in the project. */
export function externalPathOf(level: LdtkNode): string | null {
  return level.at("layerInstances").list().length > 0 ? null : level.at("externalRelPath").optionalText();
}

/** A level at the corner that is given, with no neighbours. */
export function readLevelHead(node: LdtkNode, index: number, x: number, y: number): MapLevel {
  return {
    id: levelIdOf(node),
    name: node.at("identifier").text(),
    index,
    external: externalPathOf(node) !== null,
    neighbours: [],
    bounds: { x, y, width: node.at("pxWid").number(undefined, 0), height: node.at("pxHei").number(undefined, 0) },
    depth: node.at("worldDepth").number(0),
    properties: readLdtkFields(node),
  };
}

function readLevels(world: LdtkNode): MapLevel[] {
  const nodes = world.at("levels").items();
  // The earliest files have neither a layout nor coordinates.
  const layout = world.at("worldLayout").text(nodes[0]?.at("worldX").isAbsent ? "LinearHorizontal" : "Free");
  if (!LAYOUTS.includes(layout)) world.at("worldLayout").refuse(quoteAll(LAYOUTS, "or"));
  const line = LINES.get(layout);
  if (line) return layInLine(nodes, line);
  const ids = new Set(nodes.map(levelIdOf));
  const idsByUid = new Map(nodes.map((node) => [node.at("uid").value, levelIdOf(node)]));
  return nodes.map((node, index) => {
    const neighbours: MapLevelNeighbour[] = [];
    for (const entry of node.at("__neighbours").items()) {
      const id = entry.at("levelIid").optionalText() ?? idsByUid.get(entry.at("levelUid").value);
      if (id !== undefined && ids.has(id))
        neighbours.push({ id, side: SIDES.get(entry.at("dir").text("")) ?? "unknown" });
    }
    return { ...readLevelHead(node, index, node.at("worldX").number(0), node.at("worldY").number(0)), neighbours };
  });
}

/** Lays levels out edge to edge, from (0, 0). */
function layInLine(nodes: readonly LdtkNode[], sides: readonly [MapLevelSide, MapLevelSide]): MapLevel[] {
  const isRow = sides[0] === "west";
  let along = 0;
  return nodes.map((node, index) => {
    const level = readLevelHead(node, index, isRow ? along : 0, isRow ? 0 : along);
    along += isRow ? level.bounds.width : level.bounds.height;
    const neighbours = sides.flatMap((side, at) => {
      const other = nodes[at === 0 ? index - 1 : index + 1];
      return other ? [{ id: levelIdOf(other), side }] : [];
    });
    return { ...level, neighbours };
  });
}

function refuseDuplicates(first: LdtkNode, second: LdtkNode, id: string): never {
  const names = [first, second].map((level) => level.at("identifier").text(""));
  return second.at(second.at("iid").isAbsent ? "uid" : "iid").fail({
    code: "duplicate-id",
    message: `the levels ${quoteAll(names, "and")} share the id ${quote(id)}`,
    hint: "in LDtk, duplicate one of the two and delete its original; the copy gets an id of its own",
  });
}
