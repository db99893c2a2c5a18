import { type Assignment, placeOf, type SourcePlace } from "../patches/assignments.ts";

/** Something that `modyard explain` can show. */
export interface Explainable {
  /** Its full name. Users may leave out any of its parts but the last, if what remains is unambiguous. */
  readonly key: string;
  /** The name that messages show. */
  readonly id: string;
  explain(): Explanation;
}

export interface Explanation {
  /** The first line of the output. `--json` leaves it out. */
  readonly title: string;
  readonly kind: string;
  readonly id: string;
  readonly key: string;
  /** Null for what is built in. */
  readonly declaredBy: SourcePlace | null;
  /** The rows of the output. */
  readonly fields: readonly ExplainedField[];
}

export interface ExplainedField {
  readonly name: string;
  /** As the session uses it: ticks, metres, and names in full. */
  readonly value: unknown;
  /** As it was written. */
  readonly text: string;
  /** Printed in place of `text`. `--json` leaves it out. */
  readonly shown?: string | undefined;
  /** Null for a default. */
  readonly setBy: SourcePlace | null;
  /** The values that earlier files gave the field, the latest first. */
  readonly replaces: readonly (SourcePlace & { readonly text: string })[];
}

export function titleOf(noun: string, id: string, { mod, file, line }: SourcePlace): string {
  return `${noun} ${id}, declared by ${mod} at ${file}:${line}`;
}

/** The row of a field. `history` is from `Assignments.historyOf`, and `defaultText` is shown if it is empty. */
export function explainField(
  name: string,
  value: unknown,
  history: readonly Assignment[],
  defaultText = "",
): ExplainedField {
  const [last, ...earlier] = [...history].reverse();
  const textOf = (old: Assignment) => (old.field === name ? old.text() : `${old.field} = ${old.text()}`);
  return {
    name,
    value,
    text: last?.text() ?? defaultText,
    setBy: last ? placeOf(last) : null,
    replaces: earlier.map((old) => ({ ...placeOf(old), text: textOf(old) })),
  };
}
