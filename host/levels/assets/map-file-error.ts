import { type Diagnostic, isError, onOneLine } from "../../formats/diagnostic.ts";
import { plainText } from "../../formats/plain-text.ts";

/** A file is missing, or cannot be understood. The message gives the first error's place and remedy. */
export class MapFileError extends Error {
  override readonly name = "MapFileError";
  /** All that was found, warnings included. */
  readonly diagnostics: readonly Diagnostic[];

  constructor(diagnostics: readonly Diagnostic[]) {
    const [first, ...others] = diagnostics.filter(isError);
    const text = first ? onOneLine(first) : "";
    super(plainText(others.length > 0 ? `${text} (and ${others.length} more)` : text));
    this.diagnostics = diagnostics;
  }
}
