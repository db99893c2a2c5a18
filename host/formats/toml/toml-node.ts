import { type Diagnostic, diagnoseFile, type Fault } from "../diagnostic.ts";
import type { SourceText } from "../source-text.ts";
import { type KeySpans, locateKeys, pathKey, type TomlPath } from "./locate-keys.ts";

/** Of each severity. More would only bury the first. */
export const MOST_FAULTS_PER_FILE = 200;

/** A TOML file, or an object given in its place, and the faults found in it so far. */
export class TomlDocument {
  readonly diagnostics: Diagnostic[] = [];
  readonly #source: SourceText;
  readonly #parsedText: string | null;
  readonly #counts = { error: 0, warning: 0 };
  #spans: ReadonlyMap<string, KeySpans> | undefined;

  /** `parsedText` has the same lines and columns as `source`; null when the values came from no file. */
  constructor(source: SourceText, parsedText: string | null) {
    this.#source = source;
    this.#parsedText = parsedText;
  }

  report(path: TomlPath, part: keyof KeySpans, fault: Fault): void {
    const severity = fault.severity ?? "error";
    const count = ++this.#counts[severity];
    if (count <= MOST_FAULTS_PER_FILE) this.diagnostics.push(this.diagnose(path, part, fault));
    if (count !== MOST_FAULTS_PER_FILE + 1) return;
    const message = `there are more ${severity}s than the ${MOST_FAULTS_PER_FILE} shown`;
    const hint = "mend those, then check again";
    this.diagnostics.push(this.diagnose(path, part, { severity, code: "too-many-faults", message, hint }));
  }

  diagnose(path: TomlPath, part: keyof KeySpans, fault: Fault): Diagnostic {
    if (this.#parsedText === null) return diagnoseFile(this.#source.file, fault);
    this.#spans ??= locateKeys(this.#parsedText);
    for (let depth = path.length; depth > 0; depth--) {
      const spans = this.#spans.get(pathKey(path.slice(0, depth)));
      if (spans) return this.#source.diagnose(spans[depth === path.length ? part : "key"], fault);
    }
    return this.#source.diagnose({ line: 1, column: 1, length: 1 }, fault);
  }
}

/** A value that knows where in its document it stands. An absent one stands where its table does. */
export class TomlNode {
  readonly document: TomlDocument;
  readonly path: TomlPath;
  readonly value: unknown;

  constructor(document: TomlDocument, path: TomlPath, value: unknown) {
    this.document = document;
    this.path = path;
    this.value = value;
  }

  /** The key that it stands under; for an item of a list, the list's. */
  get key(): string {
    return this.path.findLast((part) => typeof part === "string") ?? "";
  }

  child(key: string | number): TomlNode {
    const { value } = this;
    const isThere = typeof value === "object" && value !== null && Object.hasOwn(value, key);
    return new TomlNode(this.document, [...this.path, key], isThere ? Reflect.get(value, key) : undefined);
  }

  /** Adds a fault to the document. It returns nothing, so that a field can `return node.report(...)`. */
  report(fault: Fault, part: keyof KeySpans = "value"): undefined {
    this.document.report(this.path, part, fault);
  }

  /** Places a fault that is not the file's own, such as one that depends on which mods are enabled. */
  diagnose(fault: Fault, part: keyof KeySpans = "value"): Diagnostic {
    return this.document.diagnose(this.path, part, fault);
  }
}
