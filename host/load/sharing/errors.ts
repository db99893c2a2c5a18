import { shownPath } from "../../content/shown-path.ts";
import { type Diagnostic, diagnoseFile, type Fault } from "../../formats/diagnostic.ts";
import { ContentError } from "../content-error.ts";

/** A `ContentError` with these faults of the file or folder at `path`. */
export function contentError(path: string, ...faults: Fault[]): ContentError {
  return new ContentError(faults.map((fault) => diagnoseFile(shownPath(path), fault)));
}

/** These faults of the file or folder at `path`, as warnings. */
export function warningsOf(path: string, ...faults: Fault[]): Diagnostic[] {
  return faults.map((fault) => diagnoseFile(shownPath(path), { ...fault, severity: "warning" }));
}

/** Turns a file system error in writing `path` into a `ContentError`. Any other error comes back as it is. */
export function writeError(path: string, error: unknown): unknown {
  if (!(error instanceof Error && "syscall" in error)) return error;
  const hint = "check that it is writable, that the disk has room and that no program holds it; then run this again";
  return contentError(path, { code: "write-failed", message: `it cannot be written: ${error.message}`, hint });
}

/** Rewrites the path of a diagnostic in the temporary copy `folder` to the place that the user knows, `to`. */
export function relocate(diagnostic: Diagnostic, folder: string, to: string): Diagnostic {
  const prefix = `${shownPath(folder)}/`;
  return diagnostic.file.startsWith(prefix)
    ? { ...diagnostic, file: `${to}/${diagnostic.file.slice(prefix.length)}` }
    : diagnostic;
}
