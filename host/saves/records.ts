import { crc32 } from "node:zlib";

/** A saved world is a set of records. A checkpoint replaces the changed ones atomically. */
export type SaveRecord = readonly [kind: string, key: string, value: Uint8Array];

/**
 * A null value deletes the record. With `offsets` the change is a patch to a large record: the value then holds one
 * piece for each offset, all of the same length, and each piece replaces the record's bytes at its offset.
 */
export type RecordChange = readonly [kind: string, key: string, value: Uint8Array | null, offsets?: Uint32Array];

/** Changes by record, so that a later one replaces an earlier one. */
export type ChangeSet = Map<string, RecordChange>;

export function addChanges(set: ChangeSet, changes: Iterable<RecordChange>): ChangeSet {
  for (const change of changes) {
    const name = `${change[0]} ${change[1]}`;
    const before = set.get(name);
    set.set(name, before ? mergeChanges(before, change) : change);
  }
  return set;
}

/** The records that exist after these changes, which hold no patch. The order is fixed, since a start depends on it. */
export function recordsIn(set: ChangeSet): SaveRecord[] {
  const changes = [...set.keys()].sort().map((name) => set.get(name) as RecordChange);
  return changes.filter((change): change is SaveRecord => change[2] !== null);
}

/** The changes that turn one set of records into another. */
export function changesBetween(from: readonly SaveRecord[], to: readonly SaveRecord[]): RecordChange[] {
  const left = addChanges(new Map(), from);
  const changed = to.filter(([kind, key, value]) => {
    const before = left.get(`${kind} ${key}`)?.[2];
    left.delete(`${kind} ${key}`);
    return !before || Buffer.compare(before, value) !== 0;
  });
  return [...changed, ...[...left.values()].map(([kind, key]): RecordChange => [kind, key, null])];
}

export function checksumOf([kind, key, value]: SaveRecord): number {
  return crc32(value, crc32(`${kind}\0${key}\0`));
}

/** Combines two successive changes into one. All patches of a record must split it into the same pieces. */
export function mergeChanges(first: RecordChange, second: RecordChange): RecordChange {
  const [kind, key, value, offsets] = first;
  if (!second[3]) return second;
  if (!value) throw new Error(`the record "${kind} ${key}" cannot be patched, because there is none`);
  if (!offsets) {
    const whole = new Uint8Array(value);
    for (const [offset, piece] of piecesOf(second)) whole.set(piece, offset);
    return [kind, key, whole];
  }
  const pieces = new Map([...piecesOf(first), ...piecesOf(second)]);
  return [kind, key, Buffer.concat([...pieces.values()]), Uint32Array.from(pieces.keys())];
}

function piecesOf([, , value, offsets]: RecordChange): [offset: number, piece: Uint8Array][] {
  if (!value || !offsets) return [];
  const size = value.length / offsets.length;
  return Array.from(offsets, (offset, at) => [offset, value.subarray(at * size, (at + 1) * size)]);
}
