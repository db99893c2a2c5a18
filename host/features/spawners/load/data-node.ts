import type { Diagnostic, Fault } from "../../../formats/diagnostic.ts";
import type { FaultLog } from "../../../formats/fault-log.ts";
import { didYouMean } from "../../../formats/nearest.ts";
import { printRon } from "../../../formats/ron/print-ron.ts";
import { type RonField, type RonValue, unwrap } from "../../../formats/ron/ron-value.ts";
import type { Extent, SourceText } from "../../../formats/source-text.ts";
import { badValue, describeRange, ValueNode } from "../../../formats/value-node.ts";
import { quote, quoteAll } from "../../../formats/wording.ts";
import type { EntryKind } from "./kinds.ts";

const LONGEST_SHOWN = 60;

/** A file of spawn data. */
interface Origin {
  /** The id of the file's mod. */
  readonly mod: string;
  readonly source: SourceText;
  readonly log: FaultLog;
}

/** A value in spawn data. A reader gives undefined for one that it has reported. */
export class DataNode extends ValueNode<Extent> {
  readonly origin: Origin;
  /** The value's name in messages. */
  readonly subject: string;
  /** Without any `Some(..)` around it. */
  readonly value: RonValue;

  constructor(origin: Origin, subject: string, value: RonValue) {
    super();
    this.origin = origin;
    this.subject = subject;
    this.value = unwrap(value, "Some") ?? value;
  }

  /** The name of a struct or a variant. */
  get name(): string | null {
    return "name" in this.value ? this.value.name : null;
  }

  get isNone(): boolean {
    return this.value.kind === "name" && this.value.name === "None";
  }

  inner(value: RonValue, subject = this.subject): DataNode {
    return new DataNode(this.origin, subject, value);
  }

  protected get log(): FaultLog {
    return this.origin.log;
  }

  diagnose(fault: Fault, at: Extent = this.value): Diagnostic {
    return this.origin.source.diagnoseAt(at, fault);
  }

  warn(code: string, message: string, hint: string): undefined {
    this.report({ severity: "warning", code, message, hint });
  }

  /** `expected` completes "… must be". */
  refuse(expected: string, hint: string): undefined {
    const text = printRon(this.value);
    const found = text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}…` : text;
    this.report(badValue(this.subject, expected, found, hint));
  }

  lacks(field: string, example: string): undefined {
    const message = `${this.subject} needs the field ${quote(field)}`;
    this.report({ code: "missing-key", message, hint: `write ${field}: ${example}` });
  }

  text(example: string): string | undefined {
    return this.value.kind === "string" ? this.value.value : this.refuse("text", `write it like ${quote(example)}`);
  }

  whole(least: number, most: number): number | undefined {
    const { value } = this;
    if (value.kind === "integer" && value.value >= least && value.value <= most) return Number(value.value);
    const expected = describeRange(least, most, "whole number");
    const isQuoted = value.kind === "string" && /^-?\d+$/.test(value.value);
    const hasPoint = value.kind === "float" && Number.isInteger(value.value);
    const hint = isQuoted ? "write it without the quotes" : `write ${expected}${hasPoint ? ", with no point" : ""}`;
    return this.refuse(expected, hint);
  }

  /** The fields of `Name(..)` or `(..)`. A field that is not among `known` is reported. */
  record(name: string, known: readonly string[]): Map<string, DataNode> | undefined {
    const fields = fieldsOf(this.value);
    if (!fields || (this.name ?? name) !== name) {
      return this.refuse(`${name}(..)`, `write ${name}(${known[0]}: .., ..); the name may be left out`);
    }
    return this.fields(fields, known);
  }

  fields(fields: readonly RonField[], known: readonly string[]): Map<string, DataNode> {
    const nodes = new Map<string, DataNode>();
    for (const field of fields) {
      if (known.includes(field.name)) {
        nodes.set(field.name, this.inner(field.value, quote(field.name)));
        continue;
      }
      const hint = this.origin.log.isFull
        ? ""
        : didYouMean(field.name, known, `its fields are ${quoteAll(known, "and")}`);
      this.report({ code: "unknown-key", message: `${this.subject} has no field ${quote(field.name)}`, hint }, field);
    }
    return nodes;
  }
}

/** A record's fields, or undefined if the value is not a record. `()` is a record with no fields. */
export function fieldsOf(value: RonValue): readonly RonField[] | undefined {
  if (value.kind === "struct") return value.fields;
  return value.kind === "tuple" && value.items.length === 0 ? [] : undefined;
}

/** Resolves the names in a file, for the readers of fields. */
export interface Links {
  /** The entry's full key. */
  entry(kind: EntryKind, node: DataNode): string | undefined;
  /** The archetype's full name. */
  archetype(node: DataNode): string | undefined;
  /** The block as the ground names it. */
  block(node: DataNode): string | undefined;
}

/** For a patch that is skipped. Everything in it is checked except its names. */
export const NO_LINKS: Links = { entry: () => undefined, archetype: () => undefined, block: () => undefined };
