import { isRecord } from "../../../sdk/checks.ts";
import type { Diagnostic, Fault } from "../diagnostic.ts";
import { type JsonNode, parseJsonDocument } from "../json-node.ts";
import type { TextFile } from "../levels/parse-context.ts";
import { Element, SAVE_AGAIN, type TiledDocument } from "./element.ts";

/** The top object of a JSON file. Faults go to the document's `ParseContext`. */
export function parseJsonElement(source: TextFile, document: TiledDocument): JsonElement | undefined {
  const top = parseJsonDocument(source.file, source.text);
  if (top.value !== undefined && !isRecord(top.value)) top.refuse("an object", SAVE_AGAIN);
  document.parsing.report(...top.document.diagnostics);
  if (top.document.hasErrors || !isRecord(top.value)) return undefined;
  return new JsonElement(document, top);
}

export class JsonElement extends Element {
  readonly syntax = "json";
  readonly #node: JsonNode;
  readonly #value: object;

  constructor(document: TiledDocument, node: JsonNode) {
    super(document);
    this.#node = node;
    this.#value = node.value as object;
  }

  get tag(): string {
    const type = this.raw("type");
    return typeof type === "string" ? type : "";
  }

  keys(): string[] {
    return Object.keys(this.#value);
  }

  raw(key: string): unknown {
    return Object.hasOwn(this.#value, key) ? (Reflect.get(this.#value, key) ?? undefined) : undefined;
  }

  child(name: string): JsonElement | undefined {
    const value = this.raw(name);
    if (value === undefined) return undefined;
    if (!isRecord(value)) return this.refuse(name, "an object");
    return new JsonElement(this.document, this.#node.child(name));
  }

  list(key: string): JsonElement[] {
    const value = this.raw(key);
    if (value === undefined) return [];
    if (!Array.isArray(value)) return this.refuse(key, "a list") ?? [];
    const list = this.#node.child(key);
    const stray = value.findIndex((item) => !isRecord(item));
    if (stray < 0) return value.map((_, at) => new JsonElement(this.document, list.child(at)));
    const fault = { code: "bad-value", message: `each item of "${key}" must be an object`, hint: SAVE_AGAIN };
    return this.log.add(fault, () => list.child(stray).diagnose(fault)) ?? [];
  }

  diagnose(fault: Fault, key?: string): Diagnostic {
    return (key === undefined ? this.#node : this.#node.child(key)).diagnose(fault);
  }
}
