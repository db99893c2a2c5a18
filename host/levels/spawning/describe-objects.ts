import type { MapObject, ObjectLayer } from "../../formats/levels/level-data.ts";
import type { MapProperties } from "../../formats/levels/world-data.ts";

const SHAPES: readonly unknown[] = ["rectangle", "ellipse", "capsule", "point", "polygon", "polyline", "tile", "text"];

/** What a factory is told of an object, the same for both editors. */
export interface MapObjectDescriptor {
  /** Stable, and unique in its map: an LDtk entity's iid, or a Tiled object's id as text. */
  readonly id: string;
  /** An LDtk entity's identifier, or a Tiled object's class. */
  readonly kind: string | null;
  /** It can be empty, and others can have it too. */
  readonly name: string;
  /** With `y`, the top-left corner in the level, before rotation. The pivot and the layer's offset are resolved. */
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
  /** Degrees clockwise, around `object.pivot`. */
  readonly rotation: number;
  readonly properties: MapProperties;
  readonly layer: ObjectLayer;
  /** Narrow on its `kind` for the geometry. */
  readonly object: MapObject;
}

/** A `TileMap`, or any map of your own that lists its objects by layer. */
export interface SpawnableMap {
  readonly objectLayers?: readonly LooseLayer[];
  /** Without `objectLayers`, those of these that have `objects`. */
  readonly layers?: readonly object[];
  destroy?(): unknown;
}

interface LooseLayer {
  readonly name?: string;
  readonly objects: readonly LooseObject[];
}

interface LooseObject extends Partial<Pick<MapObject, "name" | "x" | "y" | "width" | "height" | "rotation">> {
  readonly id: string | number;
  readonly type?: string | null;
  /** Used if `type` is absent, unless it names a geometry. */
  readonly kind?: string | null;
  readonly properties?: object;
}

/** Describes a map's objects, layer by layer and in each layer's own order. */
export function describeObjects(map: SpawnableMap): MapObjectDescriptor[] {
  const layers = map?.objectLayers ?? map?.layers?.filter((layer): layer is LooseLayer => "objects" in layer);
  if (!layers) throw new TypeError("there is nothing to spawn from: give a TileMap, or an object with objectLayers");
  return layers.flatMap((layer) =>
    layer.objects.map((object) => {
      const { name = "", x = 0, y = 0, width = 0, height = 0, rotation = 0, properties = {} } = object;
      const kind = (object.type ?? (SHAPES.includes(object.kind) ? null : object.kind)) || null;
      const box = { x, y, width, height, rotation };
      // For a map that the user made, `layer` and `object` are the user's own, and may lack fields.
      return { id: String(object.id), kind, name, ...box, properties, layer, object } as MapObjectDescriptor;
    }),
  );
}
