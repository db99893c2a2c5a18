import { isRecord } from "../../../../sdk/checks.ts";
import type { JsonNode } from "../../../formats/json-node.ts";
import { isInRange } from "../../../formats/value-node.ts";
import type { Vec3 } from "../../../formats/vectors.ts";
import { quote } from "../../../formats/wording.ts";
import type { MapPosition, PlaceEntry, PropEntry } from "./map-file.ts";
import { MAP_LIMITS } from "./map-limits.ts";

const { reach, nameLength } = MAP_LIMITS;
const SMALLEST = 0.001;
const MOST_RADIANS = 1000;

export function readProps(node: JsonNode): PropEntry[] {
  const entries = node.entries('name each: "props": { "lamp": { "kind": "lamppost", "position": [0, 0] } }');
  return within(MAP_LIMITS.props, node, entries).flatMap((entry) => readProp(entry) ?? []);
}

/** Reads one prop, whose name is `node.key`. Returns undefined if one of its common keys has a fault. */
function readProp(node: JsonNode): PropEntry | undefined {
  const written = node.value;
  if (!isRecord(written)) return node.refuse("an object", 'write { "kind": "lamppost", "position": [0, 0] }');
  let isValid = hasName(node);
  const optional = <Value>(key: string, read: (child: JsonNode) => Value | undefined): Value | undefined => {
    if (written[key] === undefined) return undefined;
    const value = read(node.child(key));
    isValid &&= value !== undefined;
    return value;
  };
  const kind = readKind(node.child("kind"));
  const position = readPosition(node.child("position"));
  const prop = {
    name: node.key,
    node,
    kind,
    position,
    yaw: optional("yaw", readYaw),
    scale: optional("scale", readScale),
    end: optional("end", readPosition),
    size: optional("size", (size) => readNumbers(size, [2, 3], SMALLEST, "[width, depth] or [x, y, z]")),
    seed: optional("seed", readSeed),
    fields: optional("fields", (fields) =>
      isRecord(fields.value) ? fields.value : fields.refuse("an object", 'write { "name": value }'),
    ),
  };
  return isValid && kind && position ? (prop as PropEntry) : undefined;
}

export function readSpawns(node: JsonNode): PlaceEntry[] {
  const items = node.items('write "spawns": [{ "position": [0, 0], "yaw": 0 }]');
  if (typeof items[0]?.value === "number") return node.refuse("a list of places", "put it in brackets: [[0, 0]]") ?? [];
  return within(MAP_LIMITS.spawns, node, items).flatMap((item) => readPlace(item, "", "a spawn point") ?? []);
}

export function readMarkers(node: JsonNode): PlaceEntry[] {
  const entries = node.entries('name each: "markers": { "goal": { "position": [0, 0] } }');
  return within(MAP_LIMITS.markers, node, entries).flatMap(
    (entry) => (hasName(entry) && readPlace(entry, entry.key, "a marker")) || [],
  );
}

export function readSeed(node: JsonNode): number | undefined {
  return node.number(Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER, "whole number");
}

/** Reads a spawn point or a marker: a bare position, or an object with a position and a yaw. */
function readPlace(node: JsonNode, name: string, what: string): PlaceEntry | undefined {
  node.allowKeys(what, ["position", "yaw"]);
  const position = readPosition(isRecord(node.value) ? node.child("position") : node);
  const yaw = readYaw(node.child("yaw")) ?? 0;
  return position && { name, node, position, yaw };
}

function readKind(node: JsonNode): string | undefined {
  if (typeof node.value === "string" && node.value !== "") return node.value;
  return node.refuse("a name", 'write "kind" with the name of a map object, a shape or an archetype');
}

function readPosition(node: JsonNode): MapPosition | undefined {
  return readNumbers(node, [2, 3], -reach, "[x, z] or [x, y, z]");
}

function readYaw(node: JsonNode): number | undefined {
  return node.number(-MOST_RADIANS, MOST_RADIANS);
}

function readScale(node: JsonNode): number | Vec3 | undefined {
  if (!Array.isArray(node.value)) return node.number(SMALLEST, reach);
  return readNumbers(node, [3], SMALLEST, "a number or [x, y, z]") as Vec3 | undefined;
}

function readNumbers(node: JsonNode, lengths: number[], least: number, form: string): MapPosition | undefined {
  const { value } = node;
  if (!Array.isArray(value) || !lengths.includes(value.length)) {
    return node.refuse(form, `write ${quote(node.key)} as ${form}`);
  }
  if (value.every((each) => isInRange(each, least, reach))) return value as unknown as MapPosition;
  for (const index of value.keys()) node.child(index).number(least, reach);
  return undefined;
}

function hasName(node: JsonNode): boolean {
  if (node.key.length > 0 && node.key.length <= nameLength) return true;
  const message = `a name has 1 to ${nameLength} characters, and ${quote(node.key)} has ${node.key.length}`;
  node.report({ code: "bad-value", message, hint: "rename it" }, "key");
  return false;
}

function within(most: number, node: JsonNode, entries: JsonNode[]): JsonNode[] {
  if (entries.length <= most) return entries;
  const message = `this map has ${entries.length} ${node.key}, and the limit is ${most}`;
  return node.report({ code: "map-too-large", message, hint: "remove some, or split the map" }, "key") ?? [];
}
