import type { Extent } from "../source-text.ts";

/** What a RON file may hold. docs/spawn-data.md states each. */
export const RON_LIMITS = {
  fileBytes: 8 * 2 ** 20,
  values: 1_000_000,
  nesting: 128,
  nameLength: 1024,
} as const;

/**
 * A value as it is written. Without a schema a struct cannot be told from an enum's variant, so both are a `name`, a
 * `tuple` or a `struct`, by what follows the name. So are `None` and `Some(..)`, and `()` is a tuple of nothing.
 */
export type RonValue = Extent &
  (
    | RonNumber
    | { readonly kind: "bool"; readonly value: boolean }
    | { readonly kind: "string" | "char"; readonly value: string }
    | { readonly kind: "bytes"; readonly value: Uint8Array }
    | { readonly kind: "name"; readonly name: string }
    | { readonly kind: "tuple"; readonly name: string | null; readonly items: readonly RonValue[] }
    | { readonly kind: "struct"; readonly name: string | null; readonly fields: readonly RonField[] }
    | { readonly kind: "list"; readonly items: readonly RonValue[] }
    | { readonly kind: "map"; readonly entries: readonly (readonly [key: RonValue, value: RonValue])[] }
    | {
        readonly kind: "range";
        readonly from: RonNumber | null;
        readonly to: RonNumber | null;
        readonly inclusive: boolean;
      }
  );

export type RonNumber =
  { readonly kind: "integer"; readonly value: bigint } | { readonly kind: "float"; readonly value: number };

/** A field of a struct. Its extent covers only its name. */
export interface RonField extends Extent {
  readonly name: string;
  readonly value: RonValue;
}

/** What `Name(value)` holds, if `wrapped` is that. */
export function unwrap(wrapped: RonValue, name: string): RonValue | undefined {
  return wrapped.kind === "tuple" && wrapped.name === name && wrapped.items.length === 1 ? wrapped.items[0] : undefined;
}
