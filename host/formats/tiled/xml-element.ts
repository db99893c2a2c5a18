import { SaxesParser } from "saxes";
import { type Diagnostic, type Fault, FaultError } from "../diagnostic.ts";
import { LEVEL_LIMITS } from "../levels/level-limits.ts";
import type { TextFile } from "../levels/parse-context.ts";
import { SourceText } from "../source-text.ts";
import { Element, SAVE_AGAIN, type TiledDocument, toNumber } from "./element.ts";
import { TILED_LIMITS } from "./tiled-limits.ts";

/** The root of an XML file. No entity is expanded but XML's own five, and no DTD is read. */
export function parseXmlElement(file: TextFile, document: TiledDocument): XmlElement | undefined {
  const source = new SourceText(file.file, file.text);
  const parser = new SaxesParser({ position: false, xmlns: false });
  const open: XmlElement[] = [];
  let root: XmlElement | undefined;
  let [elements, cells] = [0, 0];

  parser.on("opentag", ({ name, attributes }) => {
    const parent = open.at(-1);
    const element = new XmlElement(document, source, name, attributes, parser.position);
    if (open.push(element) > TILED_LIMITS.xmlNesting) throw tooMany(TILED_LIMITS.xmlNesting, "levels of nesting");
    root ??= element;
    // A layer in this encoding has an element for each cell, of which only the number is worth keeping.
    if (name === "tile" && (parent?.tag === "data" || parent?.tag === "chunk")) {
      if (++cells > LEVEL_LIMITS.cellsPerLevel) throw tooMany(LEVEL_LIMITS.cellsPerLevel, "cells");
      parent.gids.push(toNumber(attributes.gid ?? 0));
    } else {
      if (++elements > TILED_LIMITS.xmlElements) throw tooMany(TILED_LIMITS.xmlElements, "elements");
      parent?.children.push(element);
    }
  });
  parser.on("closetag", () => open.pop());
  const addText = (text: string) => {
    const element = open.at(-1);
    if (element && element.gids.length === 0 && element.children.length === 0) element.content += text;
  };
  parser.on("text", addText);
  parser.on("cdata", addText);
  parser.on("error", ({ message }) => {
    throw new FaultError(syntaxFault(message, file.text, parser.position));
  });

  try {
    // XML allows nothing before its declaration, but a stray blank line there harms nobody.
    parser.write(file.text.replace(/^\s+<\?xml[^>]*>/, (start) => " ".repeat(start.length))).close();
    return root;
  } catch (error) {
    if (!(error instanceof FaultError)) throw error;
    const offset = Math.max(0, Math.min(parser.position, file.text.trimEnd().length) - 1);
    return document.parsing.report(source.diagnoseAt({ start: offset, end: offset + 1 }, error.fault));
  }
}

export class XmlElement extends Element {
  readonly syntax = "xml";
  readonly tag: string;
  readonly children: XmlElement[] = [];
  /** The gids of the `<tile>` children of a layer's data or a chunk. NaN marks one that is not a number. */
  readonly gids: number[] = [];
  /** Its text, up to its first child. */
  content = "";
  readonly #source: SourceText;
  readonly #attributes: Readonly<Record<string, string>>;
  /** The offset just after its opening tag. */
  readonly #end: number;

  constructor(
    document: TiledDocument,
    source: SourceText,
    name: string,
    attributes: Readonly<Record<string, string>>,
    end: number,
  ) {
    super(document);
    this.#source = source;
    this.tag = name;
    this.#attributes = attributes;
    this.#end = end;
  }

  raw(key: string): string | undefined {
    return this.#attributes[key];
  }

  child(name: string): XmlElement | undefined {
    return this.children.find((child) => child.tag === name);
  }

  list(_key: string, ...tags: string[]): XmlElement[] {
    return this.children.filter((child) => tags.includes(child.tag));
  }

  diagnose(fault: Fault, key?: string): Diagnostic {
    const { text } = this.#source;
    // No attribute can hold a "<".
    const start = text.lastIndexOf("<", this.#end - 1);
    const after = start + 1 + this.tag.length;
    for (const found of text.slice(after, this.#end).matchAll(/(\s+)([^\s=]+)\s*=\s*(?:"[^"]*"|'[^']*')/gy)) {
      const [at, gap] = [after + found.index, found[1]?.length ?? 0];
      if (found[2] === key) return this.#source.diagnoseAt({ start: at + gap, end: at + found[0].length }, fault);
    }
    return this.#source.diagnoseAt({ start, end: after }, fault);
  }
}

function tooMany(limit: number, what: string): FaultError {
  const message = `the file has more than ${limit.toLocaleString("en-US")} ${what}`;
  return new FaultError({ code: "level-too-large", message, hint: "split the map into several, in a .world file" });
}

function syntaxFault(problem: string, text: string, offset: number): Fault {
  const fault = (message: string, hint: string): Fault => ({ code: "invalid-xml", message, hint });
  const message = `the XML is not well formed: ${problem.slice(0, 120).replace(/\.$/, "")}`;
  if (/^[<=>]{7}/m.test(text)) return fault(message, "resolve the merge conflict that the file still holds");
  if (/entity/.test(problem)) return fault(message, 'write "&" as "&amp;"; entities of a DTD are not expanded');
  if (offset >= text.length && /^(unclosed|unexpected end|document must)/.test(problem)) {
    return fault("the XML ends too soon", 'close each tag, and write "&" as "&amp;"; the file may have been cut off');
  }
  return fault(message, SAVE_AGAIN);
}
