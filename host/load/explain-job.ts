import type { Explainable, Explanation } from "../content/loading/explanation.ts";
import type { Loader } from "../content/loading/load-step.ts";
import type { JobRefusal, LoadRequest, ModSummary } from "../content/loading/request.ts";
import { folderName } from "../content/names.ts";
import { type Diagnostic, diagnoseFile, type Fault, isError } from "../formats/diagnostic.ts";
import { didYouMean, nearest } from "../formats/nearest.ts";
import { quote, quoteAll } from "../formats/wording.ts";

const MOST_LISTED = 10;

interface ExplainRequest extends LoadRequest {
  readonly key: string;
}

interface Explained {
  readonly entries: readonly Explanation[];
  /** The workshop's errors, any of which may have kept a patch out, and the warnings in these entries' files. */
  readonly diagnostics: readonly Diagnostic[];
}

/** The loader's job for `modyard explain`. Things of different kinds that share the key are all explained. */
export async function explainKey(request: ExplainRequest, loader: Loader): Promise<Explained | JobRefusal> {
  const { diagnostics, describeMods, listExplainable } = await loader.load(request);
  const all = listExplainable();
  if (!all) return { diagnostics };
  const typed = request.key;
  const exact = all.filter(({ key }) => key === typed || folderName(key) === typed);
  const found = exact.length > 0 ? exact : all.filter(({ key }) => isShortFor(partsOf(typed), partsOf(key)));
  const keys = [...new Set(found.map(({ key }) => key))];
  if (keys.length !== 1) {
    const fault = keys.length > 1 ? ambiguous(typed, keys) : unknown(typed, all, describeMods(true));
    return { diagnostics: [...diagnostics.filter(isError), diagnoseFile("(options)", fault)] };
  }
  const entries = found.map((each) => each.explain());
  const places = entries.flatMap(({ declaredBy, fields }) => [declaredBy, ...fields.map(({ setBy }) => setBy)]);
  const files = new Set(places.map((place) => place?.file));
  return { entries, diagnostics: diagnostics.filter((each) => isError(each) || files.has(each.file)) };
}

/** `ada:survival/archetype/zombie` has four parts. A kind may be typed as a plural, as in `settings.speed`. */
function partsOf(name: string): string[] {
  return name.split(/[:/.]/).map((part, at, { length }) => (at < length - 1 ? part.replace(/s$/, "") : part));
}

/** Whether `typed` has the last part of `full`, after any of its others in their order. */
function isShortFor(typed: readonly string[], full: readonly string[]): boolean {
  const matched = full.reduce((count, part) => count + Number(part === typed[count]), 0);
  return matched === typed.length && typed.at(-1) === full.at(-1);
}

function ambiguous(typed: string, keys: readonly string[]): Fault {
  const message = `${quote(typed)} could mean ${keys.length} things`;
  return { code: "ambiguous-key", message, hint: `give ${quoteAll(keys.slice(0, MOST_LISTED), "or")}` };
}

function unknown(typed: string, all: readonly Explainable[], mods: readonly ModSummary[]): Fault {
  const ids = all.map(({ id }) => id);
  const lastPart = (name: string) => partsOf(name).at(-1) ?? "";
  const meant = nearest(lastPart(typed), ids.map(lastPart));
  const alike = ids.filter((id) => id.includes(typed) || lastPart(id) === meant);
  const some = quoteAll((alike.length > 0 ? alike : ids).slice(0, MOST_LISTED), "and");
  const listed = ids.length > 0 ? `the keys include ${some}` : "enable its mod, as with --mods";
  const hint = hintOfDisabled(typed, mods) ?? didYouMean(typed, ids, listed);
  return { code: "unknown-entry", message: `the enabled mods have nothing called ${quote(typed)}`, hint };
}

/** A hint for a key whose mod is installed but disabled. */
function hintOfDisabled(typed: string, mods: readonly ModSummary[]): string | undefined {
  const beginsWith = (name: string) => typed.startsWith(`${name}:`) || typed.startsWith(`${name}/`);
  const sameName = mods.filter(({ id }) => beginsWith(id) || beginsWith(folderName(id)));
  const [mod] = sameName;
  if (!mod || sameName.some(({ status }) => status !== "disabled")) return undefined;
  return `${mod.id} is not enabled (${mod.reason}): name it in --mods`;
}
