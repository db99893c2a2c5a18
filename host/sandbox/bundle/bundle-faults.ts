import { isBuiltin } from "node:module";
import type { BuildFailure } from "esbuild";
import type { Fault } from "../../formats/diagnostic.ts";
import { nearest } from "../../formats/nearest.ts";
import { quote } from "../../formats/wording.ts";

export const COMPUTED_IMPORT: Fault = {
  code: "forbidden-import",
  message: "a script cannot import while it runs",
  hint: 'import each file by name at the top, as in import level from "./levels/one.json"',
};

export const IN_NODE_MODULES = /(^|[/\\])node_modules([/\\]|$)/i;

const COPY_THE_PACKAGE =
  'node_modules is never read: copy the code that you need into another folder of the mod, and import it as "./lib/name.js"';

/** Why a script cannot import something that is not a relative path, or that lies in node_modules. */
export function refusePackage(name: string): Fault {
  return { code: "forbidden-import", message: `a script cannot import ${quote(name)}`, hint: remedy(name) };
}

function remedy(name: string): string {
  if (IN_NODE_MODULES.test(name)) return COPY_THE_PACKAGE;
  if (/^(node:)?fs(\/|$)/.test(name)) return 'import data from a .json file, and keep what must last in "storage"';
  if (isBuiltin(name) || name.startsWith("node:")) return 'scripts run without Node: use what "modyard/sdk" offers';
  if (/^zod(\/|$)/.test(name)) return 'import "zod/mini" instead';
  if (/^@?modyard(\/|$)/.test(name) || nearest(name, ["modyard/sdk"])) return 'import "modyard/sdk" instead';
  if (/^([/\\]|[a-z][a-z\d+.-]*:)/i.test(name))
    return "copy the file into the mod's folder, and import it by a relative path";
  const ofOwnFile = `a file of the mod is imported as ${quote(`./${name}`)}`;
  return /\.(m?[jt]s|json)$/.test(name) && !name.includes("/") ? ofOwnFile : `${COPY_THE_PACKAGE} (${ofOwnFile})`;
}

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
