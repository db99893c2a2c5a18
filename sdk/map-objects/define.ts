import { checkKeys, describe } from "../checks.ts";
import { hasLoaded } from "../runtime/session.ts";
import { checkSchema } from "./check-schema.ts";
import { checkKind, checkTraits } from "./check-traits.ts";
import type { FieldsSchema, MapObject, MapObjectOptions, MapObjectPlacement } from "./declaration.ts";

export const MAX_KINDS = 1000;

const KEYS = ["category", "icon", "help", "placement", "fields", "build", "view", "snap", "rotates", "scales"];

/** By kind. `site` is made where the object was declared, for its stack. */
export const declared = new Map<string, { readonly object: MapObject; readonly site: Error }>();

/**
 * Declares a kind of prop, which a map then places by name. Call it at module scope.
 *
 * @example
 * export const post = defineMapObject("post", {
 *   category: "props",
 *   icon: { glyph: "|", color: "#8a6a4a" },
 *   help: "A wooden post.",
 *   build: () => ({ collider: { shape: box({ size: [0.2, 1, 0.2] }), offset: [0, 0.5, 0] } }),
 * });
 */
export function defineMapObject<
  Fields extends FieldsSchema = FieldsSchema,
  Placement extends MapObjectPlacement = MapObjectPlacement.Point,
>(kind: string, options: MapObjectOptions<Fields, Placement>): MapObject<Fields, Placement> {
  checkKind(kind);
  if (declared.has(kind)) throw new Error(`the map object "${kind}" is declared twice; rename one, or remove it`);
  if (hasLoaded()) throw new Error(`the map object "${kind}" is declared too late; declare it at module scope`);
  if (declared.size >= MAX_KINDS) throw new RangeError(`a mod can declare ${MAX_KINDS} map objects; split it`);
  let object: MapObject;
  try {
    object = checkOptions(kind, options);
  } catch (error) {
    throw new TypeError(`the map object "${kind}": ${error instanceof Error ? error.message : describe(error)}`);
  }
  declared.set(kind, { object, site: new Error() });
  return object as unknown as MapObject<Fields, Placement>;
}

/**
 * Every object that this mod has declared, in order.
 *
 * @example
 * const kinds = readMapObjects().map(({ kind }) => kind);
 */
export function readMapObjects(): MapObject[] {
  return [...declared.values()].map(({ object }) => object);
}

function checkOptions(kind: string, options: unknown): MapObject {
  const given = checkKeys(options, "its options", KEYS);
  const { fields, build, view } = given;
  if (fields !== undefined) checkSchema(fields);
  const traits = checkTraits(kind, given);
  if (typeof build !== "function") {
    throw new TypeError(`build must be a function, not ${describe(build)}; write build: () => ({ collider: … })`);
  }
  if (view !== undefined && typeof view !== "function") {
    throw new TypeError(`view must be a function, not ${describe(view)}; write view: () => [{ shape: … }]`);
  }
  return Object.freeze({ ...traits, fields, build, view }) as MapObject;
}
