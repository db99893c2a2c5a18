type Column = Float64Array | Int32Array | Int16Array | Uint16Array | Uint8Array;

/** A copy with room for at least `length` numbers. It doubles, so that growing stays linear. */
export function grown<T extends Column>(column: T, length: number): T {
  const larger = new (column.constructor as new (length: number) => T)(Math.max(length, column.length * 2));
  larger.set(column);
  return larger;
}
