import { isBuiltin } from "node:module";
import type { BuildFailure, Loader } from "esbuild";
import type { InstalledMod } from "../../content/workshop.ts";
import type { Fault } from "../../formats/diagnostic.ts";
import { nearest } from "../../formats/nearest.ts";
import { quote } from "../../formats/wording.ts";
import { parsePackageImport } from "./packages.ts";

export const LOADERS: ReadonlyMap<string, Loader> = new Map([
  [".ts", "ts"],
  [".mts", "ts"],
  [".js", "js"],
  [".mjs", "js"],
  [".cjs", "js"],
  [".json", "json"],
]);

export const COMPUTED_IMPORT: Fault = {
  code: "forbidden-import",
  message: "a script cannot import while it runs",
  hint: 'import each file by name at the top, as in import level from "./levels/one.json"',
};

export const IN_NODE_MODULES = /(^|[/\\])node_modules([/\\]|$)/i;

export const USE_ANOTHER_PACKAGE =
  "a script runs without Node and without a page: use a package in plain JavaScript, or a part of this one that is";

export function unsupportedPackage(name: string, why: string): Fault {
  return { code: "unsupported-package", message: `the package ${quote(name)} ${why}`, hint: USE_ANOTHER_PACKAGE };
}

/** The fault of an import that leads to no file, library or package. `importer` is the package that has it, if one does. */
export function refuseImport(name: string, importer?: string): Fault {
  const isNode = isBuiltin(name) || name.startsWith("node:");
  if (importer !== undefined && isNode) return unsupportedPackage(importer, `needs Node: it imports ${quote(name)}`);
  const missing = parsePackageImport(name)?.name;
  const instead = importer === undefined ? remedy(name, isNode) : undefined;
  if (instead === undefined && missing !== undefined && missing !== "modyard") {
    const hint = `run "npm install ${missing}" in the mod's folder, or "npm install" if its package.json lists it`;
    return { code: "missing-package", message: `the package ${quote(missing)} is not installed`, hint };
  }
  const hint =
    instead ?? "import a file of the mod by a relative path, a library by its mod's id, or a package by name";
  return { code: "forbidden-import", message: `a script cannot import ${quote(name)}`, hint };
}

function remedy(name: string, isNode: boolean): string | undefined {
  if (IN_NODE_MODULES.test(name)) return 'import a package by its name, as in import { x } from "name"';
  if (/^(node:)?fs(\/|$)/.test(name)) return 'import data from a .json file, and keep what must last in "storage"';
  if (isNode) return 'scripts run without Node: use what "modyard/sdk" offers';
  if (/^zod(\/|$)/.test(name)) return 'import "zod/mini" instead';
  if (/^@?modyard(\/|$)/.test(name) || nearest(name, ["modyard/sdk"])) return 'import "modyard/sdk" instead';
  if (/^[\w-]+:[\w-]+\//.test(name) && !name.startsWith("data:"))
    return `of another mod, only the library can be imported: write ${quote(name.slice(0, name.indexOf("/")))}`;
  if (/^([/\\]|[a-z][a-z\d+.-]*:)/i.test(name))
    return "copy the file into the mod's folder, and import it by a relative path";
  // Not ".js", in which the names of many packages end.
  return /^[^/]*\.(m?ts|mjs|json)$/.test(name) ? importAsOwnFile(name) : undefined;
}

export function importAsOwnFile(name: string): string {
  return `a file of the mod is imported as ${quote(`./${name}`)}`;
}

/** Why a mod cannot import the library of one that it does not need. */
export function refuseLibrary(id: string, { id: own, manifest: { needs, wants } }: InstalledMod): Fault {
  if (id.startsWith("node:")) return refuseImport(id);
  const refuse = (message: string, hint: string) => ({ code: "forbidden-import", message, hint });
  if (id === own) return refuse("a mod cannot import itself by its id", "import the file by a relative path");
  const message = `${own} imports ${id}, which it does not need`;
  if (wants.some((want) => want.id === id))
    return refuse(message, `move ${quote(id)} from [wants] to [needs] in mod.toml: a library must always be there`);
  const meant = nearest(
    id,
    needs.map((need) => need.id),
  );
  const add = `add ${quote(id)} = "*" under [needs] in mod.toml`;
  return refuse(message, meant ? `did you mean ${quote(meant)}? If not, ${add}` : add);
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
