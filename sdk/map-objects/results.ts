// What `build` and `view` return. All of it is plain data, in the object's own metres.
import type { ColliderShape, ViewShape } from "./shapes.ts";

/** `[x, y, z]`, or a rotation's `[x, y, z, w]`. Not a tuple, which TypeScript does not infer for what a function returns. */
type Numbers = readonly number[];

/** Where a part of an object stands. It takes a `yaw` or a `rotation`, not both. */
interface Posed {
  readonly offset?: Numbers;
  readonly yaw?: number;
  readonly rotation?: Numbers;
}

/**
 * One shape that an object collides with.
 *
 * @example
 * const trunk: MapObjectCollider = { shape: cylinder({ radius: 0.3, height: 3 }), offset: [0, 1.5, 0] };
 */
export interface MapObjectCollider extends Posed {
  readonly shape: ColliderShape;
}

/**
 * The physical form of an object: what `build` returns.
 *
 * @example
 * const barrel: MapObjectBuild = {
 *   body: { shape: cylinder({ radius: 0.4, height: 1 }), offset: [0, 0.5, 0], mass: 20 },
 *   traits: { interact: true },
 * };
 */
export interface MapObjectBuild {
  readonly collider?: MapObjectCollider | readonly MapObjectCollider[] | undefined;
  /** With a body, physics moves it. Give a single shape here, or several in `collider`. */
  readonly body?:
    | (Partial<MapObjectCollider> & {
        readonly mass?: number;
        readonly friction?: number;
        readonly restitution?: number;
      })
    | undefined;
  /** As an archetype's keys of these names. With no collider, presses and touches meet the bounds. */
  readonly traits?: { readonly interact?: boolean; readonly contact?: boolean; readonly solid?: boolean } | undefined;
  /** The box that the editor selects. Left out, it is the box around the colliders. */
  readonly bounds?: { readonly size: Numbers; readonly offset?: Numbers } | undefined;
  /** Where a character's feet stand to reach it. Null: nothing walks to it. Left out: any side of the bounds. */
  readonly approachPoint?: Numbers | null | undefined;
}

/**
 * One thing that a view draws.
 *
 * @example
 * const lantern: MapObjectViewItem[] = [
 *   { shape: sphere({ radius: 0.2 }), offset: [0, 3, 0], color: "#ffb46b", glow: true },
 *   { light: "#ffb46b", offset: [0, 3, 0], range: 8 },
 * ];
 */
export type MapObjectViewItem =
  /** A shape that glows shows its colour whatever light falls on it. */
  | (Posed & {
      readonly shape: ViewShape;
      readonly scale?: number | Numbers;
      readonly color?: string;
      readonly glow?: boolean;
    })
  /** A path from the mod's folder, which mod.toml lists under `scenes` or as an archetype's `scene`. */
  | (Posed & { readonly scene: string; readonly scale?: number | Numbers })
  /** `light` is its colour. `intensity` is 1 for a street lamp, and `range` is in metres. */
  | { readonly light: string; readonly offset?: Numbers; readonly intensity?: number; readonly range?: number }
  /** Centred, and facing +z. `size` is a line's height; the text shrinks to fit `width`. */
  | (Posed & {
      readonly text: string | readonly string[];
      readonly size?: number;
      readonly width?: number;
      readonly color?: string;
    });

/**
 * Items, in lists that may nest. `false`, `null` and `undefined` draw nothing.
 *
 * @example
 * const post = (lit: boolean): MapObjectView => [{ shape: box({ size: [0.2, 3, 0.2] }) }, lit && { light: "#ffb46b" }];
 */
export type MapObjectView = MapObjectViewItem | false | null | undefined | readonly MapObjectView[];
