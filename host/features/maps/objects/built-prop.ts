import type { MapObjectField } from "../../../../sdk/map-objects/controls.ts";
import type { MapObjectTraits } from "../../../../sdk/map-objects/declaration.ts";
import type { Archetype } from "../../../content/content.ts";
import type { MapProp } from "../../../content/props.ts";
import type { Bounds, Vec3 } from "../../../formats/vectors.ts";

/** A declared kind, as plain data. */
export interface ObjectKind extends MapObjectTraits {
  /** In full: `author:mod/object/<kind>`. */
  readonly name: string;
  readonly mod: string;
  readonly fields: readonly MapObjectField[];
  readonly hasView: boolean;
  /** Where it is declared: "author/mod/server.ts:3:9". */
  readonly site: string;
}

/** A prop that its kind accepts. `position`, `yaw` and `scale` put its own frame into the world. */
export interface BuiltProp extends Omit<MapProp, "archetype"> {
  /** `layOut(archetype.form, scenes, scale)` gives its colliders, and `archetype.solid` says whether they block. */
  readonly archetype: Archetype;
  /** In the prop's own frame. */
  readonly bounds: Bounds;
  /**
   * Where a character must be able to walk, in the world. Null means nowhere, as for every shape and archetype.
   * Undefined means any side of the bounds.
   */
  readonly approachPoint: Vec3 | null | undefined;
}
