import type { MapGeometry, MapObject } from "../levels/level-data.ts";
import type { MapPoint } from "../levels/world-data.ts";
import { openNamed } from "./documents.ts";
import type { Element } from "./element.ts";
import { project } from "./grid.ts";
import { type ObjectAttributes, readAttributes } from "./object-attributes.ts";
import type { MapContext } from "./tilesets.ts";

/**
 * Reads one map's objects, a layer at a time. Each inherits from its template, then from its tile, then from its class.
 * `layers` are all of the map's object layers, as ids are unique across them.
 */
export function objectReader(map: Element, layers: readonly Element[], context: MapContext) {
  const { grid, budget, properties } = context;
  const templates = new Map<string, ObjectAttributes | undefined>();
  const ids = assignIds(map, layers, context);

  async function templateOf(instance: Element): Promise<ObjectAttributes | undefined> {
    const { path: from, parsing } = instance.document;
    const path = parsing.files.resolve(instance.text("template") ?? "", from);
    if (!templates.has(path)) templates.set(path, await readTemplate(instance));
    return templates.get(path);
  }

  async function readTemplate(instance: Element): Promise<ObjectAttributes | undefined> {
    const template = await openNamed(instance, "template", "template");
    if (!template) return undefined;
    const object = template.child("object");
    if (!object) return template.refuse("object", "the object that the template stands for");
    const tileset = template.child("tileset");
    const ranges = await context.tilesets.add(tileset ? [tileset] : [], "template");
    return readAttributes(object, ranges, properties);
  }

  function resolve(element: Element, id: string, template: ObjectAttributes | undefined, offset: MapPoint): MapObject {
    const own = readAttributes(element, context.ranges, properties);
    const tile = own.tile ?? template?.tile;
    const source = tile?.range.read;
    const info = tile && source?.tileset.tiles.get(tile.id);
    const type = own.type ?? template?.type ?? info?.kind ?? undefined;
    const name = own.name ?? template?.name ?? "";
    const inherited = { ...(tile && source?.ownProperties.get(tile.id)), ...template?.properties };

    const picture = info?.region ?? info?.image;
    const width = own.width ?? template?.width ?? (picture?.width || source?.tileset.tileWidth) ?? 0;
    const height = own.height ?? template?.height ?? (picture?.height || source?.tileset.tileHeight) ?? 0;
    const defaultPivot = { x: grid.orientation === "isometric" ? 0.5 : 0, y: 1 };
    const pivot = tile ? (source?.pivot ?? defaultPivot) : { x: 0, y: 0 };
    const anchor = project(grid, element.number("x") ?? 0, element.number("y") ?? 0);
    const geometry: MapGeometry = tile
      ? { kind: "tile", tileset: tile.range.index, tile: tile.id, flips: tile.flips }
      : (own.shape ?? template?.shape ?? { kind: "rectangle" });
    const opacity = Math.max(0, own.opacity ?? template?.opacity ?? 1);
    budget.spendOn([inherited, name, type ?? "", geometry.kind === "text" ? geometry.text : ""], element);
    return {
      id,
      type: type ?? null,
      name,
      x: anchor.x + offset.x - pivot.x * width,
      y: anchor.y + offset.y - pivot.y * height,
      width,
      height,
      rotation: own.rotation ?? template?.rotation ?? 0,
      pivot,
      visible: own.visible ?? template?.visible ?? true,
      ...(opacity < 1 && { opacity }),
      properties: { ...properties.defaults(type, element), ...inherited, ...own.properties },
      ...("points" in geometry ? { ...geometry, points: outline(geometry.points, element) } : geometry),
    };
  }

  function outline(points: readonly MapPoint[], element: Element): MapPoint[] {
    budget.spend("values", points.length, element);
    const origin = project(grid, 0, 0);
    return points.map((stored) => {
      const { x, y } = project(grid, stored.x, stored.y);
      return { x: x - origin.x, y: y - origin.y };
    });
  }

  return async (layer: Element, offset: MapPoint): Promise<MapObject[]> => {
    const objects: MapObject[] = [];
    for (const [element, id] of ids.get(layer) ?? []) {
      const template = element.text("template") ? await templateOf(element) : undefined;
      objects.push(resolve(element, id, template, offset));
    }
    return objects;
  };
}

/** Each layer's objects with their ids. An object from before Tiled 0.11 has none, and gets the next free id. */
function assignIds(
  map: Element,
  layers: readonly Element[],
  { budget }: MapContext,
): Map<Element, [Element, string][]> {
  const taken = new Set<number>();
  let next = map.whole("nextobjectid") || 1;
  const stated = layers.map((layer) => {
    const objects = layer.list("objects", "object");
    budget.spend("objects", objects.length, layer);
    const withIds = objects.map((object) => {
      const id = object.whole("id") || undefined;
      if (id === undefined) return { object, id };
      if (taken.has(id)) {
        const hint = "give one of them an id that is free, or cut it in Tiled and paste it back";
        object.report({ code: "duplicate-id", message: `two objects have the id ${id}`, hint }, "id");
      }
      taken.add(id);
      next = Math.max(next, id + 1);
      return { object, id };
    });
    return { layer, withIds };
  });
  return new Map(
    stated.map(({ layer, withIds }) => [layer, withIds.map(({ object, id }) => [object, String(id ?? next++)])]),
  );
}
