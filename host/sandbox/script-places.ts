import { posix } from "node:path";
import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import { SCRIPT_FILENAME } from "../../sdk/abi.ts";
import type { Mod, Script } from "../content/content.ts";

export interface ScriptPlace {
  /** Relative to the mod's folder. That of a library's file starts with "../../". */
  readonly path: string;
  readonly line: number;
  readonly column: number;
}

const FRAME = new RegExp(`${SCRIPT_FILENAME}:([1-9]\\d{0,8}):([1-9]\\d{0,8})`, "g");
/** The start of a path that says which mod's packages, or which library, a file belongs to. */
const FOREIGN = /^(\.\.\/\.\.\/[^/]+\/[^/]+\/)?node_modules\/|^\.\.\/\.\.\/[^/]+\/[^/]+\//;

/** Turns an isolate's stacks into places in a mod's files, and in those of its libraries and packages. */
export class ScriptPlaces {
  readonly #prefix: string;
  /** What each library's paths start with in the source map. */
  readonly #libraries: readonly string[];
  readonly #folder: string;
  readonly #script: Script;
  #map: TraceMap | undefined;

  constructor({ id, folder }: Pick<Mod, "id" | "folder">, script: Script) {
    this.#prefix = `${id.replace(":", "/")}/`;
    this.#libraries = (script.libraries ?? []).map((library) => `${library.replace(":", "/")}/`);
    this.#folder = folder;
    this.#script = script;
  }

  /** The script's own file, as diagnostics show it. */
  get entry(): string {
    const { sources }: { sources: string[] } = JSON.parse(this.#script.sourceMap);
    return `${this.#folder}/${sources.includes(`${this.#prefix}server.js`) ? "server.js" : "server.ts"}`;
  }

  /** The frames, innermost first. A library or the packages get one in a row, so that the author's line is near the top. */
  *frames(stack: string): Generator<ScriptPlace, undefined> {
    let previous: string | undefined;
    for (const [, line, column] of stack.matchAll(FRAME)) {
      const place = this.#original({ line: Number(line), column: Number(column) - 1 });
      if (!place) continue;
      const foreign = FOREIGN.exec(place.path)?.[0];
      if (foreign === undefined || foreign !== previous) yield place;
      previous = foreign;
    }
  }

  find(stack: string): ScriptPlace | undefined {
    return this.frames(stack).next().value;
  }

  /** Where a hook is declared. */
  ofHook(name: string): ScriptPlace | undefined {
    const { hooks = {} } = this.#script;
    const position = Object.hasOwn(hooks, name) ? hooks[name] : undefined;
    return position && this.#original(position);
  }

  /** "workshop/author/mod/server.ts:3:9" */
  show(place: ScriptPlace | undefined): string {
    return place ? `${this.fileOf(place)}:${place.line}:${place.column}` : this.entry;
  }

  /** A place's file, as diagnostics show it. */
  fileOf({ path }: ScriptPlace): string {
    return path.startsWith("../") ? posix.join(this.#folder, path) : `${this.#folder}/${path}`;
  }

  /** The folders in which `show` names files. */
  get folders(): string[] {
    return [this.#folder, ...this.#libraries.map((prefix) => posix.join(this.#folder, "../..", prefix, "."))];
  }

  #original(position: { line: number; column: number }): ScriptPlace | undefined {
    this.#map ??= new TraceMap(this.#script.sourceMap);
    const { source, line, column } = originalPositionFor(this.#map, position);
    if (line === null || source === null) return undefined;
    if (source.startsWith(this.#prefix)) return { path: source.slice(this.#prefix.length), line, column: column + 1 };
    const isInLibrary = this.#libraries.some((prefix) => source.startsWith(prefix));
    return isInLibrary ? { path: `../../${source}`, line, column: column + 1 } : undefined;
  }
}
