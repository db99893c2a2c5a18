type Column = Float64Array | Float32Array | Int32Array | Int16Array | Uint16Array | Uint8Array;

/** Returns a copy with room for at least `length` numbers. It at least doubles, so that growth costs linear time. */
export function grown<T extends Column>(column: T, length: number): T {
  const larger = new (column.constructor as new (length: number) => T)(Math.max(length, column.length * 2));
  larger.set(column);
  return larger;
}
