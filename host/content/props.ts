import type { Placed } from "../../sdk/map-objects/declaration.ts";
import type { ViewShape } from "../../sdk/map-objects/shapes.ts";
import type { Quat, Vec3 } from "../formats/vectors.ts";

/** One entry of a map's `props`, as the session places it. */
export interface MapProp {
  /** The prop's key in `props`. */
  readonly key: string;
  /** An index into `Content.archetypes`. */
  readonly archetype: number;
  readonly position: Vec3;
  readonly yaw: number;
  readonly scale: Vec3;
  /** Null for a shape or an archetype. */
  readonly object: ObjectEntry | null;
}

interface ObjectEntry {
  /** The mod that declares the object, and the object's bare kind in that mod. */
  readonly mod: string;
  readonly kind: string;
  readonly hasView: boolean;
  readonly seed: number;
  /** With every default filled. */
  readonly fields: Readonly<Record<string, unknown>>;
  readonly placement: Placed;
}

/** One checked item of a view, with every default filled. Colours are "#rrggbb", with alpha where it is not opaque. */
export type ViewItem = { readonly offset: Vec3; readonly rotation: Quat; readonly scale: Vec3 } & (
  | { readonly kind: "shape"; readonly shape: ViewShape; readonly color: string; readonly glow: boolean }
  /** `hash` is that of a `SceneAsset`. */
  | { readonly kind: "scene"; readonly hash: string }
  | { readonly kind: "light"; readonly color: string; readonly intensity: number; readonly range: number }
  | {
      readonly kind: "text";
      readonly lines: readonly string[];
      readonly size: number;
      readonly width: number | null;
      readonly color: string;
    }
);

/** The colour of the box that is drawn in place of a view that has failed. */
export const FAILED_COLOR = "#ff3fc880";

/** The views of a map's objects. Props that look alike share one. */
export interface PropViews {
  readonly views: readonly (readonly ViewItem[])[];
  /** Each object's key in `props`, with an index into `views`. */
  readonly props: readonly (readonly [key: string, view: number])[];
}

/**
 * A prop that is an object or a shape has an archetype of its own, so that physics, saves and peers treat it as any
 * other entity: `author:mod/object/<kind>#<key>`. People and scripts see only its family's name, the part before "#".
 */
export function variantName(family: string, key: string): string {
  return `${family}#${key}`;
}

export function familyName(archetype: string): string {
  const mark = archetype.indexOf("#");
  return mark < 0 ? archetype : archetype.slice(0, mark);
}

/** Whether an archetype was derived from a map's props and a script's declarations, and not declared in a manifest. */
export function isDerived(archetype: string): boolean {
  return archetype.includes("/object/");
}
