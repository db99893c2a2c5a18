import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import { SCRIPT_FILENAME } from "../../../sdk/abi.ts";
import type { Script } from "../../content/content.ts";

export interface ScriptPlace {
  /** Within the mod. */
  readonly path: string;
  readonly line: number;
  readonly column: number;
}

const FRAME = new RegExp(`${SCRIPT_FILENAME}:([1-9]\\d{0,8}):([1-9]\\d{0,8})`, "g");

/** Turns an isolate's stacks into places in a mod's own files. */
export class ScriptPlaces {
  readonly #prefix: string;
  readonly #script: Script;
  #map: TraceMap | undefined;

  constructor(mod: string, script: Script) {
    this.#prefix = `${mod.replace(":", "/")}/`;
    this.#script = script;
  }

  /** "author/mod/server.ts" */
  get entry(): string {
    const { sources }: { sources: string[] } = JSON.parse(this.#script.sourceMap);
    return sources.find((source) => source === `${this.#prefix}server.js`) ?? `${this.#prefix}server.ts`;
  }

  /** The innermost frame that is the author's. */
  find(stack: string): ScriptPlace | undefined {
    this.#map ??= new TraceMap(this.#script.sourceMap);
    for (const [, line, column] of stack.matchAll(FRAME)) {
      const found = originalPositionFor(this.#map, { line: Number(line), column: Number(column) - 1 });
      if (found.line === null || !found.source?.startsWith(this.#prefix)) continue;
      return { path: found.source.slice(this.#prefix.length), line: found.line, column: found.column + 1 };
    }
    return undefined;
  }

  /** "author/mod/server.ts:3:9" */
  show(place: ScriptPlace | undefined): string {
    return place ? `${this.#prefix}${place.path}:${place.line}:${place.column}` : this.entry;
  }
}
