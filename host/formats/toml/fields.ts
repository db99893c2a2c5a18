import * as z from "zod/mini";
import { bareLetters, didYouMean } from "../nearest.ts";
import { badValue, describeRange } from "../value-node.ts";
import { quote, quoteAll } from "../wording.ts";
import type { TomlNode } from "./toml-node.ts";

/** Reads one value, or reports why it cannot and gives undefined. */
export type Field<Value> = (node: TomlNode) => Value | undefined;

/** A value with its place in the file, so that a later check can report a fault there. */
export interface Located<Value> {
  readonly value: Value;
  readonly node: TomlNode;
}

interface ExpectedValue {
  readonly code?: string;
  /** Completes "… must be". */
  readonly expected: string;
  readonly hint: string;
}

export function field<Value>(schema: z.ZodMiniType<Value>, expectation: ExpectedValue): Field<Value> {
  return (node) => {
    const result = schema.safeParse(node.value);
    if (result.success) return result.data;
    const onlyQuoted = typeof node.value === "string" && schema.safeParse(withoutQuotes(node.value)).success;
    return refuse(node, onlyQuoted ? { ...expectation, hint: "write it without the quotes" } : expectation);
  };
}

export function refuse(node: TomlNode, { code = "bad-value", expected, hint }: ExpectedValue): undefined {
  const subject = `${typeof node.path.at(-1) === "number" ? "each of " : ""}${quote(node.key)}`;
  return node.report({ ...badValue(subject, expected, describeValue(node.value), hint), code });
}

export const anyValue: Field<TomlNode> = (node) => node;

export const text: Field<string> = field(z.string(), { expected: "text", hint: "put it in quotes" });

export const flag: Field<boolean> = field(z.boolean(), { expected: "true or false", hint: "write true or false" });

export const anyNumber: Field<number> = field(z.number(), { expected: "a number", hint: "write one such as 2.5" });

export function numberIn(least: number, most: number): Field<number> {
  const expected = describeRange(least, most);
  return field(z.number().check(z.gte(least), z.lte(most)), { expected, hint: `write ${expected}` });
}

export function integerIn(least: number, most: number): Field<number> {
  const expected = describeRange(least, most, "whole number");
  return field(z.int().check(z.gte(least), z.lte(most)), { expected, hint: `write ${expected}` });
}

/** One of a few words, in any letter case, and with `_` or a space for `-`. */
export function oneOf<const Word extends string>(words: readonly Word[]): Field<Word> {
  const byLetters = new Map(words.map((word) => [bareLetters(word), word]));
  return (node) => {
    const typed = typeof node.value === "string" ? node.value : "";
    const word = byLetters.get(bareLetters(typed));
    if (word !== undefined) return word;
    const expected = quoteAll(words, "or");
    return refuse(node, { expected, hint: didYouMean(typed, words, `write ${expected}`) });
  };
}

export function located<Value>(read: Field<Value>): Field<Located<Value>> {
  return (node) => {
    const value = read(node);
    return value === undefined ? undefined : { value, node };
  };
}

export function describeValue(value: unknown): string {
  if (typeof value === "string") return quote(value);
  if (Array.isArray(value)) return `a list of ${value.length}`;
  if (value instanceof Date) return "a date";
  if (typeof value === "object" && value !== null) return "a table";
  return String(value).replace("Infinity", "inf").replace("NaN", "nan");
}

function withoutQuotes(typed: string): boolean | number {
  if (/^(true|false)$/i.test(typed)) return typed.toLowerCase() === "true";
  return Number.parseFloat(typed) === Number(typed) ? Number(typed) : Number.NaN;
}
