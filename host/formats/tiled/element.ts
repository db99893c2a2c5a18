import type { FaultLog } from "../fault-log.ts";
import { describeJson } from "../json-node.ts";
import { LEVEL_LIMITS } from "../levels/level-limits.ts";
import type { ParseContext } from "../levels/parse-context.ts";
import { badValue, describeRange, isInRange, ValueNode } from "../value-node.ts";
import { quote, quoteAll } from "../wording.ts";

export const SAVE_AGAIN = "correct it, or open the file in Tiled and save it again";

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const FARTHEST = LEVEL_LIMITS.largestCoordinate;

export interface TiledDocument {
  readonly path: string;
  /** The file's path relative to its map. */
  readonly fromMap: string;
  readonly parsing: ParseContext;
}

/**
 * An XML element or a JSON object, so that one reader serves both syntaxes. Each getter gives undefined for a value
 * that is absent, or wrong and reported. Like Tiled, it takes a number or a flag from text in either syntax.
 */
export abstract class Element extends ValueNode<string> {
  readonly document: TiledDocument;

  constructor(document: TiledDocument) {
    super();
    this.document = document;
  }

  protected get log(): FaultLog {
    return this.document.parsing;
  }

  abstract readonly syntax: "xml" | "json";
  /** An XML element's name, or a JSON object's `type`. */
  abstract readonly tag: string;
  /** An attribute, or the value under a key. */
  abstract raw(key: string): unknown;
  abstract child(name: string): Element | undefined;
  /** The objects in the JSON list `key`, or the XML children that have one of `tags`. */
  abstract list(key: string, ...tags: string[]): Element[];

  /** `expected` completes "… must be". */
  refuse(key: string, expected: string, hint = SAVE_AGAIN): undefined {
    const value = this.raw(key);
    if (value !== undefined) return this.report(badValue(quote(key), expected, describeJson(value), hint), key);
    return this.report({ code: "missing-key", message: `${quote(key)} is missing; it must be ${expected}`, hint }, key);
  }

  has(key: string): boolean {
    return this.raw(key) !== undefined;
  }

  text(key: string): string | undefined {
    const value = this.raw(key);
    if (value === undefined || typeof value === "string") return value;
    return typeof value === "number" ? String(value) : this.refuse(key, "text");
  }

  number(key: string, least = -FARTHEST, most: number = FARTHEST): number | undefined {
    if (!this.has(key)) return undefined;
    const value = toNumber(this.raw(key));
    return isInRange(value, least, most) ? value : this.refuse(key, describeRange(least, most));
  }

  whole(key: string, least = 0, most: number = FARTHEST): number | undefined {
    return this.has(key) ? this.neededWhole(key, least, most) : undefined;
  }

  /** As `whole`, but it must be there. */
  neededWhole(key: string, least = 0, most: number = FARTHEST): number | undefined {
    const value = toNumber(this.raw(key));
    if (isInRange(value, least, most, "whole number")) return value;
    return this.refuse(key, describeRange(least, most, "whole number"));
  }

  flag(key: string): boolean | undefined {
    const value = this.raw(key);
    if (value === undefined) return undefined;
    if (value === true || value === 1 || value === "1" || value === "true") return true;
    if (value === false || value === 0 || value === "0" || value === "false") return false;
    return this.refuse(key, "true, false, 1 or 0");
  }

  /** Empty text counts as absent. */
  choice<Word extends string>(key: string, words: readonly Word[]): Word | undefined {
    const value = this.raw(key);
    if (value === undefined || value === "") return undefined;
    return words.find((word) => word === value) ?? this.refuse(key, quoteAll(words, "or"));
  }

  /** As "#rrggbb" or "#rrggbbaa". Tiled writes the alpha first, and sometimes no "#". */
  color(key: string): string | undefined {
    const text = this.text(key);
    if (!text) return undefined;
    const [, alpha = "", rgb] = /^#?([\da-f]{2})?([\da-f]{6})$/.exec(text.toLowerCase()) ?? [];
    return rgb ? `#${rgb}${alpha === "ff" ? "" : alpha}` : this.refuse(key, "a colour as #RRGGBB or #AARRGGBB");
  }

  /** The class of an object or a tile, which Tiled 1.9 alone calls `class`. */
  className(): string | undefined {
    return this.text("type") || this.text("class") || undefined;
  }
}

/** NaN for what is not a number or the text of one. Never -0. */
export function toNumber(value: unknown): number {
  if (typeof value === "number") return value + 0;
  return typeof value === "string" && DECIMAL.test(value.trim()) ? Number(value) + 0 : Number.NaN;
}
