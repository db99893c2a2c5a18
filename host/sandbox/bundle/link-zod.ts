// esbuild would parse all of zod again for each script. So it is given a stub, in which each export is a call that it drops
// if nothing uses it. The code for the calls that remain is appended to the bundle, where it moves no line of the script.

import { readFileSync } from "node:fs";
import { distFile } from "../../runtime/package-paths.ts";

/** What scripts/build/zod-mini.ts writes to `ZOD_FILE`. Every number is an index into `statements`. */
export interface SplitZod {
  readonly stub: string;
  /** In the order in which they must run. */
  readonly statements: readonly { readonly code: string; readonly needs: readonly number[] }[];
  readonly exports: Readonly<Record<string, { readonly local: string; readonly needs: readonly number[] }>>;
  /** The statements that define no name, and always run. */
  readonly sideEffects: readonly number[];
}

export const ZOD_FILE = "zod-mini.json";
/** Takes the name of an export, and returns its value. */
export const ZOD_FUNCTION = "__modyard_zod";

const CALL = new RegExp(`${ZOD_FUNCTION}\\("([\\w$]+)"\\)`, "g");
const START = `\nfunction ${ZOD_FUNCTION}(name) { return (${ZOD_FUNCTION}.exports ??= (function () {\n`;

let split: SplitZod | undefined;

function readZod(): SplitZod {
  split ??= JSON.parse(readFileSync(distFile(ZOD_FILE), "utf8")) as SplitZod;
  return split;
}

export function zodStub(): string {
  return readZod().stub;
}

/** A bundle with the parts of zod that it uses. */
export function linkZod(code: string): string {
  const used = new Set(Array.from(code.matchAll(CALL), ([, name]) => name));
  if (used.size === 0) return code;
  const { statements, exports, sideEffects } = readZod();
  const wanted = Object.entries(exports).filter(([name]) => used.has(name));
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
