import { type Explainable, type Explanation, explainField, titleOf } from "../../../content/loading/explanation.ts";
import { placeOf } from "../../../content/patches/assignments.ts";
import { counted } from "../../../formats/wording.ts";
import { leashOf } from "./build-population.ts";
import { type DataEntry, type Entries, finalValue } from "./entry.ts";
import { FIELDS, type FieldName, fieldNamesOf } from "./fields.ts";
import { ALL_KINDS, KINDS } from "./kinds.ts";

export function explainableEntries(entries: Entries): Explainable[] {
  const all = ALL_KINDS.flatMap((kind) => [...entries[kind].values()]);
  return all.map((entry) => ({ key: entry.key, id: entry.id, explain: () => explain(entry) }));
}

function explain(entry: DataEntry): Explanation {
  const { kind, id, key, assignments } = entry;
  const fields = fieldNamesOf(kind).map((name) => {
    const value = name === "leash" ? leashOf(entry) : finalValue(entry, name);
    const field = explainField(name, value, assignments.historyOf(name), FIELDS[name].text);
    return { ...field, shown: withUnits(name, field.text, value) };
  });
  const declaredBy = placeOf(entry);
  return { title: titleOf(KINDS[kind].noun, id, declaredBy), kind, id, key, declaredBy, fields };
}

function withUnits(name: FieldName, text: string, value: unknown): string {
  if (typeof value !== "number") return text;
  if (name === "leash" && text === "None") return `${Number(value.toFixed(1))} (half the diagonal)`;
  if (name !== "cadence" && name !== "respawn.delay") return text;
  return text.startsWith('"') ? `${text} (${counted(value, "tick")})` : counted(value, "tick");
}
