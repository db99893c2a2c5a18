import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import { SCRIPT_FILENAME } from "../../sdk/abi.ts";
import type { Mod, Script } from "../content/content.ts";

export interface ScriptPlace {
  /** Relative to the mod's folder. */
  readonly path: string;
  readonly line: number;
  readonly column: number;
}

const FRAME = new RegExp(`${SCRIPT_FILENAME}:([1-9]\\d{0,8}):([1-9]\\d{0,8})`, "g");

/** Turns an isolate's stacks into places in a mod's own files. */
export class ScriptPlaces {
  readonly #prefix: string;
  readonly #folder: string;
  readonly #script: Script;
  #map: TraceMap | undefined;

  constructor({ id, folder }: Pick<Mod, "id" | "folder">, script: Script) {
    this.#prefix = `${id.replace(":", "/")}/`;
    this.#folder = folder;
    this.#script = script;
  }

  /** The script's own file, as diagnostics show it. */
  get entry(): string {
    const { sources }: { sources: string[] } = JSON.parse(this.#script.sourceMap);
    return `${this.#folder}/${sources.includes(`${this.#prefix}server.js`) ? "server.js" : "server.ts"}`;
  }

  /** The frames that are the author's, innermost first. */
  *frames(stack: string): Generator<ScriptPlace, undefined> {
    for (const [, line, column] of stack.matchAll(FRAME)) {
      const place = this.#original({ line: Number(line), column: Number(column) - 1 });
      if (place) yield place;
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
    return place ? `${this.#folder}/${place.path}:${place.line}:${place.column}` : this.entry;
  }

  #original(position: { line: number; column: number }): ScriptPlace | undefined {
    this.#map ??= new TraceMap(this.#script.sourceMap);
    const { source, line, column } = originalPositionFor(this.#map, position);
    if (line === null || !source?.startsWith(this.#prefix)) return undefined;
    return { path: source.slice(this.#prefix.length), line, column: column + 1 };
  }
}
