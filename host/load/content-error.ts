import { type Diagnostic, isError } from "../formats/diagnostic.ts";
import { renderDiagnostics } from "../formats/render-diagnostics.ts";

/** Faults in a workshop that no session can start with. The message is the errors, ready to print. */
export class ContentError extends Error {
  override readonly name = "ContentError";
  /** The warnings too. */
  readonly diagnostics: readonly Diagnostic[];

  constructor(diagnostics: readonly Diagnostic[]) {
    super(renderDiagnostics(diagnostics.filter(isError)));
    this.diagnostics = diagnostics;
  }
}
