import { fileNameOf, resolveBeside } from "../levels/level-files.ts";
import type { ParseContext, ReportFault, TextFile } from "../levels/parse-context.ts";
import { quote } from "../wording.ts";
import type { Element } from "./element.ts";
import { parseJsonElement } from "./json-element.ts";
import { parseXmlElement } from "./xml-element.ts";

type Kind = "map" | "world" | "tileset" | "template";

/** Tiled ignores a JSON file's `type`, and old files have none. The first of these keys in a file gives its kind. */
const KIND_BY_KEY: readonly (readonly [string, Kind])[] = [
  ["layers", "map"],
  ["orientation", "map"],
  ["maps", "world"],
  ["patterns", "world"],
  ["tilewidth", "tileset"],
  ["object", "template"],
];

/** A file's top element. Its content tells the syntax, as its ending may be .json, .xml or anything else. */
export function parseDocument(source: TextFile, parsing: ParseContext, fromMap = ""): Element | undefined {
  const document = { path: source.path, fromMap, parsing };
  return /^\s*</.test(source.text) ? parseXmlElement(source, document) : parseJsonElement(source, document);
}

export function kindOf(top: Element): Kind | undefined {
  const stated = KIND_BY_KEY.find(([, kind]) => kind === top.tag)?.[1];
  if (top.syntax === "xml") return stated === "world" ? undefined : stated;
  return stated ?? KIND_BY_KEY.find(([key]) => top.has(key))?.[1];
}

/** Returns `top` if it is of this kind, and reports an error otherwise. */
export function expectKind(top: Element | undefined, kind: Kind): Element | undefined {
  if (!top) return undefined;
  const found = kindOf(top);
  if (found === kind) return top;
  const name = quote(fileNameOf(top.document.path));
  return top.report({
    code: "wrong-file-type",
    message: found ? `${name} is a Tiled ${found}, not a ${kind}` : `${name} is not a Tiled ${kind}`,
    hint: `name a ${kind} that Tiled saved`,
  });
}

/** The tileset or template that `element` names under `key`. */
export async function openNamed(element: Element, key: string, kind: Kind): Promise<Element | undefined> {
  const { path, fromMap, parsing } = element.document;
  const written = element.text(key) ?? "";
  const report = reporterFor(kind, written, (fault) => element.report(fault, key));
  const source = await parsing.text(parsing.files.resolve(written, path), report);
  return source && expectKind(parseDocument(source, parsing, resolveBeside(written, fromMap)), kind);
}

/** Rewords a source's fault so that it names the file as it was written. */
export function reporterFor(kind: Kind, written: string, report: ReportFault): ReportFault {
  return (fault) => {
    const code = kind === "tileset" && fault.code === "missing-file" ? "missing-tileset" : fault.code;
    report({ ...fault, code, message: `the ${kind} ${quote(written)} cannot be read: ${fault.message}` });
  };
}
