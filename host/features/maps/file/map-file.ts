import type { Rgba } from "../../../content/content.ts";
import type { TerrainGrid } from "../../../content/ground/terrain.ts";
import type { Fault } from "../../../formats/diagnostic.ts";
import type { JsonNode } from "../../../formats/json-node.ts";
import type { Vec3 } from "../../../formats/vectors.ts";

/** The newest format version, which is also assumed for a file that names none. */
export const MAP_VERSION = 1;

/** What could be read of a map file. Whatever had a fault is left out, and the fault is in `node.document`. */
export interface MapFile {
  readonly node: JsonNode;
  readonly seed: number;
  /** Null for a glTF map, and when the cells cannot be read. */
  readonly terrain: TerrainGrid | null;
  /** The block that each character of `cells` stands for, as a value of `terrain.cells`. */
  readonly legend: ReadonlyMap<string, number>;
  /** A glTF map's file as written: a path from the map's own folder. */
  readonly scene: string | null;
  readonly spawns: readonly PlaceEntry[];
  readonly markers: readonly PlaceEntry[];
  readonly props: readonly PropEntry[];
}

/** `[x, z]` on the ground there, or `[x, y, z]` held at a height. */
export type MapPosition = readonly [x: number, z: number] | Vec3;

/** A spawn point or a marker. */
export interface PlaceEntry {
  /** A marker's name, or "". */
  readonly name: string;
  readonly node: JsonNode;
  readonly position: MapPosition;
  readonly yaw: number;
}

/**
 * A prop whose common keys are well formed. Absent keys are undefined. Later steps check which keys its kind allows,
 * and read `fields` and any other keys through `node.child(key)`.
 */
export interface PropEntry {
  /** Its key in `props`. */
  readonly name: string;
  readonly node: JsonNode;
  readonly kind: string;
  readonly position: MapPosition;
  readonly yaw: number | undefined;
  readonly scale: number | Vec3 | undefined;
  readonly end: MapPosition | undefined;
  /** A width and a depth, or a shape's three extents. */
  readonly size: readonly [width: number, depth: number] | Vec3 | undefined;
  readonly seed: number | undefined;
  readonly fields: Readonly<Record<string, unknown>> | undefined;
}

export interface DeclaredBlock {
  readonly id: string;
  readonly color: Rgba;
}

/** The blocks that one mod declares. */
export interface BlockSet {
  /** The mod's id. A map may name it in full or by the part after the colon. */
  readonly id: string;
  readonly blocks: readonly DeclaredBlock[];
  /** Set when the map's mod does not need this one: what to report wherever the map names it. */
  readonly unneeded?: Fault;
}

/** A map's text at one moment. */
export interface MapVersion {
  /** With its own line endings, and no BOM. A file that does not exist reads as "". */
  readonly text: string;
  /** A hash of the file that `text` was read from, or made from; null when there was none. */
  readonly revision: string | null;
}
