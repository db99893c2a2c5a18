import { relative } from "node:path";
import { FolderFiles } from "../../content/folder-files.ts";
import { shownPath } from "../../content/shown-path.ts";
import { type Diagnostic, isError } from "../../formats/diagnostic.ts";
import { MOST_FAULTS_PER_FILE } from "../../formats/fault-log.ts";
import {
  boundsInWorld,
  type LevelData,
  type MapLayer,
  type MapObject,
  objectLayersOf,
} from "../../formats/levels/level-data.ts";
import { openProject } from "../../formats/levels/open-project.ts";
import type { MapLevel } from "../../formats/levels/world-data.ts";
import { counted } from "../../formats/wording.ts";
import { defaultFiles } from "../../levels/assets/default-files.ts";
import { type FileLocation, type Inspection, listed } from "./inspection.ts";

/** Reads every level of an LDtk or Tiled file, one at a time. */
export async function inspectLevels({ path, mod }: FileLocation): Promise<Inspection> {
  // A file that is in no mod yet may name others anywhere, as it may in its editor.
  const files = mod ? new FolderFiles(mod) : { ...defaultFiles(), shown: shownPath };
  const opened = await openProject((mod ? relative(mod.root, path) : path).replaceAll("\\", "/"), files);
  const project = opened.value;
  if (!project) return { diagnostics: opened.diagnostics };

  // Levels that share a tileset each report its faults.
  const diagnostics = new Map<string, Diagnostic>();
  let errors = 0;
  const note = (found: readonly Diagnostic[]) => {
    for (const diagnostic of found) diagnostics.set(JSON.stringify(diagnostic), diagnostic);
    errors += found.filter(isError).length;
  };
  note(opened.diagnostics);
  const levels: unknown[] = [];
  const lines: string[][] = [];
  for (const world of project.worlds) {
    lines.push([
      `${project.format === "ldtk" ? "LDtk" : "Tiled"} world ${world.name}: ${counted(world.levels.length, "level")}`,
    ]);
    for (const level of world.levels) {
      if (errors >= MOST_FAULTS_PER_FILE) break;
      const read = await project.readLevel(level.id);
      note(read.diagnostics);
      if (!read.value) continue;
      const objects = objectLayersOf(read.value, project.format).flatMap((layer) => layer.objects);
      const { id, name } = level;
      const bounds = boundsInWorld(level, read.value);
      levels.push({ id, name, bounds, objects: objects.map(({ id, type, x, y }) => ({ id, kind: type, x, y })) });
      lines.push(describeLevel({ ...level, bounds }, read.value, objects));
    }
  }
  const all = [...diagnostics.values()];
  return errors > 0 ? { diagnostics: all } : { diagnostics: all, report: { value: { levels }, lines: lines.flat() } };
}

function describeLevel({ id, name, bounds }: MapLevel, data: LevelData, objects: readonly MapObject[]): string[] {
  const shape = data.orientation === "orthogonal" ? "" : `, ${data.orientation}`;
  return [
    "",
    `${name} (${id})`,
    ...listed("  bounds:", [`${bounds.width} x ${bounds.height} px at ${place(bounds)}${shape}`]),
    ...listed("  layers:", data.layers.map(describeLayer)),
    ...listed(
      "  objects:",
      objects.map((object) => `${object.type ?? "no kind"} at ${place(object)} (${object.id})`),
    ),
  ];
}

function describeLayer(layer: MapLayer): string {
  const name = layer.visible ? layer.name : `${layer.name} (hidden)`;
  if (layer.kind === "tiles") return `${name}: ${counted(layer.tiles.length, "tile")}`;
  if (layer.kind === "objects") return `${name}: ${counted(layer.objects.length, "object")}`;
  if (layer.kind === "image") return `${name}: an image`;
  const values = layer.values.map(({ value, name }) => (name === null ? value : `${value} ${name}`));
  return `${name}: IntGrid of ${layer.width} x ${layer.height}${values.length > 0 ? `, with ${values.join(", ")}` : ""}`;
}

function place({ x, y }: { x: number; y: number }): string {
  return `[${Number(x.toFixed(3))}, ${Number(y.toFixed(3))}]`;
}
