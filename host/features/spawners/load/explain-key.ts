import type { Loader } from "../../../content/loading/load-step.ts";
import type { JobRefusal, LoadRequest, ModSummary } from "../../../content/loading/request.ts";
import { type Diagnostic, isError } from "../../../formats/diagnostic.ts";
import { type Explanation, explainEntries } from "./explain-entries.ts";
import { spawnersState } from "./link-mods.ts";
import { isCalled, parseKey } from "./scope.ts";

export interface ExplainRequest extends LoadRequest {
  readonly key: string;
}

export interface Explained {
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

/** For a key whose mod is installed, and switched off. */
function hintOfDisabled(typed: string, mods: readonly ModSummary[]): string | undefined {
  const key = parseKey(typed);
  const namesakes = mods.filter(({ id }) => key && isCalled(id, key.mod));
  const [mod] = namesakes;
  if (!mod || namesakes.some(({ status }) => status !== "disabled")) return undefined;
  return `${mod.id} is not enabled (${mod.reason}): name it in --mods`;
}
