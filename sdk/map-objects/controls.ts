import type { Json } from "../json.ts";
import type { MapObject } from "./declaration.ts";
import { type Check, type Definition, definitionsOf, hasDefault, type Schema, shapeOf } from "./schema.ts";

/**
 * One field as the builder's inspector draws it. `default` is absent where the field has none, and so is a bound.
 *
 * @example
 * const height: MapObjectField = { key: "height", control: "number", default: 3, min: 2, nullable: false, integer: false };
 */
export type MapObjectField = { readonly key: string; readonly default?: Json; readonly nullable: boolean } & Control;

type Control =
  | {
      readonly control: "number";
      readonly integer: boolean;
      readonly min?: number;
      readonly max?: number;
      readonly step?: number;
    }
  | {
      readonly control: "angle";
      readonly stepRadians: number;
      readonly minRadians?: number;
      readonly maxRadians?: number;
    }
  | { readonly control: "select"; readonly options: readonly Json[] }
  | { readonly control: "text"; readonly maxLength?: number }
  /** `json` is for any other schema: the value is typed as JSON. */
  | { readonly control: "toggle" | "color" | "lines" | "json" };

/**
 * An object's fields in order, each with its control, bounds and default.
 *
 * @example
 * const swatches = readMapObjectFields(lamppost).filter(({ control }) => control === "color");
 */
export function readMapObjectFields(object: Pick<MapObject, "fields">): MapObjectField[] {
  return Object.entries(shapeOf(object.fields)).map(([key, schema]) => {
    const definitions = definitionsOf(schema);
    const field = {
      key,
      ...controlOf(schema, definitions),
      default: definitions.find(hasDefault)?.defaultValue,
      nullable: definitions.some(({ type }) => type === "nullable"),
    };
    return JSON.parse(JSON.stringify(field)) as MapObjectField;
  });
}

function controlOf(schema: Schema, definitions: readonly Definition[]): Record<string, unknown> {
  const { type, format } = definitions.at(-1) as Definition;
  const hint = definitions.find(({ modyard }) => modyard)?.modyard;
  const checks = definitions.flatMap(({ checks = [] }) => checks.map(({ _zod }) => _zod.def));
  const [min, max] = [tightest(checks, "greater_than", Math.max), tightest(checks, "less_than", Math.min)];
  if (hint) return hint.control === "angle" ? { ...hint, minRadians: min, maxRadians: max } : hint;
  if (type === "boolean") return { control: "toggle" };
  if (type === "string") return { control: "text", maxLength: tightest(checks, "max_length", Math.min) };
  if (type === "number") {
    const integer = [format, ...checks.map((check) => check.format)].some((name) => name?.includes("int"));
    return { control: "number", integer, min, max, step: tightest(checks, "multiple_of", Math.max) };
  }
  const options = [...(schema._zod.values ?? [])].filter((value) => value !== undefined && value !== null);
  return options.length > 0 ? { control: "select", options } : { control: "json" };
}

function tightest(checks: readonly Check[], name: string, pick: (...all: number[]) => number): number | undefined {
  const bounds = checks.filter(({ check }) => check === name).map(({ value, maximum }) => Number(value ?? maximum));
  const finite = bounds.filter(Number.isFinite);
  return finite.length > 0 ? pick(...finite) : undefined;
}
