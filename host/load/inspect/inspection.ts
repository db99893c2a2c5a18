import type { ModFolder } from "../../content/mod-folder.ts";
import type { Diagnostic } from "../../formats/diagnostic.ts";

export interface Inspection {
  readonly diagnostics: readonly Diagnostic[];
  /** Absent when the file has an error. */
  readonly report?: {
    /** For --json. */
    readonly value: Readonly<Record<string, unknown>>;
    /** The report for people. The lines hold text from the file, which must be escaped before printing. */
    readonly lines: readonly string[];
  };
}

/** Where a file really is, and the mod that it is in, if any. */
export interface FileLocation {
  readonly path: string;
  readonly mod: ModFolder | undefined;
}

/** Lines of a report: a heading, with the items in a column beside it. */
export function listed(heading: string, items: readonly string[]): string[] {
  return (items.length > 0 ? items : ["none"]).map((item, index) => (index === 0 ? heading : "").padEnd(12) + item);
}
