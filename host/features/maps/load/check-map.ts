import type { Loader } from "../../../content/loading/load-step.ts";
import type { JobRefusal } from "../../../content/loading/request.ts";
import { MANIFEST, mapPath } from "../../../content/names.ts";
import { promoteDependencyWarnings } from "../../../content/order/loadable-mods.ts";
import { type Diagnostic, diagnoseFile, isError } from "../../../formats/diagnostic.ts";
import type { Readiness } from "../readiness/readiness.ts";
import { findMaps } from "./find-maps.ts";
import { type PreviewRequest, previewMap } from "./preview-map.ts";

export interface MapCheck {
  readonly name: string;
  readonly file: string;
  readonly readiness: Readiness | null;
  readonly diagnostics: readonly Diagnostic[];
}

/** A preview's diagnostics and readiness, without its large data. */
export async function checkMap(request: PreviewRequest, loader: Loader): Promise<MapCheck | JobRefusal> {
  const preview = await previewMap(request, loader);
  if (!("file" in preview)) return refuseWithoutMap(preview.diagnostics);
  const { file, readiness } = preview;
  return { name: preview.map?.name ?? file, file, readiness, diagnostics: diagnosticsOfMap(file, preview.diagnostics) };
}

/** The errors that a mod's maps, and the kinds of its worlds, would have with only what it needs installed beside it. */
export async function checkMapsAlone(
  { workshop, mod: id }: { readonly workshop: string; readonly mod: string },
  loader: Loader,
): Promise<{ readonly diagnostics: readonly Diagnostic[] }> {
  const mod = loader.openWorkshop(workshop).get(id);
  const maps = new Set(mod && findMaps(mod).map((name) => mod.folder.shown(mapPath(name))));
  if (!mod || !loader.steps.some((step) => step.mapNames?.(mod).length)) return { diagnostics: [] };
  const load = async (mods?: string[]) => (await loader.load({ workshop, config: {}, mods })).diagnostics;
  const isOwn = ({ file, code }: Diagnostic) =>
    maps.has(file) || (file === mod.folder.shown(MANIFEST) && ["unknown-kind", "unneeded-mod"].includes(code));
  const errors = (await load([id])).filter((each) => isError(each) && isOwn(each));
  if (!errors.some(({ code }) => code.startsWith("unknown-"))) return { diagnostics: errors };
  // With every installed mod enabled, the errors say whose block or kind it is.
  const named = promoteDependencyWarnings(await load()).filter((each) => isError(each) && isOwn(each));
  return { diagnostics: named.length > 0 ? named : errors };
}

/** A map's own diagnostics. If it names something unknown, the mods' errors are added, as they may be the cause. */
export function diagnosticsOfMap(map: string, diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const mayBeCaused = diagnostics.some(({ file, code }) => file === map && /^unknown-(kind|block)/.test(code));
  return diagnostics.filter(
    (each) => each.file === map || (mayBeCaused && isError(each) && !each.file.endsWith(".json")),
  );
}

/** The answer when no map file was chosen. If no diagnostic says why, it adds one. */
export function refuseWithoutMap(diagnostics: readonly Diagnostic[]): JobRefusal {
  if (diagnostics.some(({ code }) => ["unknown-map", "ambiguous-map", "not-a-map-file"].includes(code)))
    return { diagnostics };
  const message = "no map file is chosen: none was named, or it is the flat map, or its mod cannot load";
  const fault = {
    code: "unknown-map",
    message,
    hint: "name one as author:mod/map/<name>, for the file maps/<name>.json of a mod that loads",
  };
  return { diagnostics: [...diagnostics.filter(isError), diagnoseFile("(options)", fault)] };
}
