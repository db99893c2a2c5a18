// Pieces of generated TypeScript declarations.

/** The compiler slows down on a union with more members. */
export const LARGEST_UNION = 5000;

export function block(opening: string, lines: readonly string[], closing: string): string[] {
  return [opening, ...lines.map((line) => `  ${line}`), closing];
}

export function union(values: Iterable<boolean | number | string>): string {
  return [...new Set(values)].map(literal).join(" | ") || "never";
}

export function literal(value: boolean | number | string): string {
  return JSON.stringify(value);
}
