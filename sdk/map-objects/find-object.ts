import type { core } from "zod/mini";
import { describe } from "../checks.ts";
import type { Entity } from "../entity.ts";
import { handles } from "../runtime/entities.ts";
import { session } from "../runtime/session.ts";
import type { FieldsSchema, MapObject, MapObjectPlacement, Placed } from "./declaration.ts";
import { declared } from "./define.ts";

/**
 * A prop's entry, with every default filled.
 *
 * @example
 * const lamp: PlacedMapObject<typeof lamppostFields, MapObjectPlacement.Point> | null = findMapObject(entity, lamppost);
 */
export interface PlacedMapObject<
  Fields extends FieldsSchema = FieldsSchema,
  Placement extends MapObjectPlacement = MapObjectPlacement,
> {
  readonly kind: string;
  /** Its key in the map's `props`. */
  readonly key: string;
  readonly seed: number;
  readonly fields: core.output<Fields>;
  readonly placement: Extract<Placed, { kind: Placement }>;
}

/**
 * What the map says of an entity that it placed as this object; null for an entity of any other kind.
 *
 * @example
 * export function on_interact({ entity, player }: InteractEvent) {
 *   const lamp = findMapObject(entity, lamppost);
 *   if (lamp) player.say(`This one is ${lamp.fields.height} m tall.`);
 * }
 */
export function findMapObject<Fields extends FieldsSchema, Placement extends MapObjectPlacement>(
  entity: Entity | null | undefined,
  object: MapObject<Fields, Placement>,
): PlacedMapObject<Fields, Placement> | null {
  if (!declared.has(object?.kind)) {
    throw new TypeError(`findMapObject takes what defineMapObject returned, not ${describe(object)}`);
  }
  if (entity === null || entity === undefined) return null;
  if (!handles.recordOf(entity)) throw new TypeError(`findMapObject takes an Entity, not ${describe(entity)}`);
  if (entity.archetype !== `${session().boot.mod}/object/${object.kind}`) return null;
  const entry = session().ask("prop", entity.uid);
  return entry && ({ kind: object.kind, ...entry } as PlacedMapObject<Fields, Placement>);
}
