/** A world at rest is a set of records. A checkpoint replaces those that have changed, all at once. */
export type SaveRecord = readonly [kind: string, key: string, value: Uint8Array];

/** A null value deletes the record. */
export type RecordChange = readonly [kind: string, key: string, value: Uint8Array | null];
