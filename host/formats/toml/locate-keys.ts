import { createRequire } from "node:module";
import type { AST } from "toml-eslint-parser";
import { attempt } from "../../runtime/attempt.ts";
import type { TextSpan } from "../source-text.ts";
import type { ValuePath } from "../value-node.ts";

export interface KeySpans {
  readonly key: TextSpan;
  readonly value: TextSpan;
}

/** The position of each key and value in a valid document, by `pathKey`. */
export function locateKeys(text: string): ReadonlyMap<string, KeySpans> {
  const spans = new Map<string, KeySpans>();

  function note(path: ValuePath, key: AST.TOMLNode, value: AST.TOMLNode): void {
    if (!spans.has(pathKey(path))) spans.set(pathKey(path), { key: spanOf(key), value: spanOf(value) });
  }

  function visitPair(table: ValuePath, { key, value }: AST.TOMLKeyValue): void {
    const path = [...table];
    for (const part of key.keys) {
      path.push(part.type === "TOMLBare" ? part.name : part.value);
      note(path, part, part === key.keys.at(-1) ? value : part);
    }
    visitValue(path, value);
  }

  function visitValue(path: ValuePath, value: AST.TOMLContentNode): void {
    if (value.type === "TOMLInlineTable") for (const pair of value.body) visitPair(path, pair);
    if (value.type !== "TOMLArray") return;
    for (const [index, element] of value.elements.entries()) {
      note([...path, index], element, element);
      visitValue([...path, index], element);
    }
  }

  for (const entry of parseWithPlaces(text)) {
    if (entry.type === "TOMLKeyValue") {
      visitPair([], entry);
      continue;
    }
    for (let depth = 1; depth <= entry.resolvedKey.length; depth++) {
      note(entry.resolvedKey.slice(0, depth), entry.key, entry.key);
    }
    for (const pair of entry.body) visitPair(entry.resolvedKey, pair);
  }
  return spans;
}

export function pathKey(path: ValuePath): string {
  return JSON.stringify(path);
}

function parseWithPlaces(text: string): AST.TOMLTopLevelTable["body"] {
  // This parser is slow to load and to run, and only a file with a fault needs it.
  const { parseTOML }: typeof import("toml-eslint-parser") = createRequire(import.meta.url)("toml-eslint-parser");
  // Where the two parsers disagree about a file, its faults are still reported, at its top.
  return attempt(() => parseTOML(text, { tomlVersion: "1.1" }).body[0].body) ?? [];
}

function spanOf({ loc, range }: AST.TOMLNode): TextSpan {
  return { line: loc.start.line, column: loc.start.column + 1, length: range[1] - range[0] };
}
