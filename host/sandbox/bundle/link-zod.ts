// esbuild would parse all of zod again for each script. So it is given a stub, in which each export is a call that it drops
// if nothing uses it. The code for the calls that remain is appended to the bundle, where it moves no line of the script.

import { readFileSync } from "node:fs";
import { distFile } from "../../runtime/package-paths.ts";

/** What scripts/build/zod-mini.ts writes to `ZOD_FILE`. Every number is an index into `statements`. */
export interface SplitZod {
  readonly globals: readonly string[];
  /** In the order in which they must run. */
  readonly statements: readonly { readonly code: string; readonly needs: readonly number[] }[];
  readonly exports: Readonly<Record<string, ZodExport>>;
  /** The statements that define no name, and always run. */
  readonly sideEffects: readonly number[];
}

interface ZodExport {
  readonly local: string;
  readonly needs: readonly number[];
}

export const ZOD_FILE = "zod-mini.json";
/** Takes the name of an export, and returns its value. */
const ZOD_FUNCTION = "__modyard_zod";

const CALL = new RegExp(`${ZOD_FUNCTION}\\("([\\w$]+)"\\)`, "g");
const START = `\nfunction ${ZOD_FUNCTION}(name) { return (${ZOD_FUNCTION}.exports ??= (function () {\n`;
/** An export of a partial stub that no script names. It stays in a bundle only if the whole namespace is used. */
const REST = "__modyard_rest";

let split: SplitZod | undefined;

function readZod(): SplitZod {
  split ??= JSON.parse(readFileSync(distFile(ZOD_FILE), "utf8")) as SplitZod;
  return split;
}

/**
 * What esbuild is given for zod/mini. With the text of the file that imports it, the stub is partial: it has only the
 * exports that the text mentions, because reading the others would be most of a small bundle's time.
 */
export function zodStub(importer?: string): string {
  const { exports, globals } = readZod();
  const words = importer === undefined ? undefined : new Set(importer.match(/[\w$]+/g));
  const names = words ? [...Object.keys(exports).filter((name) => words.has(name)), REST] : Object.keys(exports);
  return [
    ...names.map((name) => `var zod_${name} = /* @__PURE__ */ ${ZOD_FUNCTION}("${name}");`),
    `export { ${names.map((name) => `zod_${name} as ${name}`).join(", ")} };`,
    // Makes esbuild rename a script's own `Map` or `Error`, which would hide the global from zod.
    `function zod_globals() { return [${globals.join(", ")}]; }`,
  ].join("\n");
}

/** Whether a partial stub was not enough for this bundle. */
export function needsWholeZod(code: string): boolean {
  return code.includes(`${ZOD_FUNCTION}("${REST}")`);
}

/** A bundle with the parts of zod that it uses. */
export function linkZod(code: string): string {
  const used = new Set(Array.from(code.matchAll(CALL), ([, name]) => name as string));
  if (used.size === 0) return code;
  const { statements, exports, sideEffects } = readZod();
  const wanted = [...used].flatMap((name) =>
    Object.hasOwn(exports, name) ? [[name, exports[name] as ZodExport] as const] : [],
  );
  const needed = new Set([...sideEffects, ...wanted.flatMap(([, { needs }]) => needs)]);
  for (const index of needed) for (const other of statements[index]?.needs ?? []) needed.add(other);
  const lines = statements.filter((_, index) => needed.has(index)).map((statement) => statement.code);
  const values = wanted.map(([name, { local }]) => `${name}: ${local}`);
  return `${code}${START}${lines.join("\n")}\nreturn { ${values.join(", ")} };\n})())[name]; }\n`;
}

/** Reverses `linkZod`. */
export function withoutZod(code: string): string {
  const start = code.lastIndexOf(START);
  return start < 0 ? code : code.slice(0, start);
}
