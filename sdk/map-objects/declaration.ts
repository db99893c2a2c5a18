import type { core } from "zod/mini";
import type { MapObjectBuild, MapObjectView } from "./results.ts";

/**
 * How an object is placed: at a point, along a line, or over a rectangle.
 *
 * @example
 * const placement = MapObjectPlacement.Line;
 */
export const MapObjectPlacement = { Point: "point", Line: "line", Rectangle: "rectangle" } as const;
export type MapObjectPlacement = (typeof MapObjectPlacement)[keyof typeof MapObjectPlacement];
export declare namespace MapObjectPlacement {
  type Point = "point";
  type Line = "line";
  type Rectangle = "rectangle";
}

/** One entry's placement. */
export type Placed =
  | { readonly kind: "point" }
  /** It runs along its own +x: `length` across the ground, and `rise` from its start up to its end. */
  | { readonly kind: "line"; readonly length: number; readonly rise: number }
  | { readonly kind: "rectangle"; readonly size: readonly [width: number, depth: number] };

export type FieldsSchema = core.$ZodObject;

/**
 * What `build` and `view` are given. `Math.random` begins afresh from `seed` for each of them.
 *
 * @example
 * function railView({ placement }: MapObjectViewProps<typeof railFields, MapObjectPlacement.Line>) {
 *   return [{ shape: box({ size: [placement.length, 0.1, 0.1] }), offset: [placement.length / 2, 0.7, 0] }];
 * }
 */
export interface MapObjectViewProps<
  Fields extends FieldsSchema = FieldsSchema,
  Placement extends MapObjectPlacement = MapObjectPlacement.Point,
> {
  /** With every default filled. */
  readonly fields: core.output<Fields>;
  readonly seed: number;
  readonly placement: Extract<Placed, { kind: Placement }>;
  /** The ground's height under a point of the object's own frame, above its origin; 0 where there is no ground. */
  readGroundHeight(x: number, z: number): number;
  /** The water's top on the same terms; null where none stands. */
  findWaterHeight(x: number, z: number): number | null;
}

/**
 * What `defineMapObject` takes.
 *
 * @example
 * const options: MapObjectOptions = { build: () => ({ bounds: { size: [1, 1, 1] } }) };
 */
export interface MapObjectOptions<
  Fields extends FieldsSchema = FieldsSchema,
  Placement extends MapObjectPlacement = MapObjectPlacement.Point,
> {
  /** The palette's group; "props" unless set. */
  readonly category?: string;
  /** The one character, and the colour, that mark it on the builder's 2D map. */
  readonly icon?: { readonly glyph: string; readonly color: string };
  /** One sentence for the palette. */
  readonly help?: string;
  readonly placement?: Placement;
  /** A `z.strictObject` from "zod/mini". */
  readonly fields?: Fields;
  /** The metres that a placement snaps to; 0.5 unless set. */
  readonly snap?: number;
  /** False when no entry may turn it. */
  readonly rotates?: Placement extends MapObjectPlacement.Line ? never : boolean;
  /** False when it sizes by its fields alone. */
  readonly scales?: Placement extends MapObjectPlacement.Point ? boolean : never;
  /** It runs in the loader, where there is no world. */
  build(context: MapObjectViewProps<Fields, NoInfer<Placement>>): MapObjectBuild;
  /** It runs in the loader too, and only once a page asks. Left out, the colliders are drawn. */
  view?(context: MapObjectViewProps<Fields, NoInfer<Placement>>): MapObjectView;
}

/** A declaration's plain part, with every default filled. */
export interface MapObjectTraits {
  readonly kind: string;
  readonly category: string;
  readonly icon: { readonly glyph: string; readonly color: string };
  readonly help: string;
  readonly placement: MapObjectPlacement;
  readonly snap: number;
  readonly rotates: boolean;
  readonly scales: boolean;
}

/**
 * A declared kind of prop.
 *
 * @example
 * const lights: MapObject[] = readMapObjects().filter(({ category }) => category === "lights");
 */
export interface MapObject<
  Fields extends FieldsSchema = FieldsSchema,
  Placement extends MapObjectPlacement = MapObjectPlacement,
> extends MapObjectTraits {
  readonly placement: Placement;
  readonly fields: Fields | undefined;
  build(context: MapObjectViewProps<Fields, Placement>): MapObjectBuild;
  view?(context: MapObjectViewProps<Fields, Placement>): MapObjectView;
}
