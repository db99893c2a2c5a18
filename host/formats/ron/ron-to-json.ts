import { type RonValue, unwrap } from "./ron-value.ts";

/** The JSON form that docs/spawn-data.md describes. No field's name can begin with "$". */
export function ronToJson(value: RonValue): unknown {
  switch (value.kind) {
    case "integer":
    case "float":
      return numberToJson(value.value);
    case "bytes":
      return [...value.value];
    case "name":
      return value.name === "None" ? null : value.name;
    case "list":
      return value.items.map(ronToJson);
    case "tuple": {
      const some = unwrap(value, "Some");
      if (some) return ronToJson(some);
      const items = value.items.map(ronToJson);
      return value.name === null ? items : { $name: value.name, $items: items };
    }
    case "struct": {
      const fields = value.fields.map((field) => [field.name, ronToJson(field.value)]);
      // Unlike an assignment, this makes "__proto__" a key like any other.
      return Object.fromEntries(value.name === null ? fields : [["$name", value.name], ...fields]);
    }
    case "map":
      return mapToJson(value.entries.map((entry) => entry.map(ronToJson)));
    case "range": {
      const ends = [value.from, value.to].map((end) => end && numberToJson(end.value));
      return { $range: ends, inclusive: value.inclusive };
    }
    default:
      return value.value;
  }
}

/** A number that JSON cannot hold exactly becomes a string. */
function numberToJson(value: bigint | number): number | string {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  return Number.isFinite(value) ? value : String(value).replace("Infinity", "inf");
}

function mapToJson(entries: readonly (readonly unknown[])[]): unknown {
  const keys = new Set(entries.flatMap(([key]) => (typeof key === "object" ? [] : String(key))));
  const fitsAnObject = keys.size === entries.length && ![...keys].some((key) => key.startsWith("$"));
  return fitsAnObject ? Object.fromEntries(entries.map(([key, value]) => [key, value])) : { $entries: entries };
}
