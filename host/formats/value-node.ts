import type { Diagnostic, Fault } from "./diagnostic.ts";
import type { FaultLog } from "./fault-log.ts";

/** A value that knows its place in a file. A `Part` picks a piece of it to underline. */
export abstract class ValueNode<Part> {
  protected abstract get log(): FaultLog;

  /** Places a fault without reporting it. */
  abstract diagnose(fault: Fault, part?: Part): Diagnostic;

  /** Returns undefined, so that a reader can `return node.report(...)`. */
  report(fault: Fault, part?: Part): undefined {
    this.log.add(fault, () => this.diagnose(fault, part));
  }
}

/** `expected` completes "… must be", and `found` describes the value that is there. */
export function badValue(subject: string, expected: string, found: string, hint: string): Fault {
  return { code: "bad-value", message: `${subject} must be ${expected}, not ${found}`, hint };
}

export type NumberKind = "number" | "whole number";

export function isInRange(value: unknown, least: number, most: number, kind: NumberKind = "number"): value is number {
  return typeof value === "number" && value >= least && value <= most && (kind === "number" || Number.isInteger(value));
}

export function describeRange(least: number, most: number, kind: NumberKind = "number"): string {
  return `a ${kind} from ${least} to ${most}`;
}

export type ValuePath = readonly (string | number)[];

/** What to underline: a value, its key, or (in JSON) one character of a string, by its index. */
export type ValuePart = "value" | "key" | number;

/** A TOML or JSON file, and the faults found in it so far. */
interface TreeDocument extends FaultLog {
  diagnose(path: ValuePath, fault: Fault, part?: ValuePart): Diagnostic;
}

/** A value in a TOML or JSON file. An absent one has the place of the table or object around it. */
export class TreeNode extends ValueNode<ValuePart> {
  readonly document: TreeDocument;
  readonly value: unknown;
  readonly #parent: TreeNode | undefined;
  readonly #step: string | number;

  constructor(document: TreeDocument, value: unknown, parent?: TreeNode, step: string | number = "") {
    super();
    this.document = document;
    this.value = value;
    this.#parent = parent;
    this.#step = step;
  }

  protected get log(): FaultLog {
    return this.document;
  }

  get path(): ValuePath {
    return this.#parent ? [...this.#parent.path, this.#step] : [];
  }

  /** Its key in its parent; for an item of a list, the list's key. */
  get key(): string {
    return typeof this.#step === "string" ? this.#step : (this.#parent?.key ?? "");
  }

  child(key: string | number): this {
    const { value } = this;
    const isThere = typeof value === "object" && value !== null && Object.hasOwn(value, key);
    return this.#create(isThere ? Reflect.get(value, key) : undefined, this, key);
  }

  /** Another value at the same place. */
  withValue(value: unknown): this {
    return this.#create(value, this.#parent, this.#step);
  }

  diagnose(fault: Fault, part?: ValuePart): Diagnostic {
    return this.document.diagnose(this.path, fault, part);
  }

  #create(value: unknown, parent: TreeNode | undefined, step: string | number): this {
    return new (this.constructor as typeof TreeNode)(this.document, value, parent, step) as this;
  }
}
