import type { Loader } from "../../../content/loading/load-step.ts";
import type { JobRefusal, LoadRequest, ModSummary } from "../../../content/loading/request.ts";
import { folderName } from "../../../content/names.ts";
import { type Diagnostic, diagnoseFile, isError } from "../../../formats/diagnostic.ts";
import { didYouMean } from "../../../formats/nearest.ts";
import { printRon } from "../../../formats/ron/print-ron.ts";
import { quote, quoteAll } from "../../../formats/wording.ts";
import { leashOf } from "./build-population.ts";
import type { DataNode } from "./data-node.ts";
import { type DataEntry, type Entries, finalValue } from "./entry.ts";
import { FIELDS, type FieldName, fieldNamesOf } from "./fields.ts";
import { ALL_KINDS, type EntryKind } from "./kinds.ts";
import { spawnersState } from "./link-mods.ts";
import { isCalled, parseKey } from "./scope.ts";

export interface Explanation {
  readonly kind: EntryKind;
  readonly id: string;
  readonly key: string;
  readonly declaredBy: DataPlace;
  readonly fields: readonly ExplainedField[];
}

export interface ExplainedField {
  readonly name: FieldName;
  /** As the session uses it: ticks, metres, and names in full. */
  readonly value: unknown;
  /** As it was written, in RON. */
  readonly text: string;
  /** Null for a default. */
  readonly setBy: DataPlace | null;
  /** The values that earlier files gave the field, the latest first. */
  readonly replaces: readonly (DataPlace & { readonly text: string })[];
}

export type DataPlace = { readonly mod: string } & Pick<Diagnostic, "file" | "line" | "column">;

/** Explains the entry with this key, or one of each kind that has it. With none, it returns a diagnostic. */
export function explainEntries(entries: Entries, typed: string): Explanation[] | Diagnostic {
  const all = ALL_KINDS.flatMap((kind) => [...entries[kind].values()]);
  const found = all.filter(({ key }) => key === typed || folderName(key) === typed);
  const keys = new Set(found.map(({ key }) => key));
  if (keys.size === 1) return found.map(explain);
  if (keys.size > 1) {
    const message = `${quote(typed)} is the key of entries in several mods`;
    return diagnoseFile("(options)", { code: "ambiguous-key", message, hint: `give ${quoteAll(keys, "or")}` });
  }
  const ids = all.map(({ id }) => id);
  const partly = ids.filter((id) => id.includes(typed));
  const some = (partly.length > 0 ? partly : ids).slice(0, 10);
  const listed = ids.length > 0 ? `the keys include ${quoteAll(some, "and")}` : "enable its mod, as with --mods";
  const message = `no enabled mod has a spawner, a spawn rule or a category ${quote(typed)}`;
  return diagnoseFile("(options)", { code: "unknown-entry", message, hint: didYouMean(typed, ids, listed) });
}

function explain(entry: DataEntry): Explanation {
  const { kind, id, key, node } = entry;
  const fields = fieldNamesOf(kind).map((name): ExplainedField => {
    const [last, ...earlier] = entry.assignments.filter(({ field }) => field === name).reverse();
    return {
      name,
      value: name === "leash" ? leashOf(entry) : finalValue(entry, name),
      text: last ? printRon(last.node.value) : FIELDS[name].text,
      setBy: last ? placeOf(last.node) : null,
      replaces: earlier.map((assignment) => ({ ...placeOf(assignment.node), text: printRon(assignment.node.value) })),
    };
  });
  return { kind, id, key, declaredBy: placeOf(node), fields };
}

function placeOf({ origin, value }: DataNode): DataPlace {
  return { mod: origin.mod, ...origin.source.locate(value.start) };
}

interface ExplainRequest extends LoadRequest {
  readonly key: string;
}

interface Explained {
  readonly entries: readonly Explanation[];
  /** The workshop's errors, any of which may have kept a patch out, and the warnings in these entries' files. */
  readonly diagnostics: readonly Diagnostic[];
}

/** The loader's job for `modyard explain`. */
export async function explainKey(request: ExplainRequest, loader: Loader): Promise<Explained | JobRefusal> {
  const { state, diagnostics, describeMods } = await loader.load(request);
  const spawnData = state.get(spawnersState).linked?.entries;
  if (!spawnData) return { diagnostics };
  const entries = explainEntries(spawnData, request.key);
  if (!Array.isArray(entries)) {
    const hint = hintOfDisabled(request.key, describeMods(true)) ?? entries.hint;
    return { diagnostics: [...diagnostics.filter(isError), { ...entries, hint }] };
  }
  const places = entries.flatMap(({ declaredBy, fields }) => [declaredBy, ...fields.map(({ setBy }) => setBy)]);
  const files = new Set(places.map((place) => place?.file));
  return { entries, diagnostics: diagnostics.filter((each) => isError(each) || files.has(each.file)) };
}

/** A hint for a key whose mod is installed but disabled. */
function hintOfDisabled(typed: string, mods: readonly ModSummary[]): string | undefined {
  const key = parseKey(typed);
  const sameName = mods.filter(({ id }) => key && isCalled(id, key.mod));
  const [mod] = sameName;
  if (!mod || sameName.some(({ status }) => status !== "disabled")) return undefined;
  return `${mod.id} is not enabled (${mod.reason}): name it in --mods`;
}
