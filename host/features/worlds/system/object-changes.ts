import { POSITION, ROTATION, SCALE } from "../../../../sdk/abi.ts";
import type { Json } from "../../../../sdk/json.ts";
import type { EntitySnapshot } from "../../../checkpoints/records.ts";
import type { SavedEntity } from "../../../checkpoints/saved-forms.ts";
import type { BakedObject } from "../../../content/ground/baked-level.ts";
import { type LevelExtent, objectId, originOf } from "../../../content/ground/world-layout.ts";
import { familyName } from "../../../content/props.ts";
import type { ModEntityData } from "../../../sandbox/mod-memory.ts";
import type { DataChange, ObjectChange } from "../saved-forms.ts";

/** A body that has only settled on the ground does not count as moved. In metres, and in quaternion components. */
const SETTLING = 0.02;

/** An object as its level defines it. */
export interface Original {
  readonly object: BakedObject;
  readonly level: LevelExtent & { readonly id: string };
  /** The mods that know the object by its id and have its fields as `data`: the world's mod, and its kind's. */
  readonly ownerAndDeclarer: readonly string[];
}

/** Returns only what play has changed, so that the rest of the object follows edits. Null if nothing has changed. */
export function findChange(original: Original, now: EntitySnapshot | undefined, isBody: boolean): ObjectChange | null {
  const { object, level } = original;
  const kind = familyName(object.archetype);
  if (!now || now.entity.dead) return { kind, gone: true };
  const moved = (start: number, length: number, slack: number): number[] | undefined => {
    const part = Array.from({ length }, (_, at) => now.transform[start + at] as number);
    const differs = part.some((value, at) => Math.abs(value - (object.transform[start + at] as number)) > slack);
    return differs ? part : undefined;
  };
  const slack = isBody ? SETTLING : 0;
  const [position, rotation, scale] = [moved(POSITION, 3, slack), moved(ROTATION, 4, slack), moved(SCALE, 3, 0)];
  // An attachment is not kept, because its holder will have another uid when the level loads again.
  const { attachment: _, ...fields } = now.entity.fields ?? {};
  const notes = (now.entity.notes ?? []).flatMap(([mod, entry]) => {
    const change = compareData(initialData(original, mod), entry);
    return change ? [[mod, change] as const] : [];
  });
  const change = {
    ...(position && { position: shifted(position, level, -1) }),
    ...(rotation && { rotation }),
    ...(scale && { scale }),
    ...(Object.keys(fields).length > 0 && { fields }),
    ...(now.entity.parts && { parts: now.entity.parts }),
    ...(notes.length > 0 && { notes }),
  };
  return Object.keys(change).length > 0 ? { kind, ...change } : null;
}

/** The object with its changes from play applied. */
export function applyChange(
  original: Original,
  change: ObjectChange | undefined,
): { transform: number[]; details: Pick<SavedEntity, "fields" | "parts" | "notes"> } {
  const { position, rotation, scale, fields = {}, parts, notes } = change ?? {};
  const transform = [...original.object.transform];
  if (position) transform.splice(POSITION, 3, ...shifted(position, original.level, 1));
  if (rotation) transform.splice(ROTATION, 4, ...rotation);
  if (scale) transform.splice(SCALE, 3, ...scale);
  const changed = new Map(notes);
  const mods = [...new Set([...original.ownerAndDeclarer, ...changed.keys()])];
  const whole = mods.map((mod) => [mod, applyDataChange(initialData(original, mod), changed.get(mod))] as const);
  return { transform, details: { fields, ...(parts && { parts }), notes: whole } };
}

/** Positions are stored relative to the level's origin, so that they follow a level that is moved in the editor. */
function shifted([x = 0, y = 0, z = 0]: readonly number[], level: LevelExtent, sign: 1 | -1): number[] {
  const [fromX, fromZ] = originOf(level);
  return [x + sign * fromX, y, z + sign * fromZ];
}

function initialData({ object, level, ownerAndDeclarer }: Original, mod: string): ModEntityData {
  return ownerAndDeclarer.includes(mod)
    ? { id: objectId(level.id, object.id), data: object.data }
    : { id: "", data: null };
}

function compareData(first: ModEntityData, now: ModEntityData): DataChange | null {
  if (first.id === now.id && first.data === now.data) return null;
  const [before, after] = [entriesOf(first), entriesOf(now)];
  const set = [...after].filter(([key, value]) => JSON.stringify(value) !== JSON.stringify(before.get(key)));
  const deleted = [...before.keys()].filter((key) => !after.has(key));
  const change = {
    ...(first.id !== now.id && { id: now.id }),
    ...(set.length > 0 && { set }),
    ...(deleted.length > 0 && { deleted }),
  };
  return Object.keys(change).length > 0 ? change : null;
}

function applyDataChange(first: ModEntityData, change: DataChange | undefined): ModEntityData {
  if (!change) return first;
  const data = entriesOf(first);
  for (const [key, value] of change.set ?? []) data.set(key, value);
  for (const key of change.deleted ?? []) data.delete(key);
  return { id: change.id ?? first.id, data: data.size > 0 ? JSON.stringify(Object.fromEntries(data)) : null };
}

function entriesOf({ data }: ModEntityData): Map<string, Json> {
  return new Map(data === null ? [] : Object.entries(JSON.parse(data) as Record<string, Json>));
}
