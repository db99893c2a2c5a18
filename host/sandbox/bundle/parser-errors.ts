import type { BuildFailure } from "esbuild";

/** In generated code: the line from 1, the column from 0. */
export interface CodePosition {
  readonly line: number;
  readonly column: number;
}

/** Whether esbuild found faults in the code, as against failing itself. */
export function isBuildFailure(error: unknown): error is BuildFailure {
  return error instanceof Error && "errors" in error && Array.isArray(error.errors) && error.errors.length > 0;
}

/** What acorn found wrong with code. Any other error is thrown again. */
export function describeSyntaxError(error: unknown): { message: string; position: CodePosition } {
  if (!(error instanceof SyntaxError && "loc" in error)) throw error;
  return { message: error.message.replace(/ \(\d+:\d+\)$/, ""), position: error.loc as CodePosition };
}
