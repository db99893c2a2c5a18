import { isRecord } from "../../../sdk/checks.ts";
import type { MapVersion } from "../../features/maps/file/map-file.ts";
import { readStoredMap, writeStoredMap } from "../../features/maps/file/stored-map.ts";
import { withLf } from "../../formats/decode-text.ts";
import type { Diagnostic, Fault } from "../../formats/diagnostic.ts";
import { parseJsonDocument } from "../../formats/json-node.ts";
import { ContentError } from "../../load/content-error.ts";
import type { LoadRequest } from "../../load/load.ts";
import { WarmLoader } from "../../load/process/warm-loader.ts";
import type { BuilderRefusal, CheckResult, Opened, Preview } from "../protocol.ts";
import { describeCheck, describePreview } from "./describe-results.ts";
import { listKinds } from "./list-kinds.ts";
import { locateMap, type MapLocation, newMapText } from "./open-map.ts";

/** Answers the page's requests about one map. It holds no draft: each request brings its text. */
export class MapService {
  readonly place: MapLocation;
  /** The files of the latest preview's scenes, by hash. */
  files: ReadonlyMap<string, Uint8Array> = new Map();
  readonly #request: LoadRequest;
  readonly #loader: WarmLoader;
  /** A loader of its own, so that a long check holds up no preview. */
  readonly #checker: WarmLoader;

  /** Rejects with a `ContentError` when the map cannot be edited. The caller closes it. */
  static async open(request: LoadRequest & { map: string }): Promise<MapService> {
    const loader = new WarmLoader(request);
    try {
      const place = await locateMap(loader, request);
      const stored = readStoredMap(place.path);
      const faults = "code" in stored || !stored.revision ? [] : faultsOfJson(place.file, stored.text);
      if (faults.length > 0) throw new ContentError(faults);
      return new MapService({ ...request, map: place.name }, place, loader);
    } catch (error) {
      await loader.close();
      throw error;
    }
  }

  private constructor(request: LoadRequest, place: MapLocation, loader: WarmLoader) {
    this.place = place;
    this.#request = request;
    this.#loader = loader;
    this.#checker = new WarmLoader(request);
  }

  async open(): Promise<Opened | BuilderRefusal> {
    const version = this.read();
    if ("refused" in version) return version;
    const preview = await this.#loader.run("previewMap", { ...this.#request, text: withLf(version.text) });
    if (!("file" in preview)) return refusalOf(preview.diagnostics);
    const { name, file } = this.place;
    return { ...version, name, file, kinds: listKinds(preview), blockSets: preview.blockSets };
  }

  read(): MapVersion | BuilderRefusal {
    const stored = readStoredMap(this.place.path);
    if ("code" in stored) return { refused: stored };
    if (stored.revision === null) return { text: newMapText(), revision: null };
    const faults = faultsOfJson(this.place.file, stored.text);
    return faults.length > 0 ? refusalOf(faults) : stored;
  }

  async preview(text: string): Promise<Preview | BuilderRefusal> {
    const preview = await this.#loader.run("previewMap", { ...this.#request, text: withLf(text), views: true });
    if (!("file" in preview)) return refusalOf(preview.diagnostics);
    this.files = preview.files;
    return describePreview(preview, withLf(text));
  }

  async check(text: string): Promise<CheckResult | BuilderRefusal> {
    const checked = await this.#checker.run("checkMap", { ...this.#request, text: withLf(text), ready: true });
    return "file" in checked ? describeCheck(checked, withLf(text)) : refusalOf(checked.diagnostics);
  }

  /** A map with faults is saved too, since it is work in progress; text that is no JSON object is not. */
  save({ text, revision }: MapVersion): MapVersion | BuilderRefusal {
    const faults = faultsOfJson(this.place.file, text);
    if (faults.length > 0) return refusalOf(faults);
    const written = writeStoredMap(this.place.path, text, revision);
    return "code" in written ? { refused: written } : written;
  }

  async close(): Promise<void> {
    await Promise.all([this.#loader.close(), this.#checker.close()]);
  }
}

/** What would keep an edit from being faithful: bad syntax, a key that stands twice, or a list in place of an object. */
function faultsOfJson(file: string, text: string): Diagnostic[] {
  const node = parseJsonDocument(file, withLf(text));
  if (node.value !== undefined && !isRecord(node.value)) node.refuse("an object", "mend it in a text editor");
  for (const key of ["props", "markers", "legend"])
    node.child(key).entries('write it as { "name": … } in a text editor');
  node.child("spawns").items("write it as [[x, z]] in a text editor");
  return node.document.diagnostics;
}

function refusalOf(diagnostics: readonly Diagnostic[]): BuilderRefusal {
  const first = diagnostics.find(({ severity }) => severity === "error");
  const unknown: Fault = { code: "unknown-map", message: "the map cannot be loaded", hint: "run modyard check" };
  return { refused: first ? { ...first, message: `${first.file}:${first.line}: ${first.message}` } : unknown };
}
