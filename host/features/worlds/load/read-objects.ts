import { isRecord } from "../../../../sdk/checks.ts";
import type { Json } from "../../../../sdk/json.ts";
import type { LevelTerrain } from "../../../content/ground/level-terrain.ts";
import { objectId } from "../../../content/ground/world-layout.ts";
import type { LevelData, MapObject } from "../../../formats/levels/level-data.ts";
import type { ProjectData } from "../../../formats/levels/open-project.ts";
import { boxAround, type MapBounds, type MapProperties } from "../../../formats/levels/world-data.ts";
import type { Vec3 } from "../../../formats/vectors.ts";
import { drawnBox, levelPointOf } from "./tile-geometry.ts";

/** An editor's object, in metres. */
export interface LevelObject {
  readonly id: string;
  readonly kind: string;
  /** Empty if it has none. */
  readonly name: string;
  /** The object's centre, on the ground. */
  readonly position: Vec3;
  /** Whether there is no ground under it. If so, its y is 0. */
  readonly isOverHole: boolean;
  readonly yaw: number;
  readonly size: readonly [width: number, depth: number];
  /** The object as a line: a polyline from its first point to its last, anything else along its longer side. */
  readonly line: { readonly start: Vec3; readonly yaw: number; readonly length: number };
  readonly fields: Readonly<Record<string, Json>>;
}

interface LevelFrame {
  readonly id: string;
  readonly format: ProjectData["format"];
  readonly terrain: LevelTerrain;
  readonly pixelsPerMetre: number;
}

/** The objects that have a kind, in the order of their layers. */
export function readObjects(level: LevelData, frame: LevelFrame): LevelObject[] {
  const { terrain, pixelsPerMetre } = frame;
  const [minX, minZ] = terrain.shape.area;
  const onGround = (x: number, y: number): Vec3 => {
    const [across, down] = [minX + (x - level.bounds.x) / pixelsPerMetre, minZ + (y - level.bounds.y) / pixelsPerMetre];
    return [roundMetres(across), terrain.heightAt(across, down) ?? 0, roundMetres(down)];
  };

  function read(object: MapObject, kind: string): LevelObject {
    const { id, properties } = object;
    // What LDtk gives as an entity's name is only its kind again.
    const name = frame.format === "ldtk" ? "" : object.name;
    const place = (x: number, y: number): Vec3 => onGround(...levelPointOf(object, x, y));
    const { x, y, width, height } = boxOf(object, level);
    const [middleX, middleY] = [x + width / 2, y + height / 2];
    const points = object.kind === "polyline" ? object.points : [];
    const [first, last] = [points[0], points.at(-1)];
    const along = width >= height ? [place(x, middleY), place(x + width, middleY)] : null;
    const [start, end] = (
      first && last
        ? [place(first.x, first.y), place(last.x, last.y)]
        : (along ?? [place(middleX, y), place(middleX, y + height)])
    ) as [Vec3, Vec3];
    const [dx, dz] = [end[0] - start[0], end[2] - start[2]];
    // LDtk cannot rotate an entity, so a field named `rotation` is used instead.
    const more = typeof properties.rotation === "number" ? radians(properties.rotation) : 0;
    const position = place(middleX, middleY);
    return {
      ...{ id, kind, name, position },
      isOverHole: terrain.heightAt(position[0], position[2]) === null,
      yaw: 0 - radians(object.rotation) - more,
      size: [roundMetres(width / pixelsPerMetre), roundMetres(height / pixelsPerMetre)],
      line: { start, yaw: Math.atan2(0 - dz, dx), length: roundMetres(Math.hypot(dx, dz)) },
      fields: toScriptFields(properties, frame.id),
    };
  }

  return level.layers
    .flatMap((layer) => (layer.kind === "objects" ? layer.objects : []))
    .flatMap((object) => (object.type === null ? [] : read(object, object.type)));
}

/** The object's rectangle in the editor, relative to its `x` and `y` and before rotation. */
function boxOf(object: MapObject, { tilesets }: LevelData): MapBounds {
  const { width, height } = object;
  if (object.kind === "point") return { x: 0, y: 0, width: 0, height: 0 };
  if ("points" in object) return boxAround(object.points);
  const tileset = object.kind === "tile" && tilesets[object.tileset];
  if (!tileset) return { x: 0, y: 0, width, height };
  const drawn = drawnBox(tileset, object.tile, 0, object);
  return { x: drawn.x + (drawn.width - width) / 2, y: drawn.y + (drawn.height - height) / 2, width, height };
}

function radians(degrees: number): number {
  return (degrees * Math.PI) / 180;
}

function roundMetres(metres: number): number {
  return Math.round(metres * 1e6) / 1e6 + 0;
}

/** An editor's fields as scripts get them: a reference to an object becomes the id of its entity. */
export function toScriptFields(properties: MapProperties, level: string): Record<string, Json> {
  const read = (value: unknown): Json => {
    if (Array.isArray(value)) return value.map(read);
    if (!isRecord(value)) return value as Json;
    if (typeof value.entityIid === "string") return objectId(String(value.levelIid ?? level), value.entityIid);
    return toScriptFields(value as MapProperties, level);
  };
  return Object.fromEntries(Object.entries(properties).map(([name, value]) => [name, read(value)]));
}
