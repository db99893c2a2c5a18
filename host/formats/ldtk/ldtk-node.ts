import { isRecord } from "../../../sdk/checks.ts";
import { tryParseJson } from "../../runtime/attempt.ts";
import { type Fault, FaultError } from "../diagnostic.ts";
import { JsonDocument } from "../json-document.ts";
import { parseJsonDocument, wrongValue } from "../json-node.ts";
import { LEVEL_LIMITS } from "../levels/level-limits.ts";
import type { ParseContext, TextFile } from "../levels/parse-context.ts";
import type { MapPoint } from "../levels/world-data.ts";
import { describeRange, isInRange, TreeNode } from "../value-node.ts";

const SAVE_AGAIN = "open the project in LDtk and save it again, or restore the file";

/** The top value of a file, or undefined after a syntax error. */
export function parseLdtk({ file, text }: TextFile, parsing: ParseContext): LdtkNode | undefined {
  const value = tryParseJson(text);
  if (value === undefined) return parsing.report(...parseJsonDocument(file, text).document.diagnostics);
  return new LdtkNode(new JsonDocument(file, text), value);
}

/** Runs `read`, and reports the fault that stops it. LDtk wrote the file, so one fault shows that it is damaged. */
export async function untilFault<T>(parsing: ParseContext, read: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof FaultError)) throw error;
    return parsing.report(error.fault);
  }
}

/** A value in an LDtk file. A getter takes null as absent, and throws to `untilFault` when the value is wrong. */
export class LdtkNode extends TreeNode {
  get isAbsent(): boolean {
    return this.value === undefined || this.value === null;
  }

  at(key: string): LdtkNode {
    if (isRecord(this.value)) return new LdtkNode(this.document, this.value[key], this, key);
    return this.isAbsent ? this.child(key) : this.refuse("an object");
  }

  /** An absent list is empty. */
  list(): readonly unknown[] {
    if (Array.isArray(this.value)) return this.value;
    return this.isAbsent ? [] : this.refuse("a list");
  }

  item(index: number): LdtkNode {
    return new LdtkNode(this.document, this.list()[index], this, index);
  }

  items(): LdtkNode[] {
    return this.list().map((value, index) => new LdtkNode(this.document, value, this, index));
  }

  text(otherwise?: string): string {
    const value = this.value ?? otherwise;
    return typeof value === "string" ? value : this.refuse("text");
  }

  /** Empty text counts as none. */
  optionalText(): string | null {
    return this.text("") || null;
  }

  flag(otherwise: boolean): boolean {
    const value = this.value ?? otherwise;
    return typeof value === "boolean" ? value : this.refuse("true or false");
  }

  number(otherwise?: number, least: number = -LEVEL_LIMITS.largestCoordinate): number {
    const value = this.value ?? otherwise;
    const most = LEVEL_LIMITS.largestCoordinate;
    return isInRange(value, least, most) ? value : this.refuse(describeRange(least, most));
  }

  whole(otherwise?: number, least = 0): number {
    const value = this.number(otherwise, least);
    return Number.isInteger(value) ? value : this.refuse("a whole number");
  }

  /** From `[x, y]`. */
  point(otherwise?: MapPoint): MapPoint {
    if (this.isAbsent) return otherwise ?? this.refuse("a list");
    return { x: this.item(0).number(), y: this.item(1).number() };
  }

  fail(fault: Fault): never {
    throw new FaultError(this.diagnose(fault));
  }

  refuse(expected: string): never {
    this.fail(wrongValue(this, expected, SAVE_AGAIN));
  }

  /** Refuses a count that is past one of `LEVEL_LIMITS`. `what` is a plural. */
  limit(count: number, most: number, what: string): void {
    if (count <= most) return;
    const message = `there are ${count} ${what}, and the limit is ${most}`;
    this.fail({ code: "level-too-large", message, hint: "split it into several" });
  }
}
