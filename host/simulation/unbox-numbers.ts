/** Vectors, rotations and matrices are no longer than this. */
const LONGEST = 16;

/**
 * Replaces each short list of numbers within the value by an equal one that V8 stores as numbers. A list from another
 * process is stored as objects. Once vector code has met one, V8 converts every vector that reaches it to that form, which
 * takes fifty times as long as the arithmetic.
 */
export function unboxNumbers<T>(value: T): T {
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return value;
  if (Array.isArray(value) && value.length <= LONGEST && value.every((part) => typeof part === "number")) {
    const numbers: number[] = [];
    for (const part of value) numbers.push(part);
    return numbers as T;
  }
  if (Array.isArray(value)) for (const [at, part] of value.entries()) value[at] = unboxNumbers(part);
  else for (const key in value) if (typeof value[key] === "object") value[key] = unboxNumbers(value[key]);
  return value;
}
