import { textOfRecord } from "../../../checkpoints/records.ts";
import { type LevelExtent, originOf, rectContains } from "../../../content/ground/world-layout.ts";
import type { ObjectChange, SavedLevel } from "../saved-forms.ts";

/** Begins the line of an object that was left outside its level. */
const STRAY = "*";

/**
 * The changes to a level's objects that have no entity now. Each is kept as its line of the level's record, so that
 * opening, saving and closing a level with thousands of changes does no JSON work for them.
 */
export class LevelChanges {
  /** By the JSON of the object's id. A line is `STRAY` or a space, that key, a tab, and the JSON of the change. */
  readonly #lines = new Map<string, string>();
  /** The keys that no object has claimed in this load. Null if some objects were placed before a restore. */
  #unclaimed: Set<string> | null;

  constructor(lines: readonly string[], isFresh: boolean) {
    for (const line of lines) this.#lines.set(keyIn(line), line);
    this.#unclaimed = isFresh ? new Set(this.#lines.keys()) : null;
  }

  get size(): number {
    return this.#lines.size;
  }

  lines(): Iterable<string> {
    return this.#lines.values();
  }

  /** Returns an object's change. Call for each object as it is placed. */
  claim(id: string): ObjectChange | undefined {
    const key = JSON.stringify(id);
    const line = this.#lines.get(key);
    this.#unclaimed?.delete(key);
    return line === undefined ? undefined : changeIn(line);
  }

  /** Call once all objects are placed. An unclaimed change is for an object that was deleted in the editor. */
  dropUnclaimed(): void {
    for (const key of this.#unclaimed ?? []) this.#lines.delete(key);
    this.#unclaimed = null;
  }

  set(id: string, change: ObjectChange, level: LevelExtent): void {
    const key = JSON.stringify(id);
    const isStray = change.position && !rectContains(level.area, ...placeOf(change, level));
    this.#lines.set(key, `${isStray ? STRAY : " "}${key}\t${JSON.stringify(change)}`);
  }

  delete(id: string): void {
    this.#lines.delete(JSON.stringify(id));
  }

  /** The positions of the objects that were left outside their level. */
  *objectsOutside(level: LevelExtent): Generator<readonly [x: number, z: number]> {
    for (const line of this.#lines.values()) if (line.startsWith(STRAY)) yield placeOf(changeIn(line), level);
  }
}

/** The `jointKey` of each object in these lines that has one. */
export function* jointKeysIn(lines: Iterable<string>): Generator<number> {
  for (const line of lines) {
    const key = line.includes('"jointKey"') ? changeIn(line).fields?.jointKey : null;
    if (key != null) yield key;
  }
}

/** A "level" record: its first line, and the lines of its changes. */
export function readRecord(bytes: Uint8Array): SavedLevel & { readonly changes: readonly string[] } {
  const lines = textOfRecord(bytes).split("\n");
  return { ...(JSON.parse(lines[0] as string) as SavedLevel), changes: lines.slice(1) };
}

export function keyIn(line: string): string {
  return line.slice(1, line.indexOf("\t"));
}

export function changeIn(line: string): ObjectChange {
  return JSON.parse(line.slice(line.indexOf("\t"))) as ObjectChange;
}

function placeOf({ position: [x = 0, , z = 0] = [] }: ObjectChange, level: LevelExtent): [x: number, z: number] {
  const [fromX, fromZ] = originOf(level);
  return [fromX + x, fromZ + z];
}
