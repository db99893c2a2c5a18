import type { RecordsByKind } from "../../../checkpoints/records.ts";
import type { LevelIndex } from "../../../content/ground/level-index.ts";
import type { LevelEntry } from "../../../content/ground/world-layout.ts";
import { WORLD_LIMITS } from "../../../content/ground/world-limits.ts";
import { megabytes } from "../../../formats/wording.ts";
import type { RecordChange } from "../../../saves/records.ts";
import type { SavedLevel } from "../saved-forms.ts";
import { jointKeysIn, type LevelChanges, readRecord } from "./level-changes.ts";
import { type LevelTools, ResidentLevel } from "./resident-level.ts";

/** The saved state of a world's levels. An unloaded level that has never been changed takes no space. */
export class LevelArchive {
  readonly residents = new Map<string, ResidentLevel>();
  /** For each level, the ids of the unloaded levels whose objects were left in it. */
  readonly homeLevelsOf = new Map<string, Set<string>>();

  readonly #tools: LevelTools;
  readonly index: LevelIndex<LevelEntry>;
  /** The records of the levels that are not resident. */
  readonly #stored = new Map<string, Uint8Array>();
  readonly #unsaved = new Set<string>();
  /** By level: the hash of the baked bytes that the save holds. */
  readonly #sources = new Map<string, string>();
  #storedBytes = 0;

  /** With `isReset`, the world's mod has been reset, and all that happened to its objects is forgotten. */
  constructor(tools: LevelTools, index: LevelIndex<LevelEntry>, records: RecordsByKind, isReset: boolean) {
    this.#tools = tools;
    this.index = index;
    for (const [id, bytes] of records("level")) {
      const { hosts: visitedLevels, resident, changes } = readRecord(bytes);
      const source = records("level-source").get(id);
      if (isReset) this.#unsaved.add(id);
      if (resident && source) {
        const saved = isReset ? { ...resident, uids: [] } : resident;
        this.residents.set(id, new ResidentLevel(tools, new Uint8Array(source), saved, isReset ? [] : changes));
        this.#sources.set(id, resident.hash);
      } else if (!isReset) this.#store(id, bytes, visitedLevels);
    }
  }

  /** Makes a level resident, with none of its objects placed yet. */
  open({ id, hash }: LevelEntry, bytes: Uint8Array): void {
    const stored = this.#stored.get(id);
    const { changes = [], hosts: visitedLevels = [] } = stored ? readRecord(stored) : {};
    for (const visited of visitedLevels) {
      const homes = this.homeLevelsOf.get(visited);
      if (homes?.delete(id) && homes.size === 0) this.homeLevelsOf.delete(visited);
    }
    this.#stored.delete(id);
    this.#storedBytes -= stored?.length ?? 0;
    const saved = { hash, announced: false, uids: [] };
    this.residents.set(id, new ResidentLevel(this.#tools, bytes, saved, changes));
    this.#unsaved.add(id);
  }

  /** Stores the changes of a level whose objects have all been removed. */
  close(level: ResidentLevel): void {
    const { id, changes } = level;
    this.residents.delete(id);
    this.#unsaved.add(id);
    if (changes.size === 0) return;
    const visitedLevels = [...this.levelsVisitedBy(level)];
    const bytes = writeRecord({ hosts: visitedLevels }, changes);
    if (this.#storedBytes + bytes.length <= WORLD_LIMITS.changesBytes) {
      this.#store(id, bytes, visitedLevels);
      return;
    }
    this.#tools.owner.log.warn(
      "level changes",
      `what has happened to the objects of its unloaded levels is over the limit of ${megabytes(WORLD_LIMITS.changesBytes)}, so some levels come back as new; keep less in their data`,
    );
  }

  /** The ids of the other levels that this level's objects have moved into. */
  levelsVisitedBy(level: ResidentLevel): Set<string> {
    const visitedLevels = new Set<string>();
    for (const [x, z] of level.objectsOutside()) for (const { id } of this.index.at(x, z)) visitedLevels.add(id);
    visitedLevels.delete(level.id);
    return visitedLevels;
  }

  /** The `jointKey`s of the objects that are not loaded. It reads every stored level. */
  *jointKeys(): Generator<number> {
    for (const { changes } of this.residents.values()) yield* jointKeysIn(changes.lines());
    for (const bytes of this.#stored.values()) yield* jointKeysIn(readRecord(bytes).changes);
  }

  changed({ id }: ResidentLevel): void {
    this.#unsaved.add(id);
  }

  write(records: RecordChange[]): void {
    for (const id of this.#unsaved) {
      const level = this.residents.get(id);
      const bytes = level ? writeRecord({ hosts: [], resident: level.saved }, level.changes) : this.#stored.get(id);
      records.push(["level", id, bytes ?? null]);
      if (this.#sources.get(id) === level?.hash) continue;
      records.push(["level-source", id, level?.baked.bytes ?? null]);
      if (level) this.#sources.set(id, level.hash);
      else this.#sources.delete(id);
    }
    this.#unsaved.clear();
  }

  #store(id: string, bytes: Uint8Array, visitedLevels: readonly string[]): void {
    // Copied, because a small Buffer would keep Node's whole pool alive.
    this.#stored.set(id, new Uint8Array(bytes));
    this.#storedBytes += bytes.length;
    for (const visited of visitedLevels)
      this.homeLevelsOf.set(visited, (this.homeLevelsOf.get(visited) ?? new Set<string>()).add(id));
  }
}

function writeRecord(level: SavedLevel, changes: LevelChanges): Uint8Array {
  return Buffer.from([JSON.stringify(level), ...changes.lines()].join("\n"));
}
