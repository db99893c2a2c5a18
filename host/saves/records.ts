/** A world at rest is a set of records. A checkpoint replaces those that have changed, all at once. */
export type SaveRecord = readonly [kind: string, key: string, value: Uint8Array];

/** A null value deletes the record. */
export type RecordChange = readonly [kind: string, key: string, value: Uint8Array | null];

/** Changes by record, so that a later one replaces an earlier one. */
export type ChangeSet = Map<string, RecordChange>;

export function addChanges(set: ChangeSet, changes: Iterable<RecordChange>): ChangeSet {
  for (const change of changes) set.set(`${change[0]} ${change[1]}`, change);
  return set;
}
