import { type Diagnostic, diagnoseFile, type Fault } from "../diagnostic.ts";
import { FaultLog } from "../fault-log.ts";
import type { SourceText } from "../source-text.ts";
import type { TreeNode, ValuePart, ValuePath } from "../value-node.ts";
import { type KeySpans, locateKeys, pathKey } from "./locate-keys.ts";

/** A TOML file, or an object given in its place, and the faults found in it so far. */
export class TomlDocument extends FaultLog {
  readonly #source: SourceText;
  readonly #parsedText: string | null;
  #spans: ReadonlyMap<string, KeySpans> | undefined;

  /** `parsedText` has the same lines and columns as `source`; null when the values came from no file. */
  constructor(source: SourceText, parsedText: string | null) {
    super();
    this.#source = source;
    this.#parsedText = parsedText;
  }

  diagnose(path: ValuePath, fault: Fault, part: ValuePart = "value"): Diagnostic {
    if (this.#parsedText === null) return diagnoseFile(this.#source.file, fault);
    this.#spans ??= locateKeys(this.#parsedText);
    for (let depth = path.length; depth > 0; depth--) {
      const spans = this.#spans.get(pathKey(path.slice(0, depth)));
      if (spans) return this.#source.diagnose(spans[depth === path.length && part !== "key" ? "value" : "key"], fault);
    }
    return this.#source.diagnose({ line: 1, column: 1, length: 1 }, fault);
  }
}

export type TomlNode = TreeNode;
