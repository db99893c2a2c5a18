import { type ArchetypeInfo, type CallInput, Header, PAGE_ROWS, TRANSFORM_SIZE } from "../abi.ts";
import { describe } from "../checks.ts";
import { SPAWN_REFUSED } from "../rules.ts";
import { SerialMap } from "../serial-map.ts";
import { archetypeAt } from "./archetypes.ts";
import { type EntityHandle, EntityRecord, IDENTITY_TRANSFORM } from "./entity-record.ts";
import { allocateRow, claimRow, freeRow, pageOfRow, recycleRows } from "./rows.ts";
import { session } from "./session.ts";

const records = new SerialMap<EntityRecord>();
export const recordsById = new Map<string, EntityRecord>();
/** The live entities that this mod spawned, by archetype index. */
const spawnedHere = new Map<number, Set<EntityRecord>>();
/** The cached results of `listSpawned`, until one of their entities is spawned or despawned. */
const lists = new Map<number | null, readonly EntityHandle[]>();
/** Entities that have lost their ids to objects of levels. The host has not been told yet. */
const displaced: (readonly [uid: number, id: string])[] = [];
let spawnedCount = 0;
let sweepAt = 1024;
/** The entities from this uid on were spawned in this call. */
export let firstUidOfCall = Infinity;

/** Set by the `Entity` class, whose constructor and record are private. */
export const handles = {} as {
  create(record: EntityRecord): EntityHandle;
  /** Undefined for anything that is not an `Entity`. */
  recordOf(value: unknown): EntityRecord | undefined;
};

export function recordOf(uid: number): EntityRecord {
  const known = records.get(uid);
  if (known) return known;
  const record = new EntityRecord(uid);
  records.add(uid, record);
  return record;
}

export function handleOf(record: EntityRecord): EntityHandle {
  record.handle ??= handles.create(record);
  return record.handle;
}

export function entityOf(uid: number): EntityHandle {
  return handleOf(recordOf(uid));
}

export function findLive(uid: number): EntityRecord | undefined {
  const known = records.get(uid);
  const record = known ?? new EntityRecord(uid);
  if (!record.alive) return undefined;
  if (!known) records.add(uid, record);
  return record;
}

/** The live entities that this mod spawned, of one archetype or of all, oldest first. */
export function listSpawned(archetype: number | null): readonly EntityHandle[] {
  const known = lists.get(archetype);
  if (known) return known;
  const found: EntityRecord[] = [];
  for (const set of archetype === null ? spawnedHere.values() : [spawnedHere.get(archetype) ?? []]) {
    for (const record of set) found.push(record);
  }
  const list = found.sort((a, b) => a.uid - b.uid).map(handleOf);
  lists.set(archetype, list);
  return list;
}

/** If `prepare` throws, nothing was spawned. */
export function spawnRecord(archetype: ArchetypeInfo, prepare: (entity: EntityHandle) => void): EntityHandle {
  const current = session();
  current.requireHook();
  if (!archetype.spawnable) {
    if (archetype.name.includes("/object/")) {
      throw new Error(`only a map places ${archetype.name}; add it to the map's props, or spawn an archetype`);
    }
    throw new Error(`to spawn ${archetype.name}, add "${archetype.mod}" to [needs] or [wants] in mod.toml`);
  }
  const { entities: limit } = current.boot.limits;
  if (spawnedCount + (current.header[Header.hostSpawned] as number) >= limit) {
    throw new RangeError(
      `this mod has its limit of ${limit} entities; despawn some, or raise entities under [limits] in server.toml`,
    );
  }
  const cap = current.header[Header.capped] ? current.ask("spawnCap", archetype.index) : null;
  if (cap && (spawnedHere.get(archetype.index)?.size ?? 0) >= cap.most)
    throw new RangeError(`${SPAWN_REFUSED} ${cap.most} of ${archetype.name} for now, because ${cap.why}; despawn some`);
  const uid = current.header[Header.nextUid] as number;
  const record = adopt(allocateRow(), uid, archetype);
  current.header[Header.nextUid] = uid + 1;
  record.transforms.set(IDENTITY_TRANSFORM, record.at);
  record.born();
  const before = current.commands.length;
  current.emit(["spawn", record.row, archetype.index]);
  try {
    prepare(handleOf(record));
  } catch (error) {
    retire(record);
    record.data?.discard();
    records.delete(uid);
    current.commands.length = before;
    current.header[Header.nextUid] = uid;
    throw error;
  }
  return handleOf(record);
}

export function nameRecord(record: EntityRecord, id: string): void {
  const holder = recordsById.get(id);
  if (holder && holder !== record) {
    throw new Error(
      `the id ${describe(id)} already names a ${holder.archetype.name}; choose another, or use Entity.ensure() to spawn it only when it is missing`,
    );
  }
  session().emit(["id", record.uid, id]);
  recordsById.delete(record.id);
  record.id = id;
  if (id !== "") recordsById.set(id, record);
}

/** Call when the entity has been despawned, by this mod or by another. */
export function retire(record: EntityRecord): void {
  if (record.page) {
    freeRow(record.row);
    spawnedHere.get(record.archetype.index)?.delete(record);
    spawnedCount--;
    forgetLists(record.archetype);
  }
  if (recordsById.get(record.id) === record) recordsById.delete(record.id);
  record.died();
}

export function adoptBootEntities(): void {
  const { rows, ids } = session().boot;
  for (const [row, uid, archetype] of rows) {
    claimRow(row);
    adopt(row, uid, archetypeAt(archetype));
  }
  takeIds(ids);
}

function takeIds(ids: CallInput["named"]): void {
  for (const [uid, id, alive] of ids) {
    const record = recordOf(uid);
    record.id = id;
    if (alive) recordsById.set(id, settleId(record));
  }
}

/** An object's id is free while its level is unloaded, so another entity may have it. The newer entity wins. */
function settleId(record: EntityRecord): EntityRecord {
  const holder = recordsById.get(record.id);
  if (!holder || holder === record) return record;
  const [older, newer] = holder.uid < record.uid ? [holder, record] : [record, holder];
  displaced.push([older.uid, older.id]);
  older.id = "";
  return newer;
}

/** Before a call's events: takes in what others have done since the last call. */
export function catchUp(input: CallInput | undefined): void {
  firstUidOfCall = session().header[Header.nextUid] as number;
  if (input) {
    for (const uid of input.stale) records.get(uid)?.invalidate();
    for (const [uid, ...indices] of input.rewritten) {
      const record = records.get(uid);
      if (record) record.changedByOthers = true;
      for (const index of indices) record?.components?.delete(index);
    }
    for (const uid of input.gone) {
      const record = records.get(uid);
      if (record) retire(record);
    }
    takeIds(input.named);
  }
  // The rest needs a call that is committed.
  if (session().phase === "before") return;
  for (const [uid, id] of displaced.splice(0)) {
    const text = `entity ${uid} has lost the id ${describe(id)} to an object of a level that has loaded; choose another, and wait for on_level to find such an object`;
    session().commands.push(["id", uid, ""], ["log", "warn", text]);
  }
  recycleRows();
  if (records.size - spawnedCount > sweepAt) sweep();
}

function adopt(row: number, uid: number, archetype: ArchetypeInfo): EntityRecord {
  const record = new EntityRecord(uid, archetype);
  record.page = pageOfRow(row);
  record.transforms = record.page.transforms;
  record.at = (row % PAGE_ROWS) * TRANSFORM_SIZE;
  record.row = row;
  // The script may have asked for this uid before it was given out.
  records.delete(uid);
  records.add(uid, record);
  spawnedHere.set(archetype.index, (spawnedHere.get(archetype.index) ?? new Set<EntityRecord>()).add(record));
  spawnedCount++;
  forgetLists(archetype);
  return record;
}

function forgetLists({ index }: ArchetypeInfo): void {
  lists.delete(index);
  lists.delete(null);
}

/** Drops the records of entities that the host has forgotten. Any other record stays, so that its handle stays the same. */
function sweep(): void {
  const others = records
    .values()
    .filter((record) => !record.page)
    .map((record) => record.uid);
  for (const uid of session().ask("gone", others)) records.delete(uid);
  sweepAt = 1024 + 2 * (records.size - spawnedCount);
}
