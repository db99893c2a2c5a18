import { HOLE, type TerrainGrid } from "../../../content/ground/terrain.ts";
import { folderName } from "../../../content/names.ts";
import type { JsonNode } from "../../../formats/json-node.ts";
import { didYouMean } from "../../../formats/nearest.ts";
import { quote, quoteAll } from "../../../formats/wording.ts";
import type { BlockSet } from "./map-file.ts";
import { MAP_LIMITS } from "./map-limits.ts";

type GridBlock = TerrainGrid["blocks"][number];

/** These mean a hole in `cells` (unless the legend says otherwise), level 0 in `heights`, and no `water`. */
export const BLANKS = [".", " "] as const;

const DEFAULT_SET = "greybox";
const EXAMPLE = 'write "legend": { "g": "grass" }';
/** Replaces a block that has a fault, so that its cells cause no further errors. */
const UNKNOWN: GridBlock = { name: "", color: 0x808080ff };

/** The blocks that a map uses, and for each character of `cells` its value in `TerrainGrid.cells`. */
export function readLegend(
  map: JsonNode,
  sets: readonly BlockSet[],
): { blocks: GridBlock[]; legend: Map<string, number> } {
  const [setNode, node] = [map.child("blockSet"), map.child("legend")];
  const setName = setNode.value ?? DEFAULT_SET;
  const set =
    typeof setName === "string" ? findSet(setNode, setName, sets) : setNode.refuse("a mod's name", 'write "greybox"');
  if (node.value === undefined) node.refuse("an object", EXAMPLE);
  const blocks: GridBlock[] = [];
  const legend = new Map<string, number>(BLANKS.map((blank) => [blank, HOLE]));
  for (const entry of node.entries(EXAMPLE)) {
    if (entry.key.length > 2 || [...entry.key].length !== 1) {
      const message = `a key of the legend is one character, not ${quote(entry.key)}`;
      entry.report({ code: "bad-value", message, hint: EXAMPLE }, "key");
    } else if (entry.value === null) legend.set(entry.key, HOLE);
    else if (blocks.length < MAP_LIMITS.blocks)
      legend.set(entry.key, blocks.push(readBlock(entry, set, sets) ?? UNKNOWN));
    else {
      const message = `the legend passes the limit of ${MAP_LIMITS.blocks} blocks`;
      entry.report({ code: "map-too-large", message, hint: "use fewer" }, "key");
      break;
    }
  }
  return { blocks, legend };
}

function readBlock(node: JsonNode, defaultSet: BlockSet | undefined, sets: readonly BlockSet[]): GridBlock | undefined {
  const { value } = node;
  if (typeof value !== "string") return node.refuse("a block's name, or null for a hole", EXAMPLE);
  const colon = value.lastIndexOf(":");
  const set = colon < 0 ? defaultSet : findSet(node, value.slice(0, colon), sets);
  if (!set) return undefined;
  const id = value.slice(colon + 1);
  const block = set.blocks.find((other) => other.id === id);
  if (block) return { name: `${folderName(set.id)}:${id}`, color: block.color };
  const ids = set.blocks.map((other) => other.id);
  const hint = didYouMean(id, ids, `its blocks include ${quoteAll(ids.slice(0, 20), "and")}`);
  return node.report({ code: "unknown-block", message: `${set.id} declares no block ${quote(id)}`, hint });
}

function findSet(node: JsonNode, name: string, sets: readonly BlockSet[]): BlockSet | undefined {
  const set = sets.find((other) => other.id === name || folderName(other.id) === name);
  if (set?.unneeded) node.report(set.unneeded);
  if (set) return set;
  const names = sets.map(({ id }) => folderName(id));
  const hint = didYouMean(name, names, "list the mod that declares the blocks below [needs] in mod.toml");
  return node.report({ code: "unknown-block-set", message: `no enabled mod named ${quote(name)} has blocks`, hint });
}
