// Schemas are read through `_zod.def`, which zod keeps for libraries, so that the runtime needs no zod of its own.
import type { core } from "zod/mini";
import { isRecord } from "../checks.ts";

export type Issue = core.$ZodIssue;

/** What a field helper leaves in its schema's `def`. */
export type ControlHint =
  { readonly control: "color" | "lines" } | { readonly control: "angle"; readonly stepRadians: number };

export interface Schema {
  readonly _zod: { readonly def: Definition; readonly values?: ReadonlySet<unknown> };
  safeParse(value: unknown): { success: true; data: unknown } | { success: false; error: { issues: Issue[] } };
}

/** The keys of every type of schema that JSON can hold. */
export interface Definition {
  readonly type: string;
  readonly modyard?: ControlHint;
  readonly format?: string;
  readonly checks?: readonly { readonly _zod: { readonly def: Check } }[];
  readonly innerType?: Schema;
  readonly defaultValue?: unknown;
  readonly shape?: Readonly<Record<string, Schema>>;
  readonly catchall?: Schema;
  readonly element?: Schema;
  readonly items?: readonly Schema[];
  readonly rest?: Schema | null;
  readonly options?: readonly Schema[];
  readonly valueType?: Schema;
  readonly left?: Schema;
  readonly right?: Schema;
  readonly in?: Schema;
  readonly out?: Schema;
}

export interface Check {
  readonly check: string;
  readonly format?: string;
  readonly value?: unknown;
  readonly maximum?: number;
}

export function isSchema(value: unknown): value is Schema {
  return isRecord(value) && isRecord(value._zod) && typeof value.safeParse === "function";
}

/** The schema's definition, then that of each schema that it wraps, as a default or a nullable does. */
export function definitionsOf({ _zod: { def } }: Schema): Definition[] {
  return def.innerType ? [def, ...definitionsOf(def.innerType)] : [def];
}

export function hasDefault({ type }: Definition): boolean {
  return type === "default" || type === "prefault";
}

export function shapeOf(fields: unknown): Readonly<Record<string, Schema>> {
  return (fields as Schema | undefined)?._zod.def.shape ?? {};
}
